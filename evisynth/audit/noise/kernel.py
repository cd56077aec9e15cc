"""Kernel ridge regression with the kernel (1 + x.z / D) ** degree, tuned on validation rows.

With few features the kernel's own feature map is small, and the problem is solved there, exactly. With many it is
solved over the training rows. Degree 1 is ridge regression.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from evisynth.audit.noise.ridge import Vector, ridge_path

Matrix = NDArray[np.float64]

PENALTIES = tuple(10 ** (power / 2) for power in range(10, -3, -1))
FLEXIBLE_DEGREES = (2, 3)
_MOST_PRIMAL_TERMS = 4000
_ROWS_AT_ONCE = 500
_STRIP = 128  # rows of a kernel matrix, few enough to be still in the cache when they are read a second time
# The dual residual is in the outcome's own units, and a thousandth of the outcome cannot show in a score.
_PRIMAL_TOLERANCE, _DUAL_TOLERANCE = 1e-5, 1e-3
# Once validation error is this far above its least, weaker penalties only overfit more, and they cost the most.
_HOPELESS = 1.05


@dataclass(frozen=True)
class Fit:
    """The model that did best on the validation rows."""

    degree: int
    penalty: float
    validation_error: float
    training_error: float
    predictions: Matrix
    """For the rows that it was asked to predict."""


def term_count(features: int, degree: int) -> int:
    """How many coefficients a polynomial of this degree has."""
    return math.comb(features + degree, degree)


def is_primal(rows: int, features: int, degree: int) -> bool:
    """Whether the problem is smaller over the polynomial's terms than over the rows."""
    return term_count(features, degree) <= min(rows, _MOST_PRIMAL_TERMS)


def fit_tuned(
    training: Matrix,
    outcome: Matrix,
    validation: Matrix,
    validation_outcome: Matrix,
    new: Matrix,
    degrees: Sequence[int],
) -> Fit:
    """Choose the degree and penalty by validation error, and predict the rows of `new`."""
    fits = [_fit_degree(training, outcome, validation, validation_outcome, new, degree) for degree in degrees]
    return min(fits, key=lambda fit: fit.validation_error)


def _fit_degree(
    training: Matrix, outcome: Matrix, validation: Matrix, validation_outcome: Matrix, new: Matrix, degree: int
) -> Fit:
    mean = outcome.mean()
    centred = outcome - mean
    primal = is_primal(len(training), training.shape[1], degree)
    solutions, target = (_primal_path if primal else _dual_path)(training, centred, degree)
    # A cubic can send one outlying row anywhere, and that row would then decide the score.
    margin = np.ptp(outcome) / 2

    def design(rows: Matrix) -> NDArray[np.floating]:
        return _feature_map(rows, degree).T if primal else _kernel(_single(rows), _single(training), degree)

    def predict(terms: NDArray[np.floating], solution: Matrix) -> Matrix:
        raw = mean + (terms @ solution.astype(terms.dtype)).astype(float)
        return np.clip(raw, outcome.min() - margin, outcome.max() + margin)

    validation_terms = design(validation)
    least, penalty, best = math.inf, math.nan, target
    for candidate, solution in zip(PENALTIES, solutions, strict=True):
        error = float(np.mean((validation_outcome - predict(validation_terms, solution)) ** 2))
        if error < least:
            least, penalty, best = error, candidate, solution
        elif not primal and error > _HOPELESS * least:
            break
    # Both follow from the equations that the solution satisfies, so the training rows need no second pass.
    squares = centred @ centred - best @ target - penalty * best @ best if primal else penalty**2 * best @ best
    return Fit(degree, penalty, least, max(0.0, float(squares)) / len(outcome), predict(design(new), best))


def _primal_path(training: Matrix, outcome: Matrix, degree: int) -> tuple[Iterator[Matrix], Matrix]:
    gram, target = _normal_equations(training, outcome, degree)
    return ridge_path(gram.dot, target, PENALTIES, _PRIMAL_TOLERANCE), target


