"""Reported performance: ranges by group, against sample size, and against the saturation formula."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from evisynth.errors import counted
from evisynth.figures.lines import MOST_POINTS, Lines, check_size, point_size, tooltips
from evisynth.figures.theme import BLUE, GREY, INK, PALETTE, SHADE, SKY, VERMILION, WIDTH, Chart
from evisynth.figures.wording import written
from evisynth.schema.vocabulary import MODEL_FAMILIES

_ORIGINS = {
    "published": ("Published range (may mix AUROC and accuracy)", GREY),
    "computed": ("Stored results: range, quartiles, median", BLUE),
    "audit": ("Audit's AUROC", VERMILION),
}
_BAND_LOOK: dict[str, Any] = {"color": SKY, "opacity": 0.2}
_MOST_NAMED = 10
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-left", "triangle-right"]


def range_chart(rows: pd.DataFrame, *, title: str, metric: str, band: tuple[float, float] | None) -> Chart:
    """One line for each row of a summary (`origin` published or computed) or audit, under its `group`.

    An audit has its name in `audit` and its AUROC in `median`. The rows of a group must be together.
    """
    first = rows["group"] != rows["group"].shift()
    rows = rows.assign(
        name=rows["group"].where(first),
        kind=[_ORIGINS[origin][0] for origin in rows["origin"]],
        basis=[_basis(row) for row in rows.to_dict("records")],
    )
    lines = Lines(rows, spacing=20)
    rows = lines.frame
    ends = [*rows[["low", "median", "high"]].stack().dropna(), *(band or ())]
    domain = [np.floor(min(ends) * 20 - 0.1).clip(0) / 20, np.ceil(max(ends) * 20 + 0.1) / 20]
    scale = alt.Scale(domain=[domain[0], domain[1] if metric == "oe_ratio" else min(domain[1], 1)], nice=False)
    present = {origin: look for origin, look in _ORIGINS.items() if (rows["origin"] == origin).any()}
    label = written(metric) if "published" not in present else "Reported performance"
    colour = alt.Color(
        "kind:N",
        title=None,
        scale=alt.Scale(domain=[name for name, _ in present.values()], range=[hue for _, hue in present.values()]),
        legend=alt.Legend(direction="vertical", symbolType="square", symbolStrokeWidth=0),
    )
    tips = tooltips(rows, "group", "basis", "low", "q1", "median", "q3", "high", "frontier")

    def marks(origin: str, column: str) -> alt.Chart:
        x = alt.X(
            f"{column}:Q",
            scale=scale,
            axis=alt.Axis(title=label, format=".2f", tickCount=8, grid=False, labelFlush=False),
        )
        return lines.chart(rows["origin"] == origin).encode(x=x, color=colour, tooltip=tips)

    left = lines.width_of("name", 260)
    layers = [lines.stripes(first.cumsum().to_numpy() % 2 == 0, -left - 12, WIDTH + 12 + lines.width_of("basis", 240))]
    if band:
        shade = alt.Chart(pd.DataFrame({"low": [band[0]], "high": [band[1]]})).mark_rect(**_BAND_LOOK)
        layers.append(shade.encode(x=alt.X("low:Q", scale=scale), x2=alt.X2("high:Q")))
    layers += [
        marks("published", "low").mark_rule(strokeWidth=6).encode(x2=alt.X2("high:Q")),
        marks("computed", "low").mark_rule(strokeWidth=1.5).encode(x2=alt.X2("high:Q")),
        marks("computed", "q1").mark_rule(strokeWidth=6).encode(x2=alt.X2("q3:Q")),
        marks("computed", "median").mark_point(filled=True, size=75, opacity=1, stroke="white", strokeWidth=1),
        marks("audit", "median").mark_point(filled=True, size=130, opacity=1, shape="diamond"),
        lines.text("name", -8, align="right", limit=left),
        lines.text("basis", WIDTH + 8, limit=240, color="#555555"),
    ]
    subtitle = [f"Blue band: the recurrent region, AUROC {band[0]} to {band[1]}"] if band else []
    return alt.layer(*layers).properties(width=WIDTH, height=lines.height, title=_title(title, subtitle))


def _basis(row: dict) -> str:
    if row["origin"] == "audit":
        return f"audit {row['audit']}"
    if row["origin"] == "published":
        return "published" if pd.isna(row["tasks"]) else f"{counted(int(row['tasks']), 'task')}, published"
    return f"{counted(int(row['observations']), 'result')}, {counted(int(row['studies']), 'study', 'studies')}"


def _title(text: str, subtitle: list[str]) -> alt.Title:
    return alt.Title(text, subtitle=subtitle or alt.Undefined, offset=10)


def _family_look(families: pd.Series) -> dict[str, alt.Color | alt.Shape]:
    """A colour and a shape for each family, the same in every figure."""
    places = [place for place, name in enumerate([*MODEL_FAMILIES, None]) if (families == written(name)).any()]
    names = [written([*MODEL_FAMILIES, None][place]) for place in places]
    colours = [[*PALETTE[:7], GREY][place] for place in places]
    legend = alt.Legend(title=None, columns=3, symbolSize=80)
    return {
        "color": alt.Color("family:N", scale=alt.Scale(domain=names, range=colours), legend=legend),
        "shape": alt.Shape(
            "family:N", scale=alt.Scale(domain=names, range=[_SHAPES[place] for place in places]), legend=legend
        ),
    }


def size_axis(sizes: pd.Series, field: str = "n", title: str = "Sample size") -> alt.X:
    """A logarithmic axis with a tick at each power of ten."""
    low, high = np.log10([float(sizes.min()), float(sizes.max())]) + np.array([-0.1, 0.1])
    spare = max(0.8 - (high - low), 0) / 2  # room for two ticks
    low, high = low - spare, high + spare
    steps = [1] if high - low > 3 else [1, 2, 5]
    ticks = [step * 10.0**power for power in range(int(np.floor(low)), int(high) + 1) for step in steps]
    ticks = [tick for tick in ticks if 10**low <= tick <= 10**high]
    axis = alt.Axis(title=title, values=ticks, format=",.12~r")
    return alt.X(f"{field}:Q", scale=alt.Scale(type="log", domain=[10**low, 10**high], nice=False), axis=axis)


def size_chart(observations: pd.DataFrame, *, metric: str, band: tuple[float, float] | None) -> Chart:
    """Each result against its sample size."""
    check_size(len(observations), MOST_POINTS, "points")
    rows = observations[["study", "model", "n", "value"]].assign(family=observations["model_family"].map(written))
    y = alt.Y("value:Q", title=written(metric), scale=alt.Scale(zero=False, padding=10), axis=alt.Axis(format=".2f"))
    points = alt.Chart(rows).mark_point(filled=True, size=point_size(len(rows), 55), opacity=0.75)
    layers = [points.encode(x=size_axis(rows["n"]), y=y, tooltip=tooltips(rows, *rows), **_family_look(rows["family"]))]
    subtitle = [f"{counted(len(rows), 'result')}, {counted(rows['study'].nunique(), 'study', 'studies')}"]
    if band:
        shade = alt.Chart(pd.DataFrame({"value": [band[0]], "high": [band[1]]})).mark_rect(**_BAND_LOOK)
        layers.insert(0, shade.encode(y=y, y2=alt.Y2("high:Q")))
        subtitle.append(f"Blue band: the recurrent region, AUROC {band[0]} to {band[1]}")
    return alt.layer(*layers).properties(title=_title("Reported performance against sample size", subtitle))


def _case_names(cases: pd.DataFrame, x: alt.X, y: alt.Y) -> list[alt.Chart]:
    """Names beside a few points: to the right, unless another point is there."""
    if len(cases) > _MOST_NAMED:
        return []
    across, up = (cases[name].to_numpy() - cases[[name]].to_numpy() for name in ("reported", "predicted"))
    blocked = ((across > 0) & (across < 0.05) & (np.abs(up) < 0.008)).any(axis=1)
    return [
        alt.Chart(cases[blocked == left])
        .mark_text(align="right" if left else "left", dx=-6 if left else 6, fontSize=9)
        .encode(x=x, y=y, text=alt.Text("study:N"))
        for left in (True, False)
    ]


def saturation_chart(cases: pd.DataFrame, curves: pd.DataFrame, *, close: float) -> Chart:
    """The formula against reported AUROCs, and its curve (`n`, `model_family`, `auroc`) for each family."""
    check_size(len(cases), MOST_POINTS, "points")
    sources = {"table_8": "Table 8 of the paper", "stored": "Stored results"}
    cases = cases[["study", "n", "reported", "predicted", "error"]].assign(source=cases["origin"].map(sources))
    values = cases[["reported", "predicted"]].to_numpy()
    ends = np.array([np.floor(values.min() * 20 - 0.1) / 20, min(np.ceil(values.max() * 20 + 0.1) / 20, 1)])
    scale = alt.Scale(domain=ends.tolist(), nice=False)
    x = alt.X("reported:Q", title="Reported AUROC", scale=scale, axis=alt.Axis(format=".2f", tickCount=6))
    y = alt.Y("predicted:Q", title="AUROC by the formula", scale=scale, axis=alt.Axis(format=".2f", tickCount=6))
    diagonal = alt.Chart(pd.DataFrame({"reported": ends, "predicted": ends - close, "high": ends + close})).encode(x=x)
    shown = alt.Scale(domain=cases["source"].unique().tolist(), range=[INK, BLUE])
    points = alt.Chart(cases.iloc[::-1]).mark_point(filled=True, size=point_size(len(cases), 45), opacity=0.8)
    against = alt.layer(
        diagonal.mark_area(color=SHADE, clip=True).encode(y=y, y2=alt.Y2("high:Q")),
        diagonal.mark_line(color=GREY, strokeWidth=1).encode(y=alt.Y("reported:Q", scale=scale, title=y["title"])),
        points.encode(
            x=x,
            y=y,
            color=alt.Color("source:N", title=None, scale=shown),
            shape=alt.Shape("source:N", title=None, scale=alt.Scale(domain=shown.domain, range=["diamond", "circle"])),
            tooltip=tooltips(cases, *cases),
        ),
        *_case_names(cases, x, y),
    ).properties(width=300, height=300, title=_title("The formula against reports", [f"Shaded: within {close}"]))

    curves = curves[["n", "auroc"]].assign(family=curves["model_family"].map(written))
    base = alt.Chart(curves).encode(
        x=size_axis(curves["n"]),
        y=alt.Y("auroc:Q", title="AUROC by the formula", scale=alt.Scale(zero=False), axis=alt.Axis(format=".2f")),
    )
    colour = _family_look(curves["family"])["color"].copy()
    colour["legend"] = None
    last = base.transform_filter(alt.datum.n == int(curves["n"].max()))
    growth = alt.layer(
        base.mark_line().encode(color=colour, tooltip=tooltips(curves, *curves)),
        last.mark_text(align="left", dx=6, fontSize=10).encode(text=alt.Text("family:N")),
    ).properties(width=300, height=300, title=_title("Diminishing returns", ["A heuristic, not a frontier"]))
    return alt.hconcat(against, growth, spacing=40).resolve_scale(color="independent", shape="independent")
