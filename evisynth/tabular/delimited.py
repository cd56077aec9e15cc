"""CSV and its relatives to a grid."""

import csv
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from evisynth.errors import SynthError
from evisynth.tabular.grid import HEADER_ROWS, Grid, Recognise, known_names
from evisynth.tabular.limits import MAX_CELL_LENGTH, MAX_COLUMNS, check_limit, check_shape
from evisynth.tabular.text import ESCAPED_FORMULA

_DELIMITERS = "\t;,|"  # a tie goes to the one less likely to stand inside a cell
_SAMPLE = 2_000_000
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])"?[\t;,| ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_CODE_FENCE = re.compile(r"\s*```\w*[\r\n]+(.*)[\r\n]```\s*", re.DOTALL)

csv.field_size_limit(max(csv.field_size_limit(), _SAMPLE))


def read_delimited(text: str, file: str, recognise: Recognise | None = None) -> Grid:
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    if not text or text.isspace():
        raise SynthError(f"{file} is empty.")

    opening_text = text[:_SAMPLE]
    candidates = hint[1] if hint else [each for each in _DELIMITERS if each in opening_text] or ","
    samples = {delimiter: _first_rows(opening_text, delimiter) for delimiter in candidates}
    delimiter = max(samples, key=lambda each: _fit(samples[each], recognise))
    width = _commonest_width(samples[delimiter])[0]
    lines = text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
    check_shape(file, lines, width)
    check_limit(file, max(map(len, samples[delimiter])), MAX_COLUMNS, "columns")

    opening = rf"(?:^|(?<=[{delimiter}\r\n]))"
    if f'{delimiter} "' in text:
        text = re.sub(opening + r' *("(?:[^"]++|"")*+")', r"\1", text)
    cells = _split(text, delimiter, width, file)
    if lines + (text[-1] not in "\r\n") > len(cells):  # some cell spans lines
        _check_quotes(text, opening, delimiter, file)

    # Each pass over a cohort's cells costs as much as parsing them, so the text says which are needed.
    if len(text) > MAX_CELL_LENGTH:
        check_limit(
            file, max(each.str.len().max() for _, each in cells.items()), MAX_CELL_LENGTH, "characters in a cell"
        )
    if "'" in text:
        cells = cells.apply(lambda column: column.str.replace(ESCAPED_FORMULA, r"\1", regex=True))
    if not text.isascii() or any(blank in text for blank in '" \t\v\f' if blank != delimiter):
        cells = cells.apply(lambda column: column.str.strip())
    return Grid(cells)


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(
        (line[0] for line in re.finditer(r"[^\r\n]*[\r\n]?", text)),
        delimiter=delimiter,
        skipinitialspace=True,
    )
    return list(islice(filter(None, reader), 2 * HEADER_ROWS)) or [[""]]


def _commonest_width(rows: list[list[str]]) -> tuple[int, int]:
    return max(Counter(map(len, rows)).items(), key=lambda pair: (pair[0] > 1, pair[1], pair[0]))


def _fit(rows: list[list[str]], recognise: Recognise | None) -> tuple[int, int]:
    """How many known names appear under a delimiter, and how many rows it cuts to one width."""
    width, agreeing = _commonest_width(rows)
    known = max(known_names([cell.strip() for cell in row], recognise) for row in rows[:HEADER_ROWS])
    return known, agreeing if width > 1 else 0


def _split(text: str, delimiter: str, width: int, file: str) -> pd.DataFrame:
    """Arrow reads the rows of the usual width. The others, such as titles, are put back in their places."""
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    try:
        even = arrow_csv.read_csv(
            pa.BufferReader(text.encode() if text.endswith("\n") else f"{text}\n".encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=16 * MAX_CELL_LENGTH),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
        rest = [next(csv.reader([line], delimiter=delimiter)) for line in uneven.values()]
    except (pa.ArrowInvalid, csv.Error) as error:
        raise SynthError(
            f"{file} has a quotation mark that is never closed, or a cell past the limit of "
            f"{MAX_CELL_LENGTH:,} characters."
        ) from error
    cells = even.to_pandas().set_axis(range(width), axis="columns")
    numbers = pd.RangeIndex(1, len(cells) + len(rest) + 1)
    if not rest:
        return cells.set_axis(numbers)
    widest = max(map(len, rest))
    check_shape(file, len(numbers), widest)
    rest = [row + [""] * (widest - len(row)) for row in rest]
    cells.index = numbers[~np.isin(numbers, list(uneven))]
    return pd.concat([cells, pd.DataFrame(rest, index=list(uneven), dtype="str")]).sort_index().fillna("").astype("str")


def _check_quotes(text: str, opening: str, delimiter: str, file: str) -> None:
    """A stray quotation mark would swallow the rows after it without a word."""
    for quoted in re.finditer(opening + rf'"((?:[^"]++|"")*+)("(?= *(?:[{delimiter}\r\n]|\Z))|"?())', text):
        if quoted[3] is not None and re.search(r"[\r\n]", quoted[1]):
            line = len((text[: quoted.start()] + '"').splitlines())
            raise SynthError(
                f"{file}, line {line}: a quotation mark opens a cell and is not closed. Close or remove it."
            )
