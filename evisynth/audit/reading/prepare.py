"""From one table and a recipe to a cohort that has passed the guards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evisynth.audit.cohort import Cohort, ColumnAccount
from evisynth.audit.reading.cells import Cells, fold
from evisynth.audit.reading.columns import Column, read_features
from evisynth.audit.reading.conditions import kept_by
from evisynth.audit.reading.identifiers import as_identifier, copies, rows_across_groups
from evisynth.audit.reading.leaks import find_leaks
from evisynth.audit.reading.outcome import check_enough, read_outcome
from evisynth.audit.reading.quantities import read_numbers
from evisynth.audit.reading.recipe import Condition, Recipe
from evisynth.audit.reading.roles import Roles, assign_roles
from evisynth.audit.reading.source import Source
from evisynth.audit.reading.words import NOTHING, TOTALS, as_booleans, names_a_person
from evisynth.errors import SynthError, counted, listed
from evisynth.tabular.numbers import parse_number

_ROWS_LISTED = 5
_NAMESAKES = 0.1  # share of rows that can have another group's name or the like by chance
_FOOT_ROWS, _LABEL_COLUMNS = 4, 4  # where the label of a total is looked for


def prepare(
    source: Source,
    recipe: Recipe,
    event: Condition,
    *,
    continuous: bool = False,
    other_outcomes: Sequence[str] = (),
    extra: Sequence[str] = (),
) -> Cohort:
    if not len(source.frame):
        raise SynthError(f"{source.name} has no rows.")
    roles = assign_roles(source, recipe, event.column, other_outcomes, extra)
    notes = list(source.notes)

    def cells(name: str) -> Cells:
        return source.cells(name, roles.missing.get(name, ()))

    rows = _patient_rows(source, roles.outcome, notes)
    _check_header(source, roles.outcome, rows)
    notes += _unused_codes(source, recipe)
    for condition in recipe.filters:
        name = source.column(condition.column, "a filter")
        kept = kept_by(condition, source.cells(name, roles.missing.get(name, ())))
        notes.append(f"{counted(int((rows & ~kept).sum()), 'row')} left out by the filter {condition}.")
        rows &= kept
        if not rows.any():
            raise SynthError(f"No row of {source.name} is left after the filter {condition}.")

    labels = source.labels.get(roles.outcome, {})
    outcome = read_outcome(cells(roles.outcome).at(rows), event, labels, continuous=continuous)
    known = ~np.isnan(outcome.values)
    if not known.all():
        notes.append(f"{counted(int((~known).sum()), 'row')} left out for having no outcome.")
    if outcome.note:
        notes.append(f'In "{roles.outcome}", {outcome.note}.')
    rows[rows] = known
    values = outcome.values[known].astype(np.float64 if outcome.positive is None else np.int8)
    groups = _groups(cells(roles.group).at(rows), notes) if roles.group else None
    check_enough(roles.outcome, values, groups, roles.group)

    # A dropped patient number still shows which rows are one person's.
    people = [name for name in roles.left_out if names_a_person(name) or name in source.index]
    people = [name for name in people if name not in (roles.group, roles.outcome)]
    columns = [each for name in [*roles.candidates, *people] for each in _read(source, cells(name).at(rows), roles)]
    features, left_out = _guarded(source, columns, roles, values, groups, recipe)
    if groups is None and not recipe.ignore_repeats and (groups := copies(features)) is not None:
        repeated = counted(len(groups) - int(groups.max()) - 1, "row")
        notes.append(f"{repeated} repeat another in every feature. Copies stay in one fold, as one patient's rows do.")
    if groups is not None and groups.max() + 1 == len(groups):
        groups = None

    accounts = {name: ColumnAccount(name, "left out", note=reason) for name, reason in left_out.items()}
    accounts |= {column.name: column.account() for column in features}
    return Cohort(
        name=recipe.name,
        features=pd.DataFrame({column.feature: column.data for column in features}, copy=False),
        outcome=values,
        groups=groups,
        channels=_channels(roles, features, left_out),
        predictions=_predictions(cells(roles.predictions).at(rows), source, rows) if roles.predictions else None,
        predictions_name=roles.predictions,
        data_hash=source.sha256,
        source=source.name,
        files=source.files,
        outcome_name=roles.outcome,
        positive=outcome.positive,
        group_name=roles.group,
        columns=tuple(accounts[name] for name in source.frame.columns),
        notes=tuple(notes),
    )


def _patient_rows(source: Source, outcome: str, notes: list[str]) -> np.ndarray:
    """All rows but labels or units under the header, the header again where files were joined, and totals."""
    frame = source.frame
    texts = [name for name in frame.columns if isinstance(frame[name].dtype, pd.StringDtype)]
    others = np.zeros(len(frame), dtype=bool)
    if outcome in texts and (again := (frame[outcome] == outcome).to_numpy(dtype=bool, na_value=False)).any():
        others[again] = (frame[again] == frame.columns).mean(axis="columns") > 0.5
    if outcome in texts:
        has_number = [any(parse_number(str(cell)) is not None for cell in row) for row in frame.head(4).to_numpy()]
        for place in range(has_number.index(True) if True in has_number else 0):
            cell = frame[outcome].iloc[place]
            others[place] |= fold(str(cell)) not in NOTHING and (frame[outcome] == cell).sum() == 1
    for place in range(max(0, len(frame) - _FOOT_ROWS), len(frame)):
        for name in texts[:_LABEL_COLUMNS]:
            cell = frame[name].iloc[place]
            others[place] |= fold(str(cell)).rstrip(":") in TOTALS and (frame[name] == cell).sum() == 1
    if others.any():
        notes.append(f"Left out as a total or a further header: row {_some(frame.index[others])}.")
    return ~others


def _check_header(source: Source, outcome: str, rows: np.ndarray) -> None:
    """Without a header, a patient's row would be stored as the names of the columns."""
    column, names = source.frame[outcome], list(source.frame.columns)
    numbered = any(names == [str(place + start) for place in range(len(names))] for start in (0, 1))
    if numbered or all(parse_number(name) is None for name in names if name != outcome):
        return
    if isinstance(column.dtype, pd.StringDtype) and ((column == outcome) & rows).any():
        raise SynthError(f"{source.name} seems to have no header. Give it a first row that names the columns.")


