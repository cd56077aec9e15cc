"""Numbers as people type them: `.81`, `0,81`, `1 830`, `1.234,5`, `−2`."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from evisynth.errors import SynthError

_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# `1,234` and `1.234` could each be a whole number or a decimal. Every other form speaks for itself.
_EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}(?:[%s][0-9]{3})+(?:%s[0-9]+)?"
_FORMS = {
    ".": re.compile(f"{_PLAIN}|" + _GROUPED % (", '’", r"\.")),
    ",": re.compile(_PLAIN.replace(r"\.", ",") + "|" + _GROUPED % (". '’", ",")),
}
_MINUS_AND_DOT = str.maketrans("−–·", "--.")


def tidy_number(text: str) -> str:
    """Full-width digits, typographic minus signs, raised points and unusual spaces as their ASCII forms."""
    return unicodedata.normalize("NFKC", text).translate(_MINUS_AND_DOT).strip()


def _read(text: str, mark: str) -> float | None:
    if not _FORMS[mark].fullmatch(text):
        return None
    value = float(re.sub(rf"[^0-9eE+\-{mark}]", "", text).replace(",", "."))
    return value if math.isfinite(value) else None


def decimal_marks(texts: Iterable[str]) -> list[str]:
    """The decimal mark of each text that is a number under one mark only."""
    fits = ([mark for mark, form in _FORMS.items() if form.fullmatch(text)] for text in texts)
    return [marks[0] for marks in fits if len(marks) == 1]


def parse_number(text: str, decimal: str = ".") -> float | None:
    """One number, or None. `decimal` settles only the forms that could be read either way.

    >>> [parse_number(text) for text in ("0,81", "1 830", "1,234", "1.234,5", "<5")]
    [0.81, 1830.0, 1234.0, 1234.5, None]
    """
    text = tidy_number(text)
    value = _read(text, decimal)
    return value if value is not None else _read(text, "," if decimal == "." else ".")


def parse_numbers(column: pd.Series, *, decimal: str | None = None) -> pd.Series:
    """A column of text as float64, with NaN for each cell that is not a finite number.

    `1,234` and `1.234` are read as the column's other cells are written, else by `decimal`, which is the file's mark
    (`Table.decimal`). Where nothing settles `1,234`, that is an error.
    """
    codes, texts = pd.factorize(column)
    distinct = pd.Series(texts, dtype="str")
    plain = distinct.str.fullmatch(_PLAIN).to_numpy(dtype=bool)
    values = np.full(len(distinct) + 1, np.nan)  # the last place is for code -1, a missing cell
    values[:-1][plain] = pa.array(distinct[plain]).cast(pa.float64()).to_numpy()

    others = distinct[~plain & distinct.str.contains(r"[0-9０-９]")].map(tidy_number).astype("str")
    if len(others) or decimal == ",":
        either = pd.concat([distinct[plain], others]).loc[lambda cells: cells.str.fullmatch(_EITHER)]
        settled = others.drop(either.index, errors="ignore")
        values[settled.index] = np.array([parse_number(text) for text in settled], dtype=float)
        marks = set(decimal_marks(settled))
        certain = distinct[plain].drop(either.index, errors="ignore")
        if certain.str.contains(".", regex=False).any():
            marks.add(".")
        whole_numbers = bool(certain.str.fullmatch("[0-9]+").any())
        for place, text in zip(either.index, either, strict=True):
            values[place] = parse_number(text, _mark_for(text, marks, decimal, whole_numbers, column.name))
    values[np.isinf(values)] = np.nan
    return pd.Series(values[codes], index=column.index, name=column.name)


def _mark_for(text: str, marks: set[str], decimal: str | None, whole_numbers: bool, name: object) -> str:
    if "." in text:
        return "." if "." in marks or decimal == "." or "," not in (decimal, *marks) else ","
    if marks:
        return "," if "," in marks else "."
    if decimal:
        return decimal
    if whole_numbers:
        return "."
    raise SynthError(
        f'Column "{name}" has numbers such as 1,234, and nothing shows whether the comma marks decimals or thousands. '
        "Write them with a decimal point, or without the separator."
    )
