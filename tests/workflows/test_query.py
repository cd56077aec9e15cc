from pathlib import Path

import pandas as pd
import pytest

from evisynth.tabular.table import read_table

HOSTILE = "=1+1 <script> '; drop table observation; [red] \x1b[2J"


@pytest.fixture
def filled(synth):
    Path("sheet.csv").write_text(f"study,auc,n\n{HOSTILE},0.123456789012,\nB,0.8,100\n")
    synth("ingest", "sheet.csv")
    return synth


def test_json_has_full_precision_and_nulls(filled):
    assert filled.rows("sql", "select value, n, 'nan'::double as x, 0.5 as d from observations") == [
        {"value": 0.123456789012, "n": None, "x": None, "d": 0.5},
        {"value": 0.8, "n": 100, "x": None, "d": 0.5},
    ]


def test_no_escape_reaches_the_terminal(filled):
    assert "[red] \\x1b[2J" in filled("sql", "select study from observations").stdout


@pytest.mark.parametrize(
    "query",
    [
        "delete from observation",
        "select 1; drop view observations",
        "copy observation to 'stolen.csv'",
        "from read_csv('sheet.csv')",
        "select * from glob('*')",
        "attach 'other.duckdb'",
        "set enable_external_access = true",
        "explain analyze delete from observation",
        "selec 1",
    ],
)
def test_sql_changes_nothing_and_reads_no_other_file(filled, query):
    filled("sql", query, status=1)
    assert sorted(path.name for path in Path().iterdir()) == ["evidence.duckdb", "sheet.csv"]
    assert filled.rows("sql", "select count(*) as n from observations") == [{"n": 2}]


def test_every_column_of_every_view_says_what_it_means(filled):
    described = filled.rows("tables")
    assert {"observations", "records", "audits_in_context"} <= {row["view"] for row in described}
    assert all(row["meaning"] and row["description"] for row in described)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_exported_view_keeps_its_text(filled, suffix):
    filled("export", "observations", "-o", f"out.{suffix}")
    table = pd.read_parquet("out.parquet") if suffix == "parquet" else read_table(f"out.{suffix}").cells
    assert table.study.tolist() == [HOSTILE, "B"]


def test_exported_observations_can_be_ingested_again(filled):
    filled("export", "observations", "-o", "out.csv")
    filled("ingest", "out.csv", "--db", "second.duckdb")
    query = "select study, metric, value, n from observations"
    assert filled.rows("sql", query, "--db", "second.duckdb") == filled.rows("sql", query)


def test_a_folder_gets_the_views_that_have_rows(filled):
    filled("export", "-o", "tables")
    written = {path.name for path in Path("tables").iterdir()}
    assert "observations.csv" in written
    assert "audits.csv" not in written


def test_an_export_never_overwrites_an_input_or_a_store(filled):
    Path("alias.csv").symlink_to("evidence.duckdb")
    before = Path("sheet.csv").read_bytes()
    assert "one of the inputs" in filled("export", "observations", "-o", "sheet.csv", status=1).stderr
    assert "is a store" in filled("export", "observations", "-o", "alias.csv", status=1).stderr
    assert Path("sheet.csv").read_bytes() == before
