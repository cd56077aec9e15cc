"""One pass over each fold that scores every curve, pair and triple against what a linear model leaves unexplained.

The sums add up over folds, and a fold's use only its own outcomes. So any set of training folds gets an exhaustive
search, and a warm start, for the price of adding arrays, with nothing from the folds that it will be scored on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy.sparse

from evisynth.audit.design import Design, Layout
from evisynth.audit.encoding import BINS, Factor
from evisynth.audit.logistic import PLAIN, Ridge, fit_ridge, prior_log_odds

MOST_FOR_TRIPLES = 256  # factors; they make 2.8 million triples
_MOST_FOR_PAIRS = 2500  # factors; they make 3.1 million pairs
RIPPLES, _MOST_FOR_RIPPLES = (1, 2, 3, 4), 100  # half-waves; factors
MOST_INPUTS = 600  # of a linear model; of more, each fit keeps the strongest
_WORK_FOR_TRIPLES, _ROWS_FOR_TRIPLES = 1.5e8, 2000

Ripple = tuple[tuple[int, int], ...]  # factors, each with its number of half-waves


@dataclass(frozen=True, eq=False)
class Survey:
    """Each array holds sums of scores, then sums of their squares, so that sum squared over squares is chi-squared."""

    ridge: Ridge | None
    bins: np.ndarray  # 2 x factors x bins
    pairs: np.ndarray
    ripples: np.ndarray  # 2 x waves x waves, with RIPPLES waves for each finely graded factor
    triples: np.ndarray
    clustered: np.ndarray  # 2 x factors: variance of a score by unit, then by row


def survey_fold(design: Design, layout: Layout, fold: int) -> Survey:
    run = layout.part(fold)
    outcome = layout.sample.outcome[run].astype(np.float32)
    ridge, log_odds = None, np.full_like(outcome, prior_log_odds(outcome))
    if len(design.blocks) <= MOST_INPUTS:
        inputs = design.inputs([run])
        ridge = fit_ridge(inputs, outcome, design.blocks, steps=4)
        log_odds = ridge.coefficients.astype(np.float32) @ inputs
    residuals, _ = PLAIN.slopes(log_odds, outcome)
    squares = residuals**2

    bins = np.zeros((2, len(design.factors), BINS))
    ranks = np.empty((len(design.factors), len(outcome)), dtype=np.float32)
    for index, factor in enumerate(design.factors):
        codes = factor.bins[run].astype(np.intp)
        # Products of ranks follow both smooth products and products of signs closely, and have no outliers.
        ranks[index] = (factor.bin_ranks - 0.5).astype(np.float32)[codes]
        if not factor.is_binary:
            bins[:, index] = [np.bincount(codes, weights, BINS) for weights in (residuals, squares)]
    scores = ranks * residuals
    pairs = np.zeros((2, 0), dtype=np.float32)
    if len(ranks) <= _MOST_FOR_PAIRS:
        upper = _pair_members(len(ranks))
        pairs = np.array([(scores @ ranks.T)[upper], (scores**2 @ (ranks**2).T)[upper]])
    groups = layout.sample.groups
    ripples, triples = _ripples(design.factors, run, residuals), _triples(ranks, residuals)
    return Survey(ridge, bins, pairs, ripples, triples, _clustered(scores, None if groups is None else groups[run]))


def _rippled(factors: Sequence[Factor]) -> list[int]:
    fine = [index for index, factor in enumerate(factors) if factor.is_fine]
    return fine if 2 <= len(fine) <= _MOST_FOR_RIPPLES else []


def _ripples(factors: Sequence[Factor], run: slice, residuals: np.ndarray) -> np.ndarray:
    """Products of two waves find what rises and falls, like a chequerboard, and so shows in no product of ranks."""
    tables = [(factors[index].waves(RIPPLES), factors[index].bins[run]) for index in _rippled(factors)]
    if not tables:
        return np.zeros((2, 0, 0), dtype=np.float32)
    waves = np.vstack([heights.take(bins, axis=1) for heights, bins in tables])
    scores = waves * residuals
    return np.array([scores @ waves.T, scores**2 @ (waves**2).T])


def _triples(ranks: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each middle factor, one matrix product scores it with every earlier and every later one."""
    count = len(ranks)
    if not 3 <= count <= MOST_FOR_TRIPLES:
        return np.zeros((2, 0), dtype=np.float32)
    most = max(_ROWS_FOR_TRIPLES, int(_WORK_FOR_TRIPLES / (count**3 / 6)))
    # Evenly spaced, since a file may be sorted by outcome.
    rows = np.linspace(0, len(residuals) - 1, min(most, len(residuals))).astype(int)
    ranks, residuals = ranks.take(rows, axis=1), residuals[rows]
    return np.array(
        [
            np.concatenate(
                [(each[:middle] * (each[middle] * by) @ each[middle + 1 :].T).ravel() for middle in range(1, count - 1)]
            )
            for each, by in [(ranks, residuals), (ranks**2, residuals**2)]
        ]
    )


