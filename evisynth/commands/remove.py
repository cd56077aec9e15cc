from __future__ import annotations

from typing import TYPE_CHECKING

import click

from evisynth.commands._options import review_option, store_option
from evisynth.commands._printing import Printer
from evisynth.schema.vocabulary import AUDIT_TABLES

if TYPE_CHECKING:
    from evisynth.db.store import Store


@click.command("remove")
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(["sheet", "search", *AUDIT_TABLES, "review"]),
    help="What NAME is, where several things bear it. A whole review goes only with --kind review.",
)
@review_option
@store_option
def command(name: str, kind: str | None, review: str | None, store: Store) -> None:
    """Take a sheet, a search or an audit out of the store.

    NAME is an ingested FILE or FILE[SHEET], an imported search export, or an audit's name. No file is deleted.
    """
    from evisynth.workflows.remove import remove

    for description in remove(store, name, kind=kind, review=review):
        Printer().say(f"Removed {description}.")
