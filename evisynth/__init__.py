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
    "export": "workflows.query",
    "figure": "workflows.figure",
    "ingest": "workflows.ingest",
    "list_studies": "workflows.studies",
    "merge_studies": "workflows.studies",
    "remove": "workflows.remove",
    "split_studies": "workflows.studies",
    "sql": "workflows.query",
    "summarise": "workflows.summary",
    "summarise_bias": "workflows.summary",
    "write_template": "workflows.template",
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
