"""The conditions of `--where`."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evisynth.errors import SynthError
from evisynth.synthesis.fields import canonical, comparable, numbers_in, says_nothing
from evisynth.tabular.numbers import parse_number

Where = str | Mapping[str, object] | Sequence[str | tuple[str, object]]
"""Conditions as they are typed, such as `"n>=500"`, or as fields with their values."""

_ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Condition:
    """`comparison` is `=` (any of the values), `!=` (none of them) or an ordering. An empty value means missing."""

    field: str
    comparison: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return self.field + self.comparison + (" or " if self.comparison == "=" else ", ").join(self.values)

    def met_by(self, column: pd.Series) -> pd.Series:
        if self.comparison not in _ORDERINGS:
            equal = self._equal(column)
            return equal if self.comparison == "=" else ~equal
        limits = self._numbers()
        if len(limits) < len(self.values):
            raise SynthError(f"{self} compares numbers, so give a number after {self.comparison}.")
        return _ORDERINGS[self.comparison](numbers_in(column), max(limits) if ">" in self.comparison else min(limits))

    def failures(self, column: pd.Series) -> dict[str, pd.Series]:
        """The rows that do not meet it, by reason: a row that cannot be judged is told from one that fails."""
        failed = ~self.met_by(column)
        reasons = {f"no {self.field}, so not {self}": failed & column.isna()}
        if self.comparison in _ORDERINGS:
            reasons[f"{self.field} is not a number, so not {self}"] = numbers_in(column).isna()
        return reasons | {f"not {self}": failed}

    def _numbers(self) -> list[float]:
        return [number for value in self.values if (number := parse_number(value.removesuffix("%"))) is not None]

    def _equal(self, column: pd.Series) -> pd.Series:
        wanted = {comparable(text) for value in self.values for text in (value, canonical(self.field, value) or value)}
        equal = column.isin([value for value in column.dropna().unique() if comparable(str(value)) in wanted])
        if numbers := self._numbers():
            equal |= numbers_in(column).isin(numbers)
        missing = any(says_nothing(value) and not canonical(self.field, value) for value in self.values)
        return equal | column.isna() if missing else equal


def as_list(where: Where) -> list[str | tuple[str, object]]:
    return [where] if isinstance(where, str) else list(where.items() if isinstance(where, Mapping) else where)


def conditions_from(where: Where) -> list[Condition]:
    """One condition for each field and comparison.

    >>> [str(each) for each in conditions_from([("year", 2020), "n > 500", ("year", [2021]), "age>65 != no"])]
    ['year=2020 or 2021', 'n>500', 'age>65!=no']
    """
    grouped: dict[tuple[str, str], list[str]] = {}
    for each in as_list(where):
        field, comparison, given = _typed(each) if isinstance(each, str) else _paired(*each)
        values = given if isinstance(given, list | tuple | set) else [given]
        grouped.setdefault((field, comparison), []).extend("" if value is None else str(value) for value in values)
    return [Condition(*key, tuple(values)) for key, values in grouped.items() if values]


def _paired(name: str, given: object) -> tuple[str, str, object]:
    return (name[:-1].strip(), f"{name[-1]}=", given) if name.endswith(("!", "<", ">")) else (name, "=", given)


def _typed(text: str) -> tuple[str, str, object]:
    # An equals sign is looked for first, since a header may hold < or >.
    parts = re.fullmatch(r"(?s)(.*?)([!<>]?=)=?(.*)", text) or re.fullmatch(r"(?s)(.+)([<>])(.+)", text)
    if not parts or not parts[1].strip():
        raise SynthError(f'"{text}" is no condition. Write FIELD=VALUE, or use !=, <, <=, > or >=.')
    return parts[1].strip(), parts[2], parts[3].strip()
