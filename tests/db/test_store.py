import subprocess
import sys
from datetime import datetime

import duckdb
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from evisynth import Store, SynthError
from evisynth.db import migrations, store as store_module
from evisynth.schema.compile import compiled
from evisynth.schema.version import TABLES_SQL


@pytest.fixture
def started(store):
    with store.write() as db:
        db.add_review("first")
    return store


def test_a_read_creates_no_store(synth, store):
    for command in (["sql", "select 1"], ["tables"], ["export", "-o", "out"], ["study", "list"], ["remove", "x"]):
        assert "There is no store" in synth(*command, status=1).stderr
    assert not any(store.path.parent.iterdir())


def test_a_failed_write_leaves_nothing(started):
    def fail():
        with started.write() as db:
            db.add_review("second")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert started.review() == "first"


def test_a_file_that_is_no_store_is_left_alone(store):
    store.path.write_text("study,auc\n")
    with pytest.raises(SynthError, match="not an evisynth store"), store.write():
        pass
    assert store.path.read_text() == "study,auc\n"

    duckdb.connect("other.duckdb").execute("create table mine as select 1").close()
    with pytest.raises(SynthError, match="not an evisynth store"):
        Store("other.duckdb").frame("select 1")


def test_a_truncated_store_gets_a_message(started):
    started.path.write_bytes(started.path.read_bytes()[:20_000])
    with pytest.raises(SynthError, match="Cannot read"):
        started.frame("from observations")


def test_a_newer_format_is_refused(started):
    with started.write() as db:
        db.execute("update store_format set version = 99")
    with pytest.raises(SynthError, match="format 99, from a newer evisynth"):
        started.frame("select 1")


def test_a_store_that_another_process_holds_gets_a_message(started):
    code = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", code, started.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        with pytest.raises(SynthError, match="in use by another process"):
            Store(started.path, wait=0.1).frame("select 1")


def test_an_older_store_is_backed_up_and_migrated(started, monkeypatch):
    old = store_module.FORMAT_VERSION
    monkeypatch.setattr(store_module, "FORMAT_VERSION", old + 1)
    monkeypatch.setitem(
        migrations.STEPS, old, lambda connection: connection.execute("insert into review values ('new')")
    )
    assert started.frame("select name from review order by 1").name.tolist() == ["first", "new"]
    with duckdb.connect(f"{started.path}.format{old}.backup") as backup:
        assert backup.sql("select name, version from review, store_format").fetchall() == [("first", old)]


def test_a_fraction_never_goes_into_a_whole_number(started):
    with pytest.raises(ValueError, match="whole numbers"), started.write() as db:
        db.insert("study", pd.DataFrame({"study_key": [3.7], "review": "first", "name": "A"}))


def test_reviews_are_never_pooled(started):
    with started.write() as db:
        db.add_review("second")
    with pytest.raises(SynthError, match="first, second"):
        started.review()
    with started.write() as db:
        db.add_review(None)
    assert started.review() == "default"


def test_text_floats_and_times_come_back_exactly(started):
    @given(st.text(), st.floats(allow_nan=False), st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)))
    def round_trip(text, number, time):
        db.execute("delete from observation; delete from source")
        keys = {"source_id": [1], "source_row": 2, "observation_id": 1, "source_column": "", "metric": "auroc"}
        db.insert("observation", pd.DataFrame({**keys, "label": text, "value": number, "se": float("nan")}))
        about = dict.fromkeys(["review", "file", "content_hash", "mapping"], "")
        db.insert("source", pd.DataFrame({"source_id": [1], **about, "ingested_at": time}))
        stored = db.rows("select label, value, se, ingested_at from observation, source").values
        assert stored == [(text, number, None, time)]

    with started.write() as db:
        round_trip()


def test_a_new_store_has_the_tables_that_the_models_define():
    def created(statements):
        return duckdb.connect().execute(statements).sql("select sql from duckdb_tables() order by 1").fetchall()

    assert created(TABLES_SQL.read_text()) == created(compiled()), "Run `python -m evisynth.schema.compile`"
