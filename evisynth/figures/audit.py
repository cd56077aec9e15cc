"""Figures of frontier audits. Each takes the rows of a view, in the order in which they are to be drawn."""

import textwrap
from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from evisynth.figures.theme import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, SHADE, VERMILION, WIDTH, Chart
from evisynth.figures.wording import written
from evisynth.schema.vocabulary import MODEL_FAMILIES

_BA = "Balanced accuracy"
_ROW = 44
_LINE = 12  # the height of a line of a name
_PANEL = {"width": 230, "height": 190}
_MODEL_NAMES = {name: name.replace("_", " ") for name in MODEL_FAMILIES} | {"mlp": "MLP"}


def _tooltips(frame: pd.DataFrame) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(field=name, type="quantitative", format=".4f")
        if frame[name].dtype.kind == "f"
        else alt.Tooltip(field=name, type="nominal")
        for name in frame.columns
        if name != "order"
    ]


def _base(frame: pd.DataFrame) -> alt.Chart:
    return alt.Chart(frame.assign(order=range(len(frame)))).encode(tooltip=_tooltips(frame))


def _rows(field: str) -> alt.Y:
    # Sorting by a list of names would put users' text into a Vega expression.
    axis = alt.Axis(ticks=False, labels=False)  # `_beside` writes the names, which an axis could only cut short
    return alt.Y(f"{field}:N", sort=alt.EncodingSortField("order", op="min"), title=None, axis=axis)


def _shortened(name: str, longest: int) -> str:
    """Without its middle, since the names of related audits differ at the end.

    >>> _shortened("a long name of run 12", 12)
    'a long…un 12'
    """
    return name if len(name) <= longest else f"{name[: longest // 2]}…{name[1 - longest + longest // 2 :]}"


def _wrapped(name: str, width: int) -> list[str]:
    """At most three lines."""
    tries = (textwrap.wrap(_shortened(name, longest), width) for longest in range(3 * width, 0, -4))
    return next(lines for lines in tries if len(lines) <= 3) or [""]


def _scale(*values: pd.Series | Sequence[float], margin: float = 0.02) -> alt.Scale:
    """An axis that holds all the values, with a little room."""
    every = pd.concat([pd.Series(each, dtype=float) for each in values])
    return alt.Scale(domain=[every.min() - margin, min(every.max() + margin, 1.002)], nice=False, zero=False)


def _x(field: str, scale: alt.Scale, title: str = _BA) -> alt.X:
    return alt.X(f"{field}:Q", scale=scale, title=title, axis=alt.Axis(tickCount=7))


def _markers(frame: pd.DataFrame, row: str, scale: alt.Scale, kinds: dict[str, tuple[str, str, str]]) -> alt.LayerChart:
    """One marker for each of some columns, with one legend. `kinds` gives each column's label, colour and shape.

    The first lies on the row's line and the others just below and above it, since their values often coincide.
    """
    labels, colours, shapes = map(list, zip(*kinds.values(), strict=True))
    layers = [
        alt.Chart(frame.assign(order=range(len(frame)), marker=label).dropna(subset=column))
        .mark_point(size=60, filled=True, opacity=1, yOffset=offset)
        .encode(
            x=_x(column, scale),
            y=_rows(row),
            color=alt.Color("marker:N", scale=alt.Scale(domain=labels, range=colours), title=None),
            shape=alt.Shape("marker:N", scale=alt.Scale(domain=labels, range=shapes), title=None),
            tooltip=_tooltips(frame),
        )
        for column, label, offset in zip(kinds, labels, (0, 9, -9), strict=False)
    ]
    return alt.LayerChart(layer=layers)


def _intervals(frame: pd.DataFrame, row: str, scale: alt.Scale) -> alt.Chart:
    rule = _base(frame).mark_rule(color=BLUE, strokeWidth=2)
    return rule.encode(x=_x("frontier_low", scale), x2=alt.X2("frontier_high:Q"), y=_rows(row))


def _beside(frame: pd.DataFrame, row: str, texts: Sequence[str], names: Sequence[str] = ()) -> alt.LayerChart:
    """Each row's name to its left, and a text to its right."""

    def side(labels: Sequence[list[str]], x: int, **placing: Any) -> alt.Chart:
        rows = frame[[row]].assign(order=range(len(frame)), label=["\n".join(lines) for lines in labels])
        rows["rise"] = [_LINE / 2 * (len(lines) - 1) for lines in labels]
        text = alt.Chart(rows).mark_text(lineBreak="\n", lineHeight=_LINE, dy=alt.ExprRef("-datum.rise"), **placing)
        return text.encode(x=alt.XValue(x), y=_rows(row), text=alt.Text("label:N"))

    left = side([_wrapped(name, 36) for name in names or frame[row]], 0, align="right", dx=-8)
    return alt.LayerChart(layer=[left, side([text.split("\n") for text in texts], WIDTH, align="left", dx=10)])


