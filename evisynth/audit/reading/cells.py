"""A column as its distinct values and a code for each row, so that each value is interpreted only once."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

_NUMBER = re.compile(r"([-+−]?)([0-9]+)(?:[.,]([0-9]*))?")
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE][+-][0-9]{1,2}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[, '][0-9]{3})+")
_LOOPED = 1_000
_SHARED = 5  # rows that must have a text before a message shows it


@dataclass(frozen=True, eq=False, repr=False)
class Cells:
    name: str
    codes: np.ndarray  # -1 where the cell is missing
    values: pd.Series  # distinct and all in use: text, or the numbers, booleans or times of a typed source
    decimal: str | None = None

    @classmethod
    def of(cls, column: pd.Series, decimal: str | None = None) -> "Cells":
        if column.dtype == object:
            column = column.infer_objects()
        if not isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.kind not in "biufMm":
            column = column.astype("str")
        codes, distinct = pd.factorize(column)
        values = pd.Series(distinct, name=column.name)
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = values.astype("str")
        return cls(str(column.name), codes, values, decimal)

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind not in "biufMm"

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    @cached_property
    def text(self) -> pd.Series:
        return tidy(self.values)

    @cached_property
    def keys(self) -> pd.Series:
        return _each(self.text, as_key, unchanged="[1-9][0-9]*")

    def among(self, wanted: Iterable[object]) -> np.ndarray:
        """Which of the distinct values are one of `wanted`, however either is spelled."""
        keys = {as_key(_tidy(str(each))) for each in wanted}
        if len(self.values) > _LOOPED:
            return self.keys.isin(keys).to_numpy(copy=True)
        return np.array([key in keys for key in self.keys.tolist()], dtype=bool)

    def by_row(self, per_value: np.ndarray, missing: object) -> np.ndarray:
        """Spread one entry for each distinct value over the rows."""
        return np.append(per_value, np.array([missing], dtype=per_value.dtype))[self.codes]

    def without(self, unwanted: np.ndarray) -> "Cells":
        """The column with some of its distinct values turned into missing cells."""
        if not unwanted.any():
            return self
        places = np.where(unwanted, -1, np.cumsum(~unwanted) - 1)
        return replace(self, codes=self.by_row(places, -1), values=self.values[~unwanted].reset_index(drop=True))

    def at(self, rows: np.ndarray) -> "Cells":
        """The column in the rows that a mask selects."""
        if rows.all():
            return self
        kept = replace(self, codes=self.codes[rows])
        return kept.without(kept.counts == 0)


def tidy(values: pd.Series) -> pd.Series:
    """Values as text, without stray spaces."""
    text = values.astype("str")
    if values.dtype.kind == "f":
        return text.str.removesuffix(".0")
    return _each(text, lambda each: _tidy(each) if isinstance(each, str) else each, unchanged="[!-~]*")


def _tidy(text: str) -> str:
    return " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\u200b", "")).split())


def fold(text: str) -> str:
    """A word without the differences that typing makes: case, spaces and a closing full stop.

    >>> fold(" Not  done."), fold(".")
    ('not done', '.')
    """
    text = _tidy(text).casefold()
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def quoted(text: str, rows: int) -> str:
    """A cell's text for a message. One that few rows have may be a name or a note about a patient, and is withheld.

    >>> quoted("moved abroad", 1), quoted("moved abroad", 9), quoted("yse", 1)
    ('[rare text]', '"moved abroad"', '"yse"')
    """
    return f'"{text[:40]}"' if rows >= _SHARED or len(text) <= 3 else "[rare text]"


def as_key(text: str) -> str:
    """The form in which two cells are compared. It is text, so that long identifiers keep every digit.

    >>> [as_key(text) for text in ("Yes", "007", "7.0", "7,50", "1,000", "1e+05")]
    ['yes', '7', '7', '7.5', '1000', '100000']
    """
    if text.isdigit():
        return text.lstrip("0") or "0"
    if _EXPONENT.fullmatch(text):  # R writes the identifier 100000 as 1e+05
        return as_key(f"{Decimal(text.replace(',', '.')):f}")
    if _GROUPED.fullmatch(text):
        return re.sub("[, ']", "", text)
    if not (number := _NUMBER.fullmatch(text)):
        return fold(text)
    sign, whole, fraction = number.groups("")
    return ("-" if sign in ("-", "−") else "") + f"{whole.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")


def _each(text: pd.Series, change: Callable[[str], str], unchanged: str) -> pd.Series:
    """`change` applied to each text. It must leave those that fit the pattern `unchanged` as they are."""
    if len(text) > _LOOPED:
        others = ~text.str.fullmatch(unchanged).to_numpy(dtype=bool)
        if not others.any():
            return text
        text = text.copy()
        text[others] = list(map(change, text[others].tolist()))
        return text
    # Most columns have few distinct values, and for those a loop is quicker than compiling Arrow's patterns.
    return pd.Series(list(map(change, text.tolist())), index=text.index, name=text.name, dtype="str")
