"""Building a store's tables and views from the schema."""

import duckdb

from evisynth.schema.version import FORMAT_VERSION, TABLES_SQL
from evisynth.schema.view import load_views


def create_schema(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(TABLES_SQL.read_text(encoding="utf-8"))
    connection.execute(f"insert into store_format values ({FORMAT_VERSION})")
    create_views(connection)


def create_views(connection: duckdb.DuckDBPyConnection) -> None:
    for view in load_views():
        connection.execute(f"create or replace view {view.name} as {view.select}")
        columns = connection.sql(f"from {view.name}").columns
        comments = [f"comment on view {view.name} is {_literal(view.description)}"]
        comments += [
            f'comment on column {view.name}."{column}" is {_literal(comment)}'
            for column, comment in zip(columns, view.column_comments, strict=True)
        ]
        connection.execute(";".join(comments))


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
