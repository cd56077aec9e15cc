"""What says how far a frontier can be trusted: the gap, the underfit curve and calibration."""

import numpy as np
import pandas as pd

from evisynth.audit.estimate import FRACTIONS, Estimate, Interval, Scored, paired
from evisynth.audit.logistic import sigmoid
from evisynth.audit.stacking import fit_stack

_BINS, _FEWEST_IN_A_BIN = 10, 20


def gap(estimate: Estimate, model: Scored) -> Interval:
    """The frontier less a model's balanced accuracy.

    The true gap is at least what the audit's posterior gains over the model on the same rows, and may exceed that by
    what the posterior itself has missed. The interval runs from the one to the other, widened by their paired error.
    """
    value = estimate.frontier.value - model.achieved_ba
    shown = model.sample.mean(estimate.posterior.correct - model.correct)
    noise = paired(model.sample, 0.0, estimate.contributions - model.correct).high
    # A model that got lucky on these rows is no evidence that little was missed.
    missed = max(0.0, shown) + estimate.allowance + float(np.hypot(noise, estimate.unseen))
    # Where the method bounds what it missed, that bound already holds the noise.
    beyond = noise / 2 if estimate.unseen else noise
    return Interval(value, min(value, shown) - noise, max(missed, value + beyond))


def beats(model: Scored, estimate: Estimate) -> bool:
    """Whether a model does better than the frontier and its posterior, by more than their paired noise."""
    reached = max(estimate.frontier.value, estimate.posterior.achieved_ba if model is not estimate.posterior else 0)
    return paired(model.sample, model.achieved_ba - reached, model.correct - estimate.contributions).low > 0


def last_rise(estimate: Estimate) -> Interval:
    before, last = estimate.curve[-2:]
    rise = last.frontier - before.frontier
    return paired(last.posterior.sample, rise, last.contributions - before.contributions)


def curve_table(estimate: Estimate) -> pd.DataFrame:
    rows = [
        (fraction, point.frontier, point.posterior.achieved_ba, point.posterior.auroc)
        for fraction, point in zip(FRACTIONS, estimate.curve, strict=True)
    ]
    return pd.DataFrame(rows, columns=["fraction", "frontier", "achieved_ba", "auroc"])


def calibration_table(posterior: Scored) -> pd.DataFrame:
    """Bins of equal weight at equal priors. None is so small that it would tell of single patients."""
    sample = posterior.sample
    count = int(np.clip(2 * sample.counts.min() // _FEWEST_IN_A_BIN, 1, _BINS))
    rank = np.unique(posterior.scores, return_inverse=True)[1]
    shares = np.bincount(rank, weights=sample.weights)
    bins = np.unique(((np.cumsum(shares) - shares / 2) * count).astype(int), return_inverse=True)[1][rank]
    weight, predicted, observed = (
        np.bincount(bins, weights=sample.weights * values) for values in (1, sigmoid(posterior.scores), sample.outcome)
    )
    table = {"n": np.bincount(bins), "predicted": predicted / weight, "observed": observed / weight, "weight": weight}
    return pd.DataFrame({"bin": np.arange(1, len(weight) + 1), **table})


def calibration_slope(posterior: Scored) -> float | None:
    """1 where the posterior is calibrated and 0 where it tells nothing; None where it all but never varies."""
    if posterior.scores.std() < 0.02:
        return None
    return float(fit_stack(posterior.scores[None], posterior.sample.outcome, pull=1e-3).weights[0])
