from __future__ import annotations

from typing import TYPE_CHECKING

import click

from evisynth.commands._options import format_option
from evisynth.commands._printing import remark
from evisynth.commands._selecting import Number

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer


@click.command("convert")
@click.argument("values", metavar="VALUE...", type=Number(), nargs=-1, required=True)
@click.option("--to", type=click.Choice(["ba", "auroc"], case_sensitive=False), default="ba", help="What to give.")
@format_option
def command(values: tuple[float, ...], to: str, show: Printer) -> None:
    """Convert AUROC to balanced accuracy, or back."""
    from evisynth.db.connection import Rows
    from evisynth.synthesis.conversion import auroc_to_ba, ba_to_auroc

    rows = [(value, auroc_to_ba(value)) if to == "ba" else (ba_to_auroc(value), value) for value in values]
    show(Rows(["auroc", "ba", "converted"], [(*row, to) for row in rows]))
    remark("Converted as for one Gaussian score with equal variances: context, never a study's result or a frontier.")
