"""Tables to CSV, TSV, XLSX and Parquet files, in which text stays text."""

import gzip
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath, replacing
from evisynth.tabular.text import plain_rows, write_csv

_SHEET_ROWS, _SHEET_CELL_LENGTH = 1_048_575, 32_767
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def write_table(frame: pd.DataFrame, path: FilePath, *, inputs: Iterable[FilePath] = (), sheet: str = "table") -> None:
    """Write the format that the suffix names, whole or not at all, and never over a store or one of `inputs`."""
    name = Path(path).name.lower()
    if name.endswith(".xlsx"):
        return write_workbook({sheet: frame}, path, inputs=inputs)
    delimiter = _DELIMITERS.get(Path(name.removesuffix(".gz")).suffix)
    if not delimiter and not name.endswith(".parquet"):
        raise SynthError(f"Cannot tell the format of {path}. End its name in .csv, .tsv, .xlsx or .parquet.")
    with replacing(path, inputs) as scratch:
        if not delimiter:
            return frame.to_parquet(scratch, index=False)
        raw = gzip.open(scratch, "wb") if name.endswith(".gz") else scratch.open("wb")  # noqa: SIM115
        # Excel needs the byte-order mark to show accents; a file of plain ASCII is better off without it.
        with io.TextIOWrapper(raw, encoding="utf-8" if _is_ascii(frame) else "utf-8-sig", newline="") as file:
            return write_csv(file, list(map(str, frame.columns)), plain_rows(frame), delimiter)


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: FilePath, *, inputs: Iterable[FilePath] = ()) -> None:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True, "in_memory": True}
    options |= {"remove_timezone": True}
    content = io.BytesIO()
    with Workbook(content, {**options, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        bold = book.add_format({"bold": True})
        for name, frame in sheets.items():
            if len(frame) > _SHEET_ROWS:
                raise SynthError(f"{name} has more rows than a worksheet holds. Write CSV or Parquet instead.")
            sheet = book.add_worksheet(name[:31])
            sheet.add_write_handler(str, _write_text)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(frame.columns), 16)
            sheet.write_row(0, 0, list(map(str, frame.columns)), bold)
            for place, row in enumerate(plain_rows(frame), start=1):
                sheet.write_row(place, 0, row)
    with replacing(path, inputs) as scratch:
        scratch.write_bytes(content.getvalue())


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    if len(text) > _SHEET_CELL_LENGTH:
        raise SynthError(f"Row {row + 1} has more text than a worksheet's cell holds. Write CSV or Parquet instead.")
    return int(sheet.write_string(row, column, text, *style))


def _is_ascii(frame: pd.DataFrame) -> bool:
    texts = frame.select_dtypes(exclude=["number", "bool"])
    return all(str(name).isascii() for name in frame) and all(str(cell).isascii() for cell in texts.to_numpy().flat)
