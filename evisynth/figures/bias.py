"""Risk of bias as traffic lights and as bars. Each rating has a sign as well as a colour."""

import altair as alt
import pandas as pd

from evisynth.errors import counted
from evisynth.figures.lines import Lines
from evisynth.figures.theme import GREEN, INK, SHADE, VERMILION, YELLOW, Chart
from evisynth.figures.wording import written

_COLOURS = {"Low": GREEN, "Unclear": YELLOW, "High": VERMILION, "Unrated": SHADE}
_SIGNS = {"Low": "+", "Unclear": "?", "High": "−", "Unrated": ""}
_STEP = 26


def _colour(ratings: pd.Series) -> alt.Color:
    shown = [name for name in _COLOURS if name != "Unrated" or (ratings == name).any()]
    scale = alt.Scale(domain=shown, range=[_COLOURS[name] for name in shown])
    return alt.Color("rating:N", scale=scale, legend=alt.Legend(title="Risk or concern", titleOrient="left"))


def _domain_name(domain: str) -> str:
    names = {"overall": "Overall risk of bias", "applicability": "Overall applicability"}
    return names.get(domain) or written(domain.replace("applicability_", "applicability: "))


def traffic_light_chart(assessed: pd.DataFrame, domains: list[str], *, subtitle: str) -> Chart:
    """One line for each assessment (`study`, `model`), and one light for each of its `domains`."""
    lines = Lines(assessed.assign(model=assessed["model"].where(assessed["study"].duplicated(keep=False))), spacing=20)
    lights = lines.frame.melt(["line", "study"], domains, var_name="domain", value_name="rating")
    lights["rating"] = lights["rating"].fillna("unrated").map(written)
    lights = lights.assign(domain=lights["domain"].map(_domain_name), sign=lights["rating"].map(_SIGNS))
    axis = alt.Axis(orient="top", title=None, labelAngle=-50, labelAlign="left", ticks=False, domain=False)
    x = alt.X("domain:N", sort=[_domain_name(domain) for domain in domains], axis=axis)
    grid = alt.Chart(lights).encode(x=x, y=lines.y, tooltip=["study:N", "domain:N", "rating:N"])
    study, model, width = lines.width_of("study", 220), lines.width_of("model", 220), _STEP * len(domains)
    layers = [
        lines.stripes(lines.frame["line"] % 2 == 1, -study - model - 12, width),
        grid.mark_circle(size=290, opacity=1).encode(color=_colour(lights["rating"])),
        grid.mark_text(fontWeight="bold", fontSize=12, color=INK).encode(text=alt.Text("sign:N")),
        lines.text("study", -study - model - 8, limit=study),
        lines.text("model", -model - 4, limit=model, color="#555555"),
    ]
    title = alt.Title("Risk of bias", subtitle=subtitle)
    return alt.layer(*layers).properties(width=width, height=lines.height, title=title)


def bar_chart(counts: pd.DataFrame) -> Chart:
    """The share of each rating in each domain, from the table of `synth summary bias`."""
    titles = {"reported": "PROBAST, as rated by the reviewers", "computed": "Computed from the sheet by a fixed rule"}
    bars = counts.melt(["domain", "basis", "assessments"], [name.lower() for name in _COLOURS], "rating", "number")
    bars = bars.assign(domain=bars["domain"].map(_domain_name), rating=bars["rating"].map(written))
    bars["end"] = bars.groupby("domain")["number"].cumsum() / bars["assessments"]
    bars = bars.assign(start=bars["end"] - bars["number"] / bars["assessments"])[bars["number"] > 0]
    bars["middle"] = (bars["start"] + bars["end"]) / 2
    panels = []
    for basis, rows in bars.groupby("basis", sort=False):
        order = [_domain_name(domain) for domain in counts.loc[counts["basis"] == basis, "domain"]]
        base = alt.Chart(rows).encode(y=alt.Y("domain:N", title=None, sort=order, axis=alt.Axis(ticks=False)))
        nouns = ("assessment", "assessments") if basis == "reported" else ("study", "studies")
        axis = alt.Axis(title=f"Share of {counted(rows['assessments'].iloc[0], *nouns)}", format="%", tickCount=5)
        x = alt.X("start:Q", scale=alt.Scale(domain=[0, 1]), axis=axis)
        tips = ["domain:N", "rating:N", "number:Q"]
        wide = base.transform_filter(alt.datum.end - alt.datum.start > 0.04)
        layers = [
            base.mark_bar(stroke="white").encode(x=x, x2=alt.X2("end:Q"), color=_colour(bars["rating"]), tooltip=tips),
            wide.mark_text(color="black").encode(x=alt.X("middle:Q"), text=alt.Text("number:Q")),
        ]
        title = alt.Title(titles[str(basis)], fontSize=12, frame="group")
        panels.append(alt.layer(*layers).properties(width=400, height=alt.Step(22), title=title))
    return alt.vconcat(*panels, title="Risk of bias")
