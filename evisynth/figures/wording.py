"""How the values of the vocabularies are written in figures."""

_NAMES = {
    "auroc": "AUROC",
    "c_index": "C-index",
    "f1": "F1",
    "auprc": "AUPRC",
    "oe_ratio": "O:E ratio",
    "svm": "SVM",
    "mlp": "MLP",
}


def written(value: object) -> str:
    """
    >>> [written(value) for value in ("auroc", "random_forest", None)]
    ['AUROC', 'Random forest', 'Not stated']
    """
    if not isinstance(value, str):
        return "Not stated"
    return _NAMES.get(value) or value[:1].upper() + value[1:].replace("_", " ")
