"""Figures of reported performance and risk of bias."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError, did_you_mean
from evisynth.figures.bias import bar_chart, traffic_light_chart
from evisynth.figures.literature import range_chart, saturation_chart, size_chart
from evisynth.figures.theme import Chart
from evisynth.figures.wording import written
from evisynth.schema.vocabulary import METRICS, PUBLISHED_REVIEW
from evisynth.synthesis.conditions import conditions_from
from evisynth.synthesis.conversion import BAND
from evisynth.synthesis.fields import comparable
from evisynth.synthesis.left_out import account, combined, leave_out
from evisynth.synthesis.saturation.formula import CLOSE, COMPLEXITY, SMALLEST_N, predict_saturation
from evisynth.synthesis.summaries.bias import CRITERIA, PROBAST
from evisynth.synthesis.summaries.groups import ORDERS, summarise_by
from evisynth.workflows.figure import FigureRequest
from evisynth.workflows.saturation import check_saturation
from evisynth.workflows.selection import select, where_with
from evisynth.workflows.summary import published_groups, summarise_bias

_RANGE_COLUMNS = [
    "origin",
    "audit",
    "tasks",
    "studies",
    "observations",
    "low",
    "q1",
    "median",
    "q3",
    "high",
    "frontier",
]


def _tell(request: FigureRequest, lines: Iterable[str]) -> None:
    for line in lines:
        request.remark(line)


def _one_metric(store: Store, request: FigureRequest, needed: str | None = None) -> tuple[str, pd.DataFrame]:
    """The chosen observations of one metric that have the `needed` field: AUROC if any, else the commonest."""
    selection = select(store, request.review, where_with(request.where, metric=request.metric))
    rows = selection.observations
    counts = rows["metric"].value_counts().reindex(METRICS)
    metric = "auroc" if counts["auroc"] > 0 else str(counts.idxmax())
    reasons = {f"the figure shows {metric}; --metric chooses another": rows["metric"] != metric}
    if needed:
        reasons[f"no {needed}"] = rows[needed].isna() | (rows[needed] == 0)
    rows, left_out = leave_out(rows, reasons)
    _tell(request, [*selection.notes, *account(combined(selection.left_out, left_out))])
    return metric, rows


def _ranges(store: Store, request: FigureRequest, field: str, title: str, audits: pd.DataFrame | None = None) -> Chart:
    """The review's ranges. Published ones stand beside them, on lines of their own, unless another review is named."""
    beside = published_groups(store, field, request.review or PUBLISHED_REVIEW, request.where)
    beside = beside.dropna(subset="low") if len(beside) else beside
    context = [part for part in (beside, audits) if part is not None and len(part)]
    metric, computed = "auroc", []
    try:
        metric, rows = _one_metric(store, request)
        if rows[field].notna().any() or field == "category":
            computed = [summarise_by(rows, field).assign(origin="computed")]
    except NothingToShow:
        if request.metric or not context:
            raise
    parts = [*context, *computed] if metric == "auroc" else computed
    if not parts:
        raise NothingToShow(f"No {written(metric)} in the review has a {field.replace('_', ' ')}.")

    table = pd.concat(parts, ignore_index=True).reindex(columns=[field, *_RANGE_COLUMNS])
    names = table[field].astype("str")
    keys = names.map(comparable, na_action="ignore")
    table["group"] = names.groupby(keys).transform("first").reindex(table.index).map(written)
    if field in ORDERS:
        rank = names.map({name: place for place, name in enumerate(ORDERS[field])})
    else:
        centre = table["median"].fillna((table["low"] + table["high"]) / 2)
        rank = centre.groupby(keys).transform("first") * (-1 if field == "category" else 1)
    table = table.assign(rank=rank, kind=table["origin"].map({"published": 0, "computed": 1, "audit": 2}))
    table = table.sort_values(["rank", "group", "kind"])[["group", *_RANGE_COLUMNS]]
    return range_chart(table, title=title, metric=metric, band=BAND if metric == "auroc" else None)


def categories(store: Store, request: FigureRequest) -> Chart:
    """The range of each disease category against the recurrent band, with stored audits marked."""
    audits = store.frame("select name as audit, category, auroc as median, frontier, 'audit' as origin from audits")
    if request.names:
        if unknown := set(request.names) - set(audits["audit"]):
            raise SynthError(f'There is no audit "{min(unknown)}".{did_you_mean(min(unknown), audits["audit"])}')
        audits = audits[audits["audit"].isin(request.names)]
    for condition in (each for each in conditions_from(request.where) if each.field == "category"):
        audits = audits[condition.met_by(audits["category"])]
    return _ranges(store, request, "category", "Reported performance by disease category", audits)


def families(store: Store, request: FigureRequest) -> Chart:
    """The range of each model family."""
    return _ranges(store, request, "model_family", "Reported performance by model family")


def modality(store: Store, request: FigureRequest) -> Chart:
    """The range of each modality, such as clinical against multimodal."""
    return _ranges(store, request, "modality", "Reported performance by modality")


def size(store: Store, request: FigureRequest) -> Chart:
    """Reported performance against sample size."""
    metric, rows = _one_metric(store, request, needed="n")
    if rows.empty:
        raise NothingToShow(f"No {written(metric)} in the review has a sample size.")
    return size_chart(rows, metric=metric, band=BAND if metric == "auroc" else None)


def saturation(store: Store, request: FigureRequest) -> Chart:
    """The saturation formula against reported AUROCs, and its curve for each model family."""
    checked = check_saturation(store, review=request.review, where=request.where)
    _tell(request, account(checked.left_out))
    sizes = np.geomspace(SMALLEST_N, 1_000_000, 40).round().astype(int)
    points = [(n, family, predict_saturation(n, family)) for family in COMPLEXITY for n in sizes]
    return saturation_chart(checked.table, pd.DataFrame(points, columns=["n", "model_family", "auroc"]), close=CLOSE)


def bias_bars(store: Store, request: FigureRequest) -> Chart:
    """The share of low, unclear and high risk of bias in each domain."""
    summary = summarise_bias(store, review=request.review, where=request.where, metric=request.metric)
    _tell(request, summary.remarks)
    return bar_chart(summary.table)


def bias_traffic_light(store: Store, request: FigureRequest) -> Chart:
    """Each PROBAST assessment by domain; in a review without any, each study's computed criteria."""
    summary = summarise_bias(store, review=request.review, where=request.where, metric=request.metric, each=True)
    _tell(request, account(summary.left_out))
    reported = summary.table[summary.table["basis"] == "reported"].drop_duplicates()
    if reported.empty:
        return traffic_light_chart(summary.table, list(CRITERIA), subtitle="Computed from the sheet by a fixed rule")
    # A study whose models are all rated alike needs one line.
    varied = reported.drop_duplicates(["study", *PROBAST])["study"].loc[lambda studies: studies.duplicated()]
    reported = reported[reported["study"].isin(varied) | ~reported["study"].duplicated()]
    reported = reported.sort_values("study", key=lambda studies: studies.str.casefold(), kind="stable")
    domains = [name for name in PROBAST if reported[name].notna().any()]
    return traffic_light_chart(reported, domains, subtitle="PROBAST, as rated by the reviewers")


FIGURES = {
    "categories": categories,
    "families": families,
    "modality": modality,
    "size": size,
    "saturation": saturation,
    "bias-traffic-light": bias_traffic_light,
    "bias-bars": bias_bars,
}
