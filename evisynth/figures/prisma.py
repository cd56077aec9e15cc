"""The PRISMA 2020 flow diagram, for new and updated reviews, with or without the arm of other methods."""

import re
from itertools import pairwise

import pandas as pd

from evisynth.figures.boxes import Box, Drawing, Paragraph
from evisynth.figures.theme import SHADE, Chart
from evisynth.schema.prisma import BOXES, COLUMNS, ITEMS_OF, NOTE
from evisynth.tabular.text import plain_rows

_LABEL_WIDTH, _ACROSS, _DOWN = 28, 32, 28
_WIDTHS = {"previous": 190, "main": 240, "side": 290, "other": 240, "other_side": 290}
_SHORTEST_STAGE = 96  # room for the word "Identification"
_HEADING, _STAGE = "#F8D68B", "#BFE1F6"
_OTHER_SOURCES = ("website_results", "organisation_results", "citations_results")

_Row = dict[str, list[Paragraph]]  # the text of each column's box


class _Counts:
    """The wording of the counts in a frame of box, label, n and note."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.rows = list(plain_rows(frame[COLUMNS]))
        self.n = {box: n for box, _, n, _ in self.rows}
        self.notes = {box: note for box, _, _, note in self.rows}
        self.updated = self.any("previous_studies", "previous_reports")

    def any(self, *boxes: str) -> bool:
        return any(self.n.get(box) for box in boxes)

    def text(self, box: str) -> str:
        text = BOXES[box].text
        # Only an updated review has "new" and "total" studies to tell apart.
        return text if self.updated else re.sub(r"^(?:New|Total) s", "S", re.sub(r" (?:new|total) ", " ", text))

    def say(self, *boxes: str, under: str = "") -> list[Paragraph]:
        """A box of the template is drawn even at zero. One that only this program adds is drawn when it is needed."""
        paragraphs, indent = [], int(bool(under))
        for box in boxes:
            if box in self.n and (self.n[box] or BOXES[box].in_template == "yes"):
                text = f"{self.text(box)} {_count(self.n[box], self.notes[box])}"
                paragraphs.append(Paragraph(text, indent, bold=box.endswith("_pending")))
                items = [(label, n) for name, label, n, _ in self.rows if name == ITEMS_OF.get(box)]
                paragraphs += [Paragraph(f"{label} {_count(n)}", indent + 1) for label, n in items]
        return [Paragraph(under), *paragraphs] if under and paragraphs else paragraphs


def _count(n: int | None, note: str | None = None) -> str:
    parts = ([] if n is None else [f"n = {n:,}"]) + ([note] if note else [])
    return f"({', '.join(parts) or 'unknown'})".replace(" ", "\xa0")


def _stages(counts: _Counts, other_methods: bool) -> dict[str, list[_Row]]:
    say, identified = counts.say, "Records identified from:"
    first = {
        "previous": say("previous_studies", "previous_reports") if counts.updated else [],
        "main": say("database_results", "register_results", "manual_results", under=identified),
        "side": say("duplicates", "excluded_automatic", "excluded_other", under="Records removed before screening:"),
    }
    screened = {"main": say("records_screened"), "side": say("records_excluded", "records_pending")}
    sought: _Row = {}
    assessed: _Row = {}
    for prefix, column, side in [("dbr", "main", "side"), ("other", "other", "other_side")][: 1 + other_methods]:
        sought[column] = say(f"{prefix}_sought_reports")
        sought[side] = say(f"{prefix}_notretrieved_reports", f"{prefix}_retrieval_pending")
        assessed[column] = say(f"{prefix}_assessed")
        assessed[side] = say(f"{prefix}_excluded", f"{prefix}_assessment_pending")
    if other_methods:
        first["other"] = say(*_OTHER_SOURCES, under=identified)
        first["other_side"] = say("other_repeated", "other_not_sought", "other_records_pending")
    included = [
        say("new_studies", "new_reports"),
        say("total_studies", "total_reports") if counts.updated else [],
        say("total_studies_ma", "total_reports_ma") if counts.any("total_studies_ma", "total_reports_ma") else [],
        say("task_observations"),
    ]
    return {
        "identification": [first],
        "screening": [row for row in (screened, sought, assessed) if row["main"]],
        "included": [{"main": paragraphs} for paragraphs in included if paragraphs],
    }


def prisma_diagram(frame: pd.DataFrame, *, other_methods: bool = False) -> Chart:
    """Draw counts (box, label, n, note). An arm is drawn if it holds anything, or, for other methods, if asked for."""
    counts, drawing = _Counts(frame), Drawing()
    other_methods = other_methods or counts.any(*_OTHER_SOURCES)
    stages = _stages(counts, other_methods)
    left, edge = {}, float(_LABEL_WIDTH + 14)
    for column, width in _WIDTHS.items():
        if any(row.get(column) for rows in stages.values() for row in rows):
            left[column], edge = edge, edge + width + _ACROSS

    top = _draw_headings(drawing, counts, left) + 14
    columns: dict[str, list[Box]] = {column: [] for column in left}
    for stage, rows in stages.items():
        stage_top = top
        for row in rows:
            boxes = {column: Box(left[column], _WIDTHS[column], text) for column, text in row.items() if text}
            height = max(_SHORTEST_STAGE if len(rows) == 1 else 0, *(box.height for box in boxes.values()))
            for column, box in boxes.items():
                box.y = top + (height - box.height) / 2
                drawing.box(box)
                columns[column].append(box)
            for source, target in (("main", "side"), ("other", "other_side")):
                if target in boxes:
                    drawing.arrow((boxes[source].right, boxes[source].middle), (left[target], boxes[source].middle))
            top += height + _DOWN
        drawing.side_label(BOXES[stage].text, stage_top, top - _DOWN, _LABEL_WIDTH, _STAGE)

    for column in columns.keys() & {"main", "other"}:
        for above, below in pairwise(columns[column]):
            drawing.arrow((above.centre, above.bottom), (below.centre, below.y))
    included = columns["main"][-len(stages["included"]) :]
    if other_methods:
        last, new = columns["other"][-1], included[0]
        drawing.arrow((last.centre, last.bottom), (last.centre, new.middle), (new.right, new.middle))
    if counts.updated:
        previous, total = columns["previous"][0], included[1]
        drawing.arrow((previous.centre, previous.bottom), (previous.centre, total.middle), (total.x, total.middle))
    if note := counts.notes.get(NOTE):
        drawing.box(Box(0, edge - _ACROSS, [Paragraph(note)], outline=None, y=top - _DOWN / 2))
    return drawing.chart()


def _draw_headings(drawing: Drawing, counts: _Counts, left: dict[str, float]) -> float:
    bottom = 0.0
    for name, first, last, fill in [
        ("previous_heading", "previous", "previous", SHADE),
        ("database_heading", "main", "side", _HEADING),
        ("other_heading", "other", "other_side", SHADE),
    ]:
        if first in left:
            width = left[last] + _WIDTHS[last] - left[first]
            box = Box(left[first], width, [Paragraph(counts.text(name), bold=True)], fill, outline=None, centred=True)
            drawing.box(box)
            bottom = max(bottom, box.bottom)
    return bottom
