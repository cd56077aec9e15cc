from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import FILE, format_option
from evisynth.commands._printing import progress_bar, remark

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer

_data_option = click.option(
    "--data", type=FILE, metavar="DIR", help="The folder for the files. Default: SYNTH_DATA, else your cache folder."
)


@click.group("cohort")
def command() -> None:
    """The built-in public cohorts, and their downloads."""


@command.command("list")
@_data_option
@format_option
def list_(data: Path | None, show: Printer) -> None:
    """The built-in recipes, and whether their files are here."""
    from evisynth.workflows.fetch import list_cohorts

    cohorts = list_cohorts(data)
    show(cohorts.drop(columns=["credit", "file"]) if show.for_people else cohorts)


@command.command()
@click.argument("recipes", metavar="NAME|FILE.toml...", nargs=-1, required=True)
@_data_option
@click.option("--mirror", metavar="URL", help="Ask this server for the same paths, and not the publisher.")
def fetch(recipes: tuple[str, ...], data: Path | None, mirror: str | None) -> None:
    """Download a recipe's files from their publisher. Those already here are kept."""
    from evisynth.workflows.fetch import fetch_cohort

    for recipe in recipes:
        with progress_bar(f"Fetching {recipe}") as progress:
            fetched = fetch_cohort(recipe, data, mirror=mirror, progress=progress)
        remark(f"{recipe}: {len(fetched.downloaded)} downloaded, {len(fetched.present)} already in {fetched.folder}")
        if fetched.credit:
            remark(f"  Data: {fetched.credit}")
        remark(f"  Next: synth audit --recipe {recipe}" + (f' --data "{data}"' if data else ""))
