"""Compiles the SQLModel tables to `tables.sql`. After changing one, run `python -m evisynth.schema.compile`.

A new store is built from that file, because importing SQLModel takes longer than most commands do.
"""

import pkgutil
from importlib import import_module

from duckdb_sqlalchemy import Dialect
from sqlalchemy import DateTime, TypeDecorator
from sqlalchemy.schema import CreateTable
from sqlmodel import SQLModel

from evisynth.schema import tables
from evisynth.schema.version import TABLES_SQL


def compiled() -> str:
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    statements = ["-- Compiled from tables/*.py by `python -m evisynth.schema.compile`. Do not edit."]
    for _, table in sorted(SQLModel.metadata.tables.items()):
        for column in table.columns:
            # Times are plain UTC, so that they read the same in every zone and need no zone library.
            if isinstance(column.type.impl if isinstance(column.type, TypeDecorator) else column.type, DateTime):
                column.type = DateTime()
        statements.append(" ".join(str(CreateTable(table).compile(dialect=Dialect())).split()) + ";")
    return "\n".join(statements) + "\n"


if __name__ == "__main__":
    TABLES_SQL.write_text(compiled(), encoding="utf-8")
