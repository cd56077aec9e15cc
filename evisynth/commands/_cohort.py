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

_NAMES_LISTED = 12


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


def cohort_options(*, several_outcomes: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """FILE, --outcome and the options above, handed to the command as one dict named `cohort`.

    It holds the arguments of `load_cohort`, or of `load_cohorts` where there may be several outcomes.
    """
    key = "outcomes" if several_outcomes else "outcome"
    text = "The column to predict." + (" Repeatable." if several_outcomes else "")
    outcome = click.option("--outcome", key, metavar="COLUMN", multiple=several_outcomes, help=text)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gathered(**arguments: Any) -> None:
            cohort = {name: arguments.pop(name) for name in (key, *_OPTIONS)}
            if cohort["recipe"] is None and (cohort["source"] is None or not cohort[key]):
                raise click.UsageError("Give a FILE and --outcome COLUMN, or --recipe.")
            command(cohort=cohort, **arguments)

        decorated: Callable[..., None] = gathered
        for option in reversed([outcome, *_OPTIONS.values()]):
            decorated = option(decorated)
        return decorated

    return decorate


def describe(cohort: Cohort) -> None:
    """Tell the user, on stderr, which rows and columns are used and how each was read."""
    size = f"{cohort.n:,} rows" + (f" in {cohort.units:,} groups" if cohort.groups is not None else "")
    outcome = f'outcome "{cohort.outcome_name}"'
    if cohort.is_binary:
        outcome = f"{cohort.events:,} events ({cohort.events / cohort.n:.1%}; {cohort.outcome_name}: {cohort.positive})"
    lines = [f"{cohort.source}: {size}, {outcome}", *cohort.notes]

    kinds: dict[str, list[str]] = {}
    for column in cohort.columns:
        if column.read_as == "left out":
            kinds.setdefault(f"Left out, {column.note}", []).append(column.column)
        else:
            levels = f" ({column.levels:,})" if column.levels is not None else ""
            kinds.setdefault(f"Read as {column.read_as}", []).append(column.column + levels)
    kinds.pop("Left out, the outcome", None)
    for kind, names in sorted(kinds.items(), key=lambda pair: pair[0].startswith("Left out")):
        shown = names if "identifier" in kind else names[:_NAMES_LISTED]
        more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
        lines.append(f"{kind}: {', '.join(shown)}{more}")
    used = [column for column in cohort.columns if column.read_as != "left out"]
    if missing := sum(column.missing for column in used):
        lines.append(f"Missing: {missing:,} cells ({missing / cohort.n / len(used):.1%}); their rows are used")
    lines += [f'"{column.column}" ({column.read_as}): {column.note}' for column in used if column.note]
    remark("\n  ".join(lines))
