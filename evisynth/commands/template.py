from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import FILE, format_option

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer


@click.command("template")
@click.argument("file", type=FILE)
@format_option
def command(file: Path, show: Printer) -> None:
    """Write a blank extraction sheet: CSV, TSV or XLSX."""
    from evisynth.workflows.template import write_template

    guide = write_template(file)
    show.say(f"Wrote {file}. Fill in one result a row, then run `synth ingest` on it.\n")
    show(guide)