def _band(low: float, high: float, scale: alt.Scale) -> alt.Chart:
    band = alt.Chart(pd.DataFrame({"low": [low], "high": [high]})).mark_rect(color=SHADE, opacity=0.8)
    return band.encode(x=_x("low", scale), x2=alt.X2("high:Q"))


def _frontier_texts(frame: pd.DataFrame) -> list[str]:
    values = frame[["frontier", "frontier_low", "frontier_high"]].to_numpy()
    return [f"{frontier:.3f} ({low:.3f} to {high:.3f})" for frontier, low, high in values]


def _cautions(audits: pd.DataFrame) -> list[str]:
    """What a reader must know of each frontier, as the end of a line."""
    plugin = audits["method"].map({"plugin": "; plug-in method"}).fillna("")
    return list(audits["convergence"].map({"lower_bound": "; a lower bound"}).fillna("") + plugin)


def _panel_title(text: str, subtitle: str | None = None) -> alt.Title:
    """Only the narrow panels have a subtitle."""
    lines = _wrapped(text, 36 if subtitle else 76)
    return alt.Title(lines, subtitle=subtitle or alt.Undefined, fontSize=12, frame="group")


def frontier_chart(audits: pd.DataFrame, band: tuple[float, float], auroc_band: tuple[float, float]) -> Chart:
    scale = _scale(
        audits["frontier_low"], audits["frontier_high"], audits["model_ba"], audits["achieved_ba"], [0.5, *band]
    )
    kinds = {
        "frontier": ("Frontier, with 95% interval", BLUE, "circle"),
        "achieved_ba": ("Achieved by the audit", GREEN, "diamond"),
        "model_ba": ("Achieved by the named model", VERMILION, "triangle-down"),
    }
    texts = [
        f"{text}{caution}\n{written(verdict)}"
        for text, caution, verdict in zip(_frontier_texts(audits), _cautions(audits), audits["verdict"], strict=True)
    ]
    subtitle = (
        f"Grey: the literature's AUROC {auroc_band[0]:.2f} to {auroc_band[1]:.2f}, "
        f"converted to balanced accuracy ({band[0]:.2f} to {band[1]:.2f})"
    )
    return alt.layer(
        _band(*band, scale),
        _intervals(audits, "audit", scale),
        _markers(audits, "audit", scale, kinds),
        _beside(audits, "audit", texts),
    ).properties(
        width=WIDTH, height=alt.Step(_ROW), title=alt.Title("Frontier and achieved accuracy", subtitle=subtitle)
    )


def gap_chart(audits: pd.DataFrame) -> Chart:
    """The way from chance to perfect prediction, split at the model and at the frontier."""
    parts = {"Reached by the model": BLUE, "Learner gap": ORANGE, "Out of reach of these measurements": SHADE}
    reached = audits["model_ba"].clip(lower=0.5)
    frontier = audits["frontier"].clip(lower=reached)
    edges = [pd.Series(0.5, audits.index), reached, frontier, pd.Series(1.0, audits.index)]
    spans = zip(parts, edges, edges[1:], strict=False)
    ordered = audits.assign(order=range(len(audits)))
    long = pd.concat(ordered.assign(part=part, start=start, end=end) for part, start, end in spans)
    scale = alt.Scale(domain=[0.5, 1], nice=False, clamp=True)
    colour = alt.Color("part:N", scale=alt.Scale(domain=list(parts), range=list(parts.values())), title=None)
    bars = alt.Chart(long).mark_bar(height=20)
    bars = bars.encode(
        x=_x("start", scale), x2=alt.X2("end:Q"), y=_rows("audit"), color=colour, tooltip=_tooltips(audits)
    )
    gaps = audits[["gap", "gap_low", "gap_high", "model"]].to_numpy()
    texts = [
        f"gap {gap:.3f} ({low:.3f} to {high:.3f}){caution}\nfor {_shortened(_model(model), 36)}"
        for (gap, low, high, model), caution in zip(gaps, _cautions(audits), strict=True)
    ]
    whiskers = _intervals(audits, "audit", scale).mark_rule(color=INK, strokeWidth=1.5)
    title = alt.Title("Learner gap and measurement frontier", subtitle="The line is the frontier's 95% interval")
    layers = alt.layer(bars, whiskers, _beside(audits, "audit", texts))
    return layers.properties(width=WIDTH, height=alt.Step(_ROW), title=title)


