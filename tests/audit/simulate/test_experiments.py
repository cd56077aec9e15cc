import numpy as np
import pytest
from scipy.stats import norm, skew

from evisynth import SynthError, simulate, simulate_cohort
from evisynth.audit.simulate import noise


@pytest.mark.parametrize("alpha", [0, 0.3, 0.5])
def test_the_ring_rule_reaches_the_contamination_ceiling(alpha):
    cohort = simulate_cohort("contamination", rows=100_000, alpha=alpha)
    on_ring = np.abs(np.hypot(*cohort.features.to_numpy().T) - 1) < 0.25
    assert np.mean(on_ring == cohort.outcome) == pytest.approx(1 - alpha / 2, abs=0.004)
    assert cohort.truth["frontier"] == pytest.approx(1 - alpha / 2)


def test_on_a_radial_boundary_only_logistic_regression_stays_at_chance():
    learners = simulate("contamination", alpha=0.3, rows=1500, jobs=1).set_index("learner")["achieved_ba"]
    assert learners.pop("logistic_regression") == pytest.approx(0.5, abs=0.04)
    assert learners.max() == pytest.approx(0.85, abs=0.04)


def test_the_audit_recovers_the_contamination_ceiling():
    table = simulate("recovery", alpha=[0, 0.3], jobs=1)
    assert table["frontier"].tolist() == pytest.approx([1, 0.85], abs=0.015)


def test_two_modalities_together_pass_both():
    table = simulate("modalities", rows=4000, jobs=1)
    assert table["exact"].tolist() == pytest.approx([0.8, 0.9, 0.9374], abs=1e-4)
    assert table["frontier"].tolist() == pytest.approx([0.8, 0.9, 0.9374], abs=0.02)


def test_averaged_readings_climb_the_curve_of_the_law():
    table = simulate("repeats", reliability=0.3, rows=3000, jobs=1)
    exact = norm.cdf(norm.ppf(0.95) / np.sqrt(1 + 0.7 / 0.3 / table["readings"].to_numpy()))
    assert table["exact"].to_numpy() == pytest.approx(exact)
    assert table["frontier"].to_numpy() == pytest.approx(exact, abs=0.025)


def test_the_advantage_vanishes_under_noise_and_returns_with_replicates():
    table = simulate("attenuation", rows=6000, features=3, runs=4, jobs=1)
    reliability = 1 / (1 + table["noise"] / table["replicates"]).to_numpy()
    assert table["exact_gap"].to_numpy() == pytest.approx(0.4 * reliability**2)
    assert table["gap"].to_numpy() == pytest.approx(0.4 * reliability**2, abs=0.04)
    assert table["linear_score"].to_numpy() == pytest.approx(0.4 * reliability, abs=0.04)


@pytest.mark.parametrize(("shape", "commonest"), [("skewed", 0), ("zero-inflated", 0.6)])
def test_other_shapes_are_standardised_skewed_and_claim_only_a_bound(shape, commonest):
    cohort = simulate_cohort("attenuation", rows=100_000, features=3, shape=shape)
    values = cohort.features["x1"]
    assert (values.mean(), values.std(), cohort.outcome.std()) == pytest.approx((0, 1, 1), abs=0.03)
    assert skew(values) > 1
    assert values.value_counts(normalize=True).max() == pytest.approx(commonest, abs=0.01)
    assert "gap" not in cohort.truth


def test_the_window_names_why_the_flexible_model_does_not_win(monkeypatch):
    axes = {"reliability": (1.0, (0.2, 1.0)), "training_rows": (600, (30, 600)), "linear_share": (0.5, (0.5, 1.0))}
    monkeypatch.setattr(noise, "WINDOW", axes | {"features": (40, (40,))})
    cells = simulate("window", runs=2, jobs=1)
    regions = cells.groupby(["reliability", "training_rows", "linear_share"])["region"].first()
    assert regions[1.0, 600, 0.5] == "flexible model wins"
    assert regions[0.2, 600, 0.5] == "too noisy"
    assert regions[1.0, 30, 0.5] == "too few rows"
    assert regions[1.0, 600, 1.0] == "already linear"


def test_the_exact_boundary_agrees_with_monte_carlo_and_straightens():
    table = simulate("boundary", noise=[0, 1.5]).query("abs(x1) <= 1.6")
    assert table["estimate"].to_numpy() == pytest.approx(table["exact"].to_numpy(), abs=0.15)
    bends = table.groupby(["task", "noise"]).apply(lambda rows: np.polyfit(rows["x1"], rows["exact"], 2)[0])
    assert bends["regression"].tolist() == pytest.approx([0.8, 0.8 * 0.4**2])
    assert bends["classification", 1.5] < bends["classification", 0] / 2


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        ("recover", {}, 'Did you mean "recovery"'),
        ("recovery", {"alpha": 1.5}, "Alpha must be"),
        ("attenuation", {"linear": 0.7}, "at most 1"),
        ("attenuation", {"shape": "flat"}, "one of gaussian"),
        ("modalities", {"rows": 10**9}, "at most 2,000,000"),
    ],
)
def test_bad_settings_get_a_message(experiment, options, message):
    with pytest.raises(SynthError, match=message):
        simulate(experiment, **options)
