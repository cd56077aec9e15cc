"""Figures of a meta-analysis."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from evisynth.db.store import Store
from evisynth.errors import NothingToShow
from evisynth.figures.lines import MOST_LINES, check_size
from evisynth.figures.meta import MOST_PANELS, bubble_chart, forest_chart, funnel_chart, stacked
from evisynth.figures.save import save_figure
from evisynth.figures.theme import Chart
from evisynth.synthesis.meta.analysis import CAVEAT, MetaAnalysis, describe_model
from evisynth.synthesis.meta.fit import quantile
from evisynth.synthesis.meta.pool import Pool
from evisynth.synthesis.meta.regression import BY_SIZE, EGGER_CAVEAT, egger, moderator_field
from evisynth.tabular.files import FilePath
from evisynth.workflows.figure import FigureRequest
from evisynth.workflows.meta import meta
from evisynth.workflows.query import input_files


def _parts(analysis: MetaAnalysis) -> Iterator[tuple[Pool, pd.DataFrame, pd.DataFrame]]:
    """Each pool with its rows, and its lines of the table."""
    check_size(len(analysis.pools), MOST_PANELS, "panels")
    groups = analysis.pooled.groupby(["metric", "category"], dropna=False, sort=False)
    for pool, (_, pooled) in zip(analysis.pools, groups, strict=True):
        yield pool, analysis.rows.loc[pool.effects.index], pooled


def _overall(pooled: pd.DataFrame) -> Any:
    return next(pooled.itertuples())


def forest_plot(analysis: MetaAnalysis) -> Chart:
    """Each result with its interval and weight, and the pooled estimate."""
    check_size(len(analysis.rows), MOST_LINES, "lines")
    rebuilt = "Each result's interval is rebuilt from the variance that weights it."
    panels = []
    for _, rows, pooled in _parts(analysis):
        overall = _overall(pooled)
        how = f"{describe_model(overall)}." if pd.notna(overall.model) else overall.note
        panels.append(forest_chart(rows, pooled, [how, rebuilt, CAVEAT], by=analysis.by))
    return stacked(panels)


def funnel_plot(analysis: MetaAnalysis) -> Chart:
    """Each result against its standard error, with Egger's test."""
    panels = []
    for pool, rows, pooled in _parts(analysis):
        subtitle = ["Shaded: 95% limits about the pooled value, were there no heterogeneity."]
        p = {row["test"]: row["p"] for row in egger(pool) if "p" in row}
        if BY_SIZE in p:
            subtitle.append(f"Test of small-study effects by sample size: p = {p.pop(BY_SIZE):.2g}.")
        if tests := [f"p = {value:.2g} ({test.replace('_', ' ')})" for test, value in p.items()]:
            subtitle += [f"Egger's test: {', '.join(tests)}.", *[EGGER_CAVEAT] * (pool.scale.name == "logit")]
        panels.append(funnel_chart(rows, _overall(pooled), subtitle, z=float(quantile(np.inf))))
    return stacked(panels)


def bubble_plot(analysis: MetaAnalysis) -> Chart:
    """Each result against the first moderator, with the fitted line and its interval."""
    panels = []
    for pool, rows, pooled in _parts(analysis):
        for regression in (each for each in analysis.regressions if each.pool.key == pool.key):
            term, field = regression.terms.columns[0], moderator_field(analysis.moderators[0])
            if term != analysis.moderators[0]:
                raise NothingToShow(f"A bubble plot needs numbers, and {field} is text. --by {field} draws subgroups.")
            back = np.exp if field != term else np.asarray
            weights = regression.fit.weighted.weighted_design[:, 0]
            points = rows.loc[regression.terms.index].assign(
                moderator=back(regression.terms[term]), weight_percent=100 * weights / weights.sum()
            )
            trend = regression.trend()
            slope = regression.coefficients().iloc[1]
            subtitle = [
                f"Slope on {term}: {slope.estimate:.3g} ({slope.ci_low:.3g} to {slope.ci_high:.3g}) on the "
                f"{slope.scale} scale, p = {slope.p:.2g}; {slope.model} results.",
                "Area follows weight. Shaded: 95% interval of the line."
                + " Other moderators are at their means." * (len(regression.terms.columns) > 1),
            ]
            trend = trend.assign(moderator=back(trend["term"]))
            panels.append(
                bubble_chart(points, trend, _overall(pooled), subtitle, moderator=field, logarithmic=field != term)
            )
    if not panels:
        raise NothingToShow("A bubble plot needs a moderator.")
    return stacked(panels)


PLOTS: dict[str, Callable[[MetaAnalysis], Chart]] = {
    "forest": forest_plot,
    "funnel": funnel_plot,
    "bubble": bubble_plot,
}


def save_plot(store: Store, analysis: MetaAnalysis, plot: str, output: FilePath) -> None:
    save_figure(PLOTS[plot](analysis), output, inputs=input_files(store))


def _analysis(store: Store, request: FigureRequest, *moderators: str) -> MetaAnalysis:
    analysis = meta(store, review=request.review, where=request.where, metric=request.metric, moderators=moderators)
    for line in analysis.remarks:
        request.remark(line)
    return analysis


def forest(store: Store, request: FigureRequest) -> Chart:
    """Forest plot of the default meta-analysis. `synth meta -o` draws any other."""
    return forest_plot(_analysis(store, request))


def funnel(store: Store, request: FigureRequest) -> Chart:
    """Funnel plot of the default meta-analysis, with Egger's test."""
    return funnel_plot(_analysis(store, request))


def bubble(store: Store, request: FigureRequest) -> Chart:
    """Meta-regression on --moderator, which is log_n unless given."""
    return bubble_plot(_analysis(store, request, request.moderator or "log_n"))


FIGURES = {"forest": forest, "funnel": funnel, "bubble": bubble}
