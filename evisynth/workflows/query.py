"""Reading the store through its views."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from evisynth.db.connection import Connection, Rows
from evisynth.db.store import Store
from evisynth.errors import SynthError, did_you_mean
from evisynth.schema.vocabulary import AUDIT_TABLES
from evisynth.tabular.files import FilePath

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def _answering(store: Store, query: str) -> Iterator[Connection]:
    with store.read() as db:
        try:
            kinds = [statement.type.name for statement in duckdb.extract_statements(query)]
            if len(kinds) != 1 or kinds[0] not in ("SELECT", "EXPLAIN"):
                raise SynthError("Give one SELECT statement: SQL here is read-only. `synth tables` lists the views.")
            yield db
        except duckdb.PermissionException as error:
            raise SynthError("SQL reads the store alone, and no other file. `synth export` writes tables.") from error
        except duckdb.Error as error:
            raise SynthError(f"The query failed. {error}") from error


def sql(store: Store, query: str) -> pd.DataFrame:
    """The result of one read-only query."""
    with _answering(store, query) as db:
        return db.frame(query)


def sql_rows(store: Store, query: str) -> Rows:
    with _answering(store, query) as db:
        return db.rows(query)


def _view_names(db: Connection, wanted: Sequence[str]) -> list[str]:
    views = db.column("select view_name from duckdb_views() where not internal order by 1")
    for name in wanted:
        if name.lower() not in views:
            raise SynthError(f'There is no view "{name}".{did_you_mean(name, views)} `synth tables` lists them.')
    return [name.lower() for name in wanted] or views


def describe_views(store: Store, views: Sequence[str] = ()) -> Rows:
    """Each column of the named views, or of all, with its meaning."""
    with store.read() as db:
        names = _view_names(db, views)
        rows = db.rows(
            """select view_name as view, column_name as "column", data_type as type, columns.comment as meaning,
                      views.comment as description
               from duckdb_views() as views join duckdb_columns() as columns on table_oid = view_oid
               where not views.internal order by view_name, column_index"""
        )
    return Rows(rows.columns, [row for row in rows.values if row[0] in names])


def input_files(store: Store) -> list[Path]:
    """The store and the files that it was filled from, none of which an output may replace."""
    with store.read() as db:
        audited = "".join(
            f" union select unnest(string_split(source, chr(10))) from {table}" for table, _ in AUDIT_TABLES.values()
        )
        files = db.column(f"select file from source union select file from search{audited}")
    return [store.path, *(store.path.resolve().parent / file for file in files)]


def export(
    store: Store, output: FilePath, *, views: Sequence[str] = (), query: str | None = None, suffix: str = "csv"
) -> list[Path]:
    """Write views, or a query's result, and return the files.

    One table goes to a CSV, TSV, XLSX or Parquet file. Several go to a workbook, or to a folder as `suffix` files.
    With neither `views` nor `query`, every view that has rows is written.
    """
    from evisynth.tabular.write import write_table, write_workbook

    if query and views:
        raise SynthError("Name views or give a query, not both.")
    if query:
        tables = {"query": sql(store, query)}
    else:
        with store.read() as db:
            tables = {name: db.frame(f"from {name}") for name in _view_names(db, views)}
        tables = {name: table for name, table in tables.items() if views or len(table)}
    if not tables:
        raise SynthError("The store is empty, so there is nothing to export.")

    output, inputs = Path(output), input_files(store)
    if output.suffix.lower() == ".xlsx":
        write_workbook(tables, output, inputs=inputs)
        return [output]
    if output.suffix and not output.is_dir():
        if len(tables) > 1:
            raise SynthError(f"{output} can hold one table. Name one view, or export to a folder or an .xlsx file.")
        write_table(next(iter(tables.values())), output, inputs=inputs)
        return [output]
    output.mkdir(parents=True, exist_ok=True)
    files = {output / f"{name}.{suffix}": table for name, table in tables.items()}
    for file, table in files.items():
        write_table(table, file, inputs=inputs)
    return list(files)