def _unused_codes(source: Source, recipe: Recipe) -> list[str]:
    """`--missing smoker=7,9` names one value, with a decimal comma, and the user may have meant two."""
    return [
        f'No cell of "{names}" is "{code}". To name several missing values, give each its own --missing.'
        for names, codes in recipe.missing.items()
        for code in codes
        if "," in str(code) and not any(source.cells(name).among([code]).any() for name in source.columns([names], ""))
    ]


def _some(rows: pd.Index) -> str:
    return ", ".join(map(str, rows[:_ROWS_LISTED])) + (", ..." if len(rows) > _ROWS_LISTED else "")


def _read(source: Source, cells: Cells, roles: Roles) -> list[Column]:
    labels = source.labels.get(cells.name, {})
    if len(cells.values) > 2 and labels and cells.values.isin(labels).all():
        return [replace(column, note="every value has a label") for column in read_features(cells, categorical=True)]
    declared = isinstance(source.frame[cells.name].dtype, pd.CategoricalDtype)
    return read_features(cells, categorical=declared or cells.name in roles.categorical)


def _groups(cells: Cells, notes: list[str]) -> np.ndarray:
    units = cells.by_row(pd.factorize(cells.keys.where(~cells.keys.isin(NOTHING)))[0], -1)
    if unknown := int((units < 0).sum()):
        notes.append(f'{counted(unknown, "row")} without a "{cells.name}": each counts as a group of its own.')
    return pd.factorize(np.where(units < 0, -1 - np.arange(len(units)), units))[0]


