"""Building a store's tables and views from the schema."""

import pkgutil
from importlib import import_module

import duckdb

from evisynth.schema import tables
from evisynth.schema.version import FORMAT_VERSION
from evisynth.schema.view import load_views


def table_definitions() -> dict[str, str]:
    """The `create table` statement of each SQLModel table."""
    from duckdb_sqlalchemy import Dialect
    from sqlalchemy import DateTime, TypeDecorator
    from sqlalchemy.schema import CreateTable
    from sqlmodel import SQLModel

    modules = [import_module(f"{tables.__name__}.{module.name}") for module in pkgutil.iter_modules(tables.__path__)]
    # SQLModel's metadata is global, and may hold the tables of the program that imports us.
    ours = [
        model.__table__
        for module in modules
        for model in vars(module).values()
        if isinstance(model, type) and issubclass(model, SQLModel) and hasattr(model, "__table__")
    ]
    for column in (column for table in ours for column in table.columns):
        # Times are plain UTC, so that they read the same in every zone and need no zone library.
        if isinstance(column.type.impl if isinstance(column.type, TypeDecorator) else column.type, DateTime):
            column.type = DateTime()
    return {table.name: str(CreateTable(table).compile(dialect=Dialect())) for table in ours}


def create_schema(connection: duckdb.DuckDBPyConnection) -> None:
    for definition in table_definitions().values():
        connection.execute(definition)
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
