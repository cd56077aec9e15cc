"""AUROC to balanced accuracy and back, under the single-index approximation.

The two agree only where one Gaussian score with equal variances separates the classes. A converted value is context,
never a study's result or a frontier.
"""

import math
from statistics import NormalDist

from evisynth.errors import SynthError

BAND = (0.78, 0.88)
"""The AUROC region that structured clinical records reach again and again (Chowdhury et al. 2026)."""

_NORMAL = NormalDist()


def auroc_to_ba(auroc: float) -> float:
    """The balanced accuracy, at its best threshold, of a Gaussian score with this AUROC.

    >>> round(auroc_to_ba(0.80), 4)
    0.7241
    """
    return _stretch(auroc, 1 / math.sqrt(2), "An AUROC")


def ba_to_auroc(ba: float) -> float:
    """The AUROC of a Gaussian score whose best threshold gives this balanced accuracy.

    >>> round(ba_to_auroc(0.7241), 4)
    0.8
    """
    return _stretch(ba, math.sqrt(2), "A balanced accuracy")


def _stretch(value: float, factor: float, name: str) -> float:
    if not 0 <= value <= 1:
        hint = f" For {value:g}%, give {value / 100:g}." if 1 < value <= 100 else ""
        raise SynthError(f"{name} lies between 0 and 1, and {value:g} does not.{hint}")
    return float(value) if value in (0, 1) else _NORMAL.cdf(factor * _NORMAL.inv_cdf(value))
