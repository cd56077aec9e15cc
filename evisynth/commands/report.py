from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import FILE, store_option
from evisynth.commands._printing import remark

if TYPE_CHECKING:
    from evisynth.db.store import Store


@click.command("report")
@click.option("-o", "--output", type=FILE, required=True, metavar="FILE.html", help="The file to write.")
@click.option("--title", help="The report's title.")
@click.option("--review", metavar="NAME", help="Report on this review alone. Default: each review in turn.")
@store_option
def command(output: Path, title: str | None, review: str | None, store: Store) -> None:
    """Write everything in the store as one HTML file that opens offline."""
    from evisynth.workflows.reporting.report import report

    report(store, output, review=review, title=title)
    remark(f"Wrote {output}")
