"""Reading one field down a sheet, and collecting what is wrong with it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from evisynth.errors import Problem
from evisynth.synthesis.extraction import cells
from evisynth.synthesis.extraction.layout import Sheet
from evisynth.synthesis.extraction.mapping import Block
from evisynth.synthesis.extraction.words import is_missing


class FieldReader:
    """Each distinct cell is parsed once, so the cost follows a sheet's variety and not its length."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.problems: dict[Problem, None] = {}  # an ordered set: two results may share a bad cell
        self.notes: list[str] = []

    def typed(self, block: Block, name: str, rows: pd.Index) -> pd.Series:
        if name in block.columns:
            source = self.sheet.cells if name == "value" else self.sheet.spanned  # a merged result counts once
            return source.loc[rows, block.columns[name][0]]
        return pd.Series(block.values.get(name, ""), index=rows, dtype="str", name=f"--set {name}")

    def text(self, block: Block, name: str, rows: pd.Index) -> pd.Series:
        """Text with single spaces, and missing where the cell says that there is none."""
        tidy = self.parsed(
            self.typed(block, name, rows), lambda text: None if is_missing(text) else " ".join(text.split())
        )
        return tidy.astype("str")

    def parsed(self, column: pd.Series, parse: Callable[[str], Any]) -> pd.Series:
        """The column through `parse`, with None and a problem for each cell that it refuses."""
        codes, texts = pd.factorize(column)
        values = np.full(len(texts) + 1, None)
        refused = {}
        for place, text in enumerate(texts.tolist()):
            try:
                values[place] = parse(text)
            except cells.BadCell as error:
                refused[place] = f'"{text[:60]}{"…" * (len(text) > 60)}" {error}'
        for place in np.flatnonzero(np.isin(codes, list(refused))).tolist():
            self.report(column.index[place], str(column.name), refused[codes[place]])
        return pd.Series(values[codes], index=column.index, name=column.name, dtype=object)

    def count(self, block: Block, name: str, rows: pd.Index) -> pd.Series:
        decimal = self.sheet.decimal
        if name in block.columns and block.columns.get("n") == block.columns.get("events"):
            pairs = self.parsed(self.typed(block, name, rows), lambda text: cells.parse_two_counts(text, decimal))
            return pairs.map(lambda pair: pair and pair[name == "n"]).astype(float)
        parts = [self.sheet.spanned.loc[rows, header] for header in block.columns.get(name, ())]
        counts = [
            self.parsed(part, lambda text: cells.parse_count(text, decimal)).astype(float)
            for part in parts or [self.typed(block, name, rows)]
        ]
        return pd.concat(counts, axis="columns").sum(axis="columns", skipna=False)

    def report(self, row: int, column: str | None, message: str) -> None:
        self.problems[Problem(int(row), column or None, message)] = None

    def refuse(self, shown: pd.Series, wrong: pd.Series, column: str, message: str) -> None:
        """A problem for each wrong row, which starts with its value in `shown`."""
        for row, value in shown[wrong].items():
            self.report(row, column, f"{value:.10g} {message}")  # type: ignore[arg-type]
