"""The saturation formula: reported AUROC from the sample size and a score for the model's complexity.

    AUROC = a_min + (a_max - a_min) * (1 - (n / 500) ** -k) + beta * complexity

It is a heuristic about a literature. It knows nothing of what was measured, and estimates no cohort's frontier.
"""

import tomllib
from typing import Any

from evisynth.data import DATA
from evisynth.errors import SynthError, did_you_mean

_PUBLISHED = tomllib.loads((DATA / "published" / "saturation.toml").read_text(encoding="utf-8"))
SMALLEST_N: int = _PUBLISHED["smallest_n"]
PARAMETERS: dict[str, float] = _PUBLISHED["parameters"]
COMPLEXITY: dict[str, int] = _PUBLISHED["complexity"]
CAVEAT = "The formula is a heuristic about published results. It is no frontier, and no sample-size calculation."
CLOSE = 0.03


def formula(n: Any, complexity: Any, *, a_min: Any, a_max: Any, k: Any, beta: Any) -> Any:
    return a_min + (a_max - a_min) * (1 - (n / SMALLEST_N) ** -k) + beta * complexity


def predict_saturation(n: float, family: str) -> float:
    """The AUROC that the published formula gives for a sample size and a model family.

    >>> round(predict_saturation(227_087, "gradient_boosting"), 4)
    0.8462
    """
    if not n >= SMALLEST_N:
        raise SynthError(
            f"The formula was fitted to studies of {SMALLEST_N} or more, and says nothing about n = {n:g}."
        )
    return float(formula(n, COMPLEXITY[scored_family(family)], **PARAMETERS))


def scored_family(name: str) -> str:
    """The family of this name, or that of the model with this name."""
    if name in COMPLEXITY:
        return name
    from evisynth.synthesis.fields import canonical  # here, since it brings pandas with it

    family = canonical("model_family", name)
    if family not in COMPLEXITY:
        raise SynthError(
            f'The formula has no score for "{name}".{did_you_mean(name, COMPLEXITY)} '
            f"Its families are {', '.join(COMPLEXITY)}."
        )
    return family
