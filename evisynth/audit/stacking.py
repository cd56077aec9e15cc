"""Combining the learners' log-odds into one calibrated posterior."""

from dataclasses import dataclass

import numpy as np

from evisynth.audit.logistic import PLAIN, prior_log_odds

_PULL = 4.0  # towards equal weights that sum to one: a prior with a standard deviation of 0.5


@dataclass(frozen=True, eq=False)
class Stack:
    intercept: float
    weights: np.ndarray

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        return self.intercept + (self.weights[:, None] * log_odds).sum(axis=0)


def fit_stack(log_odds: np.ndarray, outcome: np.ndarray, *, pull: float = _PULL) -> Stack:
    """Logistic regression with no negative weight, on held-out equal-prior log-odds (one learner a row)."""
    inputs, offset = np.vstack([np.ones(len(outcome)), log_odds]), prior_log_odds(outcome)
    centre = np.r_[0, np.full(len(log_odds), 1 / len(log_odds))]
    coefficients, free = centre.copy(), np.ones(len(inputs), dtype=bool)
    for _ in range(30):
        scores, weights = PLAIN.slopes(coefficients @ inputs + offset, outcome)
        gradient = inputs @ scores - pull * (coefficients - centre)
        information = (inputs * weights) @ inputs.T + pull * np.eye(len(inputs))
        free |= gradient > 0
        while True:
            change = np.where(free, 0, -coefficients)
            change[free] = np.linalg.solve(information[np.ix_(free, free)], (gradient - information @ change)[free])
            negative = np.flatnonzero((coefficients + change)[1:] < 0) + 1
            if len(negative) == 0:
                break
            free[negative[(coefficients + change)[negative].argmin()]] = False
        # Newton's method overshoots where the classes all but separate.
        coefficients = coefficients + change / max(1.0, np.abs(change).max())
        if change @ information @ change < 0.05:
            break
    return Stack(float(coefficients[0]), coefficients[1:])
