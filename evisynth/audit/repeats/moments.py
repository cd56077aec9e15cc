"""The Gaussian repeated-measurement model, fitted by moments within each class.

Everything is a function of the two classes' means and covariances, so the bootstrap resamples their sums and never
goes back to the rows. The first axis of every array runs over the estimate itself, then the bootstrap draws.
"""

from dataclasses import dataclass

import numpy as np

DRAWS = 1000
_MOST_BLOCKS = 1000


@dataclass(frozen=True, eq=False)
class Moments:
    """Indexed by draw, class, and then reading. The means are from the mean of all readings."""

    counts: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    @property
    def readings(self) -> int:
        return self.means.shape[-1]

    @property
    def pooled(self) -> np.ndarray:
        """The readings' covariance within a class."""
        weights = (self.counts - 1) / (self.counts - 1).sum(axis=1, keepdims=True)
        return np.einsum("dc,dcij->dij", weights, self.covariances)

    @property
    def reliability(self) -> np.ndarray:
        """The share of a reading's variance within a class that all the readings have in common: ICC(3,1)."""
        return np.clip(1 - error_variance(self.pooled) / variances(self.pooled).mean(axis=-1), 0, 1)

    @property
    def separation(self) -> np.ndarray:
        """Of one reading, with its sign. The classes' variances count equally, as the classes do in a frontier."""
        spread = np.sqrt(variances(self.covariances).mean(axis=1))
        return ((self.means[:, 1] - self.means[:, 0]) / spread).mean(axis=-1)


def variances(covariance: np.ndarray) -> np.ndarray:
    return np.diagonal(covariance, axis1=-2, axis2=-1)


def error_variance(covariance: np.ndarray) -> np.ndarray:
    """The mean variance of a reading, less the mean covariance of two."""
    readings = covariance.shape[-1]
    return np.maximum(variances(covariance).sum(axis=-1) - covariance.sum(axis=(-2, -1)) / readings, 0) / (readings - 1)


def class_moments(
    readings: np.ndarray, outcome: np.ndarray, groups: np.ndarray | None, *, seed: int, draws: int = DRAWS
) -> Moments:
    """The moments of complete readings, and of bootstrap draws of their sampling units.

    Beyond a thousand units, random blocks of them are drawn, which gives the same spread at a cost that does not grow.
    """
    random = np.random.default_rng([seed, 3])
    unit = np.arange(len(outcome)) if groups is None else np.unique(groups, return_inverse=True)[1]
    blocks = min(int(unit.max()) + 1, _MOST_BLOCKS)
    cell = 2 * (random.permutation(unit.max() + 1) % blocks)[unit] + outcome
    values = np.vstack([np.ones(len(outcome)), (readings - readings.mean()).T])
    sums = np.array([[np.bincount(cell, first * second, 2 * blocks) for second in values] for first in values])
    weights = np.vstack([np.ones(blocks), random.multinomial(blocks, np.full(blocks, 1 / blocks), draws)])
    totals = np.einsum("db,ijbc->dcij", weights, sums.reshape(len(values), len(values), blocks, 2), optimize=True)
    totals = totals[(totals[:, :, 0, 0] >= 2).all(axis=1)]
    counts = totals[:, :, 0, 0]
    means = totals[:, :, 0, 1:] / counts[..., None]
    squares = totals[:, :, 1:, 1:] - means[..., None] * totals[:, :, :1, 1:]
    covariances = squares / (counts - 1)[..., None, None]
    usable = (variances(covariances).sum(axis=1) > 0).all(axis=1)
    return Moments(counts[usable], means[usable], covariances[usable])


def interval(values: np.ndarray) -> tuple[float, float]:
    """The central 95% of the draws."""
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return float(low), float(high)
