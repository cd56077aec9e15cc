"""Bringing a store of an older format up to date."""

from collections.abc import Callable

import duckdb

from evisynth.db.create import create_views

# The step from each format to the next. A step rebuilds the tables that change; the views are made anew afterwards.
STEPS: dict[int, Callable[[duckdb.DuckDBPyConnection], None]] = {}


def migrate(connection: duckdb.DuckDBPyConnection, stored: int, current: int) -> None:
    """Run every step from format `stored` to `current` in one transaction."""
    connection.begin()
    for version in range(stored, current):
        STEPS[version](connection)
    connection.execute(f"delete from store_format; insert into store_format values ({current})")
    create_views(connection)
    connection.commit()
