"""Reading a file's bytes and text, and replacing a file safely."""

import gzip
import math
import os
import tomllib
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evisynth.errors import SynthError
from evisynth.tabular.limits import MAX_BYTES, check_limit

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, decompressed if its name ends in `.gz`."""
    path = Path(path)
    try:
        check_limit(path.name, path.stat().st_size, MAX_BYTES, "bytes")
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise SynthError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    check_limit(path.name, len(data), MAX_BYTES, "bytes after decompression")
    return data


def decode(data: bytes, file: str) -> str:
    """UTF-8, UTF-16 or Windows text, with accents composed and without NULs."""
    from charset_normalizer import from_bytes

    # Nearly any bytes are valid Windows text, and the library's own ranking can prefer "âœ“" to "✓".
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise SynthError(f"{file} is not text in UTF-8, UTF-16 or the Windows encoding. Save it as UTF-8.")
    return unicodedata.normalize("NFC", str(match)).replace("\0", "")


def read_text(path: FilePath) -> str:
    return decode(read_bytes(path), Path(path).name)


def read_toml(path: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SynthError(f"{Path(path).name} is not valid TOML: {error}.") from error


def is_database(path: Path) -> bool:
    """Whether the file is a DuckDB database, as every store is."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse an output that would destroy a store or an input, or that has no folder to go to."""
    path = Path(path)
    if path.is_dir():
        raise SynthError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise SynthError(f"Cannot write {path}: there is no folder {path.parent}.")
    if is_database(path):
        raise SynthError(f"{path} is a store, and is never overwritten. Choose another name.")
    for other in map(Path, inputs):
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise SynthError(f"{path} is one of the inputs, and is never overwritten. Choose another name.")


@contextmanager
def replacing(path: FilePath, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """A scratch path to write to, which becomes `path` only once it is whole."""
    check_output(path, inputs)
    target = Path(path).resolve()
    scratch = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise SynthError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if scratch.exists():
            scratch.unlink()
