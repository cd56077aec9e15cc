"""From a stack's out-of-fold posterior to the frontier and its interval.

A learner with finite data falls short of the frontier, so the estimate adds what more data would gain, and the interval
reaches further up than down. The constants were chosen on simulated cohorts; docs/audit-method.md gives the coverage
that they have on others.
"""

from dataclasses import dataclass

import numpy as np

from evisynth.audit.estimate import Interval, Scored
from evisynth.audit.metrics import confidence

_DISAGREEMENT = 5.0  # chi-squared at which the achieved accuracy and the plug-in count equally
_FAINT = 0.8  # standard errors of signal, around which it is shrunk towards none
_RISE_TO_COME = 0.25
_BELOW, _ABOVE = 2.1, 2.5  # standard errors
_SLOW_RISE = 0.75  # of the curve's rise, in case the learners converge slowly
_BEYOND_THE_LEARNERS = 0.005  # keeps the upper end from closing in on the estimate in huge cohorts


@dataclass(frozen=True)
class Allowed:
    frontier: Interval
    level: float  # what the posterior itself shows
    unseen: float  # how much more signal could have escaped it


def allow(posterior: Scored, uncertainty: float, rise: float) -> Allowed:
    """`uncertainty` is the posterior variance of the regressions' log-odds, and `rise` that of the underfit curve."""
    sample, achieved = posterior.sample, posterior.achieved_ba
    confidences = confidence(posterior.scores)
    plug_in = sample.mean(confidences)
    # The plug-in is the steadier, but holds only if the posterior has the right shape. Achieved accuracy tests that.
    difference, noise = achieved - plug_in, sample.error(posterior.correct - confidences)
    level = plug_in + difference**3 / (difference**2 + _DISAGREEMENT * noise**2 + 1e-18)

    # The true log-odds vary as the fitted ones do, and further by the doubt about them.
    stretch = np.sqrt(1 + uncertainty / max(sample.mean(posterior.scores**2), 1e-6))
    to_come = sample.mean(confidence(stretch * posterior.scores)) - plug_in + _RISE_TO_COME * max(0.0, rise)
    scale = np.sqrt((1 / sample.counts).sum()) / 2
    belief = 1 - np.exp(-(((plug_in - 0.5) / scale / _FAINT) ** 2))
    value = float(np.clip(max(achieved, 0.5 + belief * (level - 0.5 + to_come)), 0.5, 1))

    # Without a single error in the sample, the true rate can still be a few in each class's count.
    wrong = max(1 - value, 1 / sample.counts.min())
    error = float(max(sample.error(posterior.correct), np.sqrt(value * wrong) * scale) * sample.critical / 1.96)
    above = np.sqrt((_ABOVE * error) ** 2 + (_SLOW_RISE * max(0.0, rise)) ** 2 + _BEYOND_THE_LEARNERS**2)
    low, high = min(value, level + belief * to_come) - _BELOW * error, max(value, level + to_come) + above
    unseen = float(np.hypot(error, max(0.0, rise) / 2) + (1 - belief) * to_come)
    return Allowed(Interval(value, float(max(0.5, low)), float(min(1.0, high))), min(value, max(0.5, level)), unseen)
