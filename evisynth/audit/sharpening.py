"""Refitting a regression for a sharp boundary with errors on both sides, as misrecorded rows produce.

Logistic regression lets rows far from such a boundary steer it. With risk levelling off above 0 and below 1, only the
rows near it do, and the boundary is found far more exactly, whether it is flat, radial or a product.
"""

import numpy as np

from evisynth.audit.logistic import PLAIN, Link, Ridge, fit_ridge, sigmoid

_SLICES, _ROUNDS = 48, 5
_STEEPNESS = np.array([2.0, 4.0, 8.0])
_LEAST_GAIN, _LEAST_SHARE = 4.0, 0.02  # in log-likelihood, and as a share of what the model had explained
_EDGE = 1e-3


def sharpen(
    inputs: np.ndarray, levels: np.ndarray, outcome: np.ndarray, blocks: np.ndarray, fit: Ridge, worth: float
) -> tuple[np.ndarray, float, Link] | None:
    """New coefficients, the scale of the categories' effects and the link; None where the logistic curve will do."""
    log_odds = fit.coefficients.astype(np.float32) @ inputs + levels
    centre, steepness, link, gain, explained = _best_link(log_odds, outcome)
    if worth * gain < _LEAST_GAIN or gain < _LEAST_SHARE * explained:
        return None
    inputs, blocks = np.vstack([inputs, levels]), np.r_[blocks, blocks.max() + 1]
    coefficients, penalties = (
        steepness * np.r_[fit.coefficients, 1],
        np.minimum(np.r_[fit.penalties, 1], 100) / steepness**2,
    )
    coefficients[0] -= steepness * centre
    for _ in range(_ROUNDS):
        fit = fit_ridge(
            inputs, outcome, blocks, worth=worth, start=coefficients, penalties=penalties, link=link, steps=3
        )
        coefficients, penalties = fit.coefficients, fit.penalties
        share = sigmoid(coefficients.astype(np.float32) @ inputs)
        risk = link.low + (link.high - link.low) * share
        link = Link(*map(float, _ends(share, outcome, 1 / (risk * (1 - risk)))))
    if (
        link.log_likelihood(coefficients.astype(np.float32) @ inputs, outcome)
        < PLAIN.log_likelihood(log_odds, outcome) + gain / 2
    ):
        return None
    return coefficients[:-1], float(coefficients[-1]), link


def _best_link(log_odds: np.ndarray, outcome: np.ndarray) -> tuple[float, float, Link, float, float]:
    """The steeper, levelled curve that best fits slices of the log-odds, its gain, and the gain of the plain one."""
    order = np.argsort(log_odds)
    starts = np.unique(np.linspace(0, len(order), _SLICES, endpoint=False).astype(int))
    sizes = np.diff(starts, append=len(order))
    middles, rates, fitted = (
        np.add.reduceat(values[order], starts, dtype=float) / sizes
        for values in (log_odds, outcome, PLAIN.risk(log_odds))
    )

    def likelihood(risk: np.ndarray) -> np.ndarray:
        risk = np.clip(risk, 1e-6, 1 - 1e-6)
        return (sizes * (rates * np.log(risk) + (1 - rates) * np.log(1 - risk))).sum(axis=-1)

    steepness, centres = (grid.reshape(-1, 1) for grid in np.meshgrid(_STEEPNESS, middles))
    shares = sigmoid(steepness * (middles - centres))
    low, high = _ends(shares, rates, sizes)
    likelihoods = likelihood(low[:, None] + (high - low)[:, None] * shares)
    best, plain = int(likelihoods.argmax()), likelihood(fitted)
    explained = plain - likelihood(np.full(len(sizes), outcome.mean()))
    link = Link(float(low[best]), float(high[best]))
    return float(centres[best, 0]), float(steepness[best, 0]), link, float(likelihoods[best] - plain), float(explained)


def _ends(shares: np.ndarray, rates: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The risks at shares of 0 and 1, by weighted least squares along the last axis."""
    weights = weights / weights.sum()
    mean_share, mean_rate = (weights * shares).sum(axis=-1), (weights * rates).sum()
    centred = shares - mean_share[..., None]
    slope = (weights * centred * rates).sum(axis=-1) / ((weights * centred**2).sum(axis=-1) + 1e-9)
    low = mean_rate - slope * mean_share
    return np.clip(low, _EDGE, 1 - _EDGE), np.clip(low + slope, _EDGE, 1 - _EDGE)
