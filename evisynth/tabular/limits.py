"""The largest input that is read. Past these comes a refusal, before the memory is spent."""

from evisynth.errors import SynthError

MAX_BYTES = 1_000_000_000  # on disk, and after decompression
MAX_ROWS = 10_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 250_000_000
MAX_WORKBOOK_CELLS = 30_000_000
MAX_CELL_LENGTH = 1_000_000


def check_limit(file: str, found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise SynthError(f"{file} is past the limit of {limit:,} {unit}. Split it, or keep only what you need.")


def check_shape(file: str, rows: int, columns: int) -> None:
    check_limit(file, rows, MAX_ROWS, "rows")
    check_limit(file, columns, MAX_COLUMNS, "columns")
    check_limit(file, rows * columns, MAX_CELLS, "cells")
