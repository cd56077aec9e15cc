"""Finding the table in a sheet: under titles, beneath two header rows, in merged cells, or with models in columns."""

import re
from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from evisynth.errors import Problem, SynthError
from evisynth.synthesis.extraction.words import Heading, field_of, heading_of, is_known_header, rating_field_of
from evisynth.tabular.grid import Grid, Recognise, column_letter, find_header, known_names
from evisynth.tabular.table import check_no_overflow, name_columns

_LABEL_COLUMNS = 8  # how far right the item names of a transposed sheet are looked for
_MOST_ITEMS = 1_000


@dataclass(frozen=True)
class Sheet:
    """One record a row, under unique column names."""

    title: str  # the file and sheet, for messages
    name: str | None
    cells: pd.DataFrame
    spanned: pd.DataFrame  # the same, with a merged cell's text in every row that it spans
    decimal: str | None
    transposed: bool = False
    left_out: list[Problem] = field(default_factory=list)

    def located(self, problem: Problem) -> Problem:
        """The problem as the user will find it: where models stand in columns, a record is a column."""
        if not self.transposed or problem.row is None:
            return problem
        return Problem(None, problem.column, f"{problem.message} (column {column_letter(problem.row - 1)})")


def find_table(grid: Grid, file: str, recognise: Recognise) -> Sheet:
    title = f"{file} [{grid.sheet}]" if grid.sheet else file
    top = grid.top()
    header = find_header(top, recognise)
    if len(grid.cells) <= _MOST_ITEMS:
        columns = grid.cells.iloc[:, :_LABEL_COLUMNS].T.to_numpy().tolist()
        items = max(range(len(columns)), key=lambda place: known_names(columns[place], recognise))
        study = _study_place(columns[items])
        # A column of metric names is not a column of items: those include the study, and outnumber the header's.
        if study is not None and _kinds(columns[items], recognise) > max(1, _kinds(top[header], recognise)):
            beside = grid.cells.iloc[study, items + 1 :]
            if not any(map(recognise, beside)) or not recognise(next(filter(None, beside))):
                cells = _transposed(grid, items, study)
                return Sheet(title, grid.sheet, cells, cells, grid.decimal(), transposed=True)

    first, last = _header_rows(top, header, grid)
    names = top[first] if first == last else _joined(top[first], top[last], _group_ends(grid, first + 1))
    body = grid.cells.iloc[last + 1 :]
    if grid.sheet is None:
        check_no_overflow(names, body, title)
    repeats = _repeated_headers(body, top[first : last + 1], title)
    cells = name_columns(body.drop(repeats), names)
    spanned = name_columns(_spread_down(body, grid), names).loc[cells.index, cells.columns] if grid.merged else cells
    left_out = [Problem(row, None, "repeats the header") for row in repeats]
    return Sheet(title, grid.sheet, cells, spanned, grid.decimal(), left_out=left_out)


def _kinds(texts: list[str], recognise: Recognise) -> int:
    return len(
        {field_of(text) or heading_of(text) or rating_field_of(text) or text for text in texts if recognise(text)}
    )


def _study_place(names: list[str]) -> int | None:
    ranked = [
        (known[1], place) for place, name in enumerate(names) if (known := field_of(name)) and known[0] == "study"
    ]
    return min(ranked)[1] if ranked else None


def _header_rows(top: list[list[str]], header: int, grid: Grid) -> tuple[int, int]:
    """The first and last row of the header, which is one row or two."""
    names = top[header]
    below = top[header + 1] if header + 1 < len(top) else []
    if any(below) and not any(re.search(r"^[.,]?\d|\d[.,]\d", cell) and not is_known_header(cell) for cell in below):
        study = _study_place(names)
        fills_a_gap = any(lower and not upper for upper, lower in zip(names, below, strict=True))
        if not below[study] if study is not None else fills_a_gap:
            return header, header + 1
    above = top[header - 1] if header else []
    indent = next((place for place, name in enumerate(names) if name), 0)
    names_a_gap = any(
        upper and not lower and is_known_header(upper) for upper, lower in zip(above, names, strict=False)
    )
    return (header - 1, header) if any(above[indent + 1 :]) or names_a_gap else (header, header)


