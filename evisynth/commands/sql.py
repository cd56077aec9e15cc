from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import format_option, store_option

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.command("sql")
@click.argument("query")
@store_option
@format_option
def command(query: str, store: Store, show: Printer) -> None:
    """Run one read-only SQL query. Give - to read it from standard input."""
    from evisynth.workflows.query import sql_rows

    show(sql_rows(store, sys.stdin.read() if query == "-" else query))
