"""Curves, steps and two- and three-way interactions, added to a logistic regression where score tests support them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import comb, log

import numpy as np

from evisynth.audit.design import gather, in_batches
from evisynth.audit.encoding import Factor
from evisynth.audit.logistic import gram
from evisynth.audit.survey import RIPPLES, Survey, best_pairs, best_ripples, best_triples

_MOST_TERMS, _MOST_CURVED, _MOST_PAIRS, _MOST_TRIPLES, _MOST_CUT = 32, 32, 24, 6, 5
_FULLY_CURVED, _MOST_WAVY, _MOST_RIPPLES, _MOST_SURFACES = 8, 6, 8, 2
_KNOTS, _WAVES = (0.1, 0.3, 0.5, 0.7, 0.9), (2, 3, 4, 5, 6)
_FALSE_TERMS = {1: 0.15, 2: 0.08, 3: 0.02}  # expected among the terms of each order, where the truth has none
_FAMILIAR = 6.0  # chi-squared for a further term in factors that have already earned one
_PRICE_OF_A_CUT = 4.0  # chi-squared gained by choosing the best cut of pure noise


@dataclass(frozen=True, order=True)
class Piece:
    """A function of one factor: "line", "square", "hinge" at a bin, "step" after one, or "wave" of so many halves."""

    factor: int
    shape: str = "line"
    at: int = 0


Term = tuple[Piece, ...]  # their product


class Basis:
    """Computes terms on some runs of rows."""

    def __init__(self, factors: Sequence[Factor], runs: Sequence[slice]) -> None:
        self.factors, self._runs = factors, runs
        self._values: dict[int, np.ndarray] = {}

    def bins(self, factor: int) -> np.ndarray:
        return gather(self.factors[factor].bins, self._runs)

    def piece(self, piece: Piece) -> np.ndarray:
        factor = self.factors[piece.factor]
        if piece.shape == "step":
            return (self.bins(piece.factor) > piece.at) * np.float32(2) - np.float32(1)
        if piece.shape == "wave":
            # Quicker waves are smaller, so that one penalty favours smooth curves.
            return (factor.waves([piece.at])[0] * (3 / max(piece.at, 2)) ** 1.5).take(self.bins(piece.factor))
        if piece.factor not in self._values:
            self._values[piece.factor] = gather(factor.values, self._runs)
        values = self._values[piece.factor]
        if piece.shape == "hinge":
            return np.abs(values - np.float32(factor.bin_values[piece.at]))
        return values * values - 1 if piece.shape == "square" else values

    def term(self, term: Term) -> np.ndarray:
        values = self.piece(term[0])
        for piece in term[1:]:
            values = values * self.piece(piece)
        return values

    def after(self, inputs: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        """The inputs, with a further row for each term."""
        matrix = np.empty((len(inputs) + len(terms), inputs.shape[1]), dtype=np.float32)
        matrix[: len(inputs)] = inputs
        for row, term in enumerate(terms, start=len(inputs)):
            matrix[row] = self.term(term)
        return matrix

    def moments(
        self, inputs: np.ndarray, terms: Sequence[Term], scores: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The information and the gradient of `after(inputs, terms)`, which is never held whole."""
        size, rows = len(inputs) + len(terms), slice(0, 0)
        information, gradient = np.zeros((size, size)), np.zeros(size)
        for batch in in_batches(self._runs):
            rows = slice(rows.stop, rows.stop + sum(run.stop - run.start for run in batch))
            matrix = Basis(self.factors, batch).after(inputs[:, rows], terms)
            information += gram(matrix, weights[rows])
            gradient += matrix @ scores[rows]
        return information, gradient


