"""Parts of the report that may turn out to be empty."""

from collections.abc import Callable
from typing import Any

from evisynth.db.store import Store
from evisynth.errors import NothingToShow, TooMuchToShow
from evisynth.figures.report import Figure, Part, Section, Text
from evisynth.workflows.figure import FigureRequest, figures


def optional(build: Callable[[], list[Part]]) -> list[Part]:
    """What the store has nothing for is left out silently, but what is too large to draw is said to be."""
    try:
        return build()
    except TooMuchToShow as cause:
        return [Text(str(cause), "A figure is left out")]
    except NothingToShow:
        return []


def drawn(store: Store, *names: str, request: dict[str, Any] | None = None) -> list[Part]:
    def draw(name: str) -> list[Part]:
        return optional(lambda: [Figure(figures()[name](store, FigureRequest(**(request or {}))))])

    return [part for name in names for part in draw(name)]


def section(title: str, parts: list[Part]) -> list[Section]:
    return [Section(title, parts)] if parts else []
