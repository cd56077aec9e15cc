"""Figures of noise and repeats audits. Each takes the rows of a view, in the order in which they are to be drawn."""

import altair as alt
import pandas as pd

from evisynth.figures.lines import Lines, check_size, tooltips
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
from evisynth.figures.theme import BLUE, GREY, ORANGE, VERMILION, Chart

_MOST_PANELS = 60
_LAW, _FOUND, _LIMIT = "The law, with 95% band", "Cross-fitted, with 95% interval", "Limit with no error"
_MARKS_WIDTH = 300


def noise_chart(curves: pd.DataFrame, extrapolations: pd.DataFrame) -> Chart:
    check_size(curves["audit"].nunique(), _MOST_PANELS, "audits")
    across = alt.X("noise:Q", title="Variance of the added noise", scale=alt.Scale(padding=8, nice=False))
    rows = []
    for name, curve in curves.groupby("audit", sort=False):
        first = curve.iloc[0]
        scale = "Variance explained" if pd.isna(first["positive"]) else "Brier skill"
        finding = "Informative" if first["informative"] else "Not informative"
        title = panel_title(str(name), f"{finding}; condition: {first['condition'].replace('_', ' ')}")
        panels = [_curves(across, scale, by_model(curve, LINEAR, FLEXIBLE, keep=["noise"]), title)]
        if pd.notna(first["decay_ratio"]):
            ratio = f"Decay ratio {_ratio_text(first)}"
            relative = by_model(curve, LINEAR, GAP, keep=["noise"], relative=True)
            panels.append(
                _curves(across, "Share of its first value", relative, panel_title("How fast each falls", ratio))
            )
        if len(beyond := extrapolations[extrapolations["audit"] == name]):
            panels.append(_extrapolation(first, beyond, scale))
        rows.append(alt.hconcat(*panels))
    title = alt.Title("Scores as noise is added", subtitle="On test rows, with bands of one standard error.", offset=14)
    return alt.vconcat(*rows).properties(title=title)


def _curves(across: alt.X, up: str, rows: pd.DataFrame, title: alt.Title) -> Chart:
    series = Series(across, up, MODEL_COLOURS, zero=True)
    chart = series.band(rows, "low", "high") + series.line(rows, "value") + series.points(rows, "value")
    return chart.properties(title=title, **PANEL)


def _extrapolation(measured: pd.Series, beyond: pd.DataFrame, up: str) -> Chart:
    names = {"linear_score": LINEAR, "flexible_score": FLEXIBLE}
    columns = ["reliability", *names]
    table = pd.concat([measured[columns].astype(float).to_frame().T, beyond[columns]]).rename(columns=names)
    rows = table.melt("reliability", var_name="series").dropna()
    across = alt.X("reliability:Q", title="Reliability", scale=alt.Scale(zero=False, nice=False, padding=8))
    across = across.axis(tickCount=5)
    series, known = Series(across, up, MODEL_COLOURS, zero=True), rows["reliability"] == measured["reliability"]
    chart = series.line(rows, "value", dashed=True) + series.points(rows[known], "value")
    return chart.properties(title=panel_title("An extrapolation", "Only the points were measured"), **PANEL)


def _ratio_text(audit: pd.Series) -> str:
    ratio, low, high = audit[["decay_ratio", "decay_ratio_low", "decay_ratio_high"]]
    if pd.isna(ratio):
        return "too slight to follow" if audit["informative"] else "not informative"
    return f"{ratio:.2f} ({low:.2f} to {high:.2f}){'' if audit['decay_corrected'] else ', uncorrected'}"


