"""Meta-analysis of a review's observations."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from evisynth.db.store import Store
from evisynth.errors import SynthError, counted, listed
from evisynth.synthesis.conditions import Where
from evisynth.synthesis.left_out import combined
from evisynth.synthesis.meta.analysis import MetaAnalysis, meta_analyse
from evisynth.synthesis.meta.effects import effects_of
from evisynth.synthesis.meta.regression import moderator_field
from evisynth.workflows.selection import select, where_with

_WITHOUT_RESULT = """
    select study, source_file, source_sheet, source_row, 'rated, but has no result' as reason
    from risk_of_bias anti join observation using (source_id, source_row)
    where review = ? and source_id in (select source_id from observation)
    order by source_id, source_row"""


class UnsettledStudies(SynthError):
    """Some labels may be one study, and the user has not said whether they are."""


def meta(
    store: Store,
    *,
    review: str | None = None,
    where: Where = (),
    metric: str | None = None,
    rating: str | Sequence[str] = (),
    independent: bool = False,
    method: str = "reml",
    interval: str = "t",
    by: str | None = None,
    moderators: str | Sequence[str] = (),
    across_categories: bool = False,
) -> MetaAnalysis:
    """Pool AUROCs, C-indexes and O:E ratios, each metric and category apart. `rating` is the overall risk of bias.

    Results are nested in their studies unless `independent`. See `meta_analyse` for the other options.
    """
    moderators = [moderators] if isinstance(moderators, str) else moderators
    fields = [*([by] if by else []), *map(moderator_field, moderators)]
    selection = select(store, review, where_with(where, metric=metric, risk_of_bias=rating), fields=fields)
    rows = selection.observations
    _require_settled(store, selection.review, rows[~rows["study_settled"]])
    analysis = meta_analyse(
        rows,
        independent=independent,
        method=method,
        interval=interval,
        by=by,
        moderators=moderators,
        across_categories=across_categories,
    )
    slips = _slips_of(store, selection.review, rows.loc[analysis.rows.index])
    left_out = combined(selection.left_out, analysis.left_out, store.frame(_WITHOUT_RESULT, [selection.review]))
    return replace(analysis, left_out=left_out, slips=slips)


def _require_settled(store: Store, review: str, unsettled: pd.DataFrame) -> None:
    if unsettled.empty or (usable := effects_of(unsettled)[0]).empty:
        return
    labels = store.frame("from study_labels where review = ? and proposed_as is not null order by label", [review])
    proposals = labels.loc[labels["label"].isin(unsettled.loc[usable.index, "label"]), "proposed_as"]
    groups = labels[labels["proposed_as"].isin(proposals)].groupby("proposed_as")["label"]
    lines = listed([", ".join(f'"{label}"' for label in group) for _, group in groups])
    raise UnsettledStudies(
        "\n".join(
            [
                f"Nothing was pooled: the labels of {counted(groups.ngroups, 'study', 'studies')} are not settled, "
                "and a wrong count of studies makes the interval too narrow. Each line may be one study:",
                *lines,
                "Accept them all with `synth study merge --all`, or settle each with `synth study merge` or `split`.",
            ]
        )
    )


def _slips_of(store: Store, review: str, used: pd.DataFrame) -> pd.DataFrame:
    """The slips of these results, and those of their rows as a whole."""
    slips = store.frame("from slips where review = ?", [review])
    place = ["source_file", "source_sheet", "source_row"]
    in_used_row = slips[place].merge(used[place].drop_duplicates(), how="left", indicator=True)["_merge"] == "both"
    result = slips["observation_id"]
    return slips[result.isin(used["observation_id"]) | (result.isna() & in_used_row)].reset_index(drop=True)
