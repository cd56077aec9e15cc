"""Sheets in the store. The studies here are made up."""

import shutil
from pathlib import Path

import pytest

SHEET = "Study,Model,AUC,N,Site\nA 2020,XGBoost,0.8,100,north\nB 2021,LASSO logistic,0.7,200,\nC 2022,,0.6,300,south\n"


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def column(synth, query):
    return [next(iter(row.values())) for row in synth.rows("sql", query)]


@pytest.fixture
def ingested(synth):
    synth("ingest", write("sheet.csv", SHEET))
    return synth


def test_a_sheet_is_stored_with_its_families_places_and_other_columns(ingested):
    assert ingested.rows("sql", "select study, year, model, model_family, source_file, source_row from observations")[
        1
    ] == {
        "study": "B 2021",
        "year": 2021,
        "model": "LASSO logistic",
        "model_family": "logistic_regression",
        "source_file": "sheet.csv",
        "source_row": 3,
    }
    assert column(ingested, "select source_row || field || value from observation_fields") == [
        "2Sitenorth",
        "4Sitesouth",
    ]


def test_all_problems_are_listed_and_nothing_is_stored(synth, store):
    write("bad.csv", SHEET.replace("0.8", "1.83").replace("200", "n/a (see text)"))
    assert synth("ingest", "bad.csv", status=1).stderr.splitlines() == [
        "Error: bad.csv: 2 problems, nothing was stored",
        '  row 2, "AUC": 1.83 is above 1',
        '  row 3, "N": "n/a (see text)" is not a count',
        "Correct them, or add --skip-invalid to store the other 1 row.",
    ]
    assert not store.exists()
    assert "row 3" in synth("ingest", "bad.csv", "--skip-invalid").stderr
    assert column(synth, "select study from observations") == ["C 2022"]


def test_the_same_sheet_twice_changes_nothing(ingested):
    before = ingested.rows("sql", "from observations, sources")
    assert "nothing changed" in ingested("ingest", Path("sheet.csv").resolve()).stdout
    assert ingested.rows("sql", "from observations, sources") == before


def test_an_edited_sheet_replaces_its_own_rows_and_says_what_changed(ingested):
    ingested("ingest", write("other.csv", "Study,AUC\nZ 2019,0.9\n"))
    write(
        "sheet.csv",
        SHEET.replace("A 2020,XGBoost,0.8,100,north\n", "").replace("0.7", "0.75") + "D 2023,,0.65,,\nE 2023,,0.66,,\n",
    )
    said = ingested("ingest", "sheet.csv").stdout
    assert "2 added, 1 changed, 1 removed, 1 as before" in said
    assert "changed row 2 (B 2021): value 0.7 → 0.75" in said
    assert sorted(column(ingested, "select value from observations")) == [0.6, 0.65, 0.66, 0.75, 0.9]


def test_a_corrected_mapping_replaces_the_rows(ingested):
    assert ingested.rows("ingest", "sheet.csv", "--map", "c_index=AUC")[0]["changed"] == 3
    assert column(ingested, "select metric from observations") == ["c_index"] * 3


def test_a_near_copy_needs_replace_or_add(ingested):
    write("sheet_v2.csv", SHEET + "D 2023,,0.65,,\n")
    assert "--replace sheet.csv" in ingested("ingest", "sheet_v2.csv", status=1).stderr
    ingested("ingest", "sheet_v2.csv", "--replace", "sheet.csv")
    assert column(ingested, "select source_file from observations") == ["sheet_v2.csv"] * 4
    ingested("ingest", "sheet.csv", "--add")
    assert column(ingested, "select kind from slips") == ["entered_twice"] * 3
    ingested("remove", "sheet_v2.csv")
    assert column(ingested, "select source_file from observations") == ["sheet.csv"] * 3
    assert column(ingested, "select kind from slips") == []


def test_a_sheet_emptied_by_mistake_removes_nothing(ingested):
    ingested("ingest", write("sheet.csv", "Study,AUC\nA 2020,NR\n"), status=1)
    assert len(column(ingested, "select value from observations")) == 3