def _dual_path(training: Matrix, outcome: Matrix, degree: int) -> tuple[Iterator[Matrix], Matrix]:
    """Time and memory both go to reading the kernel matrix, so only one triangle is kept, in single precision."""
    inputs = _single(training)
    strips = [
        (start, _kernel(inputs[start : start + _STRIP], inputs[start:], degree))
        for start in range(0, len(inputs), _STRIP)
    ]

    def times(vector: Vector) -> Vector:
        product = np.zeros_like(vector)
        for start, strip in strips:
            end = start + len(strip)
            product[start:end] += strip @ vector[start:]
            product[end:] += vector[start:end] @ strip[:, len(strip) :]
        return product

    return ridge_path(times, outcome.astype(np.float32), PENALTIES, _DUAL_TOLERANCE), outcome


def _single(rows: Matrix) -> NDArray[np.float32]:
    return np.ascontiguousarray(_with_constant(rows).T, dtype=np.float32)


def _kernel(left: NDArray[np.float32], right: NDArray[np.float32], degree: int) -> NDArray[np.float32]:
    kernel = left @ right.T
    for row in range(0, len(left), _STRIP):
        block = kernel[row : row + _STRIP]
        block *= block ** (degree - 1)
    return kernel


def _with_constant(rows: Matrix) -> Matrix:
    """A row for each variable, scaled so that the kernel is a plain power of the inner product."""
    return np.vstack([np.ones(len(rows)), rows.T / math.sqrt(rows.shape[1])])


def _monomials(rows: Matrix, degree: int) -> Matrix:
    """A row for each product of `degree` variables, in the order of `combinations_with_replacement`."""
    variables = products = _with_constant(rows)
    count = len(variables)
    for lower in range(1, degree):
        higher = np.empty((term_count(count - 1, lower + 1), len(rows)))
        start = 0
        for first, variable in enumerate(variables):
            length = term_count(count - 1 - first, lower)
            np.multiply(products[-length:], variable, out=higher[start : start + length])
            start += length
        products = higher
    return products


def _feature_map(rows: Matrix, degree: int) -> Matrix:
    return _monomials(rows, degree) * _layout(rows.shape[1], degree).weights[:, None]


@dataclass(frozen=True)
class _Layout:
    weights: Matrix
    """The square root of each monomial's multinomial coefficient."""
    blocks: list[tuple[NDArray[np.intp], int]]
    """For each variable: the monomials that end with it, and the first monomial that starts with it."""
    moment_of: NDArray[np.intp]
    """For each pair of monomials, the place of their product among the blocks' entries."""


@lru_cache(maxsize=3)
def _layout(features: int, degree: int) -> _Layout:
    terms = list(combinations_with_replacement(range(features + 1), degree))
    orderings = [math.factorial(degree) / math.prod(map(math.factorial, Counter(term).values())) for term in terms]
    factors = np.array(terms)
    blocks = [
        (np.flatnonzero(factors[:, -1] == variable), int(np.argmax(factors[:, 0] == variable)))
        for variable in range(features + 1)
    ]
    # A monomial's key is the sum of its variables' random 64-bit keys, so equal products have equal keys.
    keys = np.random.default_rng(0).integers(2**64, size=features + 1, dtype=np.uint64)[factors].sum(axis=1)
    computed = np.concatenate([np.add.outer(keys[ending], keys[start:]).ravel() for ending, start in blocks])
    order = np.argsort(computed)
    return _Layout(np.sqrt(orderings), blocks, order[np.searchsorted(computed[order], np.add.outer(keys, keys))])


def _normal_equations(training: Matrix, outcome: Matrix, degree: int) -> tuple[Matrix, Matrix]:
    """The Gram matrix of the feature map, and the map's product with the outcome.

    Most entries of that matrix repeat: ab times cd is ac times bd. Each distinct moment is summed once, as the product
    of its lower and upper factors, which at degree 3 and 20 features is a seventh of the arithmetic.
    """
    layout = _layout(training.shape[1], degree)
    count = len(layout.weights)
    sums = [np.zeros((len(ending), count - start)) for ending, start in layout.blocks]
    target = np.zeros(count)
    for first in range(0, len(training), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        monomials = _monomials(training[rows], degree)
        target += monomials @ outcome[rows]
        for total, (ending, start) in zip(sums, layout.blocks, strict=True):
            total += monomials[ending] @ monomials[start:].T
    gram = np.concatenate([total.ravel() for total in sums])[layout.moment_of]
    gram *= layout.weights
    gram *= layout.weights[:, None]
    return gram, target * layout.weights
