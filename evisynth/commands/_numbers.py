"""Option types for several numbers in one argument."""

from __future__ import annotations

from typing import Any

import click


class _Numbers(click.ParamType):
    """Numbers between commas. With `rows`, a table whose rows lie between semicolons."""

    def __init__(self, *, rows: bool) -> None:
        self.rows = rows
        self.name = "a,b;c,d" if rows else "a,b,..."

    def convert(self, value: Any, option: click.Parameter | None, context: click.Context | None) -> Any:
        try:
            table = [[float(cell) for cell in row.replace(",", " ").split()] for row in value.strip("; ").split(";")]
        except ValueError:
            table = []
        if not table or not all(table) or (len(table) > 1 and not self.rows):
            example = '"0.9,0.1;0.2,0.8"' if self.rows else "0.2,0.8"
            self.fail(f"write numbers with a decimal point, as in {example}", option, context)
        return table if self.rows else table[0]


NUMBERS = _Numbers(rows=False)
TABLE = _Numbers(rows=True)
