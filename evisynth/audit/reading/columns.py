"""Deciding what kind of thing a column holds, and reading it as that."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evisynth.audit.cohort import ColumnAccount
from evisynth.audit.reading.cells import Cells, fold
from evisynth.audit.reading.dates import as_days, packed_dates, parse_dates
from evisynth.audit.reading.quantities import MEASURED, odd_cells, read_numbers
from evisynth.audit.reading.words import MISSING, NOTHING, SENTINELS, as_booleans, names_a_code, names_a_person
from evisynth.errors import counted

_MOST_BOOLEAN_SPELLINGS = 40
_TWO_NUMBERS = r"^([0-9]{2,3}) ?/ ?([0-9]{2,3})$"
_TIME_OF_DAY = r"^([0-9]{1,2}):([0-5][0-9])(?::[0-9.]+)?$"


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    name: str
    data: np.ndarray | pd.Categorical  # float64 with NaN, or levels from commonest to rarest
    kind: str  # number, boolean, date or category
    distinct: int
    note: str = ""
    part: str = ""  # what tells this feature from another that was cut from the same column

    @property
    def feature(self) -> str:
        return self.name + self.part

    @property
    def is_missing(self) -> np.ndarray:
        return np.asarray(pd.isna(self.data))

    def codes(self) -> np.ndarray:
        """A code for each distinct value, and -1 where missing."""
        return self.data.codes if isinstance(self.data, pd.Categorical) else pd.factorize(self.data)[0]

    def account(self) -> ColumnAccount:
        levels = self.distinct if self.kind == "category" else None
        return ColumnAccount(self.name, self.kind, int(self.is_missing.sum()), levels, self.note)


def read_features(cells: Cells, *, categorical: bool = False) -> list[Column]:
    """One feature, or two from a column of readings such as `120/80`."""
    pairs = None if categorical else _number_pairs(cells, _TWO_NUMBERS)
    if pairs is None:
        return [read_column(cells, categorical=categorical)]
    notes = ["split at the slash into two numbers", *_unread(cells, pairs[:, 0])]
    return [replace(_numeric(cells, pairs[:, side], "number", notes), part=f" [{side + 1}]") for side in (0, 1)]


def _number_pairs(cells: Cells, pattern: str) -> np.ndarray | None:
    """The pattern's two numbers for each value, if the column is made of many such values."""
    sample = cells.values.array[: 2 * MEASURED].tolist() if cells.is_text else []
    if sum(bool(re.match(pattern, each)) for each in sample) < MEASURED:
        return None
    return cells.text.astype(object).str.extract(pattern).to_numpy(dtype=float)


def _unread(cells: Cells, numbers: np.ndarray) -> list[str]:
    return odd_cells(cells, np.isnan(numbers) & ~cells.keys.isin(NOTHING).to_numpy())


def read_column(cells: Cells, *, categorical: bool = False) -> Column:
    """The column as numbers, booleans, dates or categories.

    >>> column = read_column(Cells.of(pd.Series(["6", "7,0", "<5", "?", "5"], name="crp")))
    >>> column.kind, column.data.tolist()
    ('number', [6.0, 7.0, 4.5, nan, 5.0])
    """
    if categorical:
        return _category(cells)
    if cells.values.dtype.kind in "Mm":
        return _numeric(cells, as_days(cells.values), "date")
    numbers, notes = read_numbers(cells)
    # A few cells of "yes" among ones and zeros are answers, not stray text.
    if (
        (numbers is None or notes)
        and len(cells.values) <= _MOST_BOOLEAN_SPELLINGS
        and (truth := as_booleans(cells.keys))
    ):
        return _numeric(cells, np.array([truth.get(key, np.nan) for key in cells.keys]), "boolean")
    if numbers is not None:
        known = numbers[~np.isnan(numbers)]
        if len(known) and np.isin(known, (0, 1)).all():
            return _numeric(cells, numbers, "boolean", notes)
        if not names_a_person(cells.name) and (packed := packed_dates(numbers)) is not None:
            return _numeric(cells, packed, "date", notes)
        if len(known) > 2 and (known % 1 == 0).all() and (names_a_code(cells.name) or _zero_padded(cells)):
            return _category(cells, "whole numbers that look like codes")
        return _numeric(cells, *_without_sentinels(cells, numbers, notes))
    if (times := _number_pairs(cells, _TIME_OF_DAY)) is not None:
        return _numeric(cells, times @ [1, 1 / 60], "number", ["times, read as hours", *_unread(cells, times[:, 0])])
    filled = np.array([key not in NOTHING for key in cells.keys.tolist()], dtype=bool)
    if (dates := parse_dates(cells.text[filled])) is not None:
        days = np.full(len(filled), np.nan)
        days[filled] = dates
        return _numeric(cells, days, "date", _unread(cells, days))
    return _category(cells, *notes)


def _zero_padded(cells: Cells) -> bool:
    """Postcodes and the like: `00501` is not five hundred and one."""
    return cells.is_text and bool(cells.values.str.fullmatch("0[0-9]{3,}").any())


def _without_sentinels(cells: Cells, numbers: np.ndarray, notes: list[str]) -> tuple[np.ndarray, str, list[str]]:
    suspect = np.isin(numbers, SENTINELS)
    others = numbers[~suspect & ~np.isnan(numbers)]
    if suspect.any() and len(others) > 1:
        impossible = (numbers < 0) & (others.min() >= 0)
        suspect &= impossible | (np.abs(numbers) > 3 * np.abs(others).max())
        notes = notes + [f"{code:.0f} read as missing" for code in np.unique(numbers[suspect])]
        numbers = np.where(suspect, np.nan, numbers)
    return numbers, "number", notes


def _numeric(cells: Cells, numbers: np.ndarray, kind: str, notes: list[str] | None = None) -> Column:
    distinct = len(pd.unique(numbers[~np.isnan(numbers)]))
    return Column(cells.name, cells.by_row(numbers, np.nan), kind, distinct, "; ".join(notes or []))


def _category(cells: Cells, *notes: str) -> Column:
    text = cells.text.tolist()
    keys = list(map(fold, text))
    if len(set(keys) - MISSING) == 1 and len(set(text)) > 1 and all(len(key) == 2 for key in set(keys) - MISSING):
        keys = text  # AA, Aa and aa are genotypes
    # Among two-letter codes such as EU and AS, NA is one more.
    coded = len(set(text) - {""}) > 2 and all(len(each) == 2 and each.isupper() for each in text if each)
    missing = {""} if coded else MISSING
    level_of, _ = pd.factorize(np.array([None if fold(key) in missing else key for key in keys], dtype=object))
    present = level_of >= 0

    spelling: dict[int, str] = {}
    for place in np.argsort(-cells.counts, kind="stable"):
        spelling.setdefault(level_of[place], text[place])
    order = np.argsort(-np.bincount(level_of[present], cells.counts[present]), kind="stable")
    rank = np.append(np.argsort(order), -1).astype(np.int32)
    levels = pd.Index([spelling[level] for level in order], dtype="str")
    if merged := int(present.sum()) - len(order):
        notes = (*notes, f"{counted(merged, 'spelling')} that differed only in case or spaces merged")
    data = pd.Categorical.from_codes(cells.by_row(rank[level_of], -1), levels, validate=False)
    return Column(cells.name, data, "category", len(order), "; ".join(notes))
