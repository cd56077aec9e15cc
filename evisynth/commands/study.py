from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import format_option, review_option, store_option
from evisynth.errors import counted

if TYPE_CHECKING:
    import pandas as pd

    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


_labels = click.argument("labels", metavar="[LABEL]...", nargs=-1)
_all = click.option("--all", "every_proposal", is_flag=True, help="Settle every open proposal this way.")


@click.group("study")
def command() -> None:
    """Say which labels are one study."""


@command.command("list")
@click.option("--unsettled", is_flag=True, help="Only the labels that are proposed as one study.")
@review_option
@store_option
@format_option
def list_labels(store: Store, show: Printer, **options: Any) -> None:
    """List the labels, their studies, and the proposals to merge."""
    from evisynth.workflows.studies import list_studies

    show(list_studies(store, **options))


@command.command()
@_labels
@_all
@click.option("--name", help="The merged study's name.")
@review_option
@store_option
@format_option
def merge(labels: tuple[str, ...], store: Store, show: Printer, **options: Any) -> None:
    """Make the labels one study. One label alone accepts its proposal."""
    from evisynth.workflows.studies import merge_studies

    _tell(merge_studies(store, labels, **options), show)


@command.command()
@_labels
@_all
@review_option
@store_option
@format_option
def split(labels: tuple[str, ...], store: Store, show: Printer, **options: Any) -> None:
    """Make each label a study of its own."""
    from evisynth.workflows.studies import split_studies

    _tell(split_studies(store, labels, **options), show)


def _tell(labels: pd.DataFrame, show: Printer) -> None:
    show.say(f"Settled {counted(len(labels), 'label')} as {counted(labels.study.nunique(), 'study', 'studies')}.")
    show(labels)
