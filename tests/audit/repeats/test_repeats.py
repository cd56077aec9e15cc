import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from evisynth import SynthError, load_cohort, run_repeats
from evisynth.audit.cohort import Cohort
from evisynth.audit.repeats.checks import model_checks
from evisynth.audit.repeats.measure import find_measures, predicted
from evisynth.audit.repeats.moments import class_moments, interval


def readings_of(rows, reliability, count=3, separation=1.5, seed=0):
    random = np.random.default_rng(seed)
    outcome = (np.arange(rows) % 3 == 0).astype(np.int8)
    true = random.normal(separation * outcome)
    return true[:, None] + random.normal(0, np.sqrt(1 / reliability - 1), (rows, count)), outcome, true


def failed_checks(readings, outcome):
    checks = model_checks(class_moments(readings, outcome, None, seed=0), "abc", readings, outcome)
    return {check.test for check in checks if not check.passed}


def test_reliability_is_the_consistency_correlation_of_a_two_way_analysis_of_variance():
    # The same ratings serve as both classes, whose difference must not count as agreement.
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float)
    moments = class_moments(np.vstack([ratings, ratings + 50]), np.repeat([0, 1], 6), None, seed=0, draws=0)
    by_row, by_column = ratings.mean(axis=1, keepdims=True), ratings.mean(axis=0)
    between, error = 4 * by_row.var(ddof=1), ((ratings - by_row - by_column + ratings.mean()) ** 2).sum() / 15
    assert moments.reliability[0] == pytest.approx((between - error) / (between + 3 * error))


def test_the_reliability_interval_holds_the_truth_about_95_times_in_100():
    cohorts = (readings_of(150, 0.5, seed=seed)[:2] for seed in range(200))
    ends = np.array([interval(class_moments(*each, None, seed=0, draws=300).reliability) for each in cohorts])
    assert 0.9 <= np.mean((ends[:, 0] <= 0.5) & (ends[:, 1] >= 0.5)) <= 0.985


def test_a_patient_counted_four_times_narrows_no_interval():
    readings, outcome, _ = readings_of(400, 0.5)
    once = class_moments(readings, outcome, None, seed=0)
    copies = class_moments(np.tile(readings, (4, 1)), np.tile(outcome, 4), np.tile(np.arange(400), 4), seed=0)
    assert interval(copies.reliability) == pytest.approx(interval(once.reliability), abs=0.01)


def test_a_noisy_measure_ranks_first_alone_and_last_once_its_true_score_is_a_column():
    noisy, outcome, true = readings_of(4000, 0.3, count=2)
    clean = readings_of(4000, 0.8, count=2, seed=1)[0]
    features = pd.DataFrame(np.column_stack([noisy, clean, true]), columns=["n1", "n2", "c1", "c2", "true"])
    repeats = {"clean": ["c1", "c2"], "noisy": ["n1", "n2"]}
    result = run_repeats(Cohort("simulated", features, outcome), repeats, readings=3, jobs=1)
    measures = result.measures.set_index("measure")
    assert measures.loc["noisy", ["rank", "rank_with_others"]].tolist() == [1, 2]
    assert measures.loc["noisy", "gain_with_others"] == pytest.approx(0, abs=5e-4)
    # With the true score beside it, the clean measure's squared separation adds to 1.5 ** 2.
    together = norm.cdf(0.75 * np.sqrt(1 + 1 / (1 + 0.25 / np.array([2, 3]))))
    assert measures.loc["clean", "gain_with_others"] == pytest.approx(np.diff(together)[0], abs=7e-4)
    for name, reliability in (("noisy", 0.3), ("clean", 0.8)):
        curve = result.curve[result.curve["measure"] == name]
        exact = norm.cdf(0.75 / np.sqrt(1 + (1 / reliability - 1) / np.array([1, 2, 3])))
        assert measures.loc[name, "reliability"] == pytest.approx(reliability, abs=0.03)
        assert measures.loc[name, "limit_frontier"] == pytest.approx(norm.cdf(0.75), abs=0.02)
        assert curve["predicted_frontier"].to_numpy() == pytest.approx(exact, abs=0.015)
        assert curve["observed_frontier"].to_numpy() == pytest.approx([*exact[:2], np.nan], abs=0.025, nan_ok=True)
    assert result.checks["passed"].all()


@pytest.mark.parametrize(
    ("test", "change"),
    [
        ("drift", lambda values, _, __: values + np.array([0, 0, 0.3])),
        ("unequal_variance", lambda values, _, extra: values + np.outer(extra, [1, 0, 0])),
        ("unequal_class_variance", lambda values, outcome, extra: values + (outcome * extra)[:, None]),
        ("correlated_errors", lambda values, _, extra: values + np.outer(extra, [1, 0, -1]) / 2),
        ("outliers", lambda values, _, __: np.where(np.arange(values.size).reshape(-1, 3) == 7, 99, values)),
    ],
)
def test_each_break_of_the_model_is_reported(test, change):
    readings, outcome, _ = readings_of(3000, 0.5)
    assert failed_checks(readings, outcome) == set()
    assert test in failed_checks(change(readings, outcome, np.random.default_rng(9).normal(size=3000)), outcome)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (lambda first, second: 88.4 * second, "times as widely"),
        (lambda first, second: -second, "scored in reverse"),
        (lambda first, second: first + 1, "is a copy"),
        (lambda first, second: 0 * second + 0.1, "does not vary"),
        (lambda first, second: np.where(np.arange(300) < 60, second, np.nan), "20 cases and 40 controls"),
        (lambda first, second: pd.Categorical(second > 0), "must be numbers"),
    ],
)
def test_columns_that_are_not_readings_of_one_thing_are_refused(second, message):
    readings, outcome, _ = readings_of(300, 0.8, count=2)
    features = pd.DataFrame({"a": readings[:, 0], "b": second(*readings.T)})
    with pytest.raises(SynthError, match=message):
        find_measures(Cohort("simulated", features, outcome), {"score": ["a", "b"]})


def test_nhanes_gives_the_reliabilities_and_frontiers_worked_out_beforehand(shared):
    repeats = {"sbp": ["BPXSY1", "BPXSY2", "BPXSY3"], "sugar": ["DR1TSUGR", "DR2TSUGR"]}
    extra = [*repeats["sbp"], *repeats["sugar"]]
    measures = find_measures(load_cohort(recipe="nhanes", data=shared / "data/cohorts/nhanes", extra=extra), repeats)
    sbp, sugar = (class_moments(each.readings, each.outcome, None, seed=0, draws=0) for each in measures)
    assert [len(each.outcome) for each in measures] == [9124, 8030]
    assert [sbp.reliability[0], sugar.reliability[0]] == pytest.approx([0.96, 0.48], abs=0.01)
    assert [predicted(sugar, count)[0] for count in (1, 2)] == pytest.approx([0.5355, 0.5412], abs=1e-4)
