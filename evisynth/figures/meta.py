"""Forest, funnel and bubble plots, from the tables of a meta-analysis. Nothing is estimated here."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from evisynth.errors import counted
from evisynth.figures.lines import MOST_POINTS, Lines, check_size, heading, point_size, tooltips
from evisynth.figures.literature import size_axis
from evisynth.figures.theme import BLUE, GREY, INK, SHADE, VERMILION, Chart
from evisynth.figures.wording import written

MOST_PANELS = 24
_FOREST_WIDTH = 320
_TALL = 40  # lines; beyond this the axis is repeated at the top
_RATIO_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.8, 1, 1.25, 2, 5, 10, 20, 50, 100)
_SHARE_TICKS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)


def stacked(panels: Sequence[Chart]) -> Chart:
    check_size(len(panels), MOST_PANELS, "panels")
    resolve = alt.Resolve(scale={"size": "independent"})
    return panels[0] if len(panels) == 1 else alt.vconcat(*panels, spacing=36, resolve=resolve)


def _records(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples())


def _title(pooled: Any, kind: str, subtitle: list[str]) -> alt.Title:
    where = f": {pooled.category}" if isinstance(pooled.category, str) else ""
    return alt.Title(f"{kind} of {written(pooled.metric)}{where}", subtitle=subtitle, offset=12, limit=900)


def forest_chart(rows: pd.DataFrame, pooled: pd.DataFrame, subtitle: list[str], *, by: str | None) -> Chart:
    """One pool's rows, under their subgroups `by` a field. The first row of `pooled` is the whole pool."""
    overall = _records(pooled)[0]
    lines = Lines(pd.DataFrame(_forest_lines(rows, pooled, by)), spacing=15)
    table, kind = lines.frame, lines.frame["kind"]
    table["printed"] = [_printed(row) for row in table.itertuples()]
    result = kind == "result"
    ratio = overall.metric == "oe_ratio"
    low, high = float(table["low"].min()), float(table["high"].max())
    scale: dict[str, Any]
    axis: dict[str, Any]
    if ratio:
        ends = [max(min(low, 1) / 1.1, _RATIO_TICKS[0]), min(max(high, 1) * 1.1, _RATIO_TICKS[-1])]
        crowded = (0.8, 1.25) if ends[1] / ends[0] > 20 else ()
        ticks = [tick for tick in _RATIO_TICKS if ends[0] <= tick <= ends[1] and tick not in crowded]
        scale, axis = {"type": "log", "domain": ends}, {"values": ticks, "format": "~g"}
    else:
        scale = {"domain": [np.floor(low * 10) / 10, np.ceil(high * 10) / 10]}
        axis = {"tickCount": 6, "format": ".2~f"}

    def x(column: str, **changes: Any) -> alt.X:
        options: dict[str, Any] = (
            axis | {"title": written(overall.metric), "grid": False, "labelFlush": False} | changes
        )
        return alt.X(f"{column}:Q", scale=alt.Scale(nice=False, clamp=True, **scale), axis=alt.Axis(**options))

    model, name = lines.width_of("model", 230), lines.width_of("name", 260)
    right, left = _FOREST_WIDTH + 175, min(-name - model - 60, -290)
    tips = tooltips(table, "name", "model", "n", "printed", "weight_percent", "variance_source", "source_row")
    weight = alt.Size("weight_percent:Q", scale=alt.Scale(range=[12, 90 if len(rows) <= _TALL else 50]), legend=None)
    guides = pd.DataFrame({"at": [overall.estimate, *[1.0] * ratio], "pooled": [True, *[False] * ratio]})
    corners = pd.DataFrame(
        [
            {"diamond": row.line, "corner": corner, "at": at, "line": row.line + rise}
            for row in _records(table[(kind == "pooled") & table["low"].notna()])
            for corner, (at, rise) in enumerate([(row.low, 0), (row.value, -0.4), (row.high, 0), (row.value, 0.4)])
        ],
        columns=["diamond", "corner", "at", "line"],
    )
    layers = [
        lines.stripes(table["striped"].eq(True), left - 4, right + 4),
        alt.Chart(guides[~guides["pooled"]]).mark_rule(color=GREY).encode(x=x("at")),
        alt.Chart(guides[guides["pooled"]]).mark_rule(color=VERMILION, strokeDash=[3, 3]).encode(x=x("at")),
        lines.chart(result).mark_rule(color=INK).encode(x=x("low"), x2=alt.X2("high:Q"), tooltip=tips),
        lines.chart(result).mark_square(color=BLUE, opacity=1).encode(x=x("value"), size=weight, tooltip=tips),
        lines.chart((kind == "pooled") & table["low"].isna())
        .mark_point(shape="diamond", filled=True, color=VERMILION, size=90, opacity=1)
        .encode(x=x("value")),
        lines.chart(kind == "prediction")
        .mark_rule(color=VERMILION, strokeWidth=3)
        .encode(x=x("low"), x2=alt.X2("high:Q")),
        alt.Chart(corners)
        .mark_line(interpolate="linear-closed", fill=VERMILION, stroke=VERMILION, strokeWidth=0.5)
        .encode(x=x("at"), y=lines.y, detail="diamond:N", order="corner:Q"),
        lines.text("model", -model - 56, limit=model - 4, color="#555555"),
        lines.text("patients", -8, align="right"),
        lines.text("share", right, align="right"),
        lines.text("detail", left, color="#555555"),
        heading("Study", left),
        heading("n", -8, align="right"),
        heading("Estimate (95% CI)", _FOREST_WIDTH + 10),
        heading("Weight", right, align="right"),
    ]
    for chosen, font in ((kind.isin(["result", "prediction"]), "normal"), (kind.isin(["pooled", "heading"]), "bold")):
        layers.append(lines.text("name", left, rows=chosen, limit=name if font == "normal" else -left, fontWeight=font))
        layers.append(lines.text("printed", _FOREST_WIDTH + 10, rows=chosen, fontWeight=font))
    if table["model"].notna().any():
        layers.append(heading("Model", -model - 56))
    # Given at once, because Altair copies every layer for each method that is called on their chart.
    whole: dict[str, Any] = {"width": _FOREST_WIDTH, "height": lines.height}
    whole["title"] = _title(overall, "Forest plot", subtitle)
    if len(table) <= _TALL:
        return alt.layer(*layers, **whole)
    top = alt.Chart(guides).mark_rule(opacity=0).encode(x=x("at", orient="top", title=None, labelFlush=True))
    return alt.layer(alt.layer(*layers), top, resolve=alt.Resolve(axis={"x": "independent"}), **whole)


