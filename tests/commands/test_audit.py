import json
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from evisynth import Store, SynthError, audit_frontier, save_audit
from evisynth.figures.save import specification
from evisynth.workflows.charts.audit import FIGURES
from evisynth.workflows.figure import figure

# Two independent Gaussian markers, each 1 standard deviation higher in events.
TRUE_FRONTIER = NormalDist().cdf(2**0.5 / 2)
MEASURES = ["frontier", "frontier_low", "frontier_high", "achieved_ba", "auroc", "gap", "floor"]
CHANNELS = {"a": ["first", "ward"], "b": ["second"]}
HOSTILE = "<script>'\"]; [red] datum.x"


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    event = rng.random(800) < 0.3
    markers = {name: (rng.normal(size=800) + event).round(4) for name in ("first", "second")}
    return pd.DataFrame({**markers, "ward": rng.choice(["x", "y", "z"], 800), "died": np.where(event, "yes", "no")})


@pytest.fixture(scope="module")
def result(frame):
    return audit_frontier(frame.drop(columns="died"), frame["died"], channels=CHANNELS, name="ward")


@pytest.fixture
def audit(store, frame):
    frame.to_csv("ward.csv", index=False)
    return ["audit", "ward.csv", "--outcome", "died"]


def numbers(result):
    return [getattr(result, measure) for measure in MEASURES]


def test_the_interval_holds_the_known_frontier(result):
    assert result.frontier_low < TRUE_FRONTIER < result.frontier_high


def test_the_command_gives_and_stores_the_numbers_of_the_function(synth, audit, result):
    [row] = synth.rows(*audit, "--channel", "a=first,ward", "--channel", "b=sec*", "--jobs", 1)
    [stored] = synth.rows("sql", "from audits")
    assert [row[measure] for measure in MEASURES] == [stored[measure] for measure in MEASURES] == numbers(result)
    assert [each["channel"] for each in synth.rows("sql", "from audit_channels")] == ["a", "b", "a+b"]


def test_the_output_leads_with_the_decision_and_a_second_run_gets_a_new_name(synth, store, audit, result):
    save_audit(store, result)
    output = synth(*audit, "--channel", "a=first,ward", "--channel", "b=second")
    assert output.stdout.strip().startswith(result.sentence)
    assert "Read as category: ward (3)" in output.stderr
    assert store.frame("from audits")["name"].tolist() == ["ward", "ward-2"]


def test_column_order_and_category_names_change_no_number(frame, result):
    changed = frame[["ward", "died", "second", "first"]].assign(ward=frame["ward"].map({"x": "q", "y": "b", "z": "a"}))
    assert numbers(audit_frontier(changed, "died", channels=CHANNELS)) == numbers(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--category", "strok"], 'Did you mean "Stroke"'),
        (["--name", "ward"], "already has an audit"),
        (["--db", "absent/store.duckdb"], "no folder"),
        (["--db", "ward.csv"], "not an evisynth store"),
        (["--channel", "a=first"], "two or more"),
        (["--channel", "a=first", "--channel", "b=died"], "it is the outcome"),
        (["--drop", "frist"], 'Did you mean "first"'),
        (["--jobs", "0"], "number of jobs"),
    ],
)
def test_what_would_refuse_the_result_is_found_before_any_fit(
    synth, store, audit, result, monkeypatch, options, message
):
    save_audit(store, result)
    monkeypatch.setattr("evisynth.audit.run.run_audit", lambda *_, **__: pytest.fail("the work started"))
    assert message in synth(*audit, *options, status=1).stderr


def test_no_output_replaces_an_audited_file(synth, store, frame):
    (store.path.parent / "data").mkdir()
    frame.to_csv("data/ward.csv", index=False)
    synth("audit", "data/ward.csv", "--outcome", "died")
    assert "never overwritten" in synth("export", "audits", "-o", "data/ward.csv", status=1).stderr


def test_a_dry_run_gives_the_account_and_makes_no_store(synth, store, audit):
    account = {row["column"]: row["read_as"] for row in synth.rows(*audit, "--dry-run", "--drop", "second")}
    assert account == {"first": "number", "second": "left out", "ward": "category", "died": "left out"}
    assert not store.exists()


