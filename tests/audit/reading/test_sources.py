"""Files and frames as people really have them."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from evisynth import SynthError, load_cohort


def from_lines(folder, lines, **options):
    (folder / "ward.csv").write_text("\n".join(lines))
    return load_cohort(folder / "ward.csv", **{"outcome": "y", **options})


def test_a_title_semicolons_decimal_commas_and_a_row_of_units_change_nothing(ward, tmp_path):
    header, *rows = ward.to_csv(index=False, sep=";", decimal=",").splitlines()
    cohort = from_lines(tmp_path, ["A simulated ward", "", header, "years;mg/l;F/M;0/1", *rows])
    assert cohort.outcome.tolist() == ward["y"].tolist()
    assert cohort.features["marker"].tolist() == ward["marker"].tolist()
    assert cohort.features["sex"].tolist() == ward["sex"].tolist()


@pytest.mark.parametrize(("suffix", "lowest"), [("csv", 100), ("xlsx", 1000)])
def test_points_that_mark_thousands_are_told_from_decimals(ward, rng, tmp_path, suffix, lowest):
    counts, ratios = rng.integers(lowest, 4000, 600), rng.integers(1000, 9000, 600) / 1000
    frame = ward[["y"]].assign(cost=[f"{count:,}".replace(",", ".") for count in counts], ratio=ratios)
    if suffix == "csv":
        frame.to_csv(tmp_path / "ward.csv", index=False)
    else:
        frame.assign(bmi="24,5").to_excel(tmp_path / "ward.xlsx", index=False, engine="xlsxwriter")
    features = load_cohort(tmp_path / f"ward.{suffix}", outcome="y").features
    assert features["cost"].tolist() == counts.tolist()
    assert features["ratio"].tolist() == ratios.tolist()


def test_a_patients_row_is_never_taken_for_the_header(ward, tmp_path):
    with pytest.raises(SynthError, match="seems to have no header"):
        from_lines(tmp_path, ward.to_csv(index=False, header=False).splitlines(), outcome=str(ward["y"][0]))
    with pytest.raises(SynthError) as error:
        from_lines(tmp_path, ["Made Up,F,yes", *["Invented Name,M,no"] * 60])
    assert "Made Up" not in str(error.value)
    numbered = ward.set_axis(range(4), axis="columns")[[3, 0, 1]].set_axis(range(3), axis="columns")
    assert from_lines(tmp_path, numbered.to_csv(index=False).splitlines(), outcome="0").events == 150


def test_two_columns_with_the_outcomes_name_need_an_answer(ward, tmp_path):
    lines = pd.concat([ward, ward["y"][::-1].reset_index(drop=True)], axis=1).to_csv(index=False).splitlines()
    with pytest.raises(SynthError, match='two columns named "y"'):
        from_lines(tmp_path, lines)
    assert from_lines(tmp_path, lines, drop="y (2)").outcome.tolist() == ward["y"].tolist()


@pytest.mark.parametrize("dtype", [">f8", ">i4", np.longdouble, "float16", "uint8", "Int64", "int64[pyarrow]", object])
def test_a_frames_numbers_are_the_same_in_any_type(ward, dtype):
    frame = ward.assign(age=ward["age"].astype(dtype)).set_axis(np.arange(600) // 2)
    assert load_cohort(frame, outcome="y").features["age"].tolist() == ward["age"].tolist()


def test_bytes_that_are_no_text_get_a_message(ward):
    with pytest.raises(SynthError, match='"sex" is not UTF-8'):
        load_cohort(ward.assign(sex=[b"\xff", b"a"] * 300), outcome="y")


def test_parquets_types_keep_their_meaning(ward, tmp_path):
    columns = {
        "y": ward["y"] == 1,
        "patient_id": [None, *(2**60 + row // 2 for row in range(2, 601))],
        "dose": [Decimal(int(age)) / 10 for age in ward["age"]],
        "born": [datetime.date(2020 - age, 1, 1) for age in ward["age"]],
        "nothing": pa.nulls(600),
    }
    parquet.write_table(pa.table(columns), tmp_path / "ward.parquet")
    cohort = load_cohort(tmp_path / "ward.parquet", outcome="y", group="patient_id")
    assert (cohort.events, cohort.units) == (150, 301)
    assert cohort.features["dose"].tolist() == (ward["age"] / 10).tolist()
    assert [column.read_as for column in cohort.columns[2:]] == ["number", "date", "left out"]


def test_a_transport_file_that_is_cut_short_is_refused(ward, tmp_path):
    pyreadstat.write_xport(ward, tmp_path / "ward.xpt")
    (tmp_path / "ward.xpt").write_bytes((tmp_path / "ward.xpt").read_bytes()[:9001])
    with pytest.raises(SynthError, match="cut short"):
        load_cohort(tmp_path / "ward.xpt", outcome="y")


def test_labels_name_the_event_and_can_name_a_missing_value(ward, tmp_path):
    labels = {"y": {0: "Remission", 1: "Relapse"}, "stage": {1: "I", 2: "II", 3: "III", 8: "Not staged"}}
    pyreadstat.write_dta(ward.assign(stage=[1, 2, 3, 8] * 150), tmp_path / "ward.dta", variable_value_labels=labels)
    cohort = load_cohort(tmp_path / "ward.dta", outcome="y", missing={"stage": "not staged"})
    assert cohort.positive == "1 (Relapse)"
    assert cohort.features["stage"].isna().tolist() == [False, False, False, True] * 150


def test_a_list_of_missing_values_typed_as_one_is_pointed_out(ward):
    assert 'No cell of "age" is "88,89"' in load_cohort(ward, outcome="y", missing={"age": "88,89"}).notes[0]
