"""The restricted likelihood of the random-effects model, in time proportional to the rows.

    effect = design @ coefficients + study effect + row effect + sampling error

A study's covariance matrix is a diagonal plus a constant, so its inverse and determinant have closed forms and no
matrix larger than the design is ever built. With no study effect this is the usual model for independent rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Sample:
    """Effects with their sampling variances. `studies` numbers each row's study from 0, or is None for independence."""

    effects: Array
    variances: Array
    design: Array
    studies: NDArray[np.intp] | None = None

    @property
    def residual_df(self) -> int:
        return self.design.shape[0] - self.design.shape[1]

    def by_study(self, columns: Array) -> Array:
        """The sums of a vector, or of each column of a matrix, within studies."""
        if self.studies is None:
            return columns
        if columns.ndim == 1:
            return np.asarray(np.bincount(self.studies, columns), dtype=float)
        return np.column_stack([np.bincount(self.studies, column) for column in columns.T])


class Weighted:
    """Generalised least squares at given variances of the row effect (`within`) and the study effect (`between`)."""

    def __init__(self, sample: Sample, within: float = 0.0, between: float = 0.0) -> None:
        self.sample, self.within, self.between = sample, within, between
        self.weights = 1 / (sample.variances + within)
        log_determinant = -np.log(self.weights).sum()
        if sample.studies is not None:
            self.study_weights = sample.by_study(self.weights)
            # The share of a study's weight that is left once its rows have an effect in common.
            self.kept = 1 / (1 + between * self.study_weights)
            log_determinant -= np.log(self.kept).sum()
        self.weighted_design = self.weigh(sample.design)
        precision = sample.design.T @ self.weighted_design
        self.covariance: np.ndarray
        if len(precision) == 1:  # Plain pooling, where LAPACK's overhead would be half of the fit.
            self.covariance, log_precision = 1 / precision, np.log(precision[0, 0])
        else:
            self.covariance, log_precision = np.linalg.inv(precision), np.linalg.slogdet(precision)[1]
        self.coefficients = self.covariance @ (sample.effects @ self.weighted_design)
        residuals = sample.effects - sample.design.dot(self.coefficients)
        self.weighted_residuals = self.weigh(residuals[:, None])[:, 0]
        self.q = float(residuals @ self.weighted_residuals)
        # Up to a constant that no variance changes.
        self.log_likelihood = -0.5 * float(log_determinant + log_precision + self.q)

    def weigh(self, columns: Array) -> Array:
        """The inverse of the rows' covariance matrix, times `columns`."""
        weights, studies = self.weights[:, None], self.sample.studies
        if studies is None:
            return weights * columns
        means = self.sample.by_study(weights * columns) / self.study_weights[:, None]
        # Deviations first: subtracting two nearly equal weighted sums would lose the digits that matter.
        return weights * (columns - means[studies] + (means * self.kept[:, None])[studies])

    def typical_variance(self) -> float:
        """Higgins and Thompson's typical sampling variance, where both variances are zero."""
        leverage = np.vdot(self.covariance, self.weighted_design.T @ self.weighted_design)
        return float(self.sample.residual_df / (self.weights.sum() - leverage))

    def derivatives(self) -> tuple[Array, Array, Array]:
        """The score and the observed and expected information, for `within` and, with studies, for `between`."""
        columns = np.column_stack([self.weighted_residuals, self.weighted_design])
        # Each variance's derivative of the covariance matrix, times the columns: the identity, then sums by study.
        spread = [columns]
        if self.sample.studies is not None:
            spread.append(self.sample.by_study(columns)[self.sample.studies])
        traces, product_traces = self._traces()
        products = [columns.T @ each for each in spread]
        weighed = [self.weigh(each) for each in spread]
        leverages = [self.covariance @ product[1:, 1:] for product in products]

        size = len(spread)
        score = np.array([products[i][0, 0] - traces[i] + leverages[i].trace() for i in range(size)]) / 2
        expected, average = np.empty((size, size)), np.empty((size, size))
        for i in range(size):
            for j in range(i + 1):
                cross = spread[i].T @ weighed[j]
                correction = np.vdot(leverages[i], leverages[j].T) - 2 * np.vdot(self.covariance, cross[1:, 1:])
                expected[i, j] = expected[j, i] = (product_traces[i][j] + correction) / 2
                average[i, j] = average[j, i] = cross[0, 0] - products[i][0, 1:] @ self.covariance @ products[j][1:, 0]
        return score, average - expected, expected

    def _traces(self) -> tuple[list[float], list[list[float]]]:
        """Traces of the inverse covariance times each derivative, and of the products of those (lower triangle)."""
        weights = self.weights
        if self.sample.studies is None:
            return [weights.sum()], [[float(weights @ weights)]]
        squares, cubes = self.sample.by_study(weights**2), self.sample.by_study(weights**3)
        shared, totals = self.between * self.kept, self.study_weights * self.kept
        within_twice = (squares - 2 * shared * cubes + (shared * squares) ** 2).sum()
        traces = [(self.study_weights - shared * squares).sum(), totals.sum()]
        return traces, [[within_twice], [float(squares @ self.kept**2), float(totals @ totals)]]
