"""Diagrams of boxes and arrows, laid out in pixels. A box is as tall as its text needs."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import altair as alt

from evisynth.figures.theme import INK, Chart
from evisynth.tabular.text import printable

FONT_SIZE, LINE_HEIGHT, PADDING, INDENT = 12, 16, 9, 12
_HANG = 0.75  # indents

# Upper bounds in ems for Arial and its metric twins, so that no font has to be opened to wrap a line.
_EMS = {character: ems for characters, ems in [
    (" !',./:;I[\\]fijlt|", 0.28),
    ("()-r`\"{}", 0.36),
    ("Jcksvxyz", 0.5),
    ("0123456789abdeghnopquL#$?_", 0.56),
    ("+<=>~FTZ", 0.62),
    ("ABEKPSVXY&", 0.67),
    ("CDHNRUwGOQ", 0.78),
] for character in characters}  # fmt: skip


class Paragraph(NamedTuple):
    text: str
    indent: float = 0
    bold: bool = False


def text_width(text: str) -> float:
    bare = (character for character in unicodedata.normalize("NFKD", text) if not unicodedata.combining(character))
    return FONT_SIZE * sum(_EMS.get(character, 1.02) for character in bare)


def wrap(text: str, width: float) -> Iterator[str]:
    """Lines no wider than `width`. A no-break space holds, and a word too long for any line is cut."""
    line = ""
    for word in filter(None, printable(text).replace("\n", " ").replace("\t", " ").split(" ")):
        if line and text_width(f"{line} {word}") <= width:
            line += f" {word}"
            continue
        if line:
            yield line
        line = ""
        for character in word:
            if text_width(line + character) > width:
                yield line
                line = ""
            line += character
    yield line


@dataclass
class Box:
    x: float
    width: float
    paragraphs: Sequence[Paragraph]
    fill: str = "white"
    outline: str | None = INK
    centred: bool = False
    y: float = 0
    lines: list[Paragraph] = field(init=False)

    def __post_init__(self) -> None:
        self.lines = []
        for text, indent, bold in self.paragraphs:
            hang = _HANG if indent else 0  # so that a list's items can be told from their further lines
            room = (self.width - 2 * PADDING - INDENT * (indent + hang)) / (1.08 if bold else 1)
            for place, line in enumerate(wrap(text, room)):
                self.lines.append(Paragraph(line.replace("\xa0", " "), indent + (hang if place else 0), bold))

    @property
    def height(self) -> float:
        return len(self.lines) * LINE_HEIGHT + 2 * PADDING

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> float:
        return self.x + self.width / 2

    @property
    def middle(self) -> float:
        return self.y + self.height / 2


class Drawing:
    def __init__(self) -> None:
        self._shapes: list[dict[str, Any]] = []
        self._texts: list[dict[str, Any]] = []
        self._rules: list[dict[str, Any]] = []
        self._heads: list[dict[str, Any]] = []

    def box(self, box: Box) -> None:
        self._shape(box.x, box.y, box.right, box.bottom, box.fill, box.outline, [part.text for part in box.paragraphs])
        for place, line in enumerate(box.lines):
            x = box.centre if box.centred else box.x + PADDING + INDENT * line.indent
            style = ("center" if box.centred else "left", "bold" if line.bold else "normal", 0)
            self._texts.append(
                {"x": x, "y": box.y + PADDING + (place + 0.5) * LINE_HEIGHT, "text": line.text, "style": style}
            )

    def side_label(self, text: str, top: float, bottom: float, width: float, fill: str) -> None:
        self._shape(0, top, width, bottom, fill, None, [text])
        self._texts.append({"x": width / 2, "y": (top + bottom) / 2, "text": text, "style": ("center", "bold", 270)})

    def arrow(self, *points: tuple[float, float]) -> None:
        """A path of horizontal and vertical lines, with a head at its end."""
        (x, y), (end_x, end_y) = points[-2:]
        across, down = (end_x > x) - (end_x < x), (end_y > y) - (end_y < y)
        points = (*points[:-1], (end_x - 4 * across, end_y - 4 * down))
        self._rules += [{"x": x, "y": y, "x2": x2, "y2": y2} for (x, y), (x2, y2) in pairwise(points)]
        shape = "triangle-down" if down else "triangle-right" if across > 0 else "triangle-left"
        self._heads.append({"x": points[-1][0], "y": points[-1][1], "shape": shape})

    def chart(self) -> Chart:
        def layer(rows: list[dict[str, Any]]) -> alt.Chart:
            return alt.Chart({"values": rows}).encode(x=alt.X("x:Q", scale=None), y=alt.Y("y:Q", scale=None))

        boxes = layer(self._shapes).mark_rect(strokeWidth=1)
        layers = [
            boxes.encode(
                x2=alt.X2("x2:Q"),
                y2=alt.Y2("y2:Q"),
                fill=alt.Fill("fill:N", scale=None),
                stroke=alt.Stroke("outline:N", scale=None),
                tooltip="text:N",
            ),
            layer(self._rules).mark_rule(color=INK).encode(x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q")),
            layer(self._heads)
            .mark_point(filled=True, opacity=1, size=80, color=INK, strokeWidth=0)
            .encode(shape=alt.Shape("shape:N", scale=None)),
        ]
        for style in dict.fromkeys(text["style"] for text in self._texts):
            rows = [{key: text[key] for key in ("x", "y", "text")} for text in self._texts if text["style"] == style]
            look = dict(zip(("align", "fontWeight", "angle"), style, strict=True))
            layers.append(
                layer(rows).mark_text(baseline="middle", fontSize=FONT_SIZE, **look).encode(text=alt.Text("text:N"))
            )
        size = {side: max(shape[edge] for shape in self._shapes) for side, edge in (("width", "x2"), ("height", "y2"))}
        return alt.layer(*layers).properties(**size)

    def _shape(self, x: float, y: float, x2: float, y2: float, fill: str, outline: str | None, text: list[str]) -> None:
        corners = {"x": x, "y": y, "x2": x2, "y2": y2}
        self._shapes.append(corners | {"fill": fill, "outline": outline or fill, "text": " ".join(text)})
