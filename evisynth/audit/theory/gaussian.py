"""Frontiers of Gaussian class laws: one score, repeated readings of it, and independent modalities."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from evisynth.audit.theory.domain import numbers, whole, within
from evisynth.errors import SynthError

_NORMAL = NormalDist()


def gaussian_frontier(separation: float) -> float:
    """Best balanced accuracy for two Gaussian classes of equal covariance, `separation` standard deviations apart.

    >>> round(gaussian_frontier(2.0), 4)
    0.8413
    """
    within("The separation", separation, 0)
    return _NORMAL.cdf(separation / 2)


def gaussian_separation(frontier: float) -> float:
    """The separation that gives this frontier.

    >>> round(gaussian_separation(0.8), 4)
    1.6832
    """
    within("A frontier", frontier, 0.5, 1, ends="[)")
    return 2 * _NORMAL.inv_cdf(frontier)


def mahalanobis_separation(difference: ArrayLike, covariance: ArrayLike) -> float:
    """The separation of two Gaussian classes whose means differ by `difference` and that share a covariance.

    >>> mahalanobis_separation([3, 8], [[1, 0], [0, 4]])
    5.0
    """
    shift = numbers("The difference of means", difference).ravel()
    matrix = np.atleast_2d(numbers("The covariance", covariance))
    if matrix.shape != (shift.size, shift.size):
        raise SynthError(f"The covariance must be {shift.size} by {shift.size}, with a row for each difference.")
    if not np.allclose(matrix, matrix.T, atol=0):
        raise SynthError("The covariance must be symmetric.")
    try:
        return float(np.linalg.norm(np.linalg.solve(np.linalg.cholesky(matrix), shift)))
    except np.linalg.LinAlgError:
        raise SynthError("The covariance must be positive definite.") from None


def gaussian_bayes_risk(separation: float, prevalence: float, sd_ratio: float = 1.0) -> float:
    """The least share of wrong decisions, for controls N(0, 1) and cases N(separation, sd_ratio ** 2).

    One minus the risk at a prevalence of one half is the frontier.

    >>> round(gaussian_bayes_risk(2.0, 0.1), 4)
    0.0701
    """
    within("The separation", separation, 0, 1e6)
    within("The prevalence", prevalence, 0, 1, ends="()")
    within("The ratio of standard deviations", sd_ratio, 1e-6, 1e6)
    cases = NormalDist(separation, sd_ratio)
    # The weighted densities cross at the roots of this quadratic, and between crossings one decision holds.
    square = (1 - sd_ratio**-2) / 2
    linear = separation / sd_ratio**2
    constant = math.log(prevalence / (1 - prevalence) / sd_ratio) - (separation / sd_ratio) ** 2 / 2
    crossings = sorted(float(root.real) for root in np.roots([square, linear, constant]) if root.imag == 0)
    edges = [-math.inf, *crossings, math.inf]
    case_mass, control_mass = (np.diff([one.cdf(edge) for edge in edges]) for one in (cases, _NORMAL))
    return float(np.minimum(prevalence * case_mass, (1 - prevalence) * control_mass).sum())


def averaged_reliability(reliability: float, repeats: int) -> float:
    """The reliability of the mean of `repeats` readings with independent errors (Spearman and Brown).

    >>> averaged_reliability(0.5, 3)
    0.75
    """
    within("The reliability", reliability, 0, 1)
    whole("The number of readings", repeats)
    return min(1.0, repeats * reliability / (1 + (repeats - 1) * reliability))


def repeated_frontier(separation: float, reliability: float, repeats: int) -> float:
    """Best balanced accuracy from the mean of `repeats` noisy readings of a score with this latent separation.

    >>> round(repeated_frontier(2.0, 0.5, 3), 4)
    0.8068
    """
    within("The separation", separation, 0)
    return gaussian_frontier(separation * math.sqrt(averaged_reliability(reliability, repeats)))


def latent_separation(frontier: float, reliability: float) -> float:
    """The separation of the error-free score, from the frontier of one reading.

    >>> round(latent_separation(0.8, 0.25), 4)
    3.3665
    """
    within("The reliability", reliability, 0, 1, ends="(]")
    return gaussian_separation(frontier) / math.sqrt(reliability)


def repeats_needed(separation: float, reliability: float, target: float) -> int | None:
    """The fewest readings whose mean reaches a target frontier, or None where no number of them does.

    >>> repeats_needed(2.0, 0.5, 0.80), repeats_needed(2.0, 0.5, 0.85)
    (3, None)
    """
    within("The target", target, 0.5, 1)
    # Without this allowance, rounding would ask for one more reading when the target is met exactly.
    reached = target - 1e-12
    if repeated_frontier(separation, reliability, 1) >= reached:
        return 1
    if reliability == 0 or target + 1e-12 >= gaussian_frontier(separation):
        return None
    needed = (gaussian_separation(reached) / separation) ** 2
    return math.ceil(needed * (1 - reliability) / (reliability * (1 - needed)))


def joint_frontier(frontiers: Sequence[float]) -> float:
    """The frontier of Gaussian modalities that are independent within each class, from the frontier of each.

    >>> round(joint_frontier([0.80, 0.90]), 4)
    0.9374
    """
    for frontier in numbers("The frontiers", frontiers):
        within("A frontier", frontier, 0.5, 1)
    if max(frontiers) == 1:
        return 1.0
    return gaussian_frontier(math.hypot(*map(gaussian_separation, frontiers)))
