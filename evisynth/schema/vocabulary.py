"""The closed sets of values that observations take."""

METRICS = (
    "auroc",
    "c_index",
    "balanced_accuracy",
    "accuracy",
    "f1",
    "auprc",
    "sensitivity",
    "specificity",
    "oe_ratio",
)
VALIDATIONS = ("apparent", "internal", "external")
MODEL_FAMILIES = ("logistic_regression", "svm", "random_forest", "gradient_boosting", "mlp", "deep_learning", "other")
RATINGS = ("low", "unclear", "high")
BIAS_DOMAINS = ("participants", "predictors", "outcome", "analysis")
APPLICABILITY_DOMAINS = BIAS_DOMAINS[:3]

DEFAULT_REVIEW = "default"
PUBLISHED_REVIEW = "channel-ceiling"

# The command that makes each kind of audit, with that kind's main table and its name in a sentence.
AUDIT_TABLES = {
    "audit": ("audit", "audit"),
    "noise": ("noise_audit", "noise audit"),
    "repeats": ("repeat_audit", "repeats audit"),
}
