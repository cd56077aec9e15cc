import numpy as np
import pandas as pd
import pytest

from evisynth import SynthError, load_cohort

FEATURES = ["age", "marker", "sex"]


def load(frame, **options):
    return load_cohort(frame, outcome="y", **options)


@pytest.fixture
def visits(ward, rng):
    """The ward's people with one to three rows each, in no order."""
    rows = ward.assign(person=range(600)).loc[rng.permutation(np.repeat(range(600), rng.integers(1, 4, 600)))]
    return rows.assign(marker=rng.normal(size=len(rows)), y=rng.integers(2, size=len(rows))).reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("PatientID", lambda rng: rng.choice(10**4, 600, replace=False)),
        ("x", lambda rng: rng.permutation(600) + 1),
        ("x", lambda rng: rng.choice(9 * 10**7, 600, replace=False) + 10**7),
        ("x", lambda rng: [f"{number:x}-k" for number in rng.choice(10**9, 600)]),
        ("Unnamed: 0", lambda rng: rng.choice(5000, 600, replace=False)),
    ],
)
def test_an_identifier_is_left_out_and_named(ward, rng, name, make):
    frame = ward.assign(**{name: make(rng)})
    cohort = load(frame)
    assert list(cohort.features) == FEATURES
    assert f"Left out, an identifier: {name}" in cohort.summary()
    assert name in load(frame, keep=name).features


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("patient_nbr", int),
        ("subject", "S{}".format),
        ("ref", "K-{:05}".format),
        ("x", lambda person: person + 1),
        ("caseid", lambda person: 7 * person),
        ("Patientennummer", int),
    ],
)
def test_a_repeated_identifier_stops_the_audit_until_it_is_the_group(visits, name, spell):
    frame = visits.drop(columns="person").assign(**{name: visits["person"].map(spell)})
    with pytest.raises(SynthError, match=f'--group "{name}"') as error:
        load(frame)
    assert "K-0" not in str(error.value)
    cohort = load(frame, group=name)
    assert cohort.units == 600
    assert list(cohort.features) == FEATURES
    assert load(frame, ignore_repeats=True).groups is None


def test_dropping_the_patient_or_grouping_by_the_visit_does_not_get_round_the_guard(visits):
    frame = visits.assign(visit_id=range(len(visits)))
    for hidden, options in [
        (frame, {"drop": "person"}),
        (frame, {"group": "visit_id"}),
        (frame.set_index("person"), {}),
    ]:
        with pytest.raises(SynthError, match='--group "person"'):
            load(hidden, **options)
    with pytest.raises(SynthError, match='--group "index"'):
        load(visits.drop(columns="person").set_axis(visits["person"].map("P{}".format).to_numpy()))


