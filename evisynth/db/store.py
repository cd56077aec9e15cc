"""The store: one DuckDB file, opened for one transaction at a time."""

from __future__ import annotations

import os
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from evisynth.db.connection import Connection, Parameters
from evisynth.errors import SynthError
from evisynth.schema.version import FORMAT_VERSION, STORAGE_COMPATIBILITY
from evisynth.tabular.files import FilePath, is_database

if TYPE_CHECKING:
    import pandas as pd

# Nothing that runs in a store, least of all a user's SQL, may reach other files or the network.
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "storage_compatibility_version": STORAGE_COMPATIBILITY,
    "temp_directory": "",
    "default_block_size": 16384,  # with the usual 256 KB for each table and index, a small store takes 14 MB
    "enable_external_access": False,
    "lock_configuration": True,
}
_HELD = ("Could not set lock", "different configuration", "used by another process", "already open")


class Store:
    """The file at `path`, else at `SYNTH_DB`, else `evidence.duckdb`. The first write creates it.

    `wait` is how many seconds to wait for any one process to let go of it.
    """

    def __init__(self, path: FilePath | None = None, *, wait: float = 15.0) -> None:
        self.path = Path(path or os.environ.get("SYNTH_DB") or "evidence.duckdb").expanduser()
        self.wait = wait

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def exists(self) -> bool:
        return self.path.exists()

    def frame(self, sql: str, parameters: Parameters = None) -> pd.DataFrame:
        with self.read() as db:
            return db.frame(sql, parameters)

    def review(self, name: str | None = None) -> str:
        with self.read() as db:
            return db.review(name)

    def relative(self, path: FilePath) -> str:
        """A file's name in the store. It is relative, so that a project's folder can move."""
        file, folder = Path(path).resolve(), self.path.resolve().parent
        return Path(os.path.relpath(file, folder) if file.anchor == folder.anchor else file).as_posix()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if not self.exists():
            raise SynthError(f"There is no store at {self.path}. Give --db, or start one with `synth ingest`.")
        with self._explained("read"), closing(self._open(read_only=True)) as connection:
            yield Connection(connection)

    @contextmanager
    def snapshot(self) -> Iterator[Store]:
        """The store as it is now, for many reads in a row. No write comes between them, so none is done twice."""
        with self.read() as db:
            yield _Snapshot(self.path, db.remembering())

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, whole or absent. It locks every other process out, so compute beforehand."""
        with self._explained("write to"):
            if not self.exists():
                self._create()
            with closing(self._open(read_only=False)) as connection:
                connection.begin()
                yield Connection(connection)
                connection.commit()

    def check_writable(self) -> None:
        """Fail now, before long work, if its result could not be stored. Creates nothing."""
        folder = self.path.resolve().parent
        if not folder.is_dir():
            raise SynthError(f"Cannot write to {self.path}: there is no folder {folder}.")
        if not os.access(folder, os.W_OK):
            raise SynthError(f"Cannot write to {self.path}: its folder is read-only.")
        if self.exists():
            with self.write():
                pass

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (duckdb.OperationalError, duckdb.FatalException, duckdb.SerializationException) as error:
            raise SynthError(f"Cannot {action} {self.path}, so nothing was changed. {error}") from error

    def _create(self) -> None:
        """Build the store under another name, so that no process ever sees half of one."""
        from evisynth.db.create import create_schema

        self.check_writable()
        target = self.path.resolve()
        scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.new")
        try:
            with closing(duckdb.connect(scratch, config=_CONFIG)) as connection:
                connection.begin()
                create_schema(connection)
                connection.commit()
                connection.execute("checkpoint")
            try:
                os.link(scratch, target)  # unlike a rename, it never replaces another process's new store
            except OSError:
                if not target.exists():  # a file system without links
                    scratch.rename(target)
        finally:
            scratch.unlink(missing_ok=True)
            Path(f"{scratch}.wal").unlink(missing_ok=True)

    def _open(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        connection = self._connect(read_only=read_only)
        try:
            version = self._version(connection)
        except BaseException:
            connection.close()
            raise
        if version == FORMAT_VERSION:
            return connection
        connection.close()
        self._migrate(version)
        return self._open(read_only=read_only)

    def _connect(self, *, read_only: bool) -> duckdb.DuckDBPyConnection:
        if not is_database(self.path):  # DuckDB would open a CSV file as if it were a database
            raise self._no_store()
        holder, deadline = None, 0.0
        while True:
            try:
                return duckdb.connect(self.path.resolve(), read_only=read_only, config=_CONFIG)
            except duckdb.Error as error:
                if not any(sign in str(error) for sign in _HELD):
                    raise
                # The error names the holder. While that changes, the store is busy and not stuck.
                if str(error) != holder:
                    holder, deadline = str(error), time.monotonic() + self.wait
                elif time.monotonic() > deadline:
                    raise SynthError(
                        f"{self.path} is in use by another process, so nothing was changed. "
                        "Wait for it, or close the notebook or program that holds the store."
                    ) from error
                time.sleep(random.uniform(0.02, 0.1))

    def _version(self, connection: duckdb.DuckDBPyConnection) -> int:
        try:
            [(version,)] = connection.execute("select version from store_format").fetchall()
        except (duckdb.CatalogException, duckdb.BinderException, ValueError) as error:
            raise self._no_store() from error
        if version > FORMAT_VERSION:
            raise SynthError(
                f"{self.path} has format {version}, from a newer evisynth; this one reads format {FORMAT_VERSION}. "
                "Upgrade evisynth. The store was not changed."
            )
        return int(version)

    def _no_store(self) -> SynthError:
        return SynthError(f"{self.path} is not an evisynth store, and was left as it is. Check --db.")

    def _migrate(self, version: int) -> None:
        from evisynth.db.migrations import migrate

        with closing(self._connect(read_only=False)) as connection:
            connection.execute("checkpoint")
        shutil.copy2(self.path, f"{self.path}.format{version}.backup")
        with closing(self._connect(read_only=False)) as connection:
            migrate(connection, self._version(connection), FORMAT_VERSION)


class _Snapshot(Store):
    def __init__(self, path: Path, db: Connection) -> None:
        super().__init__(path)
        self._db = db

    @contextmanager
    def read(self) -> Iterator[Connection]:
        yield self._db