def nominate(
    basis: Basis, surveys: Sequence[Survey], scores: np.ndarray, weights: np.ndarray, worth: float
) -> dict[Term, float]:
    """The terms that are worth an exact test, each with the chi-squared that it must reach."""
    count = len(basis.factors)
    nominees = _curves(basis.factors, np.sum([survey.bins for survey in surveys], axis=0), worth)
    for order, best in [(2, best_pairs(surveys, count, _MOST_PAIRS)), (3, best_triples(surveys, count, _MOST_TRIPLES))]:
        hurdle = _hurdle(comb(count, order), order)
        for place, (statistic, members) in enumerate(best):
            if worth * statistic < 0.5 * hurdle:
                break
            nominees[tuple(Piece(member) for member in members)] = hurdle
            if place < _MOST_CUT and worth * statistic > 0.8 * hurdle:
                for term in _with_steps(basis, members, scores, weights):
                    steps = sum(piece.shape == "step" for piece in term)
                    nominees.setdefault(term, hurdle + _PRICE_OF_A_CUT * steps)
    hurdle = _hurdle(comb(count, 2) * len(RIPPLES) ** 2, 3)
    for statistic, waves in best_ripples(surveys, basis.factors, _MOST_RIPPLES):
        if worth * statistic > 0.8 * hurdle and max(halves for _, halves in waves) > 1:
            nominees[tuple(Piece(factor, "wave", halves) for factor, halves in waves)] = hurdle
    return nominees


def _hurdle(tests: int, order: int) -> float:
    """The chi-squared that `_FALSE_TERMS` of so many tests pass by chance, from the normal tail."""
    exponent = 2 * log(max(tests, 4) / _FALSE_TERMS[order])
    return exponent - log(exponent * np.pi / 2) + 0.3


def _curves(factors: Sequence[Factor], sums: np.ndarray, worth: float) -> dict[Term, float]:
    """Squares, hinges and the best step of the factors that look most bent."""
    graded = [index for index, factor in enumerate(factors) if not factor.is_binary]
    if not graded:
        return {}
    scores, squares = sums[:, graded]
    values = np.zeros_like(scores)
    for row, index in enumerate(graded):
        values[row, : len(factors[index].bin_values)] = factors[index].bin_values
    # With the line taken out of the scores, what is left in them is bend.
    total = squares.sum(axis=1, keepdims=True) + 1e-9
    line = values - (squares * values).sum(axis=1, keepdims=True) / total
    line /= np.sqrt((squares * line**2).sum(axis=1, keepdims=True) + 1e-9)
    scores = scores - squares * (
        scores.sum(axis=1, keepdims=True) / total + line * (line * scores).sum(axis=1, keepdims=True)
    )
    below = squares.cumsum(axis=1)
    steps = scores.cumsum(axis=1) ** 2 / (
        np.abs(below * (1 - below / total) - (squares * line).cumsum(axis=1) ** 2) + 0.5
    )
    bowl = line**2 - 1 / total - line * (squares * line**3).sum(axis=1, keepdims=True)
    bowls = (scores * bowl).sum(axis=1) ** 2 / ((squares * bowl**2).sum(axis=1) + 1e-12)
    bend = worth * np.maximum(steps.max(axis=1) - _PRICE_OF_A_CUT, bowls)

    hurdle = _hurdle(2 * len(graded), 1)
    nominees: dict[Term, float] = {}
    for place, row in enumerate(np.argsort(-bend, kind="stable")[:_MOST_CURVED]):
        if bend[row] < 0.5 * hurdle:
            break
        index = graded[row]
        nominees[(Piece(index, "square"),)] = hurdle
        if place < _FULLY_CURVED or steps[row].max() > bowls[row]:
            nominees[(Piece(index, "step", int(steps[row].argmax())),)] = hurdle + _PRICE_OF_A_CUT
        if place < _FULLY_CURVED:
            for knot in np.unique(np.searchsorted(factors[index].bin_shares.cumsum(), _KNOTS)):
                nominees[(Piece(index, "hinge", int(knot)),)] = hurdle + 2
    return nominees


