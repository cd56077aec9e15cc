from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import FILE, store_option
from evisynth.commands._printing import remark

if TYPE_CHECKING:
    from evisynth.db.store import Store


@click.command("export")
@click.argument("views", metavar="[VIEW]...", nargs=-1)
@click.option("-o", "--output", type=FILE, required=True, help="A .csv, .tsv, .xlsx or .parquet file, or a folder.")
@click.option("--query", metavar="SQL", help="Export this query's result instead of views.")
@click.option(
    "--format", "suffix", type=click.Choice(["csv", "xlsx", "parquet"]), default="csv", help="The files in a folder."
)
@store_option
def command(views: tuple[str, ...], output: Path, query: str | None, suffix: str, store: Store) -> None:
    """Write views to CSV, XLSX or Parquet. With no VIEW, all that have rows."""
    from evisynth.workflows.query import export

    for file in export(store, output, views=views, query=query, suffix=suffix):
        remark(f"Wrote {file}")