def _clustered(scores: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    if groups is None:
        return np.ones((2, len(scores)))
    unit = np.unique(groups, return_inverse=True)[1]
    membership = scipy.sparse.csr_array((np.ones(len(unit), dtype=np.float32), (unit, np.arange(len(unit)))))
    return np.array([np.square(membership @ scores.T).sum(axis=0), np.square(scores).sum(axis=1)])


def row_worth(surveys: Sequence[Survey]) -> float:
    """What a row counts for, given that rows of one unit repeat each other: one over the typical design effect."""
    by_unit, by_row = np.sum([survey.clustered for survey in surveys], axis=0)
    return 1 / max(1.0, float(np.median(by_unit / (by_row + 1e-12)))) if len(by_unit) else 1.0


def best_pairs(surveys: Sequence[Survey], factors: int, most: int) -> list[tuple[float, tuple[int, ...]]]:
    """The pairs of factors with the largest chi-squared, each after that statistic."""
    if factors > _MOST_FOR_PAIRS:
        return []
    first, second = _pair_members(factors)
    return [
        (value, (int(first[at]), int(second[at]))) for value, at in _largest([each.pairs for each in surveys], most)
    ]


def best_ripples(surveys: Sequence[Survey], factors: Sequence[Factor], most: int) -> list[tuple[float, Ripple]]:
    """The products of two factors' waves with the largest chi-squared."""
    waves = [(factor, halves) for factor in _rippled(factors) for halves in RIPPLES]
    owners = np.array([factor for factor, _ in waves])
    first, second = np.nonzero(owners[:, None] < owners)
    best = _largest([each.ripples[:, first, second] for each in surveys], most)
    return [(value, (waves[first[at]], waves[second[at]])) for value, at in best]


def best_triples(surveys: Sequence[Survey], factors: int, most: int) -> list[tuple[float, tuple[int, ...]]]:
    middles = np.arange(factors)
    starts = np.r_[0, np.cumsum(middles * (factors - 1 - middles))]
    found: list[tuple[float, tuple[int, ...]]] = []
    for value, at in _largest([each.triples for each in surveys], most):
        middle = int(np.searchsorted(starts, at, side="right")) - 1
        first, later = divmod(at - int(starts[middle]), factors - 1 - middle)
        found.append((value, (first, middle, middle + 1 + later)))
    return found


@lru_cache(maxsize=4)
def _pair_members(factors: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(factors, 1)


def _largest(sums: Sequence[np.ndarray], most: int) -> list[tuple[float, int]]:
    scores, squares = sum(sums[1:], sums[0])
    statistics = scores**2 / (squares + 1e-6)
    top = np.argpartition(-statistics, most)[:most] if len(statistics) > most else np.arange(len(statistics))
    return sorted(((float(statistics[at]), int(at)) for at in top), reverse=True)
