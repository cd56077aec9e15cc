"""Figures of the controlled experiments: estimates over what is exactly true."""

from collections.abc import Callable

import altair as alt
import pandas as pd

from evisynth.figures.lines import tooltips
from evisynth.figures.series import (
    FLEXIBLE,
    GAP,
    LINEAR,
    MODEL_COLOURS,
    PANEL,
    Series,
    by_model,
    counts_axis,
    panel_title,
)
from evisynth.figures.theme import BLUE, GREY, INK, PALETTE, SHADE, SKY, WIDTH, YELLOW, Chart
from evisynth.figures.wording import written

_BA = "Balanced accuracy"
_EXACT, _ESTIMATE = "Exact frontier", "Audit's estimate, with 95% interval"
_ALPHA = alt.X("alpha:Q", title="Share of rows replaced (alpha)", scale=alt.Scale(padding=16, nice=False)).axis(
    tickCount=6
)
_AXES = {
    "reliability": "Reliability",
    "training_rows": "Training rows",
    "features": "Features",
    "linear_share": "Linear share of the signal",
}
_REGIONS = {"flexible model wins": "#5FC9AB", "too noisy": YELLOW, "too few rows": SKY, "already linear": SHADE}


def _titled(chart: Chart, title: str, *subtitle: str) -> Chart:
    return chart.properties(
        title=alt.Title(title, subtitle=[f"Simulated data. {subtitle[0]}", *subtitle[1:]], offset=12)
    )


def _coloured(names: pd.Series) -> dict[str, str]:
    return {name: PALETTE[place % len(PALETTE)] for place, name in enumerate(names.unique())}


def contamination(table: pd.DataFrame) -> Chart:
    learners = table.assign(series=table["learner"].map(written))
    series = Series(_ALPHA, _BA, {_EXACT: INK} | _coloured(learners["series"]))
    exact = table[["alpha", "exact"]].drop_duplicates().assign(series=_EXACT)
    # The flexible learners coincide, so each is set a little to one side.
    points = [
        series.points(rows, "achieved_ba", xOffset=7 * (place - 2) if place else 0)
        for place, (_, rows) in enumerate(learners.groupby("series", sort=False))
    ]
    chart = alt.layer(series.line(exact, "exact"), *points)
    return _titled(chart, "Learners against the ceiling", "The boundary is radial, and the frontier is 1 − alpha/2.")


def recovery(table: pd.DataFrame) -> Chart:
    series, found = Series(_ALPHA, _BA, {_EXACT: INK, _ESTIMATE: BLUE}), table.assign(series=_ESTIMATE)
    exact = series.line(table.assign(series=_EXACT), "exact")
    chart = exact + series.bars(found, "frontier_low", "frontier_high") + series.points(found, "frontier")
    worst = (table["frontier"] - table["exact"]).abs().max()
    return _titled(chart, "The audit against a known frontier", f"The largest error is {worst:.4f}.")


def modalities(table: pd.DataFrame) -> Chart:
    across = alt.X("channel:N", title="Modalities", sort=None, axis=alt.Axis(labelAngle=0))
    series, found = Series(across, _BA, {_EXACT: INK, _ESTIMATE: BLUE}), table.assign(series=_ESTIMATE)
    exact = series.line(table.assign(series=_EXACT), "exact").mark_tick(size=70, thickness=1.5, opacity=1)
    labels = exact.mark_text(align="left", dx=40).encode(text=alt.Text("exact:Q", format=".4f"))
    chart = exact + labels + series.bars(found, "frontier_low", "frontier_high") + series.points(found, "frontier")
    return _titled(
        chart.properties(width=WIDTH), "Two modalities, alone and together", "They are independent within each class."
    )


def repeats(table: pd.DataFrame) -> Chart:
    table = table.assign(series=table["reliability"].map("{:g}".format))
    across = counts_axis("readings", "Readings averaged", table["readings"].unique().tolist())
    series = Series(across, _BA, _coloured(table["series"]), "Reliability of one reading")
    limit = alt.Chart(table[["limit"]].head(1)).mark_rule(color=GREY, strokeDash=[5, 4]).encode(y="limit:Q")
    chart = (
        series.line(table, "exact")
        + series.bars(table, "frontier_low", "frontier_high")
        + series.points(table, "frontier")
    )
    return _titled(
        chart + limit,
        "Repeats raise the frontier toward that of the error-free score",
        "Lines are exact, and the dashed one is the limit.",
        "Points are the audit's estimates, with 95% intervals.",
    )


