"""Results to stdout, and remarks and progress to stderr. Users' text is never taken for markup or escapes."""

from __future__ import annotations

import io
import json
import math
import numbers
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from evisynth.tabular.text import plain_rows, printable, write_csv

if TYPE_CHECKING:
    import pandas as pd

    from evisynth.db.connection import Rows

_NARROWEST_TEXT = 24


def remark(text: str) -> None:
    """A warning, or an account of what was done."""
    click.echo(printable(text), err=True)


class Printer:
    """Prints one table in the format that the user chose. Call it once, so that CSV and JSON stay parseable."""

    def __init__(self, form: str = "table") -> None:
        self.form = form
        self.for_people = form == "table"

    def say(self, text: str) -> None:
        """A sentence of the result. It goes to stderr when stdout is for a program."""
        click.echo(printable(text), err=not self.for_people)

    def detail(self, title: str, table: pd.DataFrame | Rows) -> None:
        """A supporting table, which only people see."""
        if self.for_people:
            self.say(f"\n{title}")
            self(table)

    def __call__(self, table: pd.DataFrame | Rows) -> None:
        columns = [str(name) for name in table.columns]
        values = table.values if isinstance(table, tuple) else plain_rows(table)
        rows = [[_plain(value) for value in row] for row in values]
        if self.form == "json":
            keys = [name if name not in columns[:place] else f"{name}_{place}" for place, name in enumerate(columns)]
            click.echo(json.dumps([dict(zip(keys, row, strict=True)) for row in rows], default=str))
        elif self.form == "csv":
            text = io.StringIO()
            write_csv(text, columns, rows)
            click.echo(printable(text.getvalue()) if sys.stdout.isatty() else text.getvalue(), nl=False, color=True)
        else:
            click.echo("\n".join(_aligned(columns, rows)))


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return _plain(value.item()) if isinstance(value, numbers.Real) and hasattr(value, "item") else value


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
    return "" if value is None else printable(str(value)).replace("\t", " ")


def _aligned(columns: list[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    """Columns padded to width. Long text wraps in a terminal; numbers are never cut."""
    screen = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    cells = [[_cell(value) for value in row] for row in [columns, *rows]]
    places = range(len(columns))
    widths = [max(map(len, "\n".join(column).split("\n"))) for column in zip(*cells, strict=True)]
    room = screen - 2 * len(widths)
    while (excess := sum(widths) - room) > 0 and max(widths) > _NARROWEST_TEXT:
        widths[widths.index(max(widths))] = max(_NARROWEST_TEXT, max(widths) - max(1, excess // 4))
    if sum(widths) > room and len(rows) == 1:
        yield from _aligned(["column", "value"], list(zip(columns, cells[1], strict=True))) if columns[2:] else cells[1]
        return
    right = [any(isinstance(row[place], int | float) for row in rows) for place in places]
    cells.insert(1, ["-" * width for width in widths])
    padded = "  ".join(f"{{:{'>' if right[place] else '<'}{widths[place] or ''}}}" for place in places).format
    room = sum(widths) + 2 * (len(widths) - 1)
    for row in cells:
        lines = [padded(*row)]
        if len(lines[0]) > room or "\n" in lines[0]:
            lines = [padded(*line) for line in zip_longest(*map(_wrap, row, widths), fillvalue="")]
        yield from map(str.rstrip, lines)


def _wrap(text: str, width: int) -> list[str]:
    return [
        part for line in text.split("\n") for part in ([line] if len(line) <= width else textwrap.wrap(line, width))
    ]


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A callback of (done, total) that draws a bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(printable(title)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
