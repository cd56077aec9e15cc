"""A file to a table: named columns of text, with the row numbers that a spreadsheet shows."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from evisynth.errors import SynthError
from evisynth.tabular.delimited import read_delimited
from evisynth.tabular.files import FilePath, decode, read_bytes
from evisynth.tabular.grid import Grid, Recognise, column_letter, find_header, known_names
from evisynth.tabular.workbook import is_workbook, read_workbook


@dataclass(frozen=True)
class Table:
    file: str  # the file's name, for messages
    sheet: str | None
    cells: pd.DataFrame  # trimmed text, "" where blank; no blank rows; unique column names
    decimal: str | None  # the file's decimal mark, for `parse_numbers`
    sha256: str  # of the decompressed file


def read_grids(
    path: FilePath, *, sheet: str | None = None, recognise: Recognise | None = None
) -> tuple[list[Grid], str]:
    """The sheets of a workbook or the one grid of a delimited file, and the file's hash."""
    data, file = read_bytes(path), Path(path).name
    sha256 = hashlib.sha256(data).hexdigest()
    if is_workbook(data):
        return read_workbook(data, file, sheet), sha256
    if sheet is not None:
        raise SynthError(f"{file} is not a workbook, so it has no sheets. Leave out --sheet.")
    return [read_delimited(decode(data, file), file, recognise)], sha256


def read_table(path: FilePath, *, sheet: str | None = None, recognise: Recognise | None = None) -> Table:
    """Read CSV, TSV, their gzip forms or a workbook, guessing no types.

    `recognise` says whether a text is a column name that the caller expects. The delimiter, the sheet and the header
    row are the ones under which most such names appear.
    """
    grids, sha256 = read_grids(path, sheet=sheet, recognise=recognise)
    file = Path(path).name
    grid = _best_sheet(grids, recognise, file)
    top = grid.top()
    header = find_header(top, recognise)
    body = grid.cells.iloc[header + 1 :]
    if grid.sheet is None:
        check_no_overflow(top[header], body, file)
    return Table(file, grid.sheet, name_columns(body, top[header]), grid.decimal(), sha256)


def _best_sheet(grids: list[Grid], recognise: Recognise | None, file: str) -> Grid:
    scores = [
        (max(known_names(row, recognise) for row in grid.top()), min(grid.cells.shape) > 1) if len(grids) > 1 else ()
        for grid in grids
    ]
    best = [grid for grid, score in zip(grids, scores, strict=True) if score == max(scores)]
    if len(best) > 1:
        raise SynthError(f"{file} has several sheets: {', '.join(str(grid.sheet) for grid in best)}. Give --sheet.")
    return best[0]


def check_no_overflow(header: list[str], body: pd.DataFrame, file: str) -> None:
    """Refuse rows that run past the last named column, which means that their cells have shifted."""
    named = max((place + 1 for place, name in enumerate(header) if name), default=0)
    if named == len(body.columns):
        return
    overflowing = body.index[(body.iloc[:, named:] != "").any(axis="columns")]
    if len(overflowing):
        rows = ", ".join(map(str, overflowing[:10]))
        raise SynthError(
            f"{file}: row {rows} has more cells than the header has names. "
            "Put quotation marks around a cell that holds the separator, or name the last column."
        )


def name_columns(body: pd.DataFrame, header: Iterable[str]) -> pd.DataFrame:
    """`body` under unique names, without its blank rows and its columns that have neither name nor content."""
    seen: Counter[str] = Counter()
    names = {}
    for place, typed in zip(body.columns, header, strict=True):
        if typed or (body[place] != "").any():
            name = " ".join(typed.split()) or f"column {column_letter(int(place))}"
            while seen[name]:
                seen[name] += 1
                name = f"{name} ({seen[name]})"
            seen[name] += 1
            names[place] = name
    kept = body[list(names)].rename(columns=names)
    blank = np.ones(len(kept), dtype=bool)
    for _, column in kept.items():
        blank &= (column == "").to_numpy(dtype=bool)
        if not blank.any():
            return kept
    return kept[~blank]