def attenuation(table: pd.DataFrame) -> Chart:
    noisy, averaged = (table[table["sweep"] == sweep] for sweep in ("noise", "replicates"))
    noise = alt.X("noise:Q", title="Variance of the noise", scale=alt.Scale(padding=8, nice=False))
    replicates = counts_axis("replicates", "Replicates averaged", averaged["replicates"].tolist(), log=True)
    shown = ["noise", "replicates", "reliability"]
    lasting = [model for model, exact in ((LINEAR, "exact_linear"), (GAP, "exact_gap")) if noisy[exact].iloc[0] > 0]
    panels = [
        ("Noise lowers both scores", noise, "Variance explained", by_model(noisy, LINEAR, FLEXIBLE, keep=shown)),
        (
            "How fast each part falls",
            noise,
            "Share of its first value",
            by_model(noisy, *lasting or [LINEAR], keep=shown, relative=True),
        ),
        (
            f"Averaging at noise {averaged['noise'].iloc[0]:g}",
            replicates,
            "Variance explained",
            by_model(averaged, LINEAR, FLEXIBLE, keep=shown),
        ),
    ]
    charts, shape = [], table["shape"].iloc[0].replace("gaussian", "Gaussian")
    for title, across, up, rows in panels:
        series = Series(across, up, MODEL_COLOURS, zero=True)
        chart = series.line(rows, "exact") + series.bars(rows, "low", "high") + series.points(rows, "value")
        charts.append(chart.properties(title=panel_title(title), **PANEL))
    return _titled(
        alt.hconcat(*charts),
        "Noise hides nonlinear structure, and replicates bring it back",
        f"The true features are {shape}. Points are test scores, with one standard error.",
        "Lines are the excess-risk identity, which is exact for Gaussian features.",
    )


def window(table: pd.DataFrame) -> Chart:
    colour = alt.Color("region:N", scale=alt.Scale(domain=list(_REGIONS), range=list(_REGIONS.values())), title=None)
    charts = []
    for (across, up), cells in table.groupby(["across", "up"], sort=False):
        base = alt.Chart(cells).encode(
            x=alt.X(f"{across}:O", title=_AXES[str(across)], axis=alt.Axis(labelAngle=0)),
            y=alt.Y(f"{up}:O", title=_AXES[str(up)], sort="descending"),
            tooltip=tooltips(cells, *_AXES, "gap", "gap_se", "exact_gap", "region"),
        )
        measured = base.mark_text(dy=-6, fontWeight="bold").encode(text=alt.Text("gap:Q", format=".3f"))
        exact = base.mark_text(dy=7, fontSize=10).encode(text=alt.Text("exact_gap:Q", format=".3f"))
        fixed = "; ".join(
            f"{name.lower()} {cells[axis].iloc[0]:g}" for axis, name in _AXES.items() if axis not in (across, up)
        )
        chart = base.mark_rect(stroke="white").encode(color=colour) + measured + exact
        charts.append(chart.properties(title=panel_title(fixed.capitalize()), **PANEL))
    return _titled(
        alt.concat(*charts, columns=2),
        "The window in which a flexible model wins",
        "Each cell has the measured gap in bold, over the exact gap with rows to spare.",
        f"A win is a gap of {table['winning_gap'].iloc[0]:g} or more in variance explained, and two standard errors.",
    )


def boundary(table: pd.DataFrame) -> Chart:
    table = table.assign(series=table["noise"].map("{:g}".format))
    charts = []
    for task, title, up in (
        ("classification", "The best decision boundary", "Measured x2"),
        ("regression", "The best prediction", "Mean outcome"),
    ):
        series = Series(alt.X("x1:Q", title="Measured x1"), up, _coloured(table["series"]), "Variance of the noise")
        rows = table[table["task"] == task]
        chart = series.line(rows, "exact") + series.points(rows, "estimate")
        charts.append(chart.properties(title=panel_title(title), **PANEL))
    return _titled(
        alt.hconcat(*charts),
        "Noise straightens the best predictor",
        "Lines are exact; points are estimated in strips of x1.",
    )


CHARTS: dict[str, Callable[[pd.DataFrame], Chart]] = {
    each.__name__: each for each in (contamination, modalities, repeats, recovery, attenuation, window, boundary)
}
