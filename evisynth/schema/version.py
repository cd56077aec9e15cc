"""The format of the store. Raising it takes a step in `db/migrations.py`."""

from pathlib import Path

TABLES_SQL = Path(__file__).with_name("tables.sql")
FORMAT_VERSION = 1
STORAGE_COMPATIBILITY = "v1.4.0"
