"""The rows and matrices that all fits of an audit share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evisynth.audit.encoding import Column, Factor
from evisynth.audit.folds import FOLDS, make_folds, shuffle_outcome
from evisynth.audit.metrics import Sample
from evisynth.errors import SynthError

_ALWAYS_USED, _ENOUGH = 12_000, 30_000
_TELLING_LEVELS = 10
_BATCH = 20_000


@dataclass(frozen=True, eq=False)
class Layout:
    """The cohort's rows, reordered so that each fold is one run, which starts with its working rows.

    Only working rows are trained on. They are all of the rarer class and a random part of the commoner one, whose
    further rows would add time and next to no information. Every row is scored.
    """

    rows: np.ndarray  # the cohort's row at each place
    folds: np.ndarray
    working: np.ndarray
    sample: Sample

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        starts = np.searchsorted(self.folds, np.arange(FOLDS + 1))
        return starts, np.bincount(self.folds[self.working], minlength=FOLDS)

    def whole(self, fold: int) -> slice:
        starts, _ = self._runs
        return slice(starts[fold], starts[fold + 1])

    def part(self, fold: int) -> slice:
        """The working rows of a fold."""
        starts, sizes = self._runs
        return slice(starts[fold], starts[fold] + sizes[fold])

    def parts(self, folds: Iterable[int]) -> list[slice]:
        return [self.part(fold) for fold in folds]

    def shuffled(self, seed: int) -> "Layout":
        """The same rows with outcomes that nothing can predict, among the working rows: they trade only with each
        other, and the rest must not be scored with them."""
        outcome = shuffle_outcome(self.sample.outcome, self.sample.groups, 2 * self.folds + self.working, seed=seed)
        return replace(self, sample=Sample(outcome, self.sample.groups))


def lay_out(outcome: np.ndarray, groups: np.ndarray | None, *, seed: int, thin: bool = True) -> Layout:
    outcome = np.asarray(outcome, dtype=np.int8)
    groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
    folds = make_folds(outcome, groups, seed=seed)
    for label, kind in enumerate(["without", "with"]):
        if len(np.unique(folds[outcome == label])) < 3:
            unit = "rows" if groups is None else "groups"
            raise SynthError(f"Too few {unit} are {kind} the event to spread over {FOLDS} folds. An audit needs more.")
    counts = np.bincount(outcome)
    used = max(counts.min(), min(2 * counts.min(), _ENOUGH), _ALWAYS_USED)
    working = np.ones(len(outcome), dtype=bool)
    if thin:
        working[np.random.default_rng([seed, 3]).permutation(np.flatnonzero(outcome == counts.argmax()))[used:]] = False
    rows = np.argsort(2 * folds + ~working, kind="stable")
    return Layout(rows, folds[rows], working[rows], Sample(outcome, groups).take(rows))


def gather(values: np.ndarray, runs: Sequence[slice]) -> np.ndarray:
    """The given runs of the last axis, end to end."""
    return np.concatenate([values[..., run] for run in runs], axis=-1)


def in_batches(runs: Sequence[slice]) -> list[list[slice]]:
    """The same rows in order, in batches whose matrices stay in the processor's cache."""
    if sum(run.stop - run.start for run in runs) <= _BATCH:
        return [list(runs)]
    return [[slice(at, min(at + _BATCH, run.stop))] for run in runs for at in range(run.start, run.stop, _BATCH)]


class Design:
    """One set of columns. Its matrices hold one input a row, so that an input's values lie together."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = list(columns)
        self.factors: list[Factor] = [factor for column in columns for factor in column.factors]
        self.numbers = [values for column in columns for values in column.numbers]
        self._indicated = [column for column in columns if column.levels]
        # Inputs of one block share a penalty: the intercept (none), the numbers, then each category's levels.
        sizes = [1, len(self.numbers), *(column.levels for column in self._indicated)]
        self.blocks = np.repeat(np.arange(len(sizes)), sizes)

    def unlisted_variance(self, penalties: np.ndarray) -> float:
        """What levels too rare for an indicator add to the log-odds' variance, if they differ as the listed ones do.

        `penalties` has one value for each block, the inverse of the variance of its effects.
        """
        return sum(
            column.unlisted / max(float(penalty), 1.0)
            for column, penalty in zip(self._indicated, penalties[2:], strict=True)
            if column.levels >= _TELLING_LEVELS
        )

    def inputs(self, runs: Sequence[slice]) -> np.ndarray:
        """The intercept, the numbers and the levels' indicators, for a linear model."""
        matrix = np.empty((len(self.blocks), sum(run.stop - run.start for run in runs)), dtype=np.float32)
        matrix[0] = 1
        for row, values in enumerate(self.numbers, start=1):
            np.concatenate([values[run] for run in runs], out=matrix[row])
        row = 1 + len(self.numbers)
        for column in self._indicated:
            matrix[row : row + column.levels] = (
                gather(column.codes, runs) == np.arange(column.levels, dtype=np.uint8)[:, None]
            )
            row += column.levels
        return matrix

    def number_inputs(self, runs: Sequence[slice]) -> np.ndarray:
        matrix = np.ones((1 + len(self.numbers), sum(run.stop - run.start for run in runs)), dtype=np.float32)
        for row, values in enumerate(self.numbers, start=1):
            np.concatenate([values[run] for run in runs], out=matrix[row])
        return matrix

    def level_part(self, coefficients: np.ndarray, runs: Sequence[slice]) -> np.ndarray:
        """What the categories contribute, by look-up rather than through their indicators."""
        total = np.zeros(sum(run.stop - run.start for run in runs), dtype=np.float32)
        row = 1 + len(self.numbers)
        for column in self._indicated:
            effects = np.zeros(256, dtype=np.float32)
            effects[: column.levels] = coefficients[row : row + column.levels]
            total += effects.take(gather(column.codes, runs))
            row += column.levels
        return total
