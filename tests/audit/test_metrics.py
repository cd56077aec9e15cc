import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import norm
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from evisynth.audit.metrics import (
    Sample,
    auroc,
    balanced_accuracy,
    confidence,
    cross_fitted_decisions,
    placements,
    tune_threshold,
)

scored_rows = st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 1)), max_size=40).map(
    lambda rows: np.array([*rows, (0, 0), (1, 1)]).T
)


@given(scored_rows)
def test_auroc_and_balanced_accuracy_equal_scikit_learns_with_ties(rows):
    scores, outcome = rows
    assert auroc(scores, outcome) == pytest.approx(roc_auc_score(outcome, scores))
    assert balanced_accuracy(scores > 0, outcome) == pytest.approx(balanced_accuracy_score(outcome, scores > 0))


@given(scored_rows)
def test_placements_equal_a_count_of_pairs(rows):
    scores, outcome = rows
    wins = (np.sign(scores[outcome == 1][:, None] - scores[outcome == 0]) + 1) / 2
    found = placements(scores, outcome)
    assert found[outcome == 1] == pytest.approx(wins.mean(axis=1))
    assert found[outcome == 0] == pytest.approx(wins.mean(axis=0))


def test_the_plug_in_of_the_true_posterior_is_the_gaussian_frontier_at_any_prevalence():
    random = np.random.default_rng(0)
    outcome = (random.random(200_000) < 0.1).astype(int)
    x = random.normal(1.5 * outcome)
    assert Sample(outcome).mean(confidence(1.5 * (x - 0.75))) == pytest.approx(norm.cdf(0.75), abs=0.002)


def test_the_error_of_balanced_accuracy_is_binomial_and_copies_add_no_precision():
    outcome = np.repeat([0, 1], [800, 200])
    correct = np.r_[np.arange(800) < 600, np.arange(200) < 120].astype(float)
    expected = np.sqrt(0.75 * 0.25 / 800 + 0.6 * 0.4 / 200) / 2
    assert Sample(outcome).error(correct) == pytest.approx(expected, rel=1e-3)
    copies = Sample(np.tile(outcome, 4), np.tile(np.arange(1000), 4))
    assert copies.error(np.tile(correct, 4)) == pytest.approx(expected, rel=1e-3)
    assert copies.rarer_units == 200


def test_the_tuned_threshold_of_two_gaussians_lies_midway():
    random = np.random.default_rng(1)
    outcome = (random.random(50_000) < 0.1).astype(int)
    assert tune_threshold(random.normal(2.0 * outcome), outcome) == pytest.approx(1, abs=0.08)


def test_a_yes_or_no_score_is_cut_between_its_values():
    assert tune_threshold(np.repeat([0.0, 1, 0, 1], [80, 20, 3, 7]), np.repeat([0, 1], [100, 10])) == 0.5


def test_a_folds_threshold_ignores_its_own_outcomes():
    random = np.random.default_rng(2)
    outcome, folds = random.integers(2, size=500), np.arange(500) % 5
    scores = random.normal(outcome)
    before, after = (cross_fitted_decisions(scores, each, folds) for each in (outcome, outcome ^ (folds == 0)))
    assert (before == after)[folds == 0].all()
