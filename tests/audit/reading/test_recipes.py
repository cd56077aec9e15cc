import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, strategies as st

from evisynth import SynthError, load_cohort
from evisynth.audit.reading.recipe import parse_recipe
from evisynth.tabular.write import write_table

RECIPE = """
outcome = { column = "hba1c", at_least = 6.5 }
join = "id"
forbidden = ["glucose"]
categorical = ["site"]
filter = [{ column = "age", at_least = 30 }]
missing = { site = [9] }
table = [{ files = ["early", "late"] }, { files = ["labs"] }]
"""

WRITERS = {
    "xpt": pyreadstat.write_xport,
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    **dict.fromkeys(["csv", "tsv.gz", "xlsx", "parquet"], write_table),
}


@pytest.fixture
def study(tmp_path, ward, rng):
    """The ward in three files and three formats, with the laboratory's rows shuffled and twenty of them absent."""
    whole = ward.assign(id=range(1, 601), site=rng.choice([1, 2, 3, 9], 600), hba1c=5.5 + ward["y"], glucose=ward["y"])
    write_table(whole[["id", "age", "site"]][:250], tmp_path / "early.csv")
    pyreadstat.write_dta(whole[["id", "age", "site"]][250:], tmp_path / "LATE.dta")
    labs = whole[["id", "marker", "hba1c", "glucose"]][20:].sample(frac=1, random_state=0)
    pyreadstat.write_xport(labs, tmp_path / "labs.xpt")
    (tmp_path / "study.toml").write_text(RECIPE)
    return whole


def test_a_recipe_stacks_joins_and_filters_files_of_any_format(tmp_path, study):
    cohort = load_cohort(recipe=tmp_path / "study.toml")
    expected = study[20:].query("age >= 30")
    assert cohort.name == "study"
    assert list(cohort.features) == ["age", "site", "marker"]
    assert cohort.outcome.tolist() == expected["y"].tolist()
    np.testing.assert_allclose(cohort.features["marker"], expected["marker"])
    assert cohort.features["site"].isna().tolist() == (expected["site"] == 9).tolist()
    assert sorted(cohort.features["site"].cat.categories) == ["1", "2", "3"]


def test_a_forbidden_column_cannot_be_brought_back(tmp_path, study):
    for options in ({"keep": "Glucose"}, {"channels": {"a": ["age"], "b": ["marker,glucose"]}}):
        with pytest.raises(SynthError, match="forbids"):
            load_cohort(recipe=tmp_path / "study.toml", **options)
    assert "glucose" not in load_cohort(recipe=tmp_path / "study.toml", keep="g*").features


def test_a_join_never_copies_rows(tmp_path, study):
    pyreadstat.write_xport(study[["id", "hba1c"]].iloc[[*range(600), 5]], tmp_path / "labs.xpt")
    with pytest.raises(SynthError, match="1 row whose id is already there"):
        load_cohort(recipe=tmp_path / "study.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("forbidden", "forbiden", 'unknown key "forbiden". Did you mean "forbidden"'),
        ("at_least = 30", 'at_least = "30"', "must be a number"),
        (", at_least = 30", "", "tests nothing"),
        ('join = "id"', "", "Name the column that joins them"),
        ('"labs"', '"lab"', "does not hold: lab"),
        ('["site"]', '["sites"]', 'no column "sites".*Did you mean "site"'),
        ("= 30", "= 300", "No row"),
        ("outcome =", "outcome", "not valid TOML"),
    ],
)
def test_a_slip_in_a_recipe_is_named(tmp_path, study, old, new, message):
    (tmp_path / "study.toml").write_text(RECIPE.replace(old, new))
    with pytest.raises(SynthError, match=message):
        load_cohort(recipe=tmp_path / "study.toml")


KEYS = st.sampled_from(["table", "files", "filter", "column", "is", "above", "outcome", "channels", "missing", "join"])
TOML = st.recursive(
    st.text(max_size=3) | st.integers() | st.floats() | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, TOML, max_size=2))
