"""A column as its distinct values and a code for each row, so that each value is interpreted only once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd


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
        return as_keys(self.text)

    def among(self, wanted: Iterable[object]) -> np.ndarray:
        """Which of the distinct values are one of `wanted`, however either is spelled."""
        return self.keys.isin(as_keys(tidy(pd.Series([str(each) for each in wanted], dtype="str")))).to_numpy()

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
    return text.str.replace("[\\s\u00a0\u202f\u200b\ufeff]+", " ", regex=True).str.strip()


def as_keys(text: pd.Series) -> pd.Series:
    """The form in which two cells are compared. It is text, so that long identifiers keep every digit.

    >>> as_keys(pd.Series(["Yes", "007", "7.0", "7,50", "1,000"])).tolist()
    ['yes', '7', '7', '7.5', '1,000']
    """
    keys = text.str.lower().str.replace("−", "-", regex=False)
    keys = keys.str.replace(r"^\+?(-?)0*([0-9]+)(?:\.0*|,00?)?$", r"\1\2", regex=True)
    keys = keys.str.replace(r"^(-?[0-9]+),([0-9]{1,2})$", r"\1.\2", regex=True)
    return keys.str.replace(r"^(-?[0-9]+\.[0-9]*[1-9])0+$", r"\1", regex=True)
