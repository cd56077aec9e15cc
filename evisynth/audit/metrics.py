"""Scores of out-of-fold predictions, and their standard errors. Both classes always count equally."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True, eq=False)
class Sample:
    """The outcomes and sampling units of the rows that are scored."""

    outcome: np.ndarray
    groups: np.ndarray | None = None

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.outcome, minlength=2)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each class shares one half."""
        return (0.5 / np.maximum(self.counts, 1))[self.outcome]

    @cached_property
    def units(self) -> int:
        return len(self.outcome) if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    @property
    def rarer_units(self) -> int:
        """Units with the outcome that fewer units have."""
        if self.groups is None:
            return int(self.counts.min())
        return min(int(np.count_nonzero(np.bincount(self.groups[self.outcome == label]))) for label in (0, 1))

    @property
    def critical(self) -> float:
        """Standard errors to each side of a 95% interval; above 1.96 where units are few."""
        return float(stdtrit(self.units - 1, 0.975))

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.outcome[rows], None if self.groups is None else self.groups[rows])

    def mean(self, values: np.ndarray) -> float:
        # Not a dot product, whose last digits depend on the number of BLAS threads.
        return float((self.weights * values).sum())

    def error(self, values: np.ndarray) -> float:
        """Standard error of `mean(values)`, allowing for rows that share a unit."""
        class_means = np.bincount(self.outcome, weights=values, minlength=2) / np.maximum(self.counts, 1)
        return self.error_of_sum(self.weights * (values - class_means[self.outcome]))

    def error_of_sum(self, deviations: np.ndarray) -> float:
        totals = deviations if self.groups is None else np.bincount(self.groups, weights=deviations)
        return float(np.sqrt(np.square(totals).sum() * self.units / (self.units - 1)))

    def correct(self, decisions: np.ndarray) -> np.ndarray:
        return (decisions == self.outcome).astype(float)


def confidence(log_odds: np.ndarray) -> np.ndarray:
    """max(p, 1 - p) for equal-prior log-odds. Its class-normalised mean is the plug-in frontier."""
    return 0.5 + np.abs(np.tanh(log_odds / 2, dtype=float)) / 2


def balanced_accuracy(decisions: np.ndarray, outcome: np.ndarray) -> float:
    """The mean of sensitivity and specificity.

    >>> balanced_accuracy(np.array([True, False, False, False]), np.array([1, 1, 0, 0]))
    0.75
    """
    sample = Sample(outcome)
    return sample.mean(sample.correct(decisions))


def auroc(scores: np.ndarray, outcome: np.ndarray) -> float:
    """The chance that an event outscores a non-event, with ties counted as half.

    >>> auroc(np.array([0.1, 0.4, 0.35, 0.8]), np.array([0, 0, 1, 1]))
    0.75
    """
    return Sample(outcome).mean(placements(scores, outcome))


def placements(scores: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """For each row, the share of the other class that it is rightly ordered against (DeLong's components).

    Their class-normalised mean is the AUROC, and twice that mean's standard error is the AUROC's.
    """
    _, rank, (others, events) = _shares(scores, outcome)
    others_below, events_above = np.cumsum(others) - others / 2, 1 - np.cumsum(events) + events / 2
    return np.where(outcome == 1, others_below[rank], events_above[rank])


def tune_threshold(scores: np.ndarray, outcome: np.ndarray) -> float:
    """The score above which to predict the event, for the best balanced accuracy on new rows.

    The single best cut of a sample is noisy, so this is the middle of the cuts that are within noise of it, which
    shrinks as events to the power -2/3. It depends only on the order of the scores.
    """
    values, _, (others, events) = _shares(scores, outcome)
    accuracy = 0.5 + np.cumsum(others - events) / 2
    noise = 0.3 * max(1, np.bincount(outcome, minlength=2).min()) ** (-2 / 3)
    support = np.cumsum(np.exp((accuracy - accuracy.max()) / noise) * (others + events))
    cut = int(np.searchsorted(support, support[-1] / 2))
    # Few distinct scores leave no cuts to average over.
    if accuracy[cut] < accuracy.max() - 3 * noise:
        cut = int(accuracy.argmax())
    return float(values[cut : cut + 2].mean(dtype=float))


def cross_fitted_decisions(scores: np.ndarray, outcome: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each row's decision at the threshold that was tuned on the other folds."""
    thresholds = [tune_threshold(scores[folds != fold], outcome[folds != fold]) for fold in range(folds.max() + 1)]
    return scores > np.array(thresholds)[folds]


def _shares(scores: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """The distinct scores, each row's place among them, and the share of each class at each."""
    values, rank = np.unique(scores, return_inverse=True)
    counts = [np.bincount(rank[outcome == label], minlength=len(values)) for label in (0, 1)]
    return values, rank, [count / max(1, count.sum()) for count in counts]
