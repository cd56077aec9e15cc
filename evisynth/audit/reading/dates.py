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
_SAMPLE = 50
_SECONDS_A_DAY = 86_400
_DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC")  # a spreadsheet's, so a date that lost its format reads the same


def as_days(times: pd.Series) -> np.ndarray:
    """Typed dates or durations as days."""
    if times.dtype.kind == "M":
        times = pd.to_datetime(times, utc=True).dt.as_unit("us") - _DAY_ZERO
    return (times.dt.total_seconds() / _SECONDS_A_DAY).to_numpy(dtype=float, na_value=np.nan)


def parse_dates(text: pd.Series) -> np.ndarray | None:
    """Days for each text, NaN for one that is no date; or None if the column is not one of dates.

    Whether the day or the month comes first is settled by the whole column.

    >>> parse_dates(pd.Series(["02/01/1900", "13/01/1900", "1900-01-03", "4 Jan 1900 12:00"])).tolist()
    [3.0, 14.0, 4.0, 5.5]
    """
    if sum(bool(re.match(_DATE, each.lower())) for each in text.head(_SAMPLE)) <= min(len(text), _SAMPLE) / 2:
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
