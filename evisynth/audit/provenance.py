"""What every kind of audit records about where its numbers came from."""

import platform
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from evisynth import __version__
from evisynth.audit.cohort import Cohort
from evisynth.schema.clock import now


def provenance(cohort: Cohort, seed: int, libraries: Iterable[str] = ()) -> dict[str, Any]:
    """`libraries` are those that shaped the numbers, beyond NumPy, SciPy and pandas."""
    versions = {name: version(name) for name in ("numpy", "scipy", "pandas", *libraries)}
    return {
        "name": cohort.name,
        "cohort": cohort.name,
        "source": cohort.source,
        "data_hash": cohort.data_hash,
        "outcome": cohort.outcome_name,
        "positive": cohort.positive,
        "group_column": cohort.group_name,
        "n": cohort.n,
        "units": cohort.units,
        "features": cohort.features.shape[1],
        "seed": int(seed),
        "versions": {"evisynth": __version__, "python": platform.python_version()} | versions,
        "notes": "\n".join(cohort.notes),
        "created_at": now(),
    }