def _forest_lines(rows: pd.DataFrame, pooled: pd.DataFrame, by: str | None) -> Iterator[dict[str, Any]]:
    overall, *subgroups = _records(pooled)
    for subgroup in subgroups:
        yield {"kind": "heading", "name": f"{by}: {subgroup.subgroup}"}
        yield from _result_lines(rows[rows["subgroup"] == subgroup.subgroup])
        if subgroup.k > 1:
            yield from _pooled_lines(subgroup, "Subgroup")
        yield {"kind": "space"}
    if not subgroups:
        yield from _result_lines(rows)
        yield {"kind": "space"}
    if overall.k > 1:
        yield from _pooled_lines(overall, "Pooled")
    if pd.notna(overall.pi_low):
        yield {"kind": "prediction", "name": "Prediction interval", "low": overall.pi_low, "high": overall.pi_high}
    details = [f"I² = {overall.i2_percent:.1f}%, τ² = {overall.tau2:.3f}"] if pd.notna(overall.tau2) else []
    if subgroups and pd.notna(overall.subgroup_p):
        details.append(f"test of subgroups, p = {overall.subgroup_p:.2g}")
    yield {"kind": "detail", "detail": "; ".join(details) or None}


def _result_lines(rows: pd.DataFrame) -> list[dict[str, Any]]:
    studies = rows["study"].astype("str").str.casefold()
    rows = rows.loc[studies.sort_values(kind="stable").index]
    lines = rows[["model", "n", "value", "low", "high", "weight_percent", "variance_source", "source_row"]].assign(
        kind="result",
        name=rows["label"],
        striped=pd.factorize(rows["study"])[0] % 2 == 1,
        patients=rows["n"].astype(float).map("{:,.0f}".format, na_action="ignore"),
        share=rows["weight_percent"].map("{:.1f}%".format, na_action="ignore"),
    )
    return [{str(key): value for key, value in line.items()} for line in lines.to_dict("records")]


def _pooled_lines(pooled: Any, name: str) -> Iterator[dict[str, Any]]:
    label = f"{name}: {counted(pooled.k, 'result')}, {counted(pooled.studies, 'study', 'studies')}"
    yield {"kind": "pooled", "name": label, "value": pooled.estimate, "low": pooled.ci_low, "high": pooled.ci_high}


def _printed(line: Any) -> str | None:
    value = [f"{line.value:.3f}"] if pd.notna(line.value) else []
    limits = [f"({line.low:.3f} to {line.high:.{'3f' if line.high < 100 else '3g'}})"] if pd.notna(line.low) else []
    return " ".join(value + limits) or None


