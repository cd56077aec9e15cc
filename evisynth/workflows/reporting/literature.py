"""A review's part of the report."""

from functools import partial

from evisynth.db.store import Store
from evisynth.errors import NothingToShow, counted
from evisynth.figures.report import Figure, Part, Remarks, Section, Table, Text
from evisynth.schema.vocabulary import PUBLISHED_REVIEW
from evisynth.synthesis.meta.analysis import CAVEAT
from evisynth.workflows.charts.meta import forest_plot, funnel_plot
from evisynth.workflows.meta import UnsettledStudies, meta
from evisynth.workflows.prisma import review_flow
from evisynth.workflows.reporting.parts import drawn, optional, section
from evisynth.workflows.summary import summarise, summarise_bias

# The field of each summary, with its title and figures.
_SUMMARIES = {
    "category": ("By disease category", ["categories"]),
    "model_family": ("By model family", ["families", "saturation"]),
    "modality": ("By modality", ["modality"]),
    "n": ("By sample size", ["size"]),
    "validation": ("By validation design", []),
}
_POOLED = ["metric", "category", "k", "studies", "estimate", "ci_low", "ci_high", "pi_low", "pi_high", "i2_percent"]


def review_section(store: Store, review: str) -> list[Section]:
    published = review == PUBLISHED_REVIEW
    title = "Published evidence of Chowdhury et al. (2026)" if published else f"Review: {review}"
    builders = {"Flow of records": _flow, "Reported performance": _summaries}
    # The published values are second-hand and have no variances: the studies behind them cannot be pooled or rated.
    if not published and len(store.frame("from sources where review = ? and observations > 0", [review])):
        builders["Meta-analysis"] = _meta
    if not published:
        builders["Risk of bias"] = _bias
    parts: list[Part] = [
        inner for name, build in builders.items() for inner in section(name, optional(partial(build, store, review)))
    ]
    return section(title, parts)


def _flow(store: Store, review: str) -> list[Part]:
    counts = review_flow(store, review).frame()
    return [*drawn(store, "prisma", request={"review": review}), Table("Flow counts", counts, shown=[])]


def _summaries(store: Store, review: str) -> list[Part]:
    filled = store.frame(
        f"select count(*) as results, count(distinct study_key) as studies, count(columns({list(_SUMMARIES)})) "
        "from observations where review = ?",
        [review],
    ).iloc[0]
    if not filled["results"]:
        return []
    studies = counted(filled["studies"], "study", "studies")
    parts: list[Part] = [Text(f"{counted(filled['results'], 'result')} of {studies}, each metric on its own scale.")]
    for field, (title, figures) in _SUMMARIES.items():
        if filled[field] or field == "category":
            summary = summarise(store, "size" if field == "n" else field, review=review)
            groups = summary.table.fillna({summary.table.columns[0]: "(not stated)"})
            parts += [
                *drawn(store, *figures, request={"review": review}),
                Table(title, groups),
                Remarks(summary.remarks),
            ]
        if field == "model_family":
            parts += optional(lambda: _paired(store, review))
    slips = store.frame(
        "select parse_filename(source_file) as file, source_sheet, source_row, message from slips where review = ?",
        [review],
    )
    return [*parts, Table("Rows to check", slips)]


def _paired(store: Store, review: str) -> list[Part]:
    paired = summarise(store, "model_family", review=review, paired=True)
    return [Table("Model families compared within a study and task", paired.table), Remarks(paired.remarks)]


def _meta(store: Store, review: str) -> list[Part]:
    try:
        analysis = meta(store, review=review)
    except UnsettledStudies as cause:
        return [Text(str(cause))]
    except NothingToShow as cause:
        first, *reasons = str(cause).splitlines()
        return [Text(first), Remarks(reasons)]
    return [
        *map(Text, [*analysis.sentences, CAVEAT]),
        Table("Pooled results", analysis.pooled, _POOLED),
        Remarks(analysis.remarks),
        *optional(lambda: [Figure(forest_plot(analysis))]),
        *optional(lambda: [Figure(funnel_plot(analysis))]),
    ]


def _bias(store: Store, review: str) -> list[Part]:
    summary = summarise_bias(store, review=review)
    figures = drawn(store, "bias-bars", "bias-traffic-light", request={"review": review})
    return [*figures, Table("Ratings by domain", summary.table), Remarks(summary.remarks)]
