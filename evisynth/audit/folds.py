"""Folds, shuffles and resamples that respect the sampling unit. All are plain arrays, which every fit shares."""

import numpy as np

from evisynth.errors import SynthError, counted

FOLDS = 5


def make_folds(
    outcome: np.ndarray, groups: np.ndarray | None = None, *, seed: int = 0, count: int = FOLDS
) -> np.ndarray:
    """The fold of each row, stratified by outcome, with each group whole in one fold.

    >>> outcome = np.repeat([0, 1], [20, 10])
    >>> np.bincount(make_folds(outcome), weights=outcome).tolist()
    [2.0, 2.0, 2.0, 2.0, 2.0]
    """
    unit = np.arange(len(outcome)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes, totals = np.bincount(unit), np.bincount(unit, weights=outcome)
    if len(sizes) < count:
        raise SynthError(f"The cohort has {counted(len(sizes), 'group')}, and {count} folds need at least {count}.")
    random = np.random.default_rng(seed)
    order = random.permutation(len(sizes))
    order = order[np.lexsort((-sizes[order], -totals[order]))]
    # Like units are dealt out back and forth, so that no fold always gets the larger one.
    turn = np.arange(len(sizes)) % (2 * count)
    fold_of_unit = np.empty(len(sizes), dtype=np.int8)
    fold_of_unit[order] = np.minimum(turn, 2 * count - 1 - turn)
    return fold_of_unit[unit]


def shuffle_outcome(outcome: np.ndarray, groups: np.ndarray | None, folds: np.ndarray, *, seed: int = 0) -> np.ndarray:
    """Outcomes that are independent of the rows, with the same count in each fold and still alike within a group.

    The groups' outcomes are laid end to end in one random order and handed to the groups in another. Swapping only
    between groups of one size would keep real signal wherever size predicts the outcome, as visits do readmission.
    """
    random = np.random.default_rng([seed, 1])
    unit = np.arange(len(outcome)) if groups is None else groups
    # One key that sorts by fold, then by group in a random order, then at random.
    units = unit.max() + 1
    donors, takers = (
        np.argsort(folds * float(units) + random.permutation(units)[unit] + random.random(len(unit)) / 2)
        for _ in range(2)
    )
    shuffled = np.empty_like(outcome)
    shuffled[takers] = outcome[donors]
    return shuffled


def resample_units(
    outcome: np.ndarray, groups: np.ndarray | None, *, seed: int, draw: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of one bootstrap draw, and their groups. A unit's copies are one group, so they share a fold.

    Units with and without an event are drawn apart, so that no draw lacks a class.
    """
    random = np.random.default_rng([seed, 2, draw])
    unit = np.arange(len(outcome)) if groups is None else groups
    has_event = np.bincount(unit, weights=outcome) > 0
    strata = [np.flatnonzero(has_event), np.flatnonzero(~has_event)]
    drawn = np.concatenate([random.choice(stratum, len(stratum)) for stratum in strata])
    rows = np.repeat(np.arange(len(unit)), np.bincount(drawn, minlength=len(has_event))[unit])
    return rows, unit[rows]
