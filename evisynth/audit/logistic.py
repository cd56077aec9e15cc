"""Ridge logistic regression whose penalties are set by the evidence (MacKay 1992), so that no search is needed."""

from dataclasses import dataclass

import numpy as np

_FIRST_PENALTY, _PENALTY_RANGE = 10.0, (1e-3, 1e5)
_MOST_STEPS, _TUNING_STEPS = 14, 4
_CACHED_ROWS = 8192
_WIDE = 100  # inputs, beyond which inverting and refreshing the information dominate the cost
_SETTLED = 0.5  # a step worth less than this in chi-squared is far inside the sampling error


@dataclass(frozen=True, eq=False)
class Ridge:
    coefficients: np.ndarray
    penalties: np.ndarray  # one for each coefficient
    information: np.ndarray  # of the likelihood alone
    covariance: np.ndarray

    @property
    def uncertainty(self) -> float:
        """Posterior variance of the log-odds, averaged over the rows by their information."""
        freedom = float((self.covariance * self.information).sum())
        return max(0.0, freedom - 1) / max(float(self.information[0, 0]), 1.0)


@dataclass(frozen=True)
class Link:
    """Risk runs from `low` to `high`, not from 0 to 1, where some rows are beyond any prediction."""

    low: float = 0.0
    high: float = 1.0

    def risk(self, log_odds: np.ndarray) -> np.ndarray:
        return self.low + (self.high - self.low) * sigmoid(log_odds)

    def slopes(self, log_odds: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score and information for its log-odds."""
        share = sigmoid(log_odds)
        slope = share * (1 - share)
        if (self.low, self.high) == (0, 1):
            return outcome - share, slope
        risk, slope = self.low + (self.high - self.low) * share, (self.high - self.low) * slope
        ratio = slope / (risk * (1 - risk))
        return (outcome - risk) * ratio, slope * ratio

    def log_likelihood(self, log_odds: np.ndarray, outcome: np.ndarray) -> float:
        return float(np.log(np.abs(1 - outcome - self.risk(log_odds)) + 1e-7).sum(dtype=float))


PLAIN = Link()


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    # Several times quicker than scipy's expit on float32.
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def prior_log_odds(outcome: np.ndarray) -> float:
    events = float(outcome.sum(dtype=float))
    return float(np.log((events + 0.5) / (len(outcome) - events + 0.5)))


def gram(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    roots, total = np.sqrt(weights), np.zeros((len(inputs), len(inputs)))
    for start in range(0, len(roots), _CACHED_ROWS):
        scaled = inputs[:, start : start + _CACHED_ROWS] * roots[start : start + _CACHED_ROWS]
        total += scaled @ scaled.T
    return total


def fit_ridge(
    inputs: np.ndarray,
    outcome: np.ndarray,
    blocks: np.ndarray,
    *,
    offset: np.ndarray | float = 0.0,
    worth: float = 1.0,
    start: np.ndarray | None = None,
    penalties: np.ndarray | None = None,
    information: np.ndarray | None = None,
    link: Link = PLAIN,
    steps: int = _MOST_STEPS,
) -> Ridge:
    """Newton's method on float32 `inputs` (one a row, the intercept first), with one penalty for each block.

    `worth` is what a row counts for, below 1 where rows are clustered. An `information` matrix that is given is used
    for as long as it leads uphill, which saves the costly part of a step.
    """
    coefficients = np.r_[prior_log_odds(outcome), np.zeros(len(blocks) - 1)] if start is None else start
    penalties = np.where(blocks == 0, 1e-2, _FIRST_PENALTY) if penalties is None else penalties
    log_odds = coefficients.astype(np.float32) @ inputs + offset
    likelihood = worth * link.log_likelihood(log_odds, outcome)
    weights_used, covariance, wide = None, None, len(blocks) > _WIDE
    for step in range(steps):
        scores, weights = link.slopes(log_odds, outcome)
        if information is None or (weights_used is not None and _moved(weights, weights_used)):
            information, weights_used, covariance = worth * gram(inputs, weights), weights, None
        target = information @ coefficients + worth * (inputs @ scores)
        if covariance is None:
            covariance = np.linalg.inv(information + np.diag(penalties))
        for _ in range(0 if step >= _TUNING_STEPS else 1 if wide else 3):
            penalties = _by_evidence(covariance @ target, covariance, penalties, blocks)
            covariance = np.linalg.inv(information + np.diag(penalties))
        change = covariance @ target - coefficients
        if change @ information @ change + penalties @ change**2 < max(_SETTLED, len(blocks) / 100):
            # With a levelled link a direction can hold no information, and then a step that looks small is not.
            coefficients = coefficients + change if link == PLAIN else coefficients
            break
        before, shift = likelihood - penalties @ coefficients**2 / 2, change.astype(np.float32) @ inputs
        for length in (1.0, 0.5, 0.2, 0.05, 0.01, 0.0):
            likelihood = worth * link.log_likelihood(log_odds + length * shift, outcome)
            if likelihood - penalties @ (coefficients + length * change) ** 2 / 2 >= before:
                break
        coefficients, log_odds = coefficients + length * change, log_odds + length * shift
        if weights_used is None and (length < 1 or step >= (_TUNING_STEPS if wide else 1)):
            weights_used = np.zeros_like(weights)
    assert information is not None
    assert covariance is not None
    return Ridge(coefficients, penalties, information, covariance)


def _moved(weights: np.ndarray, used: np.ndarray) -> bool:
    return bool(np.abs(weights - used).sum() > 0.2 * weights.sum())


def _by_evidence(
    coefficients: np.ndarray, covariance: np.ndarray, penalties: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """MacKay's update: a block's penalty is its count of well-determined coefficients over their sum of squares."""
    determined = np.bincount(blocks, weights=np.maximum(1 - penalties * np.diag(covariance), 0))
    size = np.bincount(blocks, weights=coefficients**2)
    updated = np.clip((determined + 1e-9) / (size + 1e-14), *_PENALTY_RANGE)
    return np.where(blocks == 0, penalties, updated[blocks])
