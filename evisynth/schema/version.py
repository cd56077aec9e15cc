"""The format of the store. Raising it takes a step in `db/migrations.py`."""

FORMAT_VERSION = 1
STORAGE_COMPATIBILITY = "v1.4.0"
