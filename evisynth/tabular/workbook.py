"""A workbook's sheets to grids."""

import datetime
import io
import re
import unicodedata
import zipfile
import zlib

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evisynth.errors import SynthError, did_you_mean
from evisynth.tabular.grid import Grid
from evisynth.tabular.limits import MAX_BYTES, MAX_WORKBOOK_CELLS, check_limit

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, file: str, sheet: str | None = None) -> list[Grid]:
    """The named sheet, or every visible one that is not empty."""
    try:
        if data.startswith(_ZIP):
            _check_size(data, file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = not file.lower().endswith(".ods")  # calamine cannot list them there
        grids = [_grid(book, name, merges) for name in _chosen(book, sheet, file)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise SynthError(f"{file} cannot be read as a workbook ({error}). Save it again as XLSX or CSV.") from error
    grids = [grid for grid in grids if grid.cells.size]
    if not grids:
        raise SynthError(f"{file}{f' [{sheet}]' if sheet else ''} is empty.")
    return grids


def _chosen(book: CalamineWorkbook, sheet: str | None, file: str) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = [each.name for each in sheets]
    matches = [name for name in names if name.strip().casefold() == sheet.strip().casefold()]
    if not matches:
        raise SynthError(f'{file} has no sheet "{sheet}".{did_you_mean(sheet, names)} Its sheets: {", ".join(names)}.')
    return [sheet if sheet in matches else matches[0]]


def _check_size(data: bytes, file: str) -> None:
    """Calamine fills the whole rectangle out to the farthest value, so one stray cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        check_limit(file, sum(part.file_size for part in parts), MAX_BYTES, "bytes after decompression")
        cells = 0
        for part in parts:
            if "worksheets/" in part.filename and part.filename.endswith(".xml"):
                xml = archive.read(part)
                letters = set(re.findall(rb' r="([A-Z]{1,3})[0-9]+"[^>/]*>', xml))
                last_row = re.match(rb' r="[A-Z]*([0-9]{1,9})"', xml[xml.rfind(b' r="', 0, xml.rfind(b"c>")) :][:30])
                if letters and last_row:
                    farthest = max(letters, key=lambda each: (len(each), each))
                    columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(farthest)))
                    cells += columns * int(last_row[1])
        check_limit(file, cells, MAX_WORKBOOK_CELLS, "cells in a workbook")


def _grid(book: CalamineWorkbook, name: str, merges: bool) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = sheet.to_python(skip_empty_area=False)
    columns = {
        place: pd.array([_text(value) for value in values], dtype="str")
        for place, values in enumerate(zip(*rows, strict=True))
    }
    merged = [(top + 1, left, bottom + 1, right) for (top, left), (bottom, right) in sheet.merged_cell_ranges or []]
    return Grid(pd.DataFrame(columns, index=pd.RangeIndex(1, len(rows) + 1)), name, merged)


def _text(value: object) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).replace("\0", "").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
