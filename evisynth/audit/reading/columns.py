"""Deciding what kind of thing a column holds, and reading it as that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evisynth.audit.cohort import ColumnAccount
from evisynth.audit.reading.cells import Cells
from evisynth.audit.reading.dates import as_days, parse_dates
from evisynth.audit.reading.words import MISSING, NOTHING, SENTINELS, as_booleans, names_a_code
from evisynth.errors import counted
from evisynth.tabular.numbers import parse_numbers

_FEW_ODD_CELLS = 0.1  # share of text up to which a column of numbers stays one
_MEASURED = 15  # distinct numbers that make a column a measurement, whatever share of it is text
_MOST_BOOLEAN_SPELLINGS = 40
# A number with a comparison or currency before it, or a plus sign or unit after it: "<5", "90+", "72 kg", "12%".
_QUALIFIED = r"^(<=|>=|[<>≤≥~$€£])? ?([-+−]?[0-9.,][0-9.,' ]*?)( ?\+| ?[%$€£]| ?[^\W\d][^ ]*)?$"
_CLINICAL_CODE = r"[A-Za-z][0-9]+(?:\.[0-9]+)?"


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    name: str
    data: np.ndarray | pd.Categorical  # float64 with NaN, or levels from commonest to rarest
    kind: str  # number, boolean, date or category
    distinct: int
    note: str = ""

    @property
    def is_missing(self) -> np.ndarray:
        return np.asarray(pd.isna(self.data))

    def codes(self) -> np.ndarray:
        """A code for each distinct value, and -1 where missing."""
        return self.data.codes if isinstance(self.data, pd.Categorical) else pd.factorize(self.data)[0]

    def account(self) -> ColumnAccount:
        levels = self.distinct if self.kind == "category" else None
        return ColumnAccount(self.name, self.kind, int(self.is_missing.sum()), levels, self.note)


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
    if numbers is not None:
        known = numbers[~np.isnan(numbers)]
        if len(known) and np.isin(known, (0, 1)).all():
            return _numeric(cells, numbers, "boolean", notes)
        if len(known) > 2 and (known % 1 == 0).all() and (names_a_code(cells.name) or _zero_padded(cells)):
            return _category(cells, "whole numbers that look like codes")
        return _numeric(cells, *_without_sentinels(cells, numbers, notes))
    if len(cells.values) <= _MOST_BOOLEAN_SPELLINGS and (truth := as_booleans(cells.keys)):
        return _numeric(cells, np.array([truth.get(key, np.nan) for key in cells.keys]), "boolean")
    filled = ~cells.text.str.lower().isin(NOTHING).to_numpy()
    if (dates := parse_dates(cells.text[filled])) is not None:
        days = np.full(len(filled), np.nan)
        days[filled] = dates
        return _numeric(cells, days, "date", _odd_cells(cells, filled & np.isnan(days)))
    return _category(cells, *notes)


def read_numbers(cells: Cells) -> tuple[np.ndarray | None, list[str]]:
    """A number for each distinct value, or None if the column is not one of numbers; and what the user should know."""
    if not cells.is_text:
        numbers = cells.values.to_numpy(dtype=float, na_value=np.nan)
        infinite = np.isinf(numbers)
        return np.where(infinite, np.nan, numbers), _odd_cells(cells, infinite)
    numbers = parse_numbers(cells.values, decimal=cells.decimal).to_numpy(copy=True)
    odd = np.isnan(numbers)
    if odd.any():
        odd[odd] = [" ".join(text.lower().split()) not in NOTHING for text in cells.values[odd].tolist()]
    if not odd.any():
        return (None if np.isnan(numbers).all() else numbers), []

    notes = _read_qualified(cells, numbers, odd)
    read = ~np.isnan(numbers)
    odd &= ~read
    if not read.any():
        return None, []
    share = cells.counts[odd].sum() / cells.counts[odd | read].sum()
    if odd.sum() >= 3 and cells.values[odd].str.fullmatch(_CLINICAL_CODE).mean() > 0.8:
        return None, ["codes, some with a letter"]
    if share <= _FEW_ODD_CELLS or (read.sum() >= max(_MEASURED, 2 * odd.sum())):
        return numbers, notes + _odd_cells(cells, odd)
    if share >= 0.5 and read.sum() < _MEASURED:
        return None, []
    return None, [f"{1 - share:.0%} of its cells are numbers; name the others with --missing to read it as a number"]


def _read_qualified(cells: Cells, numbers: np.ndarray, odd: np.ndarray) -> list[str]:
    """Fill `numbers` in for cells such as `<5` and `72 kg`."""
    places = np.flatnonzero(odd)
    places = places[cells.values.iloc[places].str.match("[<>≤≥~$€£]? ?=? ?[-+−]?[.,]?[0-9]").to_numpy(dtype=bool)]
    if not len(places):
        return []
    parts = cells.text.iloc[places].astype(object).str.extract(_QUALIFIED).dropna(subset=1).fillna("").astype("str")
    before, after = parts[0], parts[2].str.strip().str.lower()
    plain = numbers[~np.isnan(numbers)]
    units = set(after) - {"", "+"}
    # "3a" beside "3" is a stage, and "70 kg" beside "150 lb" is no single scale.
    if len(units) > 1 or (len(plain) and parts[2].str.fullmatch("[A-Za-z]").any()):
        parts, units = parts[after.isin(["", "+"])], set()
        before, after = before[parts.index], after[parts.index]
    exact = ~before.isin(["<", ">", "<=", ">=", "≤", "≥"]) & (after != "+")
    if not len(plain) and not exact.any():
        return []  # bands such as "<30" and ">60" are categories
    found = parse_numbers(parts[1].rename(cells.name), decimal=cells.decimal).to_numpy()
    if units == {"%"} and len(plain) and plain.max() <= 1 < np.nanmax(found):
        found = np.where(after == "%", found / 100, found)  # a spreadsheet's 12% beside its 0.12

    steps = np.diff(np.unique(np.concatenate([plain, found[~np.isnan(found)]])))
    beyond = (before == ">").to_numpy(dtype=float) - (before == "<").to_numpy(dtype=float)
    numbers[parts.index] = found + beyond * (steps.min() / 2 if len(steps) else 0.5)
    censored = int(cells.counts[parts.index[~exact]].sum())
    return [f'the unit "{unit}" was taken off' for unit in units] + (
        [f"{counted(censored, 'cell')} with < or > read at the limit given"] if censored else []
    )


def _odd_cells(cells: Cells, odd: np.ndarray) -> list[str]:
    count = int(cells.counts[odd].sum()) if odd.any() else 0
    return [f"{counted(count, 'cell')} of other text read as missing"] if count else []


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
    keys = [each.casefold() for each in text]
    if len(set(keys) - MISSING) == 1 and len(set(text)) > 1 and len(keys[0]) <= 2:
        keys = text  # AA, Aa and aa are genotypes
    # Among two-letter codes such as EU and AS, NA is one more.
    coded = len(set(text) - {""}) > 2 and all(len(each) == 2 and each.isupper() for each in text if each)
    missing = {""} if coded else MISSING
    level_of, _ = pd.factorize(np.array([None if key.casefold() in missing else key for key in keys], dtype=object))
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
