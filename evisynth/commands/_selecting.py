"""The options with which summaries and meta-analyses choose their observations."""

from collections.abc import Callable

import click

from evisynth.commands._options import format_option, review_option, store_option, where_option
from evisynth.schema.vocabulary import RATINGS

_OPTIONS = (
    click.option("--metric", metavar="NAME", help="Use only this metric."),
    click.option(
        "--rating",
        "--risk-of-bias",
        type=click.Choice(RATINGS, case_sensitive=False),
        multiple=True,
        help="Use only results with this overall risk of bias. Repeatable.",
    ),
    where_option,
    review_option,
    store_option,
    format_option,
)


def selection_options(command: Callable) -> Callable:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
