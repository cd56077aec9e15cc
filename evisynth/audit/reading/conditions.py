"""Which rows pass a recipe's condition."""

import operator

import numpy as np

from evisynth.audit.reading.cells import Cells
from evisynth.audit.reading.quantities import read_numbers
from evisynth.audit.reading.recipe import Condition
from evisynth.audit.reading.words import MISSING
from evisynth.errors import SynthError

_COMPARE = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}


def evaluate(condition: Condition, cells: Cells) -> np.ndarray:
    """For each row, 1 if it passes, 0 if it fails, and NaN if it has no value to test."""
    known = ~cells.keys.isin(MISSING).to_numpy() | cells.among(condition.one_of + condition.none_of)
    passes = ~cells.among(condition.none_of)
    if condition.one_of:
        passes &= cells.among(condition.one_of)
    if condition.bounds:
        numbers = read_numbers(cells)[0]
        if numbers is None or cells.values.dtype.kind in "Mm":
            raise SynthError(f'Cannot test whether {condition}: "{cells.name}" is not a column of numbers.')
        known &= ~np.isnan(numbers)
        for name, limit in condition.bounds.items():
            passes &= _COMPARE[name](numbers, limit)
    if condition.present is not None:
        return cells.by_row((known & passes if condition.present else ~known).astype(float), not condition.present)
    return cells.by_row(np.where(known, passes, np.nan), np.nan)


def kept_by(condition: Condition, cells: Cells) -> np.ndarray:
    """The rows that a filter keeps. A row without a value passes `is_not`, and fails every other test."""
    result = evaluate(condition, cells)
    return result == 1 if condition.one_of or condition.bounds else result != 0