def _with_steps(basis: Basis, members: tuple[int, ...], scores: np.ndarray, weights: np.ndarray) -> list[Term]:
    """An interaction with some or all of its factors made into steps, each at the cut that suits the others."""
    graded = [member for member in members if not basis.factors[member].is_binary]
    terms: list[Term] = []
    for stepped in dict.fromkeys([*combinations(graded, 1), tuple(graded)] if graded else []):
        pieces = {member: Piece(member) for member in members}
        for member in stepped * (2 if len(stepped) > 1 else 1):
            rest = basis.term(tuple(piece for other, piece in pieces.items() if other != member))
            codes = basis.bins(member).astype(np.intp)
            score, weight = (np.bincount(codes, each).cumsum() for each in (scores * rest, weights * rest**2))
            gain = score**2 / (weight + 1) + (score[-1] - score) ** 2 / (weight[-1] - weight + 1)
            pieces[member] = Piece(member, "step", int(gain.argmax()))
        term = tuple(pieces.values())
        # A cut away from the middle leaves a share of the effect in the terms of one order less.
        terms += [term, *combinations(term, len(term) - 1)]
    return [term for term in terms if len(term) > 1 or term[0].shape == "step"]


def select(
    nominees: dict[Term, float],
    basis: Basis,
    inputs: np.ndarray,
    penalties: np.ndarray,
    scores: np.ndarray,
    weights: np.ndarray,
    worth: float,
) -> list[Term]:
    """Forward selection by score test. The model already has these `inputs`, with these `penalties`.

    Each test allows for the inputs and for the terms already chosen, by a sweep of one information matrix.
    """
    if not nominees:
        return []
    terms, hurdles, base = list(nominees), np.array(list(nominees.values())), len(penalties)
    whole, gradient = (worth * each for each in basis.moments(inputs, terms, scores, weights))
    # The inputs are all but freed of their penalties, or a term would be chosen just to undo their shrinkage.
    through = np.linalg.solve(whole[:base, :base] + np.diag(np.minimum(penalties, 3)), whole[:base, base:]).T
    information = whole[base:, base:] - through @ whole[:base, base:]
    gradient = gradient[base:] - through @ gradient[:base]
    steadying = 1e-3 * np.diag(whole)[base:] + 1e-3  # float32 cannot tell a near copy from a copy
    members = [{piece.factor for piece in term} for term in terms]
    chosen: list[int] = []
    while len(chosen) < _MOST_TERMS:
        variances = np.maximum(np.diag(information), 0) + steadying
        surplus = gradient**2 / variances - hurdles
        surplus[chosen] = -1
        best = int(surplus.argmax())
        if surplus[best] <= 0:
            break
        chosen.append(best)
        along = information[best] / variances[best]
        gradient, information = gradient - along * gradient[best], information - np.outer(along, information[best])
        for index, each in enumerate(members):
            if each == members[best]:
                hurdles[index] = min(
                    hurdles[index], _FAMILIAR + _PRICE_OF_A_CUT * sum(p.shape == "step" for p in terms[index])
                )
    return [terms[index] for index in chosen]


def rounded_out(chosen: Sequence[Term], factors: Sequence[Factor]) -> tuple[list[Term], np.ndarray]:
    """The chosen terms, and for each factor that proved bent a square and some waves, which the evidence may shrink
    to nothing. With them comes each term's block: a factor's waves share a penalty, as do the products of
    two factors' waves."""
    bent = list(dict.fromkeys(term[0].factor for term in chosen if len(term) == 1))
    terms = list(dict.fromkeys([*chosen, *((Piece(factor, "square"),) for factor in bent)]))
    blocks = list(range(len(terms)))
    for factor in [factor for factor in bent if factors[factor].is_fine][:_MOST_WAVY]:
        blocks += [blocks[-1] + 1] * len(_WAVES)
        terms += [(Piece(factor, "wave", halves),) for halves in _WAVES]
    rippled = dict.fromkeys(tuple(piece.factor for piece in term) for term in chosen if term[0].shape == "wave")
    for first, second in list(rippled)[:_MOST_SURFACES]:
        surface = [
            (Piece(first, "wave", one), Piece(second, "wave", other)) for one, other in product((1, *_WAVES), repeat=2)
        ]
        surface = [term for term in surface if term not in chosen]
        blocks += [blocks[-1] + 1] * len(surface)
        terms += surface
    return terms, np.array(blocks, dtype=int)
