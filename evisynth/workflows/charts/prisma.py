"""The flow diagram as a named figure."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evisynth.db.store import Store
from evisynth.figures.prisma import prisma_diagram
from evisynth.figures.theme import Chart
from evisynth.workflows.prisma import review_flow

if TYPE_CHECKING:
    from evisynth.workflows.figure import FigureRequest


def prisma(store: Store, request: FigureRequest) -> Chart:
    """The PRISMA 2020 flow diagram of a review."""
    return prisma_diagram(review_flow(store, request.review).frame())


FIGURES = {"prisma": prisma}