def test_a_dry_run_stores_nothing(synth, store):
    assert "would store 3 observations" in synth("ingest", write("sheet.csv", SHEET), "--dry-run").stdout
    assert not store.exists()
    synth("ingest", "sheet.csv")
    assert "1 changed" in synth("ingest", write("sheet.csv", SHEET.replace("0.8", "0.9")), "--dry-run").stdout
    assert column(synth, "select max(value) from observations") == [0.8]


def test_a_moved_project_still_knows_its_sheets(ingested, tmp_path_factory):
    moved = shutil.copytree(".", tmp_path_factory.mktemp("moved") / "project")
    assert "nothing changed" in ingested("ingest", moved / "sheet.csv", "--db", moved / "evidence.duckdb").stdout


def test_a_mapping_is_saved_and_used_again(synth):
    write("odd.csv", "Who,Score A\nA,0.8\n")
    synth("ingest", "odd.csv", "--map", "study=Who", "--map", "auroc=score a", "--save-mapping", "odd.toml")
    assert "nothing changed" in synth("ingest", "odd.csv", "--mapping", "odd.toml").stdout
    assert (
        "one of the inputs"
        in synth("ingest", "odd.csv", "--mapping", "odd.toml", "--save-mapping", "odd.csv", status=1).stderr
    )


def test_a_category_keeps_one_spelling_across_sheets(synth):
    synth("ingest", write("one.csv", "Study,Category,AUC\nA,Heart failure,0.8\nB,heart  failure,0.7\n"))
    synth("ingest", write("two.csv", "Study,Category,AUC\nC,HEART FAILURE,0.6\n"))
    assert column(synth, "select category from observations") == ["Heart failure"] * 3


def test_a_filled_template_is_read_whole_and_never_overwritten(synth):
    synth("template", "new.csv")
    with open("new.csv", "a") as file:
        file.write("A 2020,2020,10.1/a,T,C,SVM,auroc,0.8,0.01,0.7,0.9,100,10,external,clinical,low,low,low,high,x\n")
    assert "kept as typed" not in synth("ingest", "new.csv").stdout
    synth("template", "new.csv", status=1)
    assert column(synth, "select risk_of_bias from observations") == ["high"]


COHORTS = "Study,AUC\nA 2020 north,0.8\nA 2020 south,0.7\nB 2021 a,0.6\nB 2021 b,0.65\n"


def test_a_merge_survives_a_new_ingest_and_can_be_undone(synth):
    synth("ingest", write("sheet.csv", COHORTS))
    assert [row["label"] for row in synth.rows("study", "list", "--unsettled")] == ["A 2020 north", "A 2020 south"]
    synth("study", "merge", "--all")
    [key] = column(synth, "select study_key from studies where study = 'A 2020'")
    synth("ingest", write("sheet.csv", COHORTS.replace("0.8", "0.81")))
    assert column(synth, "select study_key from observations where study_settled")[:2] == [key, key]
    synth("study", "split", "A 2020 south")
    assert column(synth, "select study from studies") == ["A 2020 north", "A 2020 south", "B 2021 a", "B 2021 b"]
    assert synth.rows("study", "list", "--unsettled") == []


def test_a_new_label_reopens_a_settled_proposal(synth):
    synth("ingest", write("sheet.csv", COHORTS))
    synth("study", "split", "--all")
    assert synth.rows("study", "list", "--unsettled") == []
    synth("ingest", write("sheet.csv", COHORTS + "A 2020 east,0.75\n"))
    assert len(synth.rows("study", "list", "--unsettled")) == 3


def test_any_labels_can_be_merged_under_a_name(ingested):
    ingested("study", "merge", "A 2020", "b 2021", "--name", "Joint")
    assert column(ingested, "select study from observations") == ["Joint", "Joint", "C 2022"]
    assert 'Did you mean "C 2022"' in ingested("study", "merge", "Joint", "C 2023", status=1).stderr


def test_ratings_from_another_sheet_reach_the_results_in_either_order(synth):
    synth(
        "ingest", write("bias.csv", "Study,Model,Risk of bias\nA et al. (2020),XGBoost,high\nA et al. (2020),SVM,low\n")
    )
    synth("ingest", write("sheet.csv", SHEET + "A 2020,Other model,0.9,,\n"))
    assert column(synth, "select risk_of_bias from observations") == ["high", None, None, None]
