"""Loading a cohort from a file, a frame or a recipe."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from evisynth.audit.cohort import Cohort
from evisynth.audit.reading.assemble import assemble
from evisynth.audit.reading.prepare import prepare
from evisynth.audit.reading.recipe import Condition, Recipe, read_recipe
from evisynth.audit.reading.roles import named_columns
from evisynth.audit.reading.source import Source, frame_source, read_source
from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath
from evisynth.tabular.text import header_key

if TYPE_CHECKING:
    from evisynth.db.store import Store

Names = str | Iterable[str]


@dataclass(frozen=True, kw_only=True)
class CohortOptions:
    """How to read a cohort. With a recipe, each option adds to the recipe's setting, or replaces it.

    Wherever columns are listed, `*` stands for any text.
    """

    recipe: FilePath | None = None  # a built-in name or a TOML file
    data: FilePath | None = None  # the folder with the recipe's files
    sheet: str | None = None
    name: str | None = None
    positive: Any = ()  # the outcome's value, or values, that count as the event
    group: str | None = None
    predictions: str | None = None
    drop: Names = ()
    keep: Names = ()
    categorical: Names = ()
    missing: Any = ()  # the values that stand for "missing": a dict by column, or a list for all columns
    channels: Mapping[str, Names] | None = None
    ignore_repeats: bool = False
    continuous: bool = False  # allow an outcome of many numbers
    extra: Names = ()  # columns to have among the features, though the recipe does not list them


def load_cohort(source: FilePath | pd.DataFrame | None = None, *, outcome: str | None = None, **options: Any) -> Cohort:
    """Read a cohort and pass it through the guards. The options are those of `CohortOptions`."""
    [cohort] = load_cohorts(source, outcomes=[] if outcome is None else [outcome], **options)
    return cohort


def load_cohorts(
    source: FilePath | pd.DataFrame | None = None, *, outcomes: Sequence[str] = (), **options: Any
) -> list[Cohort]:
    """One cohort for each outcome, from one reading of the files. No outcome is a feature of another."""
    given = CohortOptions(**options)
    if source is None and given.recipe is None:
        raise SynthError("Give a cohort's file, or --recipe.")
    if given.data is not None and (given.recipe is None or source is not None):
        raise SynthError("--data is the folder of a recipe's files. Give it with --recipe, and without a FILE.")
    if given.sheet is not None and source is None:
        raise SynthError('A recipe names its sheets itself, as sheet = "NAME" in a [[table]]. Leave out --sheet.')
    base = read_recipe(given.recipe) if given.recipe is not None else Recipe(_default_name(source))
    recipe, extra = _amended(base, given), _names(given.extra)
    events = [_event(name, base, given) for name in dict.fromkeys(outcomes)] or [_event(None, base, given)]
    names = [event.column for event in events] + ([base.outcome.column] if base.outcome else [])

    table = _read(source, recipe, given, named_columns(recipe, [*names, *extra]))
    cohorts = [
        prepare(table, recipe, event, continuous=given.continuous, other_outcomes=names, extra=extra)
        for event in events
    ]
    del table
    pa.default_memory_pool().release_unused()  # the file's text, which the fits that follow have no use for
    if events == [base.outcome]:
        cohorts = [_compared(cohorts[0], base)]
    own = () if given.recipe is None or base.folder is None else (Path(given.recipe),)
    return [
        replace(cohort, name=str(given.name or cohort.name), category=base.category, files=own + cohort.files)
        for cohort in cohorts
    ]


def for_the_record(cohort: Cohort, store: "Store | None", on_read: Callable[[Cohort], None] | None = None) -> Cohort:
    """Show the cohort to `on_read`, and give it what any kind of audit stores about it.

    Its notes become the whole account of the reading. Its source becomes its files, one a line and relative to the
    store, so that no output replaces them.
    """
    if on_read:
        on_read(cohort)
    source = "\n".join(map(store.relative, cohort.files)) if store else ""
    return replace(cohort, notes=tuple(cohort.summary()[1:]), source=source or cohort.source)


def _several(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _names(given: Any) -> tuple[str, ...]:
    return tuple(map(str, _several(given)))


def _default_name(source: FilePath | pd.DataFrame | None) -> str:
    if source is None or isinstance(source, pd.DataFrame):
        return "cohort"
    path = Path(source)
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _amended(recipe: Recipe, given: CohortOptions) -> Recipe:
    missing = dict(recipe.missing)
    by_column = given.missing if isinstance(given.missing, Mapping) else {"*": given.missing}
    for column, codes in by_column.items():
        if _several(codes):
            missing[str(column)] = missing.get(str(column), ()) + _several(codes)
    if given.channels is not None and not isinstance(given.channels, Mapping):
        raise SynthError('Give the channels by name, as {"history": ["age", "sex"], "blood": ["crp"]}.')
    channels = {str(name): _names(columns) for name, columns in (given.channels or {}).items()}
    if both := set(_names(given.drop)) & set(_names(given.keep)):
        raise SynthError(f'"{min(both)}" is given to both --drop and --keep. Choose one.')
    return replace(
        recipe,
        group=given.group or recipe.group,
        predictions=given.predictions or recipe.predictions,
        drop=recipe.drop + _names(given.drop),
        keep=tuple(name for name in recipe.keep if name not in _names(given.drop)) + _names(given.keep),
        categorical=recipe.categorical + _names(given.categorical),
        missing=missing,
        channels=channels or recipe.channels,
        ignore_repeats=given.ignore_repeats or recipe.ignore_repeats,
    )


def _event(outcome: str | None, recipe: Recipe, given: CohortOptions) -> Condition:
    own = recipe.outcome
    if own and (outcome is None or header_key(outcome) == header_key(own.column)):
        return Condition(own.column, _several(given.positive)) if _several(given.positive) else own
    if outcome is None:
        raise SynthError("Name the column to predict with --outcome COLUMN.")
    return Condition(str(outcome), _several(given.positive))


def _read(source: FilePath | pd.DataFrame | None, recipe: Recipe, given: CohortOptions, named: list[str]) -> Source:
    if source is None:
        return assemble(recipe, given.data, named)
    if isinstance(source, pd.DataFrame):
        return frame_source(source, "The frame")
    if Path(source).suffix.lower() == ".toml":
        raise SynthError(f"{source} is a recipe, not a table. Give it with --recipe.")
    return read_source(source, sheet=given.sheet, expected=named)


def _compared(cohort: Cohort, recipe: Recipe) -> Cohort:
    """With a note for each count that is not the one that the recipe expects."""
    found = {"rows": cohort.n, "events": cohort.events}
    differences = [
        f"The recipe expects {expected:,} {what}, and these files give {found[what]:,}. Check that they are whole."
        for what, expected in recipe.expect.items()
        if found[what] != expected
    ]
    return replace(cohort, notes=(*cohort.notes, *differences))
