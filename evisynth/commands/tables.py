from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import format_option, store_option

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.command("tables")
@click.argument("views", metavar="[VIEW]...", nargs=-1)
@store_option
@format_option
def command(views: tuple[str, ...], store: Store, show: Printer) -> None:
    """List the views and what their columns mean."""
    from evisynth.db.connection import Rows
    from evisynth.workflows.query import describe_views

    described = describe_views(store, views)
    if not show.for_people:
        show(described)
    for (view, description), rows in groupby(described.values, lambda row: (row[0], row[4])):
        show.detail(f"{view}: {description}", Rows(described.columns[1:4], [row[1:4] for row in rows]))
