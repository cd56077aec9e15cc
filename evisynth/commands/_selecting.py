"""What the commands that summarise a literature share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from evisynth.commands._options import format_option, review_option, store_option, where_option
from evisynth.commands._printing import Printer, remark
from evisynth.schema.vocabulary import RATINGS

if TYPE_CHECKING:
    import pandas as pd

left_out_option = click.option("--left-out", is_flag=True, help="Give each result that was left out, with its reason.")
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
    left_out_option,
    review_option,
    store_option,
    format_option,
)


def selection_options(command: Callable) -> Callable:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Number(click.ParamType):
    """A number as people type it, such as `0,81`, `81%` or `227,087`."""

    name = "number"

    def convert(self, value: str, option: click.Parameter | None, context: click.Context | None) -> float:
        text, divisor = (value[:-1], 100) if value.endswith("%") else (value, 1)
        with suppress(ValueError):
            return float(text) / divisor
        from evisynth.tabular.numbers import parse_number  # here, since it brings pandas with it

        number = parse_number(text)
        return number / divisor if number is not None else self.fail(f'"{value}" is not a number', option, context)


def print_result(show: Printer, table: pd.DataFrame, remarks: Iterable[str]) -> None:
    """People are spared the columns that are empty."""
    show(table.dropna(axis="columns", how="all") if show.for_people and len(table) else table)
    for line in remarks:
        remark(line)
