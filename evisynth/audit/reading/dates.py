"""Dates as people write them, to day numbers."""

import re

import numpy as np
import pandas as pd

from evisynth.errors import SynthError

_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: str(number) for number, name in enumerate(_NAMES, 1)}
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_TIME = r"(?:(?:t|,? |:)([0-9]{1,2}):([0-9]{2})(?::[0-9.]+)? ?(am|pm)? ?(?:z|utc|[+-][0-9:]{2,5})?)?"
_DATE = (
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?([0-9]{{1,4}}|{_MONTH})(?:st|nd|rd|th)?[-/. ]{{0,2}}"
    rf"({_MONTH}|\b[0-9]{{1,2}})(?:st|nd|rd|th)?[-/., ]{{0,2}}((?:\b|(?<=[a-z]))[0-9]{{1,4}}){_TIME}$"
)
_YEAR_MONTH = rf"^((?:19|20)[0-9]{{2}})[-/ ](0[1-9]|1[0-2]|{_MONTH})$"
_MONTH_YEAR = rf"^(?:({_MONTH})[-/ ]([0-9]{{2}})|(0?[1-9]|1[0-2]|{_MONTH})[-/ ]((?:19|20)[0-9]{{2}}))$"
_SAMPLE = 50
_SECONDS_A_DAY = 86_400
_DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC")  # a spreadsheet's, so a date that lost its format reads the same


def as_days(times: pd.Series) -> np.ndarray:
    """Typed dates or durations as days."""
    if times.dtype.kind == "M":
        times = pd.to_datetime(times, utc=True).dt.as_unit("us") - _DAY_ZERO
    return (times.dt.total_seconds() / _SECONDS_A_DAY).to_numpy(dtype=float, na_value=np.nan)


def packed_dates(numbers: np.ndarray) -> np.ndarray | None:
    """Days for numbers such as 20240131, or None unless every one is such a date."""
    known = numbers[~np.isnan(numbers)]
    if not len(known) or known.min() < 19_000_101 or known.max() > 20_991_231 or (known % 1).any():
        return None
    days = as_days(pd.to_datetime(pd.Series(numbers).astype("Int64").astype("str"), format="%Y%m%d", errors="coerce"))
    return days if np.isnan(days).sum() == len(numbers) - len(known) else None


def parse_dates(text: pd.Series) -> np.ndarray | None:
    """Days for each text, NaN for one that is no date; or None if the column is not one of dates.

    Whether the day or the month comes first is settled by the whole column.

    >>> parse_dates(pd.Series(["02/01/1900", "13/01/1900", "1900-01-03", "4 Jan 1900 12:00"])).tolist()
    [3.0, 14.0, 4.0, 5.5]
    """
    sample = [each.lower() for each in text.head(_SAMPLE).tolist()]
    if sample and all(re.match(_YEAR_MONTH, each) or re.match(_MONTH_YEAR, each) for each in sample):
        text = text.str.lower().astype(object).str.replace(_YEAR_MONTH, r"\1-\2-01", regex=True)
        text = text.str.replace(_MONTH_YEAR, r"01-\1\3-\2\4", regex=True)
    elif sum(bool(re.match(_DATE, each)) for each in sample) <= len(sample) / 2:
        return None
    parts = text.str.lower().astype(object).str.extract(_DATE)
    named = [parts[place].astype("str").str[:3].map(_MONTHS) for place in (0, 1)]
    first, second = (pd.to_numeric(named[place].fillna(parts[place])) for place in (0, 1))
    third = pd.to_numeric(parts[2])
    year_first = parts[0].astype("str").str.fullmatch("[0-9]{4}")
    year = _with_century(first.where(year_first, third))
    hour = pd.to_numeric(parts[3]).fillna(0)
    hour = hour.where(parts[5].isna(), hour % 12 + 12 * (parts[5] == "pm"))
    time = ((hour + pd.to_numeric(parts[4]).fillna(0) / 60) / 24).to_numpy(dtype=float)

    def read(month_first: bool) -> np.ndarray:
        swapped = ~year_first & named[1].isna() & (named[0].notna() | month_first)
        day = third.where(year_first, second.where(swapped, first))
        fields = pd.DataFrame({"year": year, "month": first.where(swapped, second), "day": day})
        return as_days(pd.to_datetime(fields, errors="coerce")) + time

    european, american = read(False), read(True)
    failures = np.isnan(european).sum(), np.isnan(american).sum()
    if min(failures) > len(text) / 2:
        return None
    if np.array_equal(european, american, equal_nan=True):
        return european
    if failures[0] != failures[1] and not (np.isnan(european) & ~np.isnan(american)).any():
        return european
    if failures[0] != failures[1] and not (np.isnan(american) & ~np.isnan(european)).any():
        return american
    if failures[0] == failures[1] and 1 in (first.nunique(), second.nunique()):
        return european if first.nunique() == 1 else american  # dates cut to the month have one day
    raise SynthError(
        f'Column "{text.name}" has dates that do not show whether the day or the month comes first. '
        "Write them as 2024-01-31, or leave the column out with --drop."
    )


def _with_century(year: pd.Series) -> pd.Series:
    """Two-digit years are taken to span the shortest time that they can, so 98 comes before 03."""
    short = np.sort(year[year < 100].unique())
    if not len(short):
        return year
    earliest = short[np.argmax(np.diff(short, prepend=short[-1] - 100))]
    start = earliest + (2000 if earliest < 30 and earliest == short[0] else 1900)
    return year.where(year >= 100, start + (year - earliest) % 100)
