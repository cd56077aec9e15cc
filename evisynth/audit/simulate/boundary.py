"""How noise straightens the best decision boundary, and the best prediction of a continuous outcome."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr

from evisynth.audit.logistic import fit_ridge
from evisynth.audit.simulate.cohorts import CURVATURE, boundary_cohort
from evisynth.audit.theory.domain import distinct, within

_PLACES = np.linspace(-2, 2, 21)
_HALF_WIDTH = 0.1
_FEWEST_IN_A_CLASS = 5


def boundary(
    *, noise: float | Sequence[float] = (0.0, 0.5, 1.5, 3.0), rows: int = 200_000, seed: int = 0
) -> pd.DataFrame:
    """In each narrow strip of x1: the x2 at which a case is as likely as not, and the mean continuous outcome."""
    points = []
    for variance in distinct("The noise variances", noise):
        within("The noise variance", variance, 0, 10)
        classes, numbers = (boundary_cohort(rows, variance, continuous=each, seed=seed) for each in (False, True))
        for place in _PLACES.round(2):
            strips = [(each.features["x1"] - place).abs().to_numpy() < _HALF_WIDTH for each in (classes, numbers)]
            crossing = _crossing(classes.features["x2"].to_numpy()[strips[0]], classes.outcome[strips[0]])
            mean = numbers.outcome[strips[1]].mean() if strips[1].any() else np.nan
            points.append(("classification", variance, place, exact_boundary(place, variance), crossing))
            points.append(("regression", variance, place, exact_prediction(place, variance), mean))
    table = pd.DataFrame(points, columns=["task", "noise", "x1", "exact", "estimate"])
    return table.sort_values("task", kind="stable", ignore_index=True)


def exact_prediction(measured: float, noise: float) -> float:
    """The mean continuous outcome at a measured x1. The true x1 is then normal, with mean r x1 and variance 1 - r."""
    reliability = 1 / (1 + noise)
    return reliability * measured + CURVATURE * ((reliability * measured) ** 2 - reliability)


def exact_boundary(measured: float, noise: float) -> float:
    """The measured x2 at which, for a measured x1, a case is as likely as not."""
    reliability = 1 / (1 + noise)
    spread = np.sqrt(1 - reliability)
    nodes, weights = np.polynomial.hermite_e.hermegauss(100)
    bends = CURVATURE * ((reliability * measured + spread * nodes) ** 2 - 1)
    if spread == 0:
        return float(bends[0])
    return float(
        brentq(lambda x2: np.average(ndtr((reliability * x2 - bends) / spread), weights=weights) - 0.5, -100, 100)
    )


def _crossing(heights: np.ndarray, outcome: np.ndarray) -> float:
    """Where the risk is one half. It is not logistic far from there, so a second fit takes only the rows nearby."""
    crossing = 0.0
    for reach in (np.inf, 0.6 * heights.std() if len(heights) else 0):
        near = np.abs(heights - crossing) < reach
        if np.bincount(outcome[near], minlength=2).min() < _FEWEST_IN_A_CLASS:
            return np.nan
        inputs = np.vstack([np.ones(near.sum()), heights[near] - crossing]).astype(np.float32)
        intercept, slope = fit_ridge(inputs, outcome[near].astype(np.float32), np.zeros(2, dtype=int)).coefficients
        crossing -= float(intercept / slope)
    return crossing
