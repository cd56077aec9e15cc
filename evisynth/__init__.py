"""Evidence synthesis and frontier audits for clinical prediction.

The public names are imported on first use, so that `import evisynth` and `synth --help` stay quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULE_OF = {
    "Store": "db.store",
    "SynthError": "errors",
    "audit_cohort": "workflows.audit",
    "audit_frontier": "workflows.frontier",
    "auroc_to_ba": "synthesis.conversion",
    "ba_to_auroc": "synthesis.conversion",
    "check_saturation": "workflows.saturation",
    "fetch_cohort": "workflows.fetch",
    "fit_random_effects": "synthesis.meta.fit",
    "fit_saturation": "workflows.saturation",
    "ingest_published": "workflows.published",
    "load_cohort": "workflows.cohorts",
    "meta": "workflows.meta",
    "meta_analyse": "synthesis.meta.analysis",
    "predict_saturation": "synthesis.saturation.formula",
    "save_audit": "workflows.audit",
    "assign_study": "workflows.screening.decisions",
    "decide": "workflows.screening.decisions",
    "decide_from": "workflows.screening.decisions",
    "deduplicate": "workflows.screening.duplicates",
    "export_records": "workflows.screening.export",
    "import_searches": "workflows.screening.searches",
    "prisma": "workflows.prisma",
    "rule_duplicates": "workflows.screening.duplicates",
    "screening_status": "workflows.screening.status",
    "export": "workflows.query",
    "figure": "workflows.figure",
    "ingest": "workflows.ingest",
    "list_studies": "workflows.studies",
    "merge_studies": "workflows.studies",
    "remove": "workflows.remove",
    "report": "workflows.reporting.report",
    "split_studies": "workflows.studies",
    "sql": "workflows.query",
    "summarise": "workflows.summary",
    "summarise_bias": "workflows.summary",
    "write_template": "workflows.template",
    "audit_noise": "workflows.measurement",
    "audit_repeats": "workflows.measurement",
    "run_noise": "audit.noise.run",
    "run_repeats": "audit.repeats.run",
    "simulate": "workflows.simulate",
    "simulate_cohort": "workflows.simulate",
    "added_modality": "audit.theory.discrete",
    "bayes_risk": "audit.theory.discrete",
    "discrete_frontier": "audit.theory.discrete",
    "dobrushin_bound": "audit.theory.discrete",
    "dobrushin_coefficient": "audit.theory.discrete",
    "equal_prior_posterior": "audit.theory.discrete",
    "total_variation": "audit.theory.discrete",
    "contamination_ceiling": "audit.theory.contamination",
    "contamination_risk_bound": "audit.theory.contamination",
    "identified_set": "audit.theory.contamination",
    "averaged_reliability": "audit.theory.gaussian",
    "gaussian_bayes_risk": "audit.theory.gaussian",
    "gaussian_frontier": "audit.theory.gaussian",
    "gaussian_separation": "audit.theory.gaussian",
    "joint_frontier": "audit.theory.gaussian",
    "latent_separation": "audit.theory.gaussian",
    "mahalanobis_separation": "audit.theory.gaussian",
    "repeated_frontier": "audit.theory.gaussian",
    "repeats_needed": "audit.theory.gaussian",
    "attenuation": "audit.theory.attenuation",
    "excess_risk": "audit.theory.attenuation",
    "reliability_after_noise": "audit.theory.attenuation",
    "sample_size_heuristic": "audit.theory.attenuation",
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
