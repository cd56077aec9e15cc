"""Each learner against a short independent version, and the proof that none sees the outcomes that it predicts."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from evisynth.audit import calibrated
from evisynth.audit.design import Design
from evisynth.audit.estimate import Request
from evisynth.audit.frontier import prepare
from evisynth.audit.logistic import fit_ridge
from evisynth.audit.metrics import Sample
from evisynth.audit.settings import Settings
from evisynth.audit.stacking import fit_stack
from evisynth.audit.survey import best_pairs, best_ripples, best_triples, survey_fold
from evisynth.audit.tasks import Workers
from evisynth.audit.terms import Basis, Piece


def prepared(cohort):
    layout, columns = prepare(cohort.features, cohort.outcome, cohort.groups, Settings())
    return layout, list(columns.values())


def test_ridge_equals_scikit_learns_at_the_penalty_that_the_evidence_chose(simulated):
    effects = np.random.default_rng(5).normal(0, 0.25, 40)
    cohort = simulated(lambda x: x @ effects - 1, n=4000, columns=40)
    inputs = np.vstack([np.ones(4000), cohort.features.T]).astype(np.float32)
    ridge = fit_ridge(inputs, cohort.outcome.astype(np.float32), np.r_[0, np.ones(40, dtype=int)])
    reference = LogisticRegression(C=1 / ridge.penalties[1], tol=1e-8).fit(cohort.features, cohort.outcome)
    # The fit stops once it is far inside the standard error, which here is 0.04.
    assert ridge.coefficients == pytest.approx(np.r_[reference.intercept_, reference.coef_[0]], abs=0.01)
    assert ridge.penalties[1] == pytest.approx(1 / np.mean(effects**2), rel=0.25)


def test_the_stack_equals_a_bounded_optimiser():
    random = np.random.default_rng(0)
    truth = random.normal(size=3000)
    outcome = (random.random(3000) < expit(truth)).astype(np.int8)
    learners = np.array([2 * truth, truth, -truth]) + random.normal(size=(3, 3000))
    prior = np.log(outcome.mean() / (1 - outcome.mean()))

    def loss(weights):
        return np.logaddexp(0, (1 - 2 * outcome) * (prior + weights[0] + weights[1:] @ learners)).sum()

    expected = minimize(loss, np.zeros(4), bounds=[(None, None), *[(0, None)] * 3]).x
    stack = fit_stack(learners, outcome, pull=1e-6)
    assert np.r_[stack.intercept, stack.weights] == pytest.approx(expected, abs=0.005)
    assert stack.weights[2] == 0


def test_the_survey_names_a_planted_pair_triple_and_ripple(simulated):
    def log_odds(x):
        return x[:, 1] * x[:, 6] + x[:, 0] * x[:, 3] * x[:, 7] + 1.5 * np.cos(2 * x[:, 2]) * np.cos(2 * x[:, 5])

    layout, columns = prepared(simulated(log_odds, n=3000, columns=8))
    design = Design(columns)
    surveys = [survey_fold(design, layout, fold) for fold in range(5)]
    assert best_pairs(surveys, 8, 1)[0][1] == (1, 6)
    assert best_triples(surveys, 8, 1)[0][1] == (0, 3, 7)
    assert ((2, 2), (5, 2)) in [waves for _, waves in best_ripples(surveys, design.factors, 2)]


@pytest.mark.parametrize("n", [600, 2600], ids=["all inner fits", "half the inner fits"])
def test_no_outcome_of_a_fold_moves_its_own_predictions(simulated, n):
    layout, columns = prepared(simulated(lambda x: x[:, 0] + x[:, 1] * x[:, 2], n=n))
    own, outcome = layout.whole(2), layout.sample.outcome.copy()
    outcome[own] = np.random.default_rng(0).permutation(outcome[own])
    requests = [Request(columns, each, main=True) for each in (layout, replace(layout, sample=Sample(outcome)))]
    before, after = calibrated.estimate_all(requests, Workers(1), seed=0)
    assert (before.posterior.scores[own] == after.posterior.scores[own]).all()
    assert (before.reference.decisions[own] == after.reference.decisions[own]).all()
    assert (before.posterior.scores != after.posterior.scores).mean() > 0.75


def test_sums_in_batches_equal_those_of_the_whole_matrix(simulated):
    _, columns = prepared(simulated(lambda x: x[:, 0], n=60_000, columns=2))
    design, runs = Design(columns), [slice(0, 25_000), slice(30_000, 60_000)]
    inputs, terms = design.inputs(runs), [(Piece(0), Piece(1)), (Piece(1, "square"),)]
    scores, weights = np.random.default_rng(0).random((2, 55_000), dtype=np.float32)
    whole = np.vstack([inputs, inputs[1] * inputs[2], inputs[2] ** 2 - 1]).astype(float)
    information, gradient = Basis(design.factors, runs).moments(inputs, terms, scores, weights)
    assert information == pytest.approx(whole * weights @ whole.T, rel=1e-4, abs=0.05)
    assert gradient == pytest.approx(whole @ scores, rel=1e-4, abs=0.05)
