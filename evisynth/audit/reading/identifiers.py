"""Finding the columns that say who a row is, and rows that belong to one person.

Rows of one patient on both sides of a split let a learner recognise the patient, which makes a frontier look high.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evisynth.audit.reading.columns import Column
from evisynth.audit.reading.words import names_a_person, names_a_setting, names_an_identifier, names_row_numbers

_MANY = 30  # fewer distinct values are codes, such as the types of admission
_A_LIFETIME = 125
_ROWS_A_SETTING = 5  # with fewer rows for each value, a "hospital_id" may be the number that it gives a patient
_ROWS_A_UNIT = 25  # with more rows for each value, it takes a header such as "patient" to be an identifier


@dataclass(frozen=True)
class Identifier:
    reason: str
    of_person: bool  # its header says so
    units: np.ndarray | None = None  # a code for each row, -1 where missing; None if it never repeats


def as_identifier(column: Column, others: Sequence[Column], outcome: np.ndarray) -> Identifier | None:
    """What shows that the column is an identifier, if anything does."""
    if column.kind in ("boolean", "date") or column.distinct <= 2:
        return None
    person = names_a_person(column.name)
    if not person and column.distinct < _MANY:
        return None
    filled = int((~column.is_missing).sum())
    repeats = column.distinct < filled
    if not person and names_a_setting(column.name) and column.distinct * _ROWS_A_SETTING <= filled:
        return None
    if isinstance(column.data, pd.Categorical):
        if not person and column.distinct > filled / 2 and column.data.categories.str.count(" ").to_numpy().mean() > 2:
            return Identifier("free text", False)
    elif not person and (column.distinct * _ROWS_A_UNIT < filled or np.nanmax(column.data % 1) > 0):
        return None
    if not person and not _by_header(column, filled) and not _by_values(column, filled, others, outcome):
        return None
    return Identifier("an identifier", person, column.codes() if repeats else None)


def _by_header(column: Column, filled: int) -> bool:
    if names_row_numbers(column.name):
        return column.distinct == filled
    return names_an_identifier(column.name) and column.distinct * _ROWS_A_UNIT >= filled


def _by_values(column: Column, filled: int, others: Sequence[Column], outcome: np.ndarray) -> bool:
    if column.distinct * _ROWS_A_UNIT < filled:
        return False
    if isinstance(column.data, pd.Categorical):
        if column.distinct > 0.8 * filled:
            return True
    else:
        known = column.data[~np.isnan(column.data)]
        low, high = known.min(), known.max()
        consecutive = column.distinct > 0.8 * (high - low)
        long = low >= 1_000_000 and len(str(int(low))) == len(str(int(high)))
        if column.distinct == filled and (consecutive or (np.diff(known) > 0).all()):
            return True
        # Ages and years run on without a gap too, but not for this long. Counts of cells seldom reach seven digits.
        if not long and not (consecutive and column.distinct > _A_LIFETIME and not 1 < low < 1000):
            return consecutive and low <= 1 and _same_size(column.codes())
        if column.distinct > 0.98 * filled:
            return True
    return _marks_units(column, others, outcome)


def _same_size(codes: np.ndarray) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    return bool(sizes.min() == sizes.max() > 1)


def _marks_units(column: Column, others: Sequence[Column], outcome: np.ndarray) -> bool:
    """Whether rows that share a value behave as one person's do, and not as those with one diagnosis."""
    codes = column.codes()
    rows = np.flatnonzero(codes >= 0)
    sizes = np.bincount(codes[rows])
    if sizes.max() > 20 * max(np.median(sizes), 2):
        return False  # diagnoses and postcodes have a few very common values
    if _same_size(codes) or np.count_nonzero(np.diff(codes[rows])) < column.distinct:
        return True
    rows = rows[np.argsort(codes[rows], kind="stable")]
    alike = np.diff(codes[rows]) == 0
    first, second = rows[:-1][alike], rows[1:][alike]

    def is_fixed(values: np.ndarray) -> bool:
        expected_changes = len(first) * (1 - _collision(values))
        return bool(expected_changes >= 10 and (values[first] != values[second]).sum() <= 0.02 * expected_changes)

    if is_fixed(pd.factorize(outcome)[0]):
        return True
    return sum(is_fixed(other.codes()) for other in others if other is not column) >= 2


def _collision(codes: np.ndarray) -> float:
    """The chance that two rows have the same value."""
    return float(((np.bincount(codes.astype(np.intp) + 1) / len(codes)) ** 2).sum())


def rows_across_groups(units: np.ndarray, groups: np.ndarray | None) -> int:
    """How many rows share their identifier with a row that could land in another fold."""
    known = units >= 0
    group = np.flatnonzero(known) if groups is None else groups[known]
    spread = pd.Series(group).groupby(units[known]).transform("nunique")
    return int((spread > 1).sum())


def copies(columns: Sequence[Column]) -> np.ndarray | None:
    """A code for each distinct row, if some rows are copies: alike in more detail than chance allows.

    Answers to a survey's few questions coincide in different people, and are no copies.
    """
    rows = len(columns[0].data)
    finest = max(columns, key=lambda column: column.distinct)
    if not rows / 20 <= finest.distinct < rows:
        return None
    codes = [column.codes() for column in columns]
    by_chance = rows**2 / 2 * np.prod([_collision(each) for each in codes])
    units = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(codes))), index=False))[0]
    # Rows with next to nothing recorded are alike without being copies.
    empty = finest.is_missing
    units = pd.factorize(np.where(empty, -1 - np.arange(rows), units))[0]
    repeated = rows - int(units.max()) - 1
    return units if repeated >= max(1, 30 * by_chance) else None