def decay_chart(audits: pd.DataFrame) -> Chart:
    lines = Lines(audits.assign(text=audits.apply(_ratio_text, axis=1)), spacing=22)
    ends = [min(0, audits["decay_ratio_low"].min()), max(4, audits["decay_ratio_high"].max())]
    across = alt.X("decay_ratio_low:Q", title="Decay ratio", scale=alt.Scale(domain=ends))
    known = lines.chart(lines.frame["decay_ratio"].notna()).encode(tooltip=tooltips(audits, *audits.columns))
    width = lines.width_of("audit", 260)
    chart = alt.layer(
        alt.Chart(pd.DataFrame({"decay_ratio_low": [1]})).mark_rule(color=GREY, strokeDash=[5, 4]).encode(x=across),
        known.mark_rule(color=BLUE, strokeWidth=2).encode(x=across, x2="decay_ratio_high:Q"),
        known.mark_point(filled=True, size=60, opacity=1).encode(x="decay_ratio:Q"),
        lines.text("audit", -width - 8, limit=width),
        lines.text("text", _MARKS_WIDTH + 10),
    )
    subtitle = "With 95% intervals. At 1 they fall alike; a pure degree-k interaction gives k."
    title = alt.Title("How much faster the gap falls than the linear score", subtitle=subtitle)
    return chart.properties(width=_MARKS_WIDTH, height=lines.height, title=title)


def repeats_chart(readings: pd.DataFrame) -> Chart:
    measures = readings.groupby(["audit", "measure"], sort=False)
    check_size(measures.ngroups, _MOST_PANELS, "measures")
    panels = []
    for (audit, measure), rows in measures:
        across = counts_axis("readings", "Readings averaged", rows["readings"].tolist())
        series = Series(across, "Frontier (balanced accuracy)", {_LAW: BLUE, _FOUND: VERMILION, _LIMIT: GREY})
        law = rows[["readings", "predicted_frontier", "predicted_low", "predicted_high"]].assign(series=_LAW)
        found = rows[["readings", "observed_frontier", "observed_low", "observed_high"]].assign(series=_FOUND)
        chart = alt.layer(
            series.band(law, "predicted_low", "predicted_high"),
            series.line(law, "predicted_frontier"),
            series.line(
                rows[["readings", "limit_frontier"]].dropna().assign(series=_LIMIT), "limit_frontier", dashed=True
            ),
            series.bars(found, "observed_low", "observed_high"),
            series.points(found, "observed_frontier"),
        )
        first = rows.iloc[0]
        subtitle = f"Reliability {first['reliability']:.2f}, in {first['n']:,} rows"
        panels.append(chart.properties(title=panel_title(f"{measure} ({audit})", subtitle), **PANEL))
    return alt.concat(*panels, columns=2).properties(
        title=alt.Title("The frontier of each measure's mean reading", offset=14)
    )


def gains_chart(measures: pd.DataFrame) -> Chart:
    labels = [f"{row.measure} ({row.audit}), from {row.available} readings" for row in measures.itertuples()]
    lines = Lines(measures.assign(label=labels), spacing=30)
    kinds = {
        "gain": ("Alone, with 95% interval", BLUE, -5),
        "gain_with_others": ("On top of the other columns", ORANGE, 5),
    }
    names, colours, _ = map(list, zip(*kinds.values(), strict=True))
    colour = alt.Color("kind:N", scale=alt.Scale(domain=names, range=colours), title=None)
    across = alt.X(
        "gain_low:Q",
        title="Predicted rise in balanced accuracy",
        scale=alt.Scale(zero=True),
        axis=alt.Axis(tickCount=5),
    )
    points = [
        alt.Chart(lines.frame.dropna(subset=column).assign(kind=name))
        .mark_point(filled=True, size=60, opacity=1, yOffset=offset)
        .encode(x=f"{column}:Q", y=lines.y, color=colour, tooltip=tooltips(measures, *measures.columns))
        for column, (name, _, offset) in kinds.items()
    ]
    width = lines.width_of("label", 320)
    stripes = lines.stripes(lines.frame["line"] % 2 == 0, -width - 12, _MARKS_WIDTH)
    intervals = (
        lines.chart().mark_rule(color=BLUE, strokeWidth=2, yOffset=-5, y2Offset=-5).encode(x=across, x2="gain_high:Q")
    )
    chart = alt.layer(stripes, intervals, *points, lines.text("label", -width - 8, limit=width))
    return chart.properties(width=_MARKS_WIDTH, height=lines.height, title="What one more reading would buy")
