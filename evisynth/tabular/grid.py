"""Every cell of a sheet as text, before anything is taken for a header."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from evisynth.tabular.numbers import decimal_marks

Recognise = Callable[[str], object]

HEADER_ROWS = 100  # how far down a header is looked for
_SAMPLE_CELLS = 5_000


@dataclass(frozen=True)
class Grid:
    """Trimmed text, "" where blank. Rows are numbered as a spreadsheet shows them, and columns from 0."""

    cells: pd.DataFrame
    sheet: str | None = None
    merged: Sequence[tuple[int, int, int, int]] = ()  # top row, left column, bottom row, right column

    def top(self) -> list[list[str]]:
        return self.cells.head(HEADER_ROWS).to_numpy().tolist()

    def decimal(self) -> str | None:
        """The decimal mark that most of the sheet's numbers show, if any does."""
        if self.sheet is not None:
            return "."  # a workbook holds numbers, and they were written out with a point
        step = max(1, self.cells.size // _SAMPLE_CELLS)
        sample = set(self.cells.iloc[::step].to_numpy().ravel())
        marks = Counter(decimal_marks(sorted(text for text in sample if "." in text or "," in text)))
        return marks.most_common(1)[0][0] if marks else None


def known_names(row: Sequence[str], recognise: Recognise | None) -> int:
    return sum(bool(recognise(cell)) for cell in set(row) if cell) if recognise else 0


def find_header(rows: Sequence[Sequence[str]], recognise: Recognise | None) -> int:
    """The place of the header: the row with most known names, else the first that is about as full as any."""
    filled = [sum(map(bool, row)) for row in rows]
    fullest = max(filled)
    return max(
        range(len(rows)),
        key=lambda place: (known_names(rows[place], recognise), filled[place] > fullest / 2, -place),
    )


def column_letter(place: int) -> str:
    """
    >>> column_letter(0), column_letter(27)
    ('A', 'AB')
    """
    return (column_letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)
