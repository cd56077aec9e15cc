"""Which column of a table plays which part, as the recipe and the options name them."""

from collections.abc import Sequence
from dataclasses import dataclass

from evisynth.audit.reading.recipe import Recipe, Values
from evisynth.audit.reading.source import Source, fits, matching
from evisynth.errors import SynthError
from evisynth.tabular.text import header_key


@dataclass(frozen=True)
class Roles:
    outcome: str
    group: str | None
    predictions: str | None
    candidates: list[str]  # features, unless a guard objects
    left_out: dict[str, str]  # with the reason
    keep: set[str]
    categorical: set[str]
    channels: dict[str, list[str]]
    missing: dict[str, Values]


def named_columns(recipe: Recipe, others: Sequence[str] = ()) -> list[str]:
    """Every name or pattern that the recipe expects to find."""
    names = [recipe.outcome and recipe.outcome.column, recipe.group, recipe.predictions, *others]
    names += [*(recipe.features or ()), *recipe.drop, *recipe.keep, *recipe.categorical, *recipe.missing]
    names += [condition.column for condition in recipe.filters]
    names += [column for columns in recipe.channels.values() for column in columns]
    return [part.strip() for name in names if name and name != "*" for part in {name, *name.split(",")}]


def assign_roles(
    source: Source, recipe: Recipe, outcome: str, other_outcomes: Sequence[str], extra: Sequence[str]
) -> Roles:
    columns = list(source.frame.columns)
    outcome = source.column(outcome, "the outcome")
    group = source.column(recipe.group, "the group") if recipe.group else None
    predictions = source.column(recipe.predictions, "the predictions") if recipe.predictions else None
    if outcome in (group, predictions) or (group and group == predictions):
        raise SynthError("The outcome, the group and the predictions must be three different columns.")

    spelled_out = [*recipe.keep, *extra, *(name for names in recipe.channels.values() for name in names)]
    spelled_out = [part.strip() for names in spelled_out for part in names.split(",") if "*" not in part]
    for name in spelled_out:
        if _is_forbidden(name, recipe):
            raise SynthError(f'"{name}" cannot be a feature: the recipe forbids it.')
    keep = source.columns(recipe.keep, "to keep")
    channels = {name: source.columns(names, f'channel "{name}"') for name, names in recipe.channels.items()}
    dropped = [name for name in source.columns(recipe.drop, "to drop") if name not in keep]
    if (twin := f"{outcome} (2)") in columns and twin not in dropped:
        raise SynthError(f'{source.name} has two columns named "{outcome}". Rename one, or give --drop "{twin}".')
    asked_for = [*keep, *source.columns(extra, "asked for"), *(name for names in channels.values() for name in names)]
    listed = columns if recipe.features is None else [*source.columns(recipe.features, "a feature"), *asked_for]

    left_out = dict.fromkeys(set(columns) - set(listed), "not a feature of the recipe")
    left_out |= dict.fromkeys(set(source.index) - set(keep), "the frame's index")
    left_out |= dict.fromkeys(dropped, "dropped")
    left_out |= {name: "forbidden by the recipe" for name in columns if _is_forbidden(name, recipe)}
    left_out |= {source.column(name, "an outcome"): "another outcome" for name in other_outcomes}
    left_out |= {name: role for name, role in ((group, "the group"), (predictions, "the predictions")) if name}
    left_out[outcome] = "the outcome"
    for column in (column for name in spelled_out for column in matching(name, columns)):
        # A recipe's own channels may hold a column to which this run gives another part; it then just leaves them.
        if column in (outcome, group, predictions) and not recipe.parts:
            raise SynthError(f'"{column}" cannot be a feature: it is {left_out[column]}.')

    missing: dict[str, Values] = {}
    for names, codes in recipe.missing.items():
        for name in source.columns([names], "with missing-value codes"):
            if name != group or names != "*":  # patient 999 is somebody
                missing[name] = missing.get(name, ()) + tuple(codes)
    candidates = [name for name in columns if name not in left_out]
    categorical = set(source.columns(recipe.categorical, "categorical"))
    return Roles(outcome, group, predictions, candidates, left_out, set(keep), categorical, channels, missing)


def _is_forbidden(column: str, recipe: Recipe) -> bool:
    return any(fits(column, name) or header_key(column) == header_key(name) for name in recipe.forbidden)
