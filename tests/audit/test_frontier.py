"""Estimates against frontiers that are known in closed form. Every cohort is simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from evisynth.audit.frontier import estimate_frontier


def frontier(x, outcome, groups=None, **options):
    return estimate_frontier(pd.DataFrame(x), np.asarray(outcome, dtype=np.int8), groups, jobs=1, **options)


@pytest.mark.parametrize(("n", "prevalence"), [(6000, 0.5), (40_000, 0.05)])
def test_two_gaussians_give_phi_of_half_their_distance(n, prevalence):
    random = np.random.default_rng(0)
    outcome = random.random(n) < prevalence
    found = frontier(random.normal(size=(n, 4)) + np.outer(outcome, [1.2, 0.9, 0, 0]), outcome)
    assert found.frontier == pytest.approx(norm.cdf(1.5 / 2), abs=0.012)
    assert found.low < norm.cdf(1.5 / 2) < found.high
    assert found.auroc == pytest.approx(norm.cdf(1.5 / np.sqrt(2)), abs=0.012)


def test_a_category_gives_one_half_plus_half_the_total_variation():
    random = np.random.default_rng(1)
    shares = random.dirichlet(np.ones(12), 2)
    outcome = random.random(8000) < 0.3
    levels = np.where(outcome, *(random.choice(12, 8000, p=each) for each in shares))
    found = frontier({"level": pd.Categorical(levels)}, outcome)
    assert found.frontier == pytest.approx(0.5 + np.abs(shares[0] - shares[1]).sum() / 4, abs=0.015)


def test_missing_values_that_tell_of_the_outcome_count():
    random = np.random.default_rng(2)
    outcome = random.random(5000) < 0.4
    x = np.where(random.random(5000) < np.where(outcome, 0.6, 0.2), np.nan, random.normal(size=5000))
    assert frontier({"x": x}, outcome).frontier == pytest.approx(0.7, abs=0.015)


BOUNDARIES = {
    "disc": (2, lambda x: np.hypot(*x.T) > np.sqrt(2 * np.log(2))),
    "ring": (2, lambda x: np.abs(np.exp(-(x**2).sum(axis=1) / 2) - 0.5) < 0.25),
    "plane": (6, lambda x: x.sum(axis=1) > 0),
    "three-way parity": (10, lambda x: x[:, :3].prod(axis=1) > 0),
}


@pytest.mark.parametrize("name", BOUNDARIES)
def test_a_sharp_boundary_with_a_share_alpha_replaced_gives_one_less_half_alpha(name):
    random = np.random.default_rng(3)
    columns, side = BOUNDARIES[name]
    x = random.normal(size=(10_000, columns))
    outcome = side(x)
    replaced = random.permutation(10_000)[:3000]
    x[replaced] = random.normal(size=(3000, columns))
    assert frontier(x, outcome).frontier == pytest.approx(0.85, abs=0.015)


def test_noise_gives_one_half_where_the_published_estimator_finds_signal():
    random = np.random.default_rng(4)
    cohorts = [(random.normal(size=(2000, 10)), random.random(2000) < 0.14) for _ in range(6)]
    found = [frontier(*cohort) for cohort in cohorts]
    assert np.mean([each.frontier for each in found]) < 0.515
    assert np.mean([each.achieved_ba for each in found]) == pytest.approx(0.5, abs=0.015)
    assert sum(each.low == 0.5 for each in found) >= 5
    assert frontier(*cohorts[0], method="plugin").low > 0.52


def test_copies_of_a_patient_give_no_signal_once_they_are_grouped():
    random = np.random.default_rng(5)
    groups = np.repeat(np.arange(300), 8)
    x, outcome = random.normal(size=(300, 8))[groups], (random.random(300) < 0.4)[groups]
    assert frontier(x, outcome, groups).low == 0.5
    assert frontier(x, outcome).low > 0.7


def test_columns_that_never_vary_give_one_half():
    assert frontier({"x": np.ones(200)}, np.arange(200) % 2).frontier == pytest.approx(0.5, abs=1e-3)


def test_a_perfect_predictor_gives_one_with_an_interval_below_it():
    outcome = np.arange(300) % 3 == 0
    found = frontier({"x": outcome + np.linspace(0, 0.5, 300)}, outcome)
    assert 0.95 < found.low < 0.999 < found.frontier <= found.high == 1


def test_the_plug_in_method_equals_the_papers_recipe_in_scikit_learn():
    random = np.random.default_rng(6)
    outcome = random.random(20_000) < 0.2
    x = np.round(random.normal(size=(20_000, 3)) + np.outer(outcome, [0.8, 0.5, 0]), 1)
    model = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_leaf_nodes=15,
        min_samples_leaf=50,
        l2_regularization=1,
        max_iter=300,
        early_stopping=True,
        class_weight="balanced",
        random_state=0,
    )
    risks = cross_val_predict(model, x, outcome, cv=StratifiedKFold(5), method="predict_proba")[:, 1]
    expected = 0.5 + sum(np.abs(2 * risks[outcome == label] - 1).mean() for label in (0, 1)) / 4
    assert frontier(x, outcome, method="plugin").frontier == pytest.approx(expected, abs=0.005)