def _effect_axis(pooled: Any, effects: np.ndarray) -> dict[str, Any]:
    """An axis that is even on the logit or log scale, and labelled in the metric's own units."""
    logit = pooled.scale == "logit"
    shown = np.array(_SHARE_TICKS if logit else _RATIO_TICKS)
    ticks = np.log(shown / (1 - shown) if logit else shown)
    inside = ticks[(ticks >= effects.min()) & (ticks <= effects.max())]
    if len(inside) < 3:  # a narrow range: round values to two decimals, or failing that to three
        ends = 1 / (1 + np.exp(-effects)) if logit else np.exp(effects)
        step = 0.01 if np.ptp(ends) > 0.03 else 0.001
        shown = np.arange(np.ceil(ends.min() / step), np.floor(ends.max() / step) + 1) * step
        shown = shown[(shown > 0) & ((shown < 1) | (not logit))][:: len(shown) // 9 + 1]
        inside = np.log(shown / (1 - shown) if logit else shown)
    label = f"format({'1 / (1 + exp(-datum.value))' if logit else 'exp(datum.value)'}, '.3~r')"
    axis = alt.Axis(
        values=inside.tolist() if len(inside) > 2 else alt.Undefined, labelExpr=label, labelOverlap="greedy"
    )
    title = f"{written(pooled.metric)} ({pooled.scale} scale)"
    return {"axis": axis, "scale": alt.Scale(zero=False, nice=False, padding=12), "title": title}


def funnel_chart(rows: pd.DataFrame, pooled: Any, subtitle: list[str], *, z: float) -> Chart:
    """Each result against its standard error, within the limits that sampling error alone would give."""
    check_size(len(rows), MOST_POINTS, "points")
    rows = rows[["label", "model", "n", "value", "effect"]].assign(se=np.sqrt(rows["variance"]))
    se = np.array([0, 1.05 * rows["se"].max()])
    funnel = pd.DataFrame({"se": se, "effect": pooled.effect - z * se, "high": pooled.effect + z * se})
    x = alt.X("effect:Q", **_effect_axis(pooled, np.r_[rows["effect"], funnel["effect"], funnel["high"]]))
    y = alt.Y(
        "se:Q", title=f"Standard error ({pooled.scale} scale)", scale=alt.Scale(domain=se[::-1].tolist(), nice=False)
    )
    return alt.layer(
        alt.Chart(funnel)
        .mark_area(color=SHADE, opacity=0.8, orient="horizontal")
        .encode(x=x, x2=alt.X2("high:Q"), y=y),
        alt.Chart(funnel.head(1)).mark_rule(color=VERMILION, strokeDash=[3, 3]).encode(x=x),
        alt.Chart(rows)
        .mark_circle(size=point_size(len(rows), 40), opacity=0.7)
        .encode(x=x, y=y, tooltip=tooltips(rows, *rows)),
    ).properties(title=_title(pooled, "Funnel plot", subtitle))


def bubble_chart(
    rows: pd.DataFrame, trend: pd.DataFrame, pooled: Any, subtitle: list[str], *, moderator: str, logarithmic: bool
) -> Chart:
    """Each result against its `moderator`, with an area that follows its weight, and the fitted `trend`."""
    check_size(len(rows), MOST_POINTS, "points")
    rows = rows[["label", "model", "n", "value", "moderator", "weight_percent"]]
    moderator = "Sample size" if moderator == "n" else moderator
    if logarithmic:
        x = size_axis(rows["moderator"], "moderator", moderator)
    else:
        scale = alt.Scale(zero=False, nice=False, padding=16)
        digits = ",.12~r" if rows["moderator"].abs().max() > 9999 else ".12~r"  # a year has no comma
        axis = alt.Axis(format=digits, tickCount=8, tickMinStep=int((rows["moderator"] % 1 == 0).all()))
        x = alt.X("moderator:Q", title=moderator, scale=scale, axis=axis)
    scale = alt.Scale(type="log" if pooled.scale == "log" else "linear", zero=False, nice=False, padding=16)

    def y(column: str) -> alt.Y:
        return alt.Y(f"{column}:Q", title=written(pooled.metric), scale=scale)

    size = alt.Size(
        "weight_percent:Q",
        scale=alt.Scale(range=[0, 300 if len(rows) <= _TALL else point_size(len(rows), 110)]),
        legend=None,
    )
    bubbles = alt.Chart(rows).mark_circle(opacity=0.55, stroke="white", strokeWidth=0.5)
    return alt.layer(
        alt.Chart(trend).mark_area(color=SHADE).encode(x=x, y=y("ci_low"), y2=alt.Y2("ci_high:Q")),
        bubbles.encode(x=x, y=y("value"), size=size, tooltip=tooltips(rows, *rows)),
        alt.Chart(trend).mark_line(color=VERMILION).encode(x=x, y=y("estimate")),
    ).properties(title=_title(pooled, "Meta-regression", subtitle))
