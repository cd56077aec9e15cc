import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def visits(store):
    """A simulated cohort with two visits a patient, a category, gaps, and a binary and a continuous outcome."""
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, 360))
    score = first + first * second + random.normal(0, 0.5, 360)
    frame = pd.DataFrame(
        {
            "patient": np.arange(360) // 2,
            "sbp 1": 130 + 15 * (first + random.normal(0, 0.3, 360)),
            "sbp 2": np.where(np.arange(360) < 20, np.nan, 130 + 15 * (first + random.normal(0, 0.3, 360))),
            "crp": second,
            "sex": random.choice(["female", "male"], 360),
            "score": score,
            "died": np.where(score > 0, "yes", "no"),
        }
    ).round(2)
    frame.to_csv("visits.csv", index=False)
    return frame


def drawn(synth, name):
    synth("figure", name, "-o", "figure.svg")
    return Path("figure.svg").read_text("utf-8")


def test_noise_audits_of_two_outcomes_are_printed_stored_and_drawn(synth, visits):
    options = ["--outcome", "score", "--outcome", "died", "--group", "patient", "--reliability", 0.9, "--name", "v"]
    result = synth("noise", "visits.csv", *options, "--jobs", 1)
    assert all(text in result.stdout for text in ("Brier skill", "Variance explained", "An extrapolation, not a"))
    assert all(text in result.stderr for text in ("Categories become indicators", "Missing numbers are filled"))
    audits = {row["name"]: row for row in synth.rows("sql", "from noise_audits")}
    assert {name: (row["units"], row["features"]) for name, row in audits.items()} == {
        "v-score": (180, 4),
        "v-died": (180, 4),
    }
    assert audits["v-score"]["informative"]
    assert len(synth.rows("sql", "from noise_curves")) == 20
    assert all(f"{audits['v-score']['decay_ratio']:.2f}" in drawn(synth, name) for name in ("noise", "decay"))
    assert "visits.csv" in synth("export", "noise_audits", "-o", "visits.csv", status=1).stderr
    assert "already has" in synth("noise", "visits.csv", *options, status=1).stderr


def test_noise_gives_the_same_numbers_for_any_workers_spelling_and_column_order(synth, visits):
    plain = visits[["sbp 2", "crp", "score"]]
    plain.to_csv("plain.csv", index=False)
    plain.iloc[:, ::-1].to_csv("european.csv", index=False, sep=";", decimal=",")
    [one], [other] = (
        synth.rows("noise", file, "--outcome", "score", "--jobs", jobs)
        for file, jobs in (("plain.csv", 1), ("european.csv", 2))
    )
    assert one | {"name": ""} == other | {"name": ""}


def test_an_outcome_with_too_few_rows_is_named_and_nothing_is_stored(synth, store, visits):
    visits.assign(late=visits["crp"].head(60)).drop(columns=["patient", "crp"]).to_csv("late.csv", index=False)
    error = synth("noise", "late.csv", "--outcome", "score", "--outcome", "late", status=1).stderr
    assert '"late" is known in 60 rows, and a noise audit needs 120' in error
    assert not store.exists()


def test_a_repeats_audit_from_a_recipe_has_a_row_for_each_number_of_readings(synth, visits):
    Path("visits.toml").write_text(
        'outcome = "died"\ngroup = "patient"\ndrop = ["score"]\n[[table]]\nfiles = ["visits"]'
    )
    result = synth("repeats", "--recipe", "visits.toml", "--repeat", "sbp=sbp 1, SBP 2", "--name", "v", "--jobs", 1)
    assert "20 rows left out for lacking a reading, and 340 used" in result.stderr
    rows = synth.rows("sql", "from repeat_audits")
    assert [(row["name"], row["readings"], row["observed_frontier"] is None) for row in rows] == [
        ("v", count, count > 2) for count in range(1, 6)
    ]
    whole = visits.dropna()
    within_class = whole[["sbp 1", "sbp 2"]] - whole.groupby("died")[["sbp 1", "sbp 2"]].transform("mean")
    assert rows[0]["reliability"] == pytest.approx(within_class.corr().iloc[0, 1], abs=0.002)
    assert all("sbp (v)" in drawn(synth, name) for name in ("repeats", "repeat-gains"))


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--repeat", "sbp=sbp 1"], 1, "sbp has 1 reading"),
        (["--repeat", "sbp=sbp 1,sbp 1"], 1, "named twice"),
        (["--repeat", "sbp=sbp 1,sbp 3"], 1, 'no column "sbp 3"'),
        (["--repeat", "sbp=sbp 1", "--repeat", "sbp=sbp 2"], 2, "a name of its own"),
    ],
)
def test_bad_readings_get_a_message(synth, visits, options, status, message):
    cohort = ["visits.csv", "--outcome", "died", "--group", "patient", "--drop", "score"]
    assert message in synth("repeats", *cohort, *options, status=status).stderr


@pytest.mark.parametrize(
    "name", ["contamination", "modalities", "repeats", "recovery", "attenuation", "window", "boundary"]
)
def test_every_experiment_writes_a_cohort_that_says_it_is_simulated(synth, store, name):
    synth("simulate", name, "--rows", 200, "--cohort", "cohort.csv")
    assert pd.read_csv("cohort.csv")["origin"].tolist() == ["simulated"] * 200
    assert not store.exists()


def test_a_simulated_cohort_replaces_its_like_but_never_a_users_file(synth, visits):
    before = Path("visits.csv").read_bytes()
    assert "never overwritten" in synth("simulate", "repeats", "--cohort", "visits.csv", status=1).stderr
    assert Path("visits.csv").read_bytes() == before
    for rows in (200, 300):
        synth("simulate", "repeats", "--rows", rows, "--cohort", "cohort.csv")
    assert len(pd.read_csv("cohort.csv")) == 300


@pytest.mark.parametrize(
    "arguments",
    [
        "modalities --rows 200",
        "recovery --rows 200 --alpha 0.2",
        "attenuation --rows 240 --features 3 --runs 2 --shape skewed",
        "boundary --rows 5000 --noise 1",
    ],
)
def test_a_figure_says_that_it_is_simulated_and_holds_the_exact_values(synth, arguments):
    row = synth.rows("simulate", *arguments.split(), "-o", "figure.json")[-1]
    figure = json.loads(Path("figure.json").read_text("utf-8"))
    assert figure["title"]["subtitle"][0].startswith("Simulated data.")
    exact = {point.get("exact") for points in figure["datasets"].values() for point in points}
    assert row.get("exact", row.get("exact_flexible")) in exact