def test_a_result_that_cannot_be_stored_is_saved_and_loads_later(synth, store, audit, result, monkeypatch):
    def finish_and_lose_the_store(*_, **__):
        store.path.write_text("no longer a store")
        return result

    monkeypatch.setattr("evisynth.audit.run.run_audit", finish_and_lose_the_store)
    output = synth(*audit, "--category", "stroke", status=1)
    assert result.sentence in output.stdout
    assert 'synth audit --load "ward.audit.json"' in output.stderr
    store.path.unlink()
    synth("audit", "--load", "ward.audit.json")
    [stored] = synth.rows("sql", "from audits")
    assert [stored[column] for column in ("category", *MEASURES)] == ["Stroke", *numbers(result)]
    assert "not an audit" in synth("audit", "--load", "ward.csv", status=1).stderr
    edited = store.path.with_name("edited.json")
    edited.write_text(json.dumps(json.loads(result.to_json()) | {"frontier": "high"}))
    assert "not an audit" in synth("audit", "--load", edited, status=1).stderr
    assert len(store.frame("from audits")) == 1


def test_no_cell_of_a_patient_reaches_the_output_or_the_store(synth, store, frame):
    rows = range(len(frame))
    private = {
        "name": [f"Madeup{row} Person" for row in rows],
        "note": [f"Madeup{row} was seen on the ward" for row in rows],
        "weight": ["70 Madeupunit", *(str(60 + row % 40) for row in rows[1:])],
        "died": ["Madeup moved away", *frame["died"][1:]],
        "\x1b[31mplace": ["Madeuptown", *frame["ward"][1:]],
    }
    frame.assign(**private).to_csv("ward.csv", index=False)
    output = synth("audit", "ward.csv", "--outcome", "died", "--positive", "yes").output
    tables = store.frame("select table_name from duckdb_tables()")["table_name"]
    stored = "".join(store.frame(f"from {table}").to_csv() for table in tables)
    assert "an identifier: name" in stored
    assert "madeup" not in (output + stored).lower()
    assert "\x1b" not in output


def test_the_context_compares_the_auroc_with_each_range_of_its_own_metric(synth, store, result):
    assert result.frontier < 0.80 < result.auroc < 0.88
    rows = ["Study A 2020,t,Stroke,auroc,0.60", "Study A 2020,t,Stroke,auroc,0.70", "Study B 2021,t,Stroke,auroc,0.80"]
    rows += ["Study C 2022,t,Stroke,accuracy,0.99", "Study C 2022,u,Sepsis,auroc,0.99"]
    store.path.with_name("made-up.csv").write_text("\n".join(["study,task,category,metric,value", *rows]))
    synth("ingest", "made-up.csv")
    synth("ingest", "--published")
    save_audit(store, result, category="STROKE")
    context = store.frame("from audits_in_context").set_index(["review", "literature_metric"])
    compared = context[["tasks", "literature_low", "literature_high", "position"]]
    assert compared.loc[("default", "auroc")].tolist() == [2, 0.60, 0.80, "above"]
    assert compared.loc[("channel-ceiling", "mixed")].tolist() == [4, 0.80, 0.92, "within"]


def test_arrays_are_matched_by_position_and_a_reordered_index_is_refused(frame):
    X, y = frame[["first", "second"]], frame["died"] == "yes"
    found = audit_frontier(X.to_numpy(), y.tolist(), np.arange(800) // 2, {"a": [0], "b": [1]})
    assert (found.units, found.events, len(found.channels)) == (400, y.sum(), 3)
    with pytest.raises(SynthError, match="another order"):
        audit_frontier(X, y.sample(frac=1, random_state=0))
    with pytest.raises(SynthError, match="one value for each of the 800 rows"):
        audit_frontier(X, y[:10].to_numpy())
    with pytest.raises(SynthError, match="with drop=, or use keep="):
        audit_frontier(X.assign(copy=y), y)
    with pytest.raises(SynthError, match=r'no option "group". Did you mean "groups"'):
        audit_frontier(X, y, group=np.arange(800))
    with pytest.raises(SynthError, match="one class only"):
        audit_frontier(X, np.ma.masked_equal(y.to_numpy(), True))
    assert list(X) == ["first", "second"]


@pytest.fixture(scope="module")
def drawn_from(tmp_path_factory, result):
    store = Store(tmp_path_factory.mktemp("figures") / "evidence.duckdb")
    save_audit(store, result)
    save_audit(store, result, name=HOSTILE)
    return store


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_draws_the_audits_asked_for_and_keeps_their_names_as_text(drawn_from, tmp_path, name):
    figure(drawn_from, name, tmp_path / "figure.svg")
    svg = (tmp_path / "figure.svg").read_text()
    assert "&lt;script&gt;" in svg
    assert "<script>" not in svg
    assert "datum.x" not in json.dumps(specification(figure(drawn_from, name, names=["ward"])))


def test_the_frontier_figure_prints_the_stored_value_and_the_converted_band(drawn_from, tmp_path, result):
    figure(drawn_from, "frontier", tmp_path / "figure.svg")
    svg = (tmp_path / "figure.svg").read_text()
    assert f"{result.frontier:.3f} ({result.frontier_low:.3f} to" in svg
    assert "(0.71 to 0.80)" in svg
