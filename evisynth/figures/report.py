"""Sections of text, tables and charts to one HTML page that needs no network."""

import base64
import io
import numbers
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import jinja2
import pandas as pd
from markupsafe import Markup

from evisynth.figures.save import script_json, specification
from evisynth.figures.theme import Chart
from evisynth.tabular.text import plain_rows, printable, write_csv

ROWS_SHOWN = 60  # the download has them all


@dataclass(frozen=True)
class Text:
    text: str
    title: str = ""
    kind: ClassVar = "text"


@dataclass(frozen=True)
class Remarks:
    """Left-out rows and cautions, folded away on the screen."""

    lines: list[str]
    kind: ClassVar = "remarks"


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    shown: list[str] | None = None  # columns; the download has them all
    kind: ClassVar = "table"


@dataclass(frozen=True)
class Figure:
    chart: Chart
    kind: ClassVar = "figure"


@dataclass(frozen=True)
class Answer:
    """The decision for one cohort."""

    cohort: str
    verdict: str
    sentence: str
    context: list[str]
    kind: ClassVar = "answer"


@dataclass(frozen=True)
class Section:
    title: str
    parts: list["Part"] = field(default_factory=list)
    kind: ClassVar = "section"


Part = Text | Remarks | Table | Figure | Answer | Section


def render_report(title: str, subtitle: str, sections: list[Section], vega: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "spec": lambda chart: Markup(script_json(specification(chart))),
        "visible": _visible,
        "download": _download,
        "cell": _cell,
        "slug": lambda text: re.sub(r"\W+", "-", text.casefold()).strip("-"),
        "is_numeric": lambda column: pd.api.types.is_numeric_dtype(column) and column.dtype != bool,
    }
    page = environment.get_template("report.html")
    return page.render(title=title, subtitle=subtitle, sections=sections, vega=Markup(vega))


def _visible(table: Table) -> pd.DataFrame:
    frame = table.frame if table.shown is None else table.frame.filter(table.shown)
    return frame.head(ROWS_SHOWN).dropna(axis="columns", how="all")


def _download(frame: pd.DataFrame) -> str:
    text = io.StringIO()
    write_csv(text, list(frame.columns), plain_rows(frame))
    return "data:text/csv;base64," + base64.b64encode(text.getvalue().encode("utf-8-sig")).decode()


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.1e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
    return f"{value:,}" if isinstance(value, numbers.Integral) and int(value) >= 10_000 else str(value)
