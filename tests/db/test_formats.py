"""A store of each format, as that version wrote it from the made-up files in docs/examples. Never write one again."""

import gzip
from pathlib import Path

import duckdb
import pytest

from evisynth import Store
from evisynth.schema.version import FORMAT_VERSION

STORES = sorted(Path(__file__).parent.glob("format-*.duckdb.gz"))


def unpacked(packed, path):
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


@pytest.mark.parametrize("packed", STORES, ids=lambda path: path.name)
def test_a_stored_file_opens_whole(packed, synth, store, tmp_path):
    unpacked(packed, store.path)
    with duckdb.connect(unpacked(packed, tmp_path / "as_written.duckdb"), read_only=True) as written:
        views = [name for (name,) in written.sql("select view_name from duckdb_views() where not internal").fetchall()]
        for view in views:
            columns = ", ".join(f'"{name}"' for name in written.sql(f"from {view}").columns)
            query = f"select {columns} from {view} order by all"
            with store.read() as db:
                assert db.rows(query).values == written.sql(query).fetchall() != [], view

    # Counted from the example files.
    held = "select (select count(*) from records) as records, count(*) as results, max(value) as best from observations"
    assert synth.rows("sql", f"{held} where review = 'default'") == [{"records": 27, "results": 13, "best": 0.82}]
    assert synth.rows("meta")[0]["studies"] == 8
    synth("remove", "extraction.csv", "--review", "default")


def test_tables_and_views_change_only_with_the_format(store, tmp_path):
    def schema(store):
        with store.read() as db:
            return db.rows(
                """select table_name, column_name, data_type, is_nullable from duckdb_columns() where not internal
                   order by table_name, column_index"""
            ).values

    with store.write():
        pass
    packed = Path(__file__).with_name(f"format-{FORMAT_VERSION}.duckdb.gz")
    assert schema(store) == schema(Store(unpacked(packed, tmp_path / "written.duckdb")))