def _model(name: str) -> str:
    return _MODEL_NAMES.get(name, name)


def underfit_chart(curves: pd.DataFrame) -> Chart:
    """`curves` also has each audit's `convergence` and `rise`."""
    panels = []
    lines = {"frontier": "Plug-in frontier of these fits", "achieved_ba": "Achieved"}
    for name, curve in curves.groupby("audit", sort=False):
        long = pd.concat(curve.assign(line=label, value=curve[column]) for column, label in lines.items())
        low, high = long["value"].min(), long["value"].max()
        span = max(1.2 * (high - low), 0.05)  # wide enough for a flat curve to look flat
        top = min((low + high + span) / 2, 1)
        last = curve.iloc[-1]
        subtitle = f"{last['convergence'].replace('_', ' ')}; last rise {last['rise']:+.4f}"
        share = alt.Axis(values=[0.25, 0.5, 0.75, 1], format=".0%")
        panel = alt.Chart(long, title=_panel_title(str(name), subtitle)).mark_line(point={"size": 60})
        panels.append(
            panel.encode(
                x=alt.X("fraction:Q", title="Share of the training rows", axis=share).scale(
                    domain=[0.2, 1.05], nice=False
                ),
                y=alt.Y("value:Q", title=_BA, axis=alt.Axis(tickCount=5)).scale(domain=[top - span, top], nice=False),
                color=alt.Color("line:N", title=None).scale(domain=list(lines.values()), range=[BLUE, GREEN]),
                shape=alt.Shape("line:N", title=None).scale(domain=list(lines.values()), range=["circle", "diamond"]),
                tooltip=_tooltips(curve),
            ).properties(**_PANEL)
        )
    title = alt.Title(
        "Underfit curves", offset=14, subtitle="A curve that still rises makes its frontier a lower bound"
    )
    return alt.concat(*panels, columns=3, title=title)


def channels_chart(channels: pd.DataFrame) -> Chart:
    scale = _scale(channels["frontier_low"], channels["frontier_high"], channels["achieved_ba"], [0.5])
    kinds = {"frontier": ("Frontier, with 95% interval", BLUE, "circle"), "achieved_ba": ("Achieved", GREEN, "diamond")}
    panels = [
        alt.layer(
            _intervals(rows, "channel", scale),
            _markers(rows, "channel", scale, kinds),
            _beside(rows, "channel", _frontier_texts(rows), _channel_names(rows["channel"].tolist())),
        ).properties(width=WIDTH, height=alt.Step(_ROW), title=_panel_title(str(name)))
        for name, rows in channels.groupby("audit", sort=False)
    ]
    subtitle = "Judge a difference by its paired interval (audit_contrasts), not by whether these overlap"
    return alt.vconcat(*panels, title=alt.Title("Frontier of each channel", offset=14, subtitle=subtitle))


