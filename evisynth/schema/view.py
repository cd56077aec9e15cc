"""The views that users query, read from `views/*.sql`.

A file is named for its view and holds one `select`. Its opening comment describes the view, and the comments at the
ends of lines describe the columns, one each and in order.
"""

import re
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path


@dataclass(frozen=True)
class View:
    name: str
    description: str
    column_comments: list[str]
    select: str


def load_views() -> list[View]:
    """Every view, after those that it reads."""
    views = {path.stem: _parse(path) for path in sorted(Path(__file__).with_name("views").glob("*.sql"))}
    reads = {
        name: sorted(set(re.findall(r"\b(?:from|join)\s+(\w+)", re.sub("--.*", "", view.select))) & set(views) - {name})
        for name, view in views.items()
    }
    return [views[name] for name in TopologicalSorter(reads).static_order()]


def _parse(path: Path) -> View:
    text = path.read_text(encoding="utf-8")
    opening = re.split(r"(?m)^(?!--)", text, maxsplit=1)[0]
    description = " ".join(opening.replace("--", " ").split())
    return View(path.stem, description, re.findall(r"(?m)\S +-- (.*)$", text), text[len(opening) :])