def _group_ends(grid: Grid, row: int) -> dict[int, int]:
    return {left: right for top, left, _, right in grid.merged if top == row}


def _joined(groups: list[str], names: list[str], ends: dict[int, int]) -> list[str]:
    """A group's name goes before its columns' names where it adds meaning or tells them apart."""
    repeated = {name for name, times in Counter(names).items() if times > 1}
    joined, group, end = [], "", 0
    for place, (upper, name) in enumerate(zip(groups, names, strict=True)):
        if upper:
            group, end = upper, ends.get(place, len(names))
        elif place > end or not name:
            group = ""
        spans = place + 1 < len(names) and not groups[place + 1] and bool(names[place + 1])
        both = f"{group} {name}".strip()
        if not name or (upper and not spans and not is_known_header(both) and not is_known_header(name)):
            joined.append(upper)  # the lower row holds nothing, or a unit
        else:
            joined.append(both if name in repeated or (_is_telling(group) and _can_be_grouped(name)) else name)
    return joined


def _is_telling(group: str) -> bool:
    return heading_of(group) not in (None, Heading()) or rating_field_of(group) in ("risk_of_bias", "applicability")


def _can_be_grouped(name: str) -> bool:
    known = field_of(name)
    return not known or known[0] in ("n", "events", "value") or bool(rating_field_of(name))


def _repeated_headers(body: pd.DataFrame, headers: list[list[str]], title: str) -> list[int]:
    """Rows that repeat the header above a further block of the same table."""
    repeats = []
    for names in filter(any, headers):
        same = sum((body[place] == name).to_numpy(dtype=int) for place, name in zip(body, names, strict=True) if name)
        for row, *cells in body[same >= max(2, sum(map(bool, names)) / 2)].itertuples():
            differing = [(cell, name) for cell, name in zip(cells, names, strict=True) if cell != name]
            if any(is_known_header(cell) or is_known_header(name) for cell, name in differing):
                raise SynthError(f"{title}: row {row} starts a table with other columns. Give it a sheet of its own.")
            repeats.append(row)
    return sorted(set(repeats))


def _spread_down(body: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    cells = body.to_numpy(dtype=object, copy=True)
    for top, left, bottom, _ in grid.merged:
        if len(body) and body.index[0] <= top <= body.index[-1] and left < body.shape[1]:
            start = top - body.index[0]
            cells[start : bottom - body.index[0] + 1, left] = cells[start, left]
    return pd.DataFrame(cells, body.index, body.columns, dtype="str")


def _transposed(grid: Grid, items: int, study: int) -> pd.DataFrame:
    """Each model is a block of columns that starts where the study's row is filled."""
    rows = grid.cells.to_numpy().tolist()
    starts = [place for place in range(items + 1, len(rows[0])) if rows[study][place]]
    width = starts[-1] - starts[-2] if len(starts) > 1 else 1
    blocks = list(zip(starts, [*starts[1:], starts[-1] + width] if starts else [], strict=True))
    repeated = {name for name, times in Counter(row[items] for row in rows).items() if times > 1}
    names, records, section = [], [], ""
    for row in rows:
        answers = [_answer(row[start:end]) for start, end in blocks]
        if not any(answers):
            section = row[items]
        elif row[items]:
            names.append(f"{section} {row[items]}" if row[items] in repeated else row[items])
            records.append(answers)
    body = pd.DataFrame(records, columns=[start + 1 for start in starts], dtype="str").T
    return name_columns(body, names)


def _answer(block: list[str]) -> str:
    """A block's text. In a form's `Yes | value (95% CI): | 0.88`, that is what follows the prompt."""
    prompts = [place for place, cell in enumerate(block[:-1]) if cell.endswith(":")]
    return "; ".join(filter(None, block[prompts[-1] + 1 :] if prompts else block))
