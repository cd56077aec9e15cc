"""Files whose columns carry their own types: Parquet, SAS, Stata and SPSS."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath, read_bytes
from evisynth.tabular.limits import check_shape

_FORMATS = {
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".xpt": "SAS transport",
    ".sas7bdat": "SAS",
    ".dta": "Stata",
    ".sav": "SPSS",
    ".zsav": "SPSS",
}
TYPED_SUFFIXES = tuple(_FORMATS)
_XPT_RECORD = 80
_READSTAT = {"SAS transport": "read_xport", "SAS": "read_sas7bdat", "Stata": "read_dta", "SPSS": "read_sav"}


@dataclass(frozen=True, repr=False)
class TypedTable:
    frame: pd.DataFrame
    labels: dict[str, dict[Any, str]]  # by column, the label of each code
    sha256: str


def _format(path: FilePath) -> str | None:
    return _FORMATS.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)


def is_typed(path: FilePath) -> bool:
    return _format(path) is not None


def read_typed(path: FilePath) -> TypedTable:
    """The file's columns with their types. Values that the file declares as missing are NaN."""
    data, file, kind = read_bytes(path), Path(path).name, str(_format(path))
    frame, labels = (_parquet(data, file), {}) if kind == "Parquet" else _readstat(data, file, kind)
    return TypedTable(frame, labels, hashlib.sha256(data).hexdigest())


def _parquet(data: bytes, file: str) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        reader = parquet.ParquetFile(pa.BufferReader(data))
        check_shape(file, reader.metadata.num_rows, reader.metadata.num_columns)
        # As floats, which is how pandas holds whole numbers with gaps, long identifiers would lose digits and merge.
        whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
        frame: pd.DataFrame = reader.read().to_pandas(date_as_object=False, types_mapper=whole.get)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise SynthError(f"{file} cannot be read as a Parquet file ({error}).") from error
    return frame


def _readstat(data: bytes, file: str, kind: str) -> tuple[pd.DataFrame, dict[str, dict[Any, str]]]:
    import pyreadstat

    if kind == "SAS transport" and len(data) % _XPT_RECORD:  # it gives no count of its rows to check against
        raise SynthError(f"{file} cannot be read as a {kind} file: it is cut short, or of another format.")
    read = getattr(pyreadstat, _READSTAT[kind])
    try:
        shape = read(io.BytesIO(data), metadataonly=True)[1]
        check_shape(file, shape.number_rows or 0, shape.number_columns)
        frame, about = read(io.BytesIO(data), dates_as_pandas_datetime=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise SynthError(f"{file} cannot be read as a {kind} file ({error}).") from error
    return frame, about.variable_value_labels
