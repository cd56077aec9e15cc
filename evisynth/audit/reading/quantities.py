"""Columns of numbers in which some cells hold more than a number: `<5`, `90+`, `72 kg`, `haemolysed`."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from evisynth.audit.reading.cells import Cells, fold, quoted
from evisynth.audit.reading.words import NOTHING
from evisynth.errors import SynthError, counted
from evisynth.tabular.numbers import parse_numbers

MEASURED = 15  # distinct numbers that make a column a measurement, whatever share of it is text
_FEW = 0.1  # share of cells up to which other text, or another unit, is a slip
_MOST_UNITS = 4
_SAMPLE = 100
_BLANKS = pa.array(["", "NA", "?"])
_LIMITS = ["<", ">", "<=", ">=", "≤", "≥"]
_START = "[<>≤≥~$€£(]? ?=? ?[-+−]?[$€£]?[.,]?[0-9]"
_QUALIFIED = r"^(<=|>=|[<>≤≥~$€£])? ?([-+−]?[0-9.,][0-9.,' ]*?)( ?[+%$€£]| ?°?[^\W\d][^ ]*(?: old)?)?$"
_FLAG = r"(?: ?[*!↑↓]+| ?[(\[](?:HH?|LL?)[)\]]| HH?| LL?)$"  # a laboratory's mark of a high or low result
_POINTED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+")
_NEGATIVE = r"^(?:\(([$€£]?)([0-9., ]+)\)|([0-9.,]+)-|-([$€£])([0-9., ]+))$"  # as accounts write them
_STAGE = r"[0-9][A-Da-d][0-9]?"
_CLINICAL_CODE = r"[A-Za-z][0-9]+(?:\.[0-9]+)?"


def read_numbers(cells: Cells) -> tuple[np.ndarray | None, list[str]]:
    """A number for each distinct value, or None if the column is not one of numbers; and what the user should know."""
    if not cells.is_text:
        numbers = cells.values.to_numpy(dtype=float, na_value=np.nan)
        infinite = np.isinf(numbers)
        return np.where(infinite, np.nan, numbers), odd_cells(cells, infinite)
    if (plain := _plain_numbers(cells)) is not None:
        return plain, []
    numbers = parse_numbers(cells.values, decimal=cells.decimal).to_numpy(copy=True)
    odd = np.isnan(numbers)
    if odd.any():
        odd[odd] = [fold(text) not in NOTHING for text in cells.values[odd].tolist()]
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
    if odd.any() and read.sum() < MEASURED and cells.values[odd].str.fullmatch(_STAGE).all():
        return None, ["stages, some with a letter"]
    if share <= _FEW or (read.sum() >= max(MEASURED, 2 * odd.sum())):
        return numbers, notes + odd_cells(cells, odd)
    if share >= 0.5 and read.sum() < MEASURED:
        return None, []
    return None, [f"{1 - share:.0%} of its cells are numbers; name the others with --missing to read it as a number"]


def _plain_numbers(cells: Cells) -> np.ndarray | None:
    """The quick way, for a column as programs write it: finite numbers with a decimal point, and blanks."""
    if cells.decimal == ",":
        return None
    text = pa.array(cells.values)
    try:
        cast = compute.if_else(compute.is_in(text, _BLANKS), None, text).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    numbers = np.array(cast.to_numpy(zero_copy_only=False))
    return numbers if 0 < np.isfinite(numbers).sum() == len(cast) - cast.null_count else None


def points_mark_thousands(cells: Cells, commas_elsewhere: bool) -> bool:
    """Whether `1.250` is a count. Decimals are either padded with zeros or not, so it cannot stand beside `950`."""
    if not cells.is_text:
        return False
    pointed = [text for text in cells.values.array[:_SAMPLE].tolist() if "." in text[1:]]
    if len(pointed) < MEASURED or not all(map(_POINTED.fullmatch, pointed)):
        return False
    grouped = cells.values.str.fullmatch(_POINTED.pattern)
    others = cells.values[~grouped]
    if others.str.contains(r"[0-9]\.[0-9]|[0-9]{4}").any() or not cells.values[grouped].str.endswith("0").any():
        return False
    return commas_elsewhere or bool(others.str.fullmatch("[1-9][0-9]{2}").sum() > 1)


def odd_cells(cells: Cells, odd: np.ndarray) -> list[str]:
    count = int(cells.counts[odd].sum()) if odd.any() else 0
    return [f"{counted(count, 'unreadable cell')} taken as missing"] if count else []


def _read_qualified(cells: Cells, numbers: np.ndarray, odd: np.ndarray) -> list[str]:
    """Fill `numbers` in for the cells that have a limit, a unit or a currency."""
    places = np.flatnonzero(odd & cells.values.str.match(_START).to_numpy(dtype=bool))
    if not len(places):
        return []
    text = cells.text.iloc[places].astype(object).str.replace(_NEGATIVE, r"\1\4-\2\3\5", regex=True)
    text = text.str.replace("(?i) (?:or|and) (?:more|over|above|older)$", "+", regex=True)
    flagged = text.str.contains(_FLAG)
    if text[flagged].str.endswith(" L").all():
        flagged[:] = False  # litres
    text = text.mask(flagged, text.str.replace(_FLAG, "", regex=True))
    parts = text.str.extract(_QUALIFIED).dropna(subset=1).fillna("").astype("str")
    parts = parts.set_axis(["before", "number", "after"], axis="columns")
    plain = numbers[~np.isnan(numbers)]
    if len(plain):
        parts = parts[~parts["after"].str.fullmatch("[A-Za-z]")]  # "3a" beside "3" is a stage
    parts = parts.assign(after=parts["after"].str.strip().str.lower())
    unit = _unit(cells, parts["after"])
    if unit and not len(plain) and parts["number"][parts["after"] == unit].nunique() == 1:
        return []  # in "0_no" and "1_yes" the word is a label, however common one of them is
    parts = parts[parts["after"].isin(["", "+", unit])]
    exact = ~parts["before"].isin(_LIMITS) & (parts["after"] != "+")
    if parts.empty or not (len(plain) or exact.any()):
        return []  # bands such as "<30" and ">60" are categories

    # The column's other cells show which mark is the decimal one.
    bare = pd.concat([parts["number"], cells.values[~np.isnan(numbers)]], ignore_index=True).rename(cells.name)
    together = parse_numbers(bare, decimal=cells.decimal).to_numpy(copy=True)
    found, plain = together[: len(parts)], together[len(parts) :]
    numbers[~np.isnan(numbers)] = plain
    if unit == "%" and len(plain) and plain.max() <= 1 and (found > 1).any():
        found[(parts["after"] == "%").to_numpy()] /= 100  # a spreadsheet's 12% beside its 0.12

    # Half a step past the limit keeps "<5" apart from 5, and in order.
    steps = np.diff(np.unique(together[~np.isnan(together)]))
    beyond = parts["before"].map({">": 1.0, "<": -1.0}).fillna(0).to_numpy(dtype=float)
    numbers[parts.index] = found + beyond * (steps.min() / 2 if len(steps) else 0.5)
    censored = int(cells.counts[parts.index[~exact]].sum())
    with_unit = cells.counts[parts.index[parts["after"] == unit]].sum() if unit else 0
    notes = [f"the unit {quoted(unit, with_unit)} was taken off"] if with_unit else []
    notes += ["marks of high and low results were taken off"] if flagged.any() else []
    return notes + ([f"{counted(censored, 'cell')} with < or > read at the limit given"] if censored else [])


def _unit(cells: Cells, after: pd.Series) -> str:
    """The one unit that the cells carry, or "" if there is none."""
    after = after[~after.isin(["", "+"])]
    rows = pd.Series(cells.counts[after.index]).groupby(after.to_numpy()).sum().sort_values(ascending=False)
    if rows.empty or rows.iloc[0] >= (1 - _FEW) * rows.sum():
        return "" if rows.empty else str(rows.index[0])
    if len(after) >= MEASURED and len(rows) <= _MOST_UNITS and max(map(len, rows.index)) > 1:
        raise SynthError(
            f'Column "{cells.name}" mixes units ({", ".join(map(quoted, rows.index, rows))}). '
            "Convert them to one, or name the column with --categorical or --drop."
        )
    return ""
