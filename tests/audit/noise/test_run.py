import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evisynth import run_noise
from evisynth.audit.cohort import Cohort


def audit(features, outcome, **options):
    return run_noise(Cohort("simulated", pd.DataFrame(features), outcome), jobs=1, **options)


def normal(rows, columns):
    """Features, and an error for the outcome."""
    values = np.random.default_rng(0).normal(size=(rows, columns + 1))
    return values[:, 1:], values[:, 0]


@pytest.fixture(scope="module")
def pairwise():
    """At a reliability of 0.7, of true features whose linear part and interaction each explain 0.4."""
    values, error = normal(6000, 6)
    true = values[:, :3]
    outcome = np.sqrt(0.4) * (true[:, 0] + true[:, 1] * true[:, 2]) + np.sqrt(0.2) * error
    return audit(np.sqrt(0.7) * true + np.sqrt(0.3) * values[:, 3:], outcome, reliability=0.7)


def test_the_curves_follow_the_excess_risk_identity(pairwise):
    curve = pairwise.curve
    assert curve["noise"].tolist() == [0, 0.1, 0.2, 0.5, 0.75, 1, 1.25, 1.5, 2, 3]
    reliability = 0.7 / (1 + curve["noise"].to_numpy())
    assert curve["linear_score"].to_numpy() == pytest.approx(0.4 * reliability, abs=0.025)
    assert curve["gap"].to_numpy() == pytest.approx(0.4 * reliability**2, abs=0.025)


def test_a_pairwise_interaction_decays_twice_as_fast_and_points_to_reliability(pairwise):
    assert pairwise.decay_ratio == pytest.approx(2, abs=0.4)
    assert pairwise.decay_ratio_low < 2 < pairwise.decay_ratio_high
    assert (pairwise.informative, pairwise.condition) == (True, "reliability")
    needed = dict(pairwise.checks[["test", "needed"]].to_numpy())
    assert needed == {"margin": 0.02, "headroom": 0.05, "relative_gap": 0.05, "significance": 2}


def test_the_extrapolation_to_no_error_finds_the_true_shares(pairwise):
    clean = pairwise.extrapolation.set_index("reliability").loc[1.0]
    assert (clean["linear_score"], clean["gap"]) == pytest.approx((0.4, 0.4), abs=0.05)


def test_a_three_way_interaction_decays_three_times_as_fast():
    features, error = normal(6000, 3)
    result = audit(features, features[:, 0] + features.prod(axis=1) + 0.7 * error, reliability=1)
    assert result.decay_ratio == pytest.approx(3, abs=0.7)
    assert result.condition == "none"


def test_a_linear_cohort_is_not_informative_though_its_correlated_features_have_gaps():
    values, error = normal(2400, 4)
    features = 0.9 * values[:, :1] + 0.44 * values[:, 1:]
    outcome = features[:, 0] + 0.5 * error
    features[np.random.default_rng(1).random(len(features)) < 0.35, 0] = np.nan
    result = audit(features, outcome)
    assert (result.informative, result.decay_ratio, result.condition) == (False, None, "cannot_tell")
    assert "no finding about biology" in result.sentence


def test_the_bend_of_a_logistic_risk_is_not_taken_for_an_interaction():
    features, _ = normal(3000, 2)
    outcome = (np.random.default_rng(1).random(3000) < expit(4 * features[:, 0] - 2)).astype(np.int8)
    result = audit(features, outcome)
    assert result.checks.loc[~result.checks["passed"], "test"].tolist() == ["beyond_logistic"]
    assert not result.informative


def test_a_tie_in_reliable_features_points_to_their_representation():
    features, error = normal(2400, 2)
    assert audit(features, features.sum(axis=1) + error, reliability=0.95).condition == "representation"


def test_an_interaction_among_too_many_columns_points_to_sample_size():
    features, error = normal(360, 12)
    outcome = features[:, 0] + 0.8 * features[:, 1:4].prod(axis=1) + features[:, 4] * features[:, 5] + 0.3 * error
    assert audit(features, outcome).condition == "sample_size"