def _guarded(
    source: Source, columns: list[Column], roles: Roles, outcome: np.ndarray, groups: np.ndarray | None, recipe: Recipe
) -> tuple[list[Column], dict[str, str]]:
    """The features, and the reason for each column that is not one. All that needs an answer is asked at once."""
    features, left_out, questions = [], dict(roles.left_out), []
    for column in columns:
        name = column.name
        identifier = None if name in roles.keep else as_identifier(column, columns, outcome)
        if identifier and identifier.units is not None:
            shared = rows_across_groups(identifier.units, groups)
            if groups is not None and not identifier.of_person and column.distinct < groups.max() / 2:
                identifier = None  # coarser than the patient, as a hospital is
            elif (
                shared > (0 if groups is None or identifier.of_person else _NAMESAKES * len(groups))
                and not recipe.ignore_repeats
            ):
                questions.append(_ask_for_group(column, shared, identifier.of_person, roles.group))
        if name in roles.left_out:
            continue
        if identifier:
            left_out[name] = identifier.reason
        elif column.distinct == 0 or (column.distinct == 1 and not column.is_missing.any()):
            left_out[name] = "the same in every row" if column.distinct else "empty"
        else:
            features.append(column)

    if leaks := find_leaks([column for column in features if column.name not in roles.keep], outcome):
        questions += [
            f'These all but give the outcome "{roles.outcome}" away, which would make the frontier look high:',
            *listed(leaks),
            "Leave a column out with --drop COLUMN, or use --keep COLUMN if it is truly known before the outcome.",
        ]
    if questions:
        raise SynthError("\n".join([f"{source.name} may leak its outcome, so nothing was run.", *questions]))
    if not features:
        reasons = listed([f'"{name}": {reason}' for name, reason in left_out.items()])
        raise SynthError("\n".join([f"{source.name} has no column left to predict from:", *reasons]))
    return features, left_out


def _ask_for_group(column: Column, shared: int, of_person: bool, group: str | None) -> str:
    where = f' in another group of "{group}"' if group else ""
    other_ways = "" if of_person else " If it does not name a patient, use --keep or --drop for it."
    return (
        f'"{column.name}" looks like an identifier, and it repeats: {counted(shared, "row")} share theirs with another '
        f'row{where}. Give --group "{column.name}", so that one patient\'s rows stay in one fold.{other_ways} '
        "If the rows are different people all the same, give --ignore-repeats."
    )


def _channels(roles: Roles, features: list[Column], left_out: dict[str, str]) -> dict[str, list[str]]:
    if len(roles.channels) == 1:
        raise SynthError("Channels are compared with each other. Name two or more, or none.")
    channels = {
        name: [each.feature for each in features if each.name in columns] for name, columns in roles.channels.items()
    }
    for name, columns in channels.items():
        if not columns:
            reasons = "; ".join(f'"{column}": {left_out[column]}' for column in roles.channels[name])
            raise SynthError(f'Channel "{name}" has no column left. {reasons}'.strip())
    return channels


def _predictions(cells: Cells, source: Source, rows: np.ndarray) -> np.ndarray:
    numbers = read_numbers(cells)[0]
    if numbers is None and (truth := as_booleans(cells.keys)):
        numbers = cells.keys.map(truth).to_numpy(dtype=float)
    if numbers is None or cells.values.dtype.kind in "Mm":
        raise SynthError(f'The predictions "{cells.name}" must be numbers: a higher score for a likelier event.')
    scores = cells.by_row(numbers, np.nan)
    if len(absent := source.frame.index[rows][np.isnan(scores)]):
        raise SynthError(
            f'The predictions "{cells.name}" are missing in {counted(len(absent), "row")} with an outcome (row '
            f"{_some(absent)}). "
            "A model is compared with the frontier on the same rows, so score them all or remove those rows."
        )
    return scores
