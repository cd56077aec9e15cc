from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import figure_option, format_option, review_option, store_option, where_option
from evisynth.commands._printing import remark

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.command("figure")
@click.argument("name", required=False)
@click.option("--list", "listing", is_flag=True, help="Name the figures.")
@figure_option
@click.option("--audit", "--name", "names", metavar="NAME", multiple=True, help="Draw only this audit. Repeatable.")
@click.option("--metric", help="The metric to draw, where the review has several.")
@click.option("--moderator", metavar="FIELD", help="The horizontal axis of the bubble plot.")
@where_option
@review_option
@store_option
@format_option
def command(name: str | None, listing: bool, output: Path | None, store: Store, show: Printer, **request: Any) -> None:
    """Draw a figure from the store."""
    from evisynth.db.connection import Rows
    from evisynth.workflows.figure import figure, figures

    if listing:
        show(Rows(["figure", "shows"], [(key, (draw.__doc__ or "").split("\n")[0]) for key, draw in figures().items()]))
    elif name and output:
        figure(store, name, output, remark=remark, **request)
        remark(f"Wrote {output}")
    else:
        raise click.UsageError("Give a figure's NAME and -o FILE, or --list.")
