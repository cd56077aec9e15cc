"""Charts of a few series over one axis: exact or fitted lines, with estimates and their errors on top."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd

from evisynth.figures.lines import tooltips
from evisynth.figures.theme import BLUE, GREY, ORANGE

PANEL = {"width": 260, "height": 220}
LINEAR, FLEXIBLE, GAP = "Ridge", "Kernel ridge", "Gap between them"
# A label that stuck out above its panel would push that panel's title out of line.
_FLUSH = alt.Axis(labelFlush=True)
MODEL_COLOURS = {LINEAR: GREY, FLEXIBLE: BLUE, GAP: ORANGE}


class Series:
    """Layers that share their axes and colours. Each frame has the column `series`, and those that the layer names."""

    def __init__(
        self, x: alt.X, y_title: str, colours: Mapping[str, str], legend: str | None = None, *, zero: bool = False
    ) -> None:
        self._x, self._y_title, self._zero = x, y_title, zero
        scale = alt.Scale(domain=list(colours), range=list(colours.values()))
        self._colour = alt.Color("series:N", scale=scale, title=legend, legend=alt.Legend(symbolOpacity=1))

    def _encoded(self, marks: alt.Chart, frame: pd.DataFrame, y: str) -> alt.Chart:
        vertical = alt.Y(f"{y}:Q", title=self._y_title, scale=alt.Scale(zero=self._zero), axis=_FLUSH)
        return marks.encode(x=self._x, y=vertical, color=self._colour, tooltip=tooltips(frame, *frame.columns))

    def line(self, frame: pd.DataFrame, y: str, *, dashed: bool = False) -> alt.Chart:
        marks = alt.Chart(frame).mark_line(strokeWidth=1.5, strokeDash=[5, 4] if dashed else [1, 0])
        return self._encoded(marks, frame, y)

    def points(self, frame: pd.DataFrame, y: str, **style: Any) -> alt.Chart:
        marks = alt.Chart(frame.dropna(subset=y)).mark_point(size=36, filled=True, opacity=1, **style)
        return self._encoded(marks, frame, y)

    def bars(self, frame: pd.DataFrame, low: str, high: str) -> alt.Chart:
        return self._encoded(alt.Chart(frame.dropna(subset=low)).mark_rule(), frame, low).encode(y2=f"{high}:Q")

    def band(self, frame: pd.DataFrame, low: str, high: str) -> alt.Chart:
        return self._encoded(alt.Chart(frame).mark_area(opacity=0.15), frame, low).encode(y2=f"{high}:Q")


def by_model(table: pd.DataFrame, *models: str, keep: list[str], relative: bool = False) -> pd.DataFrame:
    """A table of scores as series, with `value`, one standard error to each side, and `exact` where there is one.

    With `relative`, each series is a share of its first row.
    """
    stems = {LINEAR: "linear", FLEXIBLE: "flexible", GAP: "gap"}
    parts = []
    for model in models:
        stem = stems[model]
        value, error = table[stem if model == GAP else f"{stem}_score"], table[f"{stem}_se"]
        part = pd.DataFrame({"value": value, "low": value - error, "high": value + error})
        part = part / value.iloc[0] if relative else part
        if (exact := table.get(f"exact_{stem}")) is not None:
            part["exact"] = exact / exact.iloc[0] if relative else exact
        parts.append(table[keep].assign(series=model).join(part))
    return pd.concat(parts, ignore_index=True)


def panel_title(text: str, subtitle: str | list[str] | None = None) -> alt.Title:
    return alt.Title(text, subtitle=subtitle or alt.Undefined, fontSize=12, frame="group", limit=2 * PANEL["width"])


def counts_axis(field: str, title: str, values: list[int], *, log: bool = False) -> alt.X:
    scale = alt.Scale(type="log", nice=False, padding=10) if log else alt.Scale(zero=False, nice=False, padding=10)
    return alt.X(f"{field}:Q", title=title, scale=scale, axis=alt.Axis(values=values, format="d", labelOverlap=True))
