"""Estimators of the variance between results. Each gives the weighted fit at its estimate, which is never negative."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtri

from evisynth.errors import SynthError
from evisynth.synthesis.meta.likelihood import Array, Weighted

_STEPS = 200
_TOLERANCE = 1e-9
_GRID_RATIO = 4.0
_GRID_POINTS = 14


def reml(fixed: Weighted) -> Weighted:
    """Restricted maximum likelihood. In small samples it can have several peaks, and the highest is taken."""
    return max((climb(start) for start in _starts(fixed)), key=lambda peak: peak.log_likelihood)


def dersimonian_laird(fixed: Weighted) -> Weighted:
    """The moment estimate from Cochran's Q."""
    excess = max(fixed.q / fixed.sample.residual_df - 1, 0)
    return Weighted(fixed.sample, excess * fixed.typical_variance())


def paule_mandel(fixed: Weighted) -> Weighted:
    """The variance at which the generalised Q equals its degrees of freedom."""
    return _where_q_is(fixed.sample.residual_df, fixed)


ESTIMATORS: dict[str, Callable[[Weighted], Weighted]] = {
    "reml": reml,
    "dl": dersimonian_laird,
    "pm": paule_mandel,
    "fixed": lambda fixed: fixed,
}


def q_profile(fixed: Weighted, level: float) -> tuple[float, float]:
    """Viechtbauer's interval for tau2, for independent rows."""
    low, high = chdtri(fixed.sample.residual_df, [(1 - level) / 2, (1 + level) / 2])
    return _where_q_is(low, fixed).within, _where_q_is(high, fixed).within


def _where_q_is(target: float, fit: Weighted) -> Weighted:
    # Newton's method on 1/Q, which is concave and nearly straight, so the steps never pass the root.
    for _ in range(_STEPS):
        if fit.q <= target * (1 + _TOLERANCE):
            return fit
        slope = fit.weighted_residuals @ fit.weighted_residuals
        fit = Weighted(fit.sample, fit.within + float(fit.q * (fit.q / target - 1) / slope))
    raise _no_convergence()


def _starts(fixed: Weighted) -> list[Weighted]:
    """The points of a coarse grid of variances that are at least as likely as their neighbours along each axis."""
    sample = fixed.sample
    smallest = float(sample.variances.min())
    largest = max(float(sample.effects.var()), smallest) * _GRID_RATIO
    points = min(int(np.log(largest / smallest) / np.log(_GRID_RATIO)) + 2, _GRID_POINTS)
    axis = [0.0, *(largest / _GRID_RATIO**power for power in reversed(range(points)))]
    betweens = [0.0] if sample.studies is None else axis
    heights = np.full((len(axis) + 2, len(betweens) + 2), -np.inf)
    inner = heights[1:-1, 1:-1]
    inner[:] = [[Weighted(sample, within, between).log_likelihood for between in betweens] for within in axis]
    neighbours = np.maximum.reduce([heights[:-2, 1:-1], heights[2:, 1:-1], heights[1:-1, :-2], heights[1:-1, 2:]])
    return [Weighted(sample, axis[i], betweens[j]) for i, j in np.argwhere(inner >= neighbours)]


def climb(fit: Weighted) -> Weighted:
    """Newton's method that stays at or above zero, and halves each step until it goes uphill."""
    smallest = fit.sample.variances.min()
    for _ in range(_STEPS):
        score, observed, expected = fit.derivatives()
        variances = np.array([fit.within, fit.between][: len(score)])
        step = _newton_step(variances, score, observed, expected)
        while True:
            moved = np.maximum(variances + step, 0)
            if np.abs(moved - variances).max() <= _TOLERANCE * (variances.sum() + smallest):
                return fit
            trial = Weighted(fit.sample, *moved.tolist())
            if trial.log_likelihood > fit.log_likelihood:
                break
            if score @ step < _TOLERANCE:  # The gain to be had is below what rounding lets the likelihood show.
                return trial
            step /= 2
        fit = trial
    raise _no_convergence()


def _newton_step(variances: Array, score: Array, observed: Array, expected: Array) -> Array:
    # Fisher scoring where the surface is not concave. Its steps can be far too short there, so they are lengthened.
    curvature = observed.diagonal()
    alone = score / np.where(curvature > 0, curvature, np.abs(expected.diagonal()) / 16 + np.finfo(float).tiny)
    free = (variances > 0) | (score > 0)
    if len(score) == 2 and free.all():
        for information in (observed, expected / 16):
            if information[0, 0] > 0 and information[0, 1] ** 2 < information.diagonal().prod() * (1 - _TOLERANCE):
                together = np.linalg.solve(information, score)
                if not ((variances == 0) & (together < 0)).any():
                    return np.asarray(together, dtype=float)
                return np.where(variances > 0, alone, 0.0) if variances.any() else alone
    return np.where(free, alone, 0.0)


def _no_convergence() -> SynthError:
    return SynthError(
        "The variance between results could not be estimated. Look for a mistyped standard error or interval, "
        "or use --independent --method dl, which needs no iteration."
    )
