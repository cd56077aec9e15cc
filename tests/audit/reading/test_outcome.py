import numpy as np
import pytest

from evisynth import SynthError, load_cohort
from evisynth.workflows.cohorts import load_cohorts


@pytest.mark.parametrize(
    ("event", "other", "positive"),
    [
        ("Yes", "no", None),
        (True, False, None),
        ("1.0", "0,0", None),
        (1, -1, None),
        ("Dead", "alive", None),
        (2, 1, "2"),
        (0, 1, 0),
        ("M", "B", "m"),
        ("TRUE", "FALSE", "yes"),
        ("Stroke", "None", "stroke"),
    ],
)
def test_any_two_values_are_an_outcome(ward, event, other, positive):
    cohort = load_cohort(ward.assign(y=ward["y"].map({1: event, 0: other})), outcome="y", positive=positive)
    assert cohort.outcome.dtype == np.int8
    assert cohort.outcome.tolist() == ward["y"].tolist()


def test_spellings_of_one_answer_are_one_class(ward, rng):
    typed = np.where(ward["y"], rng.choice(["yes", "Yes ", "Y"], 600), rng.choice(["no", " NO", "n"], 600))
    assert load_cohort(ward.assign(y=typed), outcome="y", positive="yes").events == 150


@pytest.mark.parametrize("absent", ["", "NA", "unknown", "-", None])
def test_rows_without_an_outcome_are_counted_and_are_not_non_events(ward, absent):
    typed = ward["y"].map({1: "yes", 0: "no"}).astype(object)
    typed[:7] = absent
    cohort = load_cohort(ward.assign(y=typed), outcome="y", positive="yes")
    assert cohort.outcome.tolist() == ward["y"][7:].tolist()
    assert cohort.features["age"].tolist() == ward["age"][7:].tolist()
    assert "7 rows left out for having no outcome." in cohort.notes


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 2] * 300, {}, "Say which is the event with --positive"),
        ([0] * 600, {}, "one class only"),
        (["a"] * 600, {}, "one class only"),
        ([1] * 24 + [0] * 576, {}, "only 24 rows with the event.*at least 25"),
        ([0] * 24 + [1] * 576, {}, "only 24 rows without the event"),
        (["a", "b", "c"] * 200, {}, r'"c" \(200 rows\).*needs two values'),
        (["a", "b"] * 300, {"positive": "z"}, 'is never "z"'),
        (np.arange(600) / 7, {}, "600 different values.*at_least"),
        (["yes", ""] * 300, {}, "300 blanks.*present = true"),
        ([None] * 600, {}, "No row has a value"),
    ],
)
def test_an_unusable_outcome_gets_a_message_that_says_what_is_needed(ward, values, options, message):
    with pytest.raises(SynthError, match=message):
        load_cohort(ward.assign(y=values), outcome="y", **options)


def test_one_of_several_values_can_be_the_event_and_the_rest_are_named(ward):
    cohort = load_cohort(ward.assign(y=[1, 2, 3, 9] * 150), outcome="y", positive=1, missing={"y": 9})
    assert (cohort.n, cohort.events) == (450, 150)
    assert any('"2" (150 rows), "3" (150 rows)' in note for note in cohort.notes)


def test_a_column_of_names_given_as_the_outcome_is_not_printed(ward):
    with pytest.raises(SynthError) as error:
        load_cohort(ward.assign(y=[f"Made Up {row}" for row in range(600)]), outcome="y")
    assert "Made Up" not in str(error.value)


def test_a_note_about_one_patient_in_the_outcome_is_not_repeated(ward):
    typed = ["Made Up moved abroad", *ward["y"].map({1: "yes", 0: "no"})[1:]]
    summary = " ".join(load_cohort(ward.assign(y=typed), outcome="y", positive="yes").summary())
    assert "[rare text] (1 row)" in summary
    assert "Made Up" not in summary


def test_a_code_for_missing_is_no_third_class(ward):
    cohort = load_cohort(ward.assign(y=[-999] * 7 + ward["y"].tolist()[7:]), outcome="y", positive=1)
    assert cohort.outcome.tolist() == ward["y"][7:].tolist()


def test_several_outcomes_are_no_features_of_each_other(ward):
    binary, continuous = load_cohorts(ward, outcomes=["y", "marker"], continuous=True)
    assert list(binary.features) == list(continuous.features) == ["age", "sex"]
    assert binary.is_binary
    assert continuous.outcome.tolist() == ward["marker"].tolist()


def test_a_total_and_a_repeated_header_are_no_patients(ward, tmp_path):
    lines = ward.to_csv(index=False).splitlines()
    (tmp_path / "ward.csv").write_text("\n".join([*lines[:301], lines[0], *lines[301:], "Total,1.5,,150"]))
    cohort = load_cohort(tmp_path / "ward.csv", outcome="y", positive=1)
    assert cohort.outcome.tolist() == ward["y"].tolist()
    assert "Left out as a total or a further header: row 302, 603." in cohort.notes


def test_a_file_without_a_header_shows_no_row(tmp_path):
    (tmp_path / "ward.csv").write_text("Made Up,F,yes\nInvented Name,F,no\n")
    with pytest.raises(SynthError, match="Check its header row") as error:
        load_cohort(tmp_path / "ward.csv", outcome="died")
    assert "Made Up" not in str(error.value)
