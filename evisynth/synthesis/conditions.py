"""The conditions of `--where`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evisynth.errors import SynthError
from evisynth.synthesis.fields import canonical, comparable, numbers_in
from evisynth.tabular.numbers import parse_number


@dataclass(frozen=True)
class Condition:
    """`comparison` is `=` (any of the values), `!=` (none of them), `>=` or `<=`. An empty value means missing."""

    field: str
    comparison: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return self.field + self.comparison + (" or " if self.comparison == "=" else ", ").join(self.values)

    def met_by(self, column: pd.Series) -> pd.Series:
        if self.comparison in ("=", "!="):
            equal = self._equal(column)
            return equal if self.comparison == "=" else ~equal
        limits = [limit for value in self.values if (limit := parse_number(value)) is not None]
        if len(limits) < len(self.values):
            raise SynthError(f"{self} compares numbers, so give a number after {self.comparison}.")
        numbers = numbers_in(column)
        return numbers >= max(limits) if self.comparison == ">=" else numbers <= min(limits)

    def _equal(self, column: pd.Series) -> pd.Series:
        wanted = {comparable(text) for value in self.values for text in (value, canonical(self.field, value) or value)}
        equal = column.isin([value for value in column.dropna().unique() if comparable(str(value)) in wanted])
        if numbers := [number for value in self.values if (number := parse_number(value)) is not None]:
            equal |= numbers_in(column).isin(numbers)
        return equal | column.isna() if "" in wanted else equal


def conditions_from(where: Mapping[str, object] | Sequence[tuple[str, object]]) -> list[Condition]:
    """One condition for each field and comparison.

    >>> [str(each) for each in conditions_from([("year", 2020), ("n>", "500"), ("year", [2021])])]
    ['year=2020 or 2021', 'n>=500']
    """
    grouped: dict[tuple[str, str], list[str]] = {}
    for name, given in where.items() if isinstance(where, Mapping) else where:
        key = (name[:-1].strip(), f"{name[-1]}=") if name.endswith(("!", "<", ">")) else (name, "=")
        values = given if isinstance(given, list | tuple | set) else [given]
        grouped.setdefault(key, []).extend("" if value is None else str(value) for value in values)
    return [Condition(*key, tuple(values)) for key, values in grouped.items() if values]
