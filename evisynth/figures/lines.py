"""Charts that are tables: one line for each row, with columns of text beside the marks."""

from typing import Any

import altair as alt
import pandas as pd

from evisynth.errors import TooMuchToShow

MOST_LINES = 600
MOST_POINTS = 20_000
LETTER_WIDTH = 6.2  # pixels, on average, at the theme's text size
# The bundled font has no full-width brackets or letters.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def check_size(count: int, most: int, noun: str) -> None:
    if count > most:
        raise TooMuchToShow(
            f"The figure would have {count:,} {noun}, and takes up to {most:,}. Narrow it with --where."
        )


def point_size(count: int, usual: float) -> float:
    """Smaller points where there are many, so that a crowd shows its density."""
    return usual * min(1.0, (300 / max(count, 1)) ** 0.6)


class Lines:
    """The rows of `frame` as lines from the top. Its column `line` is added here."""

    def __init__(self, frame: pd.DataFrame, *, spacing: int = 18) -> None:
        check_size(len(frame), MOST_LINES, "lines")
        self.frame = frame.reset_index(drop=True).assign(line=range(len(frame)))
        self.height = spacing * len(frame)
        self.y = alt.Y("line:Q", axis=None, scale=alt.Scale(domain=[len(frame) - 0.5, -0.5], nice=False, zero=False))

    def chart(self, rows: Any = slice(None)) -> alt.Chart:
        return alt.Chart(self.frame.loc[rows]).encode(y=self.y)

    def text(self, column: str, x: float, *, rows: Any = slice(None), align: Any = "left", **style: Any) -> alt.Chart:
        """A column of text, `x` pixels from the left edge of the marks."""
        shown = self.frame.loc[rows, ["line", column]].dropna()
        shown[column] = [" ".join(str(text).translate(_HALF_WIDTH).split()) for text in shown[column]]
        marks = alt.Chart(shown).mark_text(align=align, **style)
        return marks.encode(x=alt.XValue(x), y=self.y, text=alt.Text(f"{column}:N"), tooltip=alt.Tooltip(f"{column}:N"))

    def width_of(self, column: str, most: float) -> float:
        """The pixels that a column of text needs."""
        return min(most, LETTER_WIDTH * max((len(str(text)) for text in self.frame[column].dropna()), default=0) + 8)

    def stripes(self, rows: Any, left: float, right: float) -> alt.Chart:
        """A faint ground behind some lines, to lead the eye across."""
        marks = alt.Chart(self.frame.loc[rows, ["line"]]).mark_rule(
            color="#F4F4F4", strokeWidth=self.height / len(self.frame)
        )
        return marks.encode(x=alt.XValue(left), x2=alt.X2Value(right), y=self.y)


def heading(text: str, x: float, *, align: Any = "left") -> alt.Chart:
    """A column's heading, above the first line."""
    marks = alt.Chart(pd.DataFrame({"text": [text]})).mark_text(align=align, fontWeight="bold")
    return marks.encode(x=alt.XValue(x), y=alt.YValue(-10), text=alt.Text("text:N"))


def tooltips(frame: pd.DataFrame, *columns: str) -> list[alt.Tooltip]:
    """Tooltips for those of the columns that hold anything."""
    return [
        alt.Tooltip(f"{name}:Q", format=",.4~f")
        if pd.api.types.is_numeric_dtype(frame[name])
        else alt.Tooltip(f"{name}:N")
        for name in columns
        if name in frame and frame[name].notna().any()
    ]
