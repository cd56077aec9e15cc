"""Choosing the observations that a summary, meta-analysis or figure uses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError, did_you_mean
from evisynth.synthesis.conditions import Condition, conditions_from
from evisynth.synthesis.fields import tidied
from evisynth.synthesis.left_out import leave_out
from evisynth.synthesis.summaries.bias import CRITERIA, computed_criteria
from evisynth.tabular.text import header_key

Where = Mapping[str, object] | Sequence[tuple[str, object]]

_FREE_TEXT = ("task", "modality")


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

    A field is a column of `observations`, a computed criterion of bias, or a column kept from the sheet. Its name may
    end in `!`, `<` or `>`, as it does when `n>=500` is split at the equals sign.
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
    met = [condition.met_by(rows[condition.field]) for condition in conditions]
    kept, left_out = leave_out(rows, {f"not {each}": ~mask for each, mask in zip(conditions, met, strict=True)})
    if kept.empty and conditions:
        raise NothingToShow(_nothing_meets(conditions, met, rows))
    return Selection(review, kept, left_out, rows)


def where_with(where: Where, **values: object) -> list[tuple[str, object]]:
    """The conditions, and those of options such as `--metric` that were given."""
    given = list(where.items() if isinstance(where, Mapping) else where)
    return given + [(name, value) for name, value in values.items() if value]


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
        known = [*rows.columns, *CRITERIA, *(header for _, header in headers.values)]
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
        cells.append(db.frame(query, [source, name if name in candidates else candidates[0]]))
    column = rows[["source_id", "source_row"]].merge(pd.concat(cells), how="left")["value"].set_axis(rows.index)
    return tidied(column)


def _nothing_meets(conditions: list[Condition], met: list[pd.Series], rows: pd.DataFrame) -> str:
    for condition, mask in zip(conditions, met, strict=True):
        if not mask.any():
            values = [str(value) for value in rows[condition.field].value_counts().index[:1000]]
            listing = f" Its commonest values: {', '.join(values[:8])}." if values else " That field is empty."
            return f"No observation has {condition}.{did_you_mean(condition.values[0], values) or listing}"
    return f"No observation has {' and '.join(map(str, conditions))} together."
