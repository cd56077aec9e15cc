"""Descriptive tables of a review."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from evisynth.db.store import Store
from evisynth.errors import NothingToShow
from evisynth.schema.vocabulary import PUBLISHED_REVIEW
from evisynth.synthesis.conditions import Where, conditions_from
from evisynth.synthesis.left_out import account, combined
from evisynth.synthesis.summaries.bias import assessments, count_ratings
from evisynth.synthesis.summaries.groups import summarise_by
from evisynth.synthesis.summaries.paired import paired_differences
from evisynth.workflows.selection import Selection, select, where_with

_FIELD_OF = {"categories": "category", "families": "model_family", "family": "model_family"}
_PUBLISHED = {
    "category": """select category, metric, tasks, low, high, frequent_model as frequent_family, origin
                   from published_ranges where review = $review""",
    **{
        field: f"""select name || coalesce(' (' || category || ')', '') as {field}, metric, low, high, origin
                   from published_comparisons where review = $review and field = '{field}'"""
        for field in ("model_family", "modality")
    },
}


@dataclass(frozen=True)
class Summary:
    """A table, the rows that it leaves out, and what its reader should know."""

    table: pd.DataFrame
    left_out: pd.DataFrame
    notes: Sequence[str] = ()

    def frame(self) -> pd.DataFrame:
        return self.table

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *account(self.left_out)]

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False)


def summarise(
    store: Store,
    by: str = "category",
    *,
    review: str | None = None,
    where: Where = (),
    metric: str | None = None,
    rating: str | Sequence[str] = (),
    paired: bool = False,
) -> Summary:
    """Reported values for each metric by `category`, `model_family`, `modality`, `size`, `validation`, or any other
    field or kept column. `rating` is the overall risk of bias. `paired` compares within a study and task.

    The review's published ranges, if it has any, follow as rows of their own.
    """
    by = _FIELD_OF.get(by, by)
    where = where_with(where, metric=metric, risk_of_bias=rating)
    published = pd.DataFrame() if paired else published_groups(store, by, store.review(review), where)
    try:
        selection = select(store, review, where, fields=[] if by == "size" else [by])
    except NothingToShow:
        if published.empty:
            raise
        selection = None
    rows = selection.observations if selection else pd.DataFrame(columns=["study", "metric", "value", by])
    left_out = selection.left_out if selection else combined()
    notes = selection.notes if selection else []
    if paired:
        table, unpaired = paired_differences(rows, by)
        if table.empty:
            raise NothingToShow(f"No study reports one task and metric for two values of {by}, so there are no pairs.")
        return Summary(table, combined(left_out, unpaired), notes)

    table = summarise_by(rows.astype({"value": float}), by).assign(origin="computed")
    if not published.empty:
        counts = dict.fromkeys(["tasks", "studies", "observations"], "Int64")
        table = pd.concat([published, table], ignore_index=True)[table.columns].astype(counts)
        if unnamed := published.loc[published[by].isna()].get("tasks", pd.Series()).sum():
            notes.append(f"The paper gives no category or range for {unnamed} of its tasks.")
        notes.append("Published ranges may mix AUROC and accuracy, so they stay apart from the computed rows.")
    return Summary(table, left_out, notes)


def published_groups(store: Store, by: str, review: str, where: Where = ()) -> pd.DataFrame:
    """The review's published ranges. They have no rows behind them, so a condition on another field leaves none."""
    conditions = conditions_from(where)
    if by not in _PUBLISHED or any(condition.field != by for condition in conditions):
        return pd.DataFrame()
    groups = store.frame(_PUBLISHED[by], {"review": review})
    for condition in conditions:
        groups = groups[condition.met_by(groups[by])]
    return groups


def summarise_bias(
    store: Store,
    *,
    review: str | None = None,
    where: Where = (),
    metric: str | None = None,
    rating: str | Sequence[str] = (),
    each: bool = False,
) -> Summary:
    """Counts of ratings for each PROBAST domain and each computed criterion, or with `each`, every assessment."""
    selection = select(store, review, where_with(where, metric=metric, risk_of_bias=rating), required=False)
    probast = store.frame("from risk_of_bias where review = ?", [selection.review])
    if not selection.left_out.empty:
        probast = probast[_rates_selected(probast, selection)]
    assessed = assessments(selection.observations, probast)
    if assessed.empty:
        raise NothingToShow(f'The review "{selection.review}" has no ratings and no observations.')
    notes = selection.notes
    if (assessed["basis"] == "computed").any():
        notes.append("The computed criteria follow a fixed rule on what the sheet holds. They are nobody's judgement.")
    if selection.review == PUBLISHED_REVIEW:
        notes.append("These results are quoted at second hand: the criteria rate the quotations, not the studies.")
    return Summary(assessed if each else count_ratings(assessed), selection.left_out, notes)


def _rates_selected(ratings: pd.DataFrame, selection: Selection) -> pd.Series:
    """Whether each rating is of a chosen result: by its row if that has results, else its model, else its study."""

    def found(rows: pd.DataFrame, keys: list[str]) -> pd.Series:
        return (
            ratings[keys].merge(rows[keys].dropna().drop_duplicates(), how="left", indicator=True)["_merge"] == "both"
        )

    chosen = found(selection.observations, ["study_key"])
    for keys in (["study_key", "model"], ["source_id", "source_row"]):
        chosen = chosen.mask(found(selection.unfiltered, keys), found(selection.observations, keys))
    return chosen