def test_a_missing_code_for_all_columns_does_not_split_the_patient_with_that_number(ward):
    assert load(ward.assign(person=np.arange(600) // 3), group="person", missing=[99]).units == 200


def test_the_parts_of_a_composite_outcome_are_a_leak_together(ward, rng):
    which = np.where(ward["y"], rng.integers(3, size=600), -1)
    frame = ward.assign(infarct=which == 0, stroke=which == 1, death=which == 2)
    with pytest.raises(SynthError, match='"infarct", "stroke", "death": between them, 100% of events'):
        load(frame)


def test_a_group_is_one_whatever_its_spelling_and_a_missing_one_stands_alone(ward):
    people = [f"p{row // 2}" if row % 2 else f" P{row // 2}" for row in range(596)] + ["", "", "NA", "NA"]
    assert load(ward.assign(person=people), group="person").units == 298 + 4


def test_ordinary_codes_and_measurements_trip_nothing(ward, rng):
    frame = ward.assign(
        ward_id=rng.integers(12, size=600),
        diagnosis=[f"D{code}" for code in rng.integers(150, size=600)],
        income=rng.integers(10_000, 900_000, 600),
        platelets=rng.integers(150_000, 450_000, 600),
        birth_year=2020 - ward["age"],
        age_band=ward["age"] // 10,
        hospital_id=rng.integers(40, size=600),
        admitted=np.sort(20200100 + 100 * rng.integers(12, size=600) + rng.integers(1, 29, 600)),
        day=rng.integers(1, 366, 600),
        PT=rng.integers(10, 45, 600),
        patient_age=ward["age"] + 1,
        strong=rng.normal(size=600) + 2.5 * ward["y"],
        test=(ward["y"] == 1) ^ (rng.random(600) < 0.1),
    )
    for rows in (frame, frame.sort_values("age")):
        assert list(load(rows).features) == list(frame.columns.drop("y"))


def test_wisconsin_trips_nothing():
    from sklearn.datasets import load_breast_cancer

    frame = load_breast_cancer(as_frame=True).frame
    for rows in (frame, *(frame.sample(250, random_state=seed) for seed in range(5))):
        assert load_cohort(rows, outcome="target").features.shape[1] == 30


@pytest.mark.parametrize(
    "make",
    [
        lambda y, rng: 1 - y,
        lambda y, rng: np.where(y ^ (rng.random(600) < 0.03), "home", "mortuary"),
        lambda y, rng: y + rng.normal(scale=0.15, size=600),
        lambda y, rng: np.where(y, rng.uniform(-1, 1, 600), rng.choice([-1, 1], 600) * rng.uniform(1, 3, 600)),
        lambda y, rng: np.where(y, rng.normal(size=600), np.nan),
        lambda y, rng: np.where(y & (rng.random(600) < 0.65), rng.choice(["heart", "lung"], 600), None),
        lambda y, rng: np.where(y & (rng.random(600) < 0.65), rng.integers(1, 30, 600), 0),
        lambda y, rng: np.where(y, "2020-01-15", ""),
    ],
)
def test_a_column_that_gives_the_outcome_away_needs_an_answer(ward, rng, make):
    frame = ward.assign(after=make(ward["y"].to_numpy(), rng))
    with pytest.raises(SynthError, match=r'(?s)"after": .*--drop COLUMN.*--keep COLUMN'):
        load(frame)
    assert list(load(frame, drop="after").features) == FEATURES
    assert "after" in load(frame, keep="after").features


def test_a_pattern_of_missing_values_is_a_leak_though_no_one_column_is(ward, rng):
    which = np.where(ward["y"], rng.integers(4, size=600), -1)
    labs = {f"lab_{lab}": np.where(which == lab, np.nan, rng.normal(size=600)) for lab in range(4)}
    harmless = {f"other_{lab}": np.where(rng.random(600) < 0.3, np.nan, rng.normal(size=600)) for lab in range(12)}
    with pytest.raises(SynthError, match='"lab_0", "lab_1", "lab_2", "lab_3": their pattern of missing values'):
        load(ward.assign(**labs, **harmless))
    assert load(ward.assign(**labs, **harmless), drop="lab_*").features.shape[1] == 15


def test_a_copy_of_a_continuous_outcome_is_a_leak(ward):
    with pytest.raises(SynthError, match='"logged": its rank correlation'):
        load_cohort(ward.assign(logged=np.exp(ward["marker"])), outcome="marker", continuous=True)


def test_oversampled_copies_stay_together_but_coinciding_answers_do_not(ward):
    oversampled = pd.concat([ward, ward[ward["y"] == 1]])
    cohort = load(oversampled)
    assert cohort.units == 600
    assert cohort.groups[600:].tolist() == np.flatnonzero(ward["y"]).tolist()
    assert load(oversampled.drop(columns="marker")).groups is None


def test_predictions_are_no_feature_and_must_be_whole(ward):
    cohort = load(ward.assign(score=ward["y"] / 2), predictions="score")
    assert list(cohort.features) == FEATURES
    assert cohort.predictions.tolist() == (ward["y"] / 2).tolist()
    with pytest.raises(SynthError, match=r"missing in 1 row with an outcome \(row 3\)"):
        load(ward.assign(score=ward["marker"].drop(2)), predictions="score")