def test_any_toml_gives_a_recipe_or_a_plain_error(content):
    try:
        recipe = parse_recipe({"table": [{"files": "a"}], **content}, "made-up", None)
    except SynthError:
        return
    assert all(part.files for part in recipe.parts)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_cohort(tmp_path, ward, suffix):
    frame = ward.assign(marker=ward["marker"].round(3).where(ward["age"] > 25), dose=ward["age"] % 3 * 0.5)
    WRITERS[suffix](frame, tmp_path / f"ward.{suffix}")
    cohort = load_cohort(tmp_path / f"ward.{suffix}", outcome="y")
    assert cohort.name == "ward"
    assert cohort.outcome.tolist() == frame["y"].tolist()
    assert cohort.features["sex"].tolist() == frame["sex"].tolist()
    numbers = ["age", "marker", "dose"]
    pd.testing.assert_frame_equal(cohort.features[numbers], frame[numbers].astype(float), check_exact=True)


@pytest.mark.parametrize("suffix", ["xpt", "dta", "sav", "parquet"])
def test_a_damaged_file_gets_a_message(tmp_path, suffix):
    (tmp_path / f"ward.{suffix}").write_text("age,y\n" * 100)
    with pytest.raises(SynthError, match="cannot be read as"):
        load_cohort(tmp_path / f"ward.{suffix}", outcome="y")


@pytest.mark.parametrize("positive", [None, "1", "Yes"])
def test_value_labels_name_the_event_the_categories_and_the_refusals(tmp_path, ward, positive):
    frame = ward.assign(y=2 - ward["y"], region=[1, 2, 3, 9] * 150)
    labels = {"y": {1: "Yes", 2: "No"}, "region": {1: "North", 2: "South", 3: "West", 9: "Refused"}}
    pyreadstat.write_sav(frame, tmp_path / "ward.sav", variable_value_labels=labels)
    cohort = load_cohort(tmp_path / "ward.sav", outcome="y", positive=positive)
    assert cohort.outcome.tolist() == ward["y"].tolist()
    assert cohort.features["region"].cat.codes.tolist() == [0, 1, 2, -1] * 150


def test_uci_gives_the_published_cohort(shared):
    cohort = load_cohort(recipe="uci", data=shared / "data/cohorts")
    assert (cohort.n, cohort.units, cohort.events) == (99_343, 69_990, 11_314)
    features = cohort.features
    assert "None" in features["A1Cresult"].cat.categories
    assert "?" not in features["race"].cat.categories
    assert features["admission_type_id"].dtype == "category"
    assert features["diag_1"].nunique() > 700
    assert sorted(column for columns in cohort.channels.values() for column in columns) == sorted(features)


def test_brfss_keeps_its_duplicate_rows_as_different_people(shared):
    cohort = load_cohort(recipe="brfss", data=shared / "data/cohorts/brfss")
    assert (cohort.n, cohort.units, cohort.events, cohort.features.shape[1]) == (253_680, 253_680, 35_346, 21)


def test_nhanes_gives_the_published_cohort_from_a_mix_of_csv_and_xpt(shared, tmp_path):
    folder = shared / "data/cohorts/nhanes"
    for file in [*folder.glob("*.gz"), *folder.glob("xpt/*")]:
        shutil.copy(file, tmp_path)
    pressures = [f"BPX{kind}{reading}" for kind in ("SY", "DI") for reading in (1, 2, 3)]
    cohort = load_cohort(recipe="nhanes", data=tmp_path, extra=[*pressures, "DR1TSUGR", "DR2TSUGR"])
    features = cohort.features
    assert (cohort.n, cohort.events, features.shape[1]) == (10_219, 1_440, 25 + 8)
    assert "7" in features["RIDRETH3"].cat.categories
    assert features[["DMDEDUC2", "HUQ010", "SMQ020", "PAQ650"]].max().tolist() == [5, 5, 2, 2]
    assert len(features[pressures].dropna()) == 9_124
    assert len(features[["DR1TSUGR", "DR2TSUGR"]].dropna()) == 8_030
