"""The options that commands share. Each hands its command a ready object."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evisynth.commands._printing import Printer

if TYPE_CHECKING:
    from evisynth.db.store import Store

FILE = click.Path(path_type=Path)


def _store(context: click.Context, _: click.Parameter, path: str | None) -> Store:
    from evisynth.db.store import Store

    return Store(path or context.find_root().params.get("db"))


def pairs(_: click.Context, option: click.Parameter, given: Iterable[str]) -> list[tuple[str, str]]:
    """The callback of a repeated NAME=VALUE option."""
    split = [text.partition("=") for text in given]
    if not all(name.strip() and sign for name, sign, _ in split):
        raise click.BadParameter(f"write it as {option.metavar or 'NAME=VALUE'}")
    return [(name.strip(), value.strip()) for name, _, value in split]


store_option = click.option(
    "--db", "store", metavar="PATH", callback=_store, help="The store. Default: SYNTH_DB, else evidence.duckdb."
)
review_option = click.option("--review", metavar="NAME", help="The review, where the store holds several.")
format_option = click.option(
    "--format",
    "show",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    callback=lambda _, __, form: Printer(form),
    help="How to print the result.",
)
where_option = click.option(
    "--where",
    metavar="FIELD=VALUE",
    multiple=True,
    help="Use only observations with this value in a field or kept column. Also !=, <, <=, >, >=, and FIELD= for "
    "missing. Repeatable.",
)
figure_option = click.option(
    "-o", "--output", type=FILE, metavar="FILE", help="Draw the figure: .svg, .png, .pdf, .html or .json."
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seed of all randomness.")
