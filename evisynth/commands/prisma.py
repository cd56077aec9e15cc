from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import FILE, format_option, review_option, store_option
from evisynth.commands._printing import remark

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store

_COUNT = click.IntRange(0, 10**9)


@click.command("prisma")
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="FILE",
    help="The diagram (.svg, .png, .pdf, .html, .json), or the counts in the PRISMA2020 template (.csv, .xlsx).",
)
@click.option(
    "--counts", type=FILE, metavar="FILE", help="Typed counts in the PRISMA2020 template, instead of records."
)
@click.option(
    "--previous-studies", type=_COUNT, metavar="N", help="For an updated review: studies in the last version."
)
@click.option("--previous-reports", type=_COUNT, metavar="N", help="The reports of those studies.")
@click.option("--other-methods", is_flag=True, help="Draw the arm of other methods even if it is empty.")
@click.option("--shared-reports", is_flag=True, help="Accept more studies than reports.")
@click.option("--save", is_flag=True, help="Keep the typed numbers with the review, for later diagrams and the report.")
@review_option
@store_option
@format_option
def command(store: Store, output: Path | None, show: Printer, **options: Any) -> None:
    """The PRISMA 2020 flow: its counts, and with -o its diagram."""
    from evisynth.workflows.prisma import prisma

    flow = prisma(store, output, **options)
    boxes = flow[flow["box"] != "note"]
    show(boxes.dropna(axis="columns", how="all") if show.for_people else boxes)
    for note in flow.loc[flow["box"] == "note", "note"]:
        show.say(f"\n{note}")
    if pending := flow.loc[flow["box"].str.endswith("_pending"), "n"].sum():
        remark(f"{pending:,} still pending. `synth screen status` shows where.")
    if output:
        remark(f"Wrote {output}")
