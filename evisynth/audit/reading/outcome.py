"""Reading the outcome: which rows have one, and which of those are events."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit.reading.cells import Cells, as_key, quoted
from evisynth.audit.reading.columns import read_column
from evisynth.audit.reading.conditions import evaluate
from evisynth.audit.reading.quantities import read_numbers
from evisynth.audit.reading.recipe import Condition
from evisynth.audit.reading.words import NOTHING, SENTINELS, UNRECORDED, as_booleans
from evisynth.errors import SynthError, counted

FEWEST_EVENTS = 25
FEWEST_ROWS = 2 * FEWEST_EVENTS
FEWEST_GROUPS = 10
# Past this many, the values may be names or measurements, which no message shows.
_VALUES_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    values: np.ndarray  # float64: 1 and 0 or the continuous value, and NaN where there is none
    positive: str | None  # the event in words; None for a continuous outcome
    note: str = ""


def read_outcome(cells: Cells, condition: Condition, labels: Mapping[Any, str], *, continuous: bool = False) -> Outcome:
    """`condition` says what the event is. Without tests, the column has to make that plain."""
    if condition.bounds or condition.present is not None:
        return Outcome(evaluate(condition, cells), str(condition).removeprefix(f"{condition.column} "))
    named = condition.one_of + condition.none_of
    if labels and not (named and cells.among(named).any()):
        labelled = replace(cells, values=cells.values.map(lambda code: labels.get(code, code)).astype("str"))
        if named or as_booleans(labelled.keys) or (not continuous and not as_booleans(cells.keys)):
            cells = labelled
    cells = _recorded(cells, cells.among(named))
    blank = int((cells.codes < 0).sum())
    if not len(cells.values):
        raise SynthError(f'No row has a value of the outcome "{cells.name}".')

    truth = as_booleans(cells.keys) if len(cells.values) < 100 else None
    classes = cells.keys.map(truth).astype("str") if truth else cells.keys
    if blank and classes.nunique() == 1:
        raise SynthError(
            f'The outcome "{cells.name}" has one class only, {_listed(cells)}, and {counted(blank, "blank")}. '
            "An audit needs rows with the event and rows without it. If a blank means no event, fill it in, or use "
            f'a recipe with outcome = {{ column = "{cells.name}", present = true }}.'
        )
    if named:
        event = _named_events(cells, classes, condition, truth)
    elif truth:
        event = (cells.keys.map(truth) == 1).to_numpy()
    elif set(classes) == {"-1", "1"}:
        event = (classes == "1").to_numpy()
    elif continuous and classes.nunique() > 2 and read_numbers(cells)[0] is not None:
        column = read_column(replace(cells, name="outcome"))
        return Outcome(np.asarray(column.data, dtype=float), None, column.note)
    else:
        raise _unclear(cells, classes, continuous)
    note = f"every other value counts as no event: {_listed(cells, ~event)}" if classes[~event].nunique() > 1 else ""
    spelled = cells.text[event].groupby(classes[event].to_numpy(), sort=False).first().head(_VALUES_SHOWN)
    label_of = {as_key(str(code)): label for code, label in labels.items()}
    spelled = spelled.map(lambda text: f"{text} ({label_of[as_key(text)]})" if as_key(text) in label_of else text)
    if condition.none_of and not condition.one_of:
        spelled = pd.Series([f"not {', '.join(map(str, condition.none_of))}"])
    return Outcome(cells.by_row(event.astype(float), np.nan), " or ".join(spelled), note)


def _recorded(cells: Cells, named: np.ndarray) -> Cells:
    """Without the values that say that there is no outcome, unless the user named them."""
    absent = cells.keys.isin(UNRECORDED).to_numpy()
    if (coded := cells.among(SENTINELS)).any() and cells.keys[~absent & ~coded].nunique() == 2:
        absent = absent | coded
    vague = cells.keys.isin(NOTHING).to_numpy() & ~absent
    if vague.any():
        # "None" beside "Stroke" is a class. Beside both "yes" and "no", or beside numbers, it is not.
        rest = cells.without(absent | vague)
        if rest.keys.nunique() > 1 and (truth := as_booleans(cells.keys)):
            absent = ~cells.keys.isin(truth).to_numpy()
        elif rest.keys.nunique() > 1 and read_numbers(rest)[0] is not None:
            absent = absent | vague
    return cells.without(absent & ~named)


def _named_events(cells: Cells, classes: pd.Series, condition: Condition, truth: dict[str, float] | None) -> np.ndarray:
    chosen = np.zeros(len(classes), dtype=bool)
    for value in condition.one_of or condition.none_of:
        found = cells.among([value])
        if truth and not found.any() and (meant := as_booleans([str(value).lower()])):
            # A spreadsheet turns yes into TRUE, and TRUE into 1.
            found = cells.keys.map(truth).isin(meant.values()).to_numpy()
        if not found.any():
            raise SynthError(f'The outcome "{cells.name}" is never "{value}". It has {_listed(cells)}.')
        chosen |= classes.isin(classes[found]).to_numpy()
    if classes.nunique() > 100:
        raise _unclear(cells, classes, False)
    return chosen if condition.one_of else ~chosen


def _listed(cells: Cells, which: np.ndarray | None = None) -> str:
    which = np.ones(len(cells.values), dtype=bool) if which is None else which
    table = pd.DataFrame({"key": cells.keys, "text": cells.text, "rows": cells.counts})[which]
    if table["key"].nunique() > _VALUES_SHOWN:
        return counted(table["key"].nunique(), "different value")
    merged = table.groupby("key").agg({"text": "first", "rows": "sum"})
    return ", ".join(f"{quoted(text, rows)} ({counted(rows, 'row')})" for text, rows in merged.to_numpy())


def _unclear(cells: Cells, classes: pd.Series, continuous: bool) -> SynthError:
    start = f'The outcome "{cells.name}" has {_listed(cells)}.'
    if classes.nunique() == 1:
        return SynthError(f"{start} That is one class only: an audit needs rows with the event and rows without it.")
    if classes.nunique() == 2:
        return SynthError(f"{start} Say which is the event with --positive VALUE.")
    needed = "two values, or numbers" if continuous else "two values"
    if classes.nunique() > _VALUES_SHOWN:
        return SynthError(
            f"{start} An audit needs {needed}. Add a yes-or-no column, or cut a number in a recipe: "
            f'outcome = {{ column = "{cells.name}", at_least = LIMIT }}.'
        )
    return SynthError(
        f"{start} An audit needs {needed}. Name the event with --positive VALUE, and all other values count as no "
        f'event; name a value that stands for "not known" with --missing "{cells.name}=VALUE".'
    )


def check_enough(name: str, outcome: np.ndarray, groups: np.ndarray | None, group_name: str | None) -> None:
    """Refuse a cohort from which no estimate would mean anything."""
    if outcome.dtype.kind == "f":
        if len(outcome) < FEWEST_ROWS:
            raise SynthError(f'Only {counted(len(outcome), "row")} have "{name}". At least {FEWEST_ROWS} are needed.')
        classes = {"with an outcome": np.ones(len(outcome), dtype=bool)}
    else:
        classes = {"with the event": outcome == 1, "without the event": outcome == 0}
    for described, rows in classes.items():
        if not rows.any():
            raise SynthError(
                f'The outcome "{name}" has one class only: there is no row {described}. '
                f"An audit needs at least {FEWEST_EVENTS} events and {FEWEST_EVENTS} rows without the event."
            )
        if rows.sum() < FEWEST_EVENTS:
            raise SynthError(
                f'The outcome "{name}" has only {counted(int(rows.sum()), "row")} {described}. '
                f"An audit needs at least {FEWEST_EVENTS} events and {FEWEST_EVENTS} rows without the event."
            )
        if groups is not None and (units := len(pd.unique(groups[rows]))) < FEWEST_GROUPS:
            raise SynthError(
                f'The rows {described} fall in only {counted(units, "group")} of "{group_name}". An audit needs at '
                f"least {FEWEST_GROUPS}. Group by the patient, and leave a site or a ward as an ordinary column."
            )
