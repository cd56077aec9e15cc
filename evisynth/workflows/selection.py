"""Choosing the observations that a summary, meta-analysis or figure uses."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError, did_you_mean
from evisynth.synthesis.conditions import Condition, Where, as_list, conditions_from
from evisynth.synthesis.fields import plain_numbers, tidied
from evisynth.synthesis.left_out import leave_out
from evisynth.synthesis.summaries.bias import CRITERIA, computed_criteria
from evisynth.synthesis.summaries.groups import size_class
from evisynth.tabular.text import header_key

_FREE_TEXT = ("task", "modality")
_MAPPED = (
    "study",
    "year",
    "task",
    "category",
    "model",
    "model_family",
    "validation",
    "modality",
    "n",
    "events",
    "risk_of_bias",
    "applicability",
)


@dataclass(frozen=True)
class Selection:
    """The chosen rows of one review. Each field that was asked for is a column, under the name that was typed."""

    review: str
    observations: pd.DataFrame
    left_out: pd.DataFrame
    unfiltered: pd.DataFrame

    @property
    def notes(self) -> list[str]:
        if self.observations["study_settled"].all():
            return []
        return ["Some labels may be one study, so the count of studies may be too high. See `synth study list`."]


def select(
    store: Store, review: str | None = None, where: Where = (), *, fields: Iterable[str] = (), required: bool = True
) -> Selection:
    """The observations that meet every condition. Several values for one field are alternatives.

    A field is a column of `observations`, a computed criterion of bias, `size`, or a column of the sheet.
    """
    conditions = conditions_from(where)
    with store.read() as db:
        review = db.review(review)
        rows = db.frame("from observations where review = ?", [review])
        if rows.empty and required:
            raise NothingToShow(f'The review "{review}" has no observations. Add some with `synth ingest`.')
        rows = rows.assign(**{name: tidied(rows[name]) for name in _FREE_TEXT})
        wanted = dict.fromkeys([*fields, *(condition.field for condition in conditions)])
        rows = rows.assign(**{name: _field(db, review, rows, name) for name in wanted if name not in rows})
    failures = {why: mask for each in conditions for why, mask in each.failures(rows[each.field]).items()}
    kept, left_out = leave_out(rows, failures)
    if kept.empty and conditions:
        raise NothingToShow(_nothing_meets(conditions, rows))
    return Selection(review, kept, left_out, rows)


def where_with(where: Where, **values: object) -> list[str | tuple[str, object]]:
    """The conditions, and those of options such as `--metric` that were given."""
    return [*as_list(where), *((name, value) for name, value in values.items() if value)]


def _field(db: Connection, review: str, rows: pd.DataFrame, name: str) -> pd.Series:
    headers = db.rows(
        "select distinct source_id, field from observation_fields where review = ? order by all", [review]
    )
    own = {header_key(column): column for column in [*rows.columns, *CRITERIA]}.get(header_key(name))
    if own and all(header != name for _, header in headers.values):
        return computed_criteria(rows)[own] if own in CRITERIA else rows[own]

    alike: dict[int, list[str]] = {}
    for source, header in headers.values:
        if header == name or header_key(header) == header_key(name) != "":
            alike.setdefault(source, []).append(header)
    if not alike:
        if header_key(name) == "size":
            return size_class(rows["n"])
        if mapped := _read_as(db, review, name):
            return rows[mapped]
        known = [*rows.columns, *CRITERIA, "size", *(header for _, header in headers.values)]
        raise SynthError(
            f'No field or kept column is called "{name}".{did_you_mean(name, known)} '
            "`synth tables observations` lists the fields, and the view observation_fields the kept columns."
        )
    cells = []
    for source, candidates in alike.items():
        if name not in candidates and len(candidates) > 1:
            quoted = " or ".join(f'"{header}"' for header in candidates)
            raise SynthError(f'"{name}" could be {quoted}. Type it as the sheet does.')
        query = "select source_id, source_row, value from observation_fields where source_id = ? and field = ?"
        kept = db.frame(query, [source, name if name in candidates else candidates[0]])
        [decimal] = db.column("select decimal_mark from source where source_id = ?", [source])
        cells.append(kept.assign(value=plain_numbers(kept["value"].rename(name), decimal)))
    column = rows[["source_id", "source_row"]].merge(pd.concat(cells), how="left")["value"].set_axis(rows.index)
    return tidied(column)


def _read_as(db: Connection, review: str, header: str) -> str | None:
    """The field that the review's sheets fill from this column, such as `model` from "Algorithm"."""
    mappings = [tomllib.loads(text) for text in db.column("select mapping from sources where review = ?", [review])]
    for field in _MAPPED:
        if any(header_key(str(mapping.get(field))) == header_key(header) for mapping in mappings if field in mapping):
            return field
    return None


def _nothing_meets(conditions: list[Condition], rows: pd.DataFrame) -> str:
    for condition in conditions:
        if not condition.met_by(rows[condition.field]).any():
            values = [str(value) for value in rows[condition.field].value_counts().index[:1000]]
            listing = f" Its commonest values: {', '.join(values[:8])}." if values else " That field is empty."
            near = did_you_mean(condition.values[0], values) if condition.comparison == "=" else ""
            return f"No observation has {condition}.{near or listing}"
    return f"No observation has {' and '.join(map(str, conditions))} together."
