"""One table of patient rows, from a file or a frame, and finding its columns by name."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit.reading.cells import Cells, fold
from evisynth.audit.reading.quantities import points_mark_thousands
from evisynth.audit.reading.words import UNRECORDED
from evisynth.errors import SynthError, did_you_mean
from evisynth.tabular.files import FilePath
from evisynth.tabular.numbers import decimal_marks, parse_number
from evisynth.tabular.table import read_table
from evisynth.tabular.text import header_key
from evisynth.tabular.typed import is_typed, read_typed

_COLUMNS_LISTED = 30
_ROWS_SAMPLED = 200


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    name: str  # for messages
    frame: pd.DataFrame  # text or typed columns, under unique names
    sha256: str
    decimal: str | None = None
    labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)  # Stata's and SPSS's value labels
    index: Collection[str] = ()  # columns that were a frame's index, and are never features
    notes: Sequence[str] = ()
    typed_commas: bool = False  # a workbook in which some numbers are text, with decimal commas
    files: tuple[Path, ...] = ()

    def cells(self, column: str, missing: Iterable[object] = ()) -> Cells:
        """A column, without the given codes or labels, or the codes that the file labels "refused" or the like."""
        cells, codes = Cells.of(self.frame[column], self.decimal), list(missing)
        if points_mark_thousands(cells, self.typed_commas):
            cells = replace(cells, decimal=",")
        absent = UNRECORDED | {fold(str(code)) for code in codes}
        codes += [code for code, label in self.labels.get(column, {}).items() if fold(label) in absent]
        return cells.without(cells.among(codes)) if codes else cells

    def column(self, name: str, role: str) -> str:
        """The column that a user means by `name`, whatever its case and spacing."""
        if found := matching(name, list(self.frame.columns), patterns=False):
            return found[0]
        raise self._no_column(name, role)

    def columns(self, names: Iterable[str], role: str) -> list[str]:
        """The columns meant by names, by patterns such as `lab_*`, and by lists with commas."""
        columns, found = list(self.frame.columns), []
        for name in names:
            whole = matching(name, columns)
            for each in [] if whole else filter(None, map(str.strip, name.split(","))) if "," in name else [name]:
                if not (some := matching(each, columns)):
                    raise self._no_column(each, role)
                whole += some
            found += whole
        return list(dict.fromkeys(found))

    def _no_column(self, name: str, role: str) -> SynthError:
        columns = list(self.frame.columns)
        hint = did_you_mean(name, columns)
        if len(columns) == 1 and not self._is_header():
            hint = " It has one column only. Separate the columns with commas, semicolons or tabs."
        elif not hint and len(columns) <= _COLUMNS_LISTED and self._is_header():
            hint = f" Its columns: {', '.join(columns)}."
        return SynthError(f'{self.name} has no column "{name}" ({role}).{hint or " Check its header row."}')

    def _is_header(self) -> bool:
        """Whether the columns' names are surely names. A file without a header has a patient's row in their place."""
        top = {str(name): column.astype("str").dropna() for name, column in self.frame.head(_ROWS_SAMPLED).items()}
        if any(name.lstrip("-")[:1].isdigit() or (column == name).any() for name, column in top.items()):
            return False
        return any(column.map(parse_number).notna().sum() > len(column) / 2 for column in top.values())


def matching(name: str, columns: Sequence[str], *, patterns: bool = True) -> list[str]:
    """
    >>> matching("Lab *", ["lab a", "age"]), matching("HbA1c %", ["hba1c", "age"]), matching("bmi", ["age"])
    (['lab a'], ['hba1c'], [])
    """
    if name in columns:
        return [name]
    if patterns and "*" in name:
        return [column for column in columns if fits(column, name)]
    for key in (str.casefold, header_key):
        alike = [column for column in columns if key(column) == key(name)]
        if len(alike) == 1 and key(name):
            return alike
    return []


def fits(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern in which only `*` is special."""
    return fnmatchcase(name.casefold(), pattern.casefold().replace("[", "[[]").replace("?", "[?]"))


def read_source(path: FilePath, *, sheet: str | None = None, expected: Iterable[str] = ()) -> Source:
    """`expected` are names of columns, by which the header and the sheet are found."""
    files = (Path(path),)
    if is_typed(path):
        if sheet is not None:
            raise SynthError(f"{Path(path).name} is not a workbook, so it has no sheets. Leave out --sheet.")
        typed = read_typed(path)
        return replace(frame_source(typed.frame, files[0].name, typed.sha256, typed.labels), files=files)
    keys = set(map(header_key, expected)) - {""}
    table = read_table(path, sheet=sheet, recognise=cache(lambda text: header_key(text) in keys))
    commas = table.sheet is not None and "," in decimal_marks(
        text for text in set(table.cells.head(_ROWS_SAMPLED).to_numpy().ravel()) if "," in text
    )
    return Source(table.file, table.cells, table.sha256, table.decimal, typed_commas=commas, files=files)


def frame_source(
    frame: pd.DataFrame, name: str, sha256: str | None = None, labels: Mapping[str, Mapping[Any, str]] | None = None
) -> Source:
    frame = frame.set_axis(list(map(str, frame.columns)), axis="columns")
    if frame.columns.has_duplicates:
        raise SynthError(f'{name} has two columns named "{frame.columns[frame.columns.duplicated()][0]}". Rename one.')
    # An index with a name, or one of text, often holds the patient, and the guards must see it.
    levels = ["index"] if frame.index.inferred_type == "string" and not frame.index.name else frame.index.names
    index = {str(name): level for level, name in enumerate(levels) if name and str(name) not in frame}
    for column, level in index.items():
        frame[column] = frame.index.get_level_values(level)
    columns = {column: _ordinary(values, name) for column, values in frame.reset_index(drop=True).items()}
    frame = pd.DataFrame(columns, copy=False).set_axis(pd.RangeIndex(1, len(frame) + 1) if columns else [])
    return Source(name, frame, sha256 or _hash(frame), labels=labels or {}, index=list(index))


def _ordinary(column: pd.Series, source: str) -> pd.Series:
    """The column in a type that pandas can count and hash."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf" and not (dtype.isnative and dtype.itemsize <= 8):
        return column.astype(float if dtype.kind == "f" else dtype.newbyteorder("="))
    if dtype != np.dtype(object):
        return column
    try:
        column = column.infer_objects()
        return column.astype("str") if column.dtype == object else column
    except UnicodeError:
        raise SynthError(f'{source}: "{column.name}" is not UTF-8 text. Decode it, or remove the column.') from None


def _hash(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    for _, column in frame.items():
        digest.update(np.asarray(pd.util.hash_pandas_object(column, index=False)).tobytes())
    return digest.hexdigest()