def _channel_names(names: list[str]) -> list[str]:
    """An audit has each channel, then with more than two all but each one, and last their union.

    >>> _channel_names(["a", "b", "c", "a+b", "a+c", "b+c", "a+b+c"])[3:]
    ['all but c', 'all but b', 'all but a', 'all together']
    """
    single = names[: len(names) // 2 if len(names) > 3 else 2]
    unions = {"+".join(other for other in single if other != name): f"all but {name}" for name in single}
    return [*single, *(unions.get(name, name) for name in names[len(single) : -1]), "all together"]


def flips_chart(contrasts: pd.DataFrame) -> Chart:
    contrasts = contrasts.assign(
        number=[str(place) for place in range(1, len(contrasts) + 1)],
        contrast=[
            f"{place}  {_shortened(audit, 36)}: adding {_shortened(added, 30)}"
            for place, (audit, added) in enumerate(contrasts[["audit", "added"]].to_numpy(), 1)
        ],
    )
    right = max(contrasts["auroc_gain_high"].max() * 1.15, 0.02)
    top = max(contrasts["flip_rate_high"].max() * 1.1, right)
    x = alt.X("auroc_gain:Q", title="AUROC gain", axis=alt.Axis(tickCount=6))
    x = x.scale(domain=[min(0, contrasts["auroc_gain_low"].min() - 0.04 * right), right], nice=False)
    y = alt.Y("flip_rate:Q", title="Share of decisions that change", axis=alt.Axis(tickCount=6)).scale(
        domain=[-0.03 * top, top], nice=False
    )
    audits = pd.factorize(contrasts["audit"])[0]
    colours = alt.Scale(domain=contrasts["contrast"].tolist(), range=[PALETTE[each % len(PALETTE)] for each in audits])
    legend = alt.Legend(orient="right", symbolLimit=0, labelLimit=0, symbolSize=80)
    colour = alt.Color("contrast:N", scale=colours, title=None, legend=legend)
    base = _base(contrasts)
    equal = alt.Chart(pd.DataFrame({"auroc_gain": [0, right], "flip_rate": [0, right]}))
    subtitle = "What each channel adds to the others, with paired 95% intervals. Dashed: the two are equal"
    return alt.layer(
        equal.mark_line(color=GREY, strokeDash=[4, 4], strokeWidth=1).encode(x=x, y=y),
        base.mark_rule(color=GREY).encode(x=alt.X("auroc_gain_low:Q"), x2=alt.X2("auroc_gain_high:Q"), y=y),
        base.mark_rule(color=GREY).encode(x=x, y=alt.Y("flip_rate_low:Q"), y2=alt.Y2("flip_rate_high:Q")),
        base.mark_circle(size=200, opacity=1, color="white").encode(x=x, y=y),
        base.mark_point(size=200, opacity=1, strokeWidth=2).encode(x=x, y=y, color=colour),
        base.mark_text(fontSize=9).encode(x=x, y=y, text=alt.Text("number:N")),
    ).properties(
        width=440, height=380, title=alt.Title("Gain in ranking against change in decisions", subtitle=subtitle)
    )


def learners_chart(learners: pd.DataFrame, audits: pd.DataFrame) -> Chart:
    """`audits` gives each audit's frontier and its interval."""
    kinds = {
        "achieved_ba": ("At the tuned threshold", VERMILION, "triangle-down"),
        "default_threshold_ba": ("At a risk of 0.5", GREY, "square"),
        "frontier": ("Its own plug-in frontier", BLUE, "circle"),
    }
    learners = learners.assign(learner=learners["learner"].map(_model))
    scale = _scale(*(learners[column] for column in kinds), audits["frontier_high"], audits["frontier_low"], [0.5])
    panels = []
    for name, rows in learners.groupby("audit", sort=False):
        audit = audits[audits["audit"] == name]
        texts = [f"gap {gap:+.3f}, AUROC {auroc:.3f}" for gap, auroc in rows[["gap", "auroc"]].to_numpy()]
        layers = alt.layer(
            _band(audit["frontier_low"].item(), audit["frontier_high"].item(), scale),
            _base(audit).mark_rule(color=INK).encode(x=_x("frontier", scale)),
            _markers(rows, "learner", scale, kinds),
            _beside(rows, "learner", texts),
        )
        panels.append(layers.properties(width=WIDTH, height=alt.Step(_ROW), title=_panel_title(str(name))))
    subtitle = "The line is the audit's frontier, and the grey band its 95% interval"
    return alt.vconcat(*panels, title=alt.Title("Learners against the frontier", offset=14, subtitle=subtitle))


def calibration_chart(bins: pd.DataFrame) -> Chart:
    """`bins` also has each audit's `calibration_slope`."""
    unit, ticks = alt.Scale(domain=[0, 1]), alt.Axis(tickCount=5)
    x = alt.X("predicted:Q", scale=unit, axis=ticks, title="Predicted risk")
    y = alt.Y("observed:Q", scale=unit, axis=ticks, title="Observed share of events")
    diagonal = alt.Chart(pd.DataFrame({"predicted": [0, 1], "observed": [0, 1]}))
    diagonal = diagonal.mark_line(color=GREY, strokeDash=[4, 4], strokeWidth=1).encode(x=x, y=y)
    panels = []
    for name, rows in bins.groupby("audit", sort=False):
        slope = rows["calibration_slope"].iloc[0]
        title = _panel_title(str(name), f"slope {slope:.2f}" if pd.notna(slope) else "no slope")
        layers = alt.layer(diagonal, _base(rows).mark_line(point=True).encode(x=x, y=y))
        panels.append(layers.properties(width=210, height=210, title=title))
    subtitle = "Held-out rows, with events and non-events given equal weight"
    return alt.concat(*panels, columns=3, title=alt.Title("Calibration", offset=14, subtitle=subtitle))
