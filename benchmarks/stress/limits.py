"""Files past each limit, given to each reader under a cap on memory and time."""

import gzip
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import xlsxwriter
from pyarrow import parquet

from benchmarks.stress.project import STORE, Trial, run
from evisynth.tabular import limits

_CAPPED = ["prlimit", "--data=3000000000", "timeout", "20"]
_HEADER = "study,auc,title\n"
_READERS = ["ingest {}", "screen import {}", "audit {} --outcome auc"]


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    with (folder / "bytes.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    yield "file size", folder / "bytes.csv"
    (folder / "packed.csv.gz").write_bytes(gzip.compress(b"a,1,b\n" * 10**7) * 100)
    yield "size after decompression, gzip", folder / "packed.csv.gz"
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, _HEADER.strip().split(","))
        sheet.write(1_000_000, 16_000, "stray")
    yield "cells, XLSX", folder / "far.xlsx"
    packed = zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with packed, packed.open("xl/sharedStrings.xml", "w") as part:
        for _ in range(limits.MAX_BYTES // 10**7 + 1):
            part.write(b" " * 10**7)
    yield "size after decompression, XLSX", folder / "packed.xlsx"
    texts = {
        "rows": _HEADER + "a,1,b\n" * limits.MAX_ROWS,
        "columns": _HEADER.strip() + ",x" * limits.MAX_COLUMNS + "\na,1,b" + ",1" * limits.MAX_COLUMNS,
        "cell length": _HEADER + "a,1," + "b" * (limits.MAX_CELL_LENGTH + 1),
    }
    for name, text in texts.items():
        (folder / "text.csv").write_text(text)
        yield name, folder / "text.csv"
    parquet.write_table(pa.table({"auc": np.zeros(limits.MAX_ROWS + 1, "int8")}), folder / "rows.parquet")
    yield "rows, Parquet", folder / "rows.parquet"


def trials(folder: Path) -> Iterator[Trial]:
    for name, file in _files(folder):
        trial, runs, slowest = Trial(f"Past the limit on {name}"), 0, 0.0
        for reader in _READERS[-1:] if file.suffix == ".parquet" else _READERS:
            began = time.monotonic()
            done = run(reader.format(file.name), folder, through=_CAPPED)
            runs, slowest = runs + 1, max(slowest, time.monotonic() - began)
            if done.returncode != 1 or "past the limit" not in done.stderr or (folder / STORE).exists():
                trial.faults.append(f"{reader} on {name}: status {done.returncode}. {done.stderr[-300:]}")
        trial.counts[f"refused within {slowest:.1f} s"] = runs
        yield trial
