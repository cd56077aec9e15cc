from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._selecting import print_result, selection_options

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store
    from evisynth.workflows.summary import Summary

paired_option = click.option("--paired", is_flag=True, help="Give differences within a study and task instead.")


@click.group("summary")
def command() -> None:
    """Describe reported performance, one row a group and metric."""


def _print(summary: Summary, show: Printer, left_out: bool) -> None:
    table = summary.left_out if left_out else summary.table
    print_result(show, table.fillna({table.columns[0]: "(not stated)"}) if show.for_people else table, summary.remarks)


def _summarise(store: Store, show: Printer, by: str, left_out: bool, **options: Any) -> None:
    from evisynth.workflows.summary import summarise

    _print(summarise(store, by, **options), show, left_out)


@command.command()
@selection_options
def categories(**options: Any) -> None:
    """By disease category. `position` places the median AUROC against the band of 0.78 to 0.88."""
    _summarise(by="category", **options)


@command.command()
@paired_option
@selection_options
def families(**options: Any) -> None:
    """By model family. Families meet different tasks, so --paired is the fair comparison."""
    _summarise(by="model_family", **options)


@command.command()
@paired_option
@selection_options
def modality(**options: Any) -> None:
    """By the kind of data that the models used."""
    _summarise(by="modality", **options)


@command.command()
@selection_options
def size(**options: Any) -> None:
    """By sample size."""
    _summarise(by="size", **options)


@command.command()
@paired_option
@selection_options
def validation(**options: Any) -> None:
    """By validation design."""
    _summarise(by="validation", **options)


@command.command("by")
@click.argument("by", metavar="FIELD")
@paired_option
@selection_options
def by_field(**options: Any) -> None:
    """By any field or kept column, such as risk_of_bias or year."""
    _summarise(**options)


@command.command()
@click.option("--each", is_flag=True, help="List every assessment instead of counting them.")
@selection_options
def bias(store: Store, show: Printer, left_out: bool, **options: Any) -> None:
    """Count PROBAST ratings, and the three criteria that are computed from the sheet."""
    from evisynth.workflows.summary import summarise_bias

    _print(summarise_bias(store, **options), show, left_out)
