"""The options with which every audit names its cohort, and the account of how that was read."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import FILE, pairs
from evisynth.commands._printing import remark

if TYPE_CHECKING:
    from evisynth.audit.cohort import Cohort


def _missing(_: click.Context, __: click.Parameter, given: Iterable[str]) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for text in given:
        column, _sign, value = text.partition("=") if "=" in text[1:] else ("*", "", text)
        codes.setdefault(column.strip(), []).append(value)
    return codes


def channel_pairs(context: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, list[str]]:
    """The callback of --channel. A name that is given twice gets the columns of both."""
    channels: dict[str, list[str]] = {}
    for name, columns in pairs(context, option, given):
        channels.setdefault(name, []).append(columns)
    return channels


def _repeated(flag: str, text: str, metavar: str = "COLUMN", **settings: Any) -> Callable[[Any], Any]:
    return click.option(flag, metavar=metavar, multiple=True, help=f"{text} Repeatable.", **settings)


_OPTIONS = {
    "source": click.argument("source", metavar="[FILE]", type=FILE, required=False),
    "recipe": click.option("--recipe", metavar="NAME|FILE.toml", help="Build the cohort from a recipe."),
    "data": click.option("--data", type=FILE, metavar="DIR", help="The folder that holds the recipe's files."),
    "sheet": click.option("--sheet", metavar="NAME", help="The sheet, where a workbook has several."),
    "positive": _repeated("--positive", "The outcome's value that is the event.", "VALUE"),
    "group": click.option("--group", metavar="COLUMN", help="The patient, where one has several rows."),
    "drop": _repeated("--drop", "Leave this column out; * stands for any text."),
    "keep": _repeated("--keep", "Use this column although it looks like an identifier or a leak."),
    "categorical": _repeated("--categorical", "Read this column's numbers as codes."),
    "missing": _repeated("--missing", "A value that stands for a missing one.", "[COLUMN=]VALUE", callback=_missing),
    "ignore_repeats": click.option(
        "--ignore-repeats", is_flag=True, help="Take rows as different people although an identifier repeats."
    ),
}


def cohort_options(
    *, several_outcomes: bool = False, unless: str = ""
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """FILE, --outcome and the options above, handed to the command as one dict named `cohort`.

    It holds the arguments of `load_cohort`, or of `load_cohorts` where there may be several outcomes. A cohort must
    be named, unless the option called `unless` is given.
    """
    key = "outcomes" if several_outcomes else "outcome"
    text = "The column to predict." + (" Repeatable." if several_outcomes else "")
    outcome = click.option("--outcome", key, metavar="COLUMN", multiple=several_outcomes, help=text)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gathered(**arguments: Any) -> None:
            cohort = {name: arguments.pop(name) for name in (key, *_OPTIONS)}
            if not (cohort["recipe"] or (cohort["source"] and cohort[key]) or arguments.get(unless)):
                raise click.UsageError("Give a FILE and --outcome COLUMN, or --recipe NAME|FILE.toml.")
            command(cohort=cohort, **arguments)

        decorated: Callable[..., None] = gathered
        for option in reversed([outcome, *_OPTIONS.values()]):
            decorated = option(decorated)
        return decorated

    return decorate


def describe(cohort: Cohort) -> None:
    """Tell the user, on stderr, which rows and columns are used and how each was read."""
    remark("\n  ".join(cohort.summary()))
