import numpy as np
import pytest
from hypothesis import given, strategies as st

from evisynth.audit.theory.attenuation import attenuation, excess_risk, reliability_after_noise, sample_size_heuristic
from evisynth.audit.theory.gaussian import (
    averaged_reliability,
    gaussian_bayes_risk,
    gaussian_frontier,
    joint_frontier,
    latent_separation,
    mahalanobis_separation,
    repeated_frontier,
    repeats_needed,
)
from evisynth.errors import SynthError

DRAWS = 200_000


@pytest.fixture
def random():
    return np.random.default_rng(0)


def best_cut(controls, cases):
    cuts = np.quantile(np.concatenate([controls, cases]), np.linspace(0.3, 0.7, 41))
    return max(((controls <= cut).mean() + (cases > cut).mean()) / 2 for cut in cuts)


def fitted_score(controls, cases):
    rows = np.vstack([controls, cases])
    weights = np.linalg.lstsq(rows - rows.mean(axis=0), np.repeat([-1.0, 1.0], len(cases)))[0]
    return controls @ weights, cases @ weights


@given(st.floats(0, 4), st.floats(0.02, 0.98), st.sampled_from([0.3, 0.999, 1.0, 2.5]))
def test_gaussian_risk_agrees_with_numerical_integration(separation, prevalence, sd_ratio):
    grid, step = np.linspace(-20, 24, 40_001, retstep=True)
    controls, cases = np.exp(-(grid**2) / 2), np.exp(-(((grid - separation) / sd_ratio) ** 2) / 2) / sd_ratio
    risk = np.minimum((1 - prevalence) * controls, prevalence * cases).sum() * step / np.sqrt(2 * np.pi)
    assert gaussian_bayes_risk(separation, prevalence, sd_ratio) == pytest.approx(risk, abs=1e-5)


def test_correlated_features_reach_the_frontier_of_their_mahalanobis_separation(random):
    covariance, shift = [[1, 0.6], [0.6, 2]], [1, -0.5]
    classes = [random.multivariate_normal(mean, covariance, DRAWS) for mean in ([0, 0], shift)]
    frontier = gaussian_frontier(mahalanobis_separation(shift, covariance))
    assert frontier == pytest.approx(best_cut(*fitted_score(*classes)), abs=0.003)


def test_two_modalities_reach_their_joint_frontier(random):
    # Twice the standard normal's 80th and 90th percentiles.
    classes = [random.normal(mean, size=(DRAWS, 2)) for mean in ([0, 0], [1.6832, 2.5631])]
    assert joint_frontier([0.8, 0.9]) == pytest.approx(best_cut(*fitted_score(*classes)), abs=0.002)
    assert joint_frontier([0.8, 0.9]) == pytest.approx(0.9374, abs=5e-5)


@pytest.mark.parametrize(("reliability", "repeats"), [(0.3, 1), (0.3, 4), (0.9, 2)])
def test_the_mean_of_noisy_readings_follows_the_law(random, reliability, repeats):
    truth = random.normal([[0], [2]], size=(2, DRAWS))
    means = truth + random.normal(0, np.sqrt(1 / reliability - 1), (repeats, 2, DRAWS)).mean(axis=0)
    assert repeated_frontier(2, reliability, repeats) == pytest.approx(best_cut(*means), abs=0.003)
    assert averaged_reliability(reliability, repeats) == pytest.approx(
        np.corrcoef(truth[0], means[0])[0, 1] ** 2, abs=0.006
    )


@given(st.floats(0.1, 4), st.floats(0.05, 1), st.floats(0.5, 0.99))
def test_the_repeats_needed_are_the_fewest_that_reach_the_target(separation, reliability, target):
    needed = repeats_needed(separation, reliability, target)
    if needed is None:
        assert repeated_frontier(separation, reliability, 10**6) < target
    else:
        assert repeated_frontier(separation, reliability, needed) >= target - 1e-9
        assert needed == 1 or repeated_frontier(separation, reliability, needed - 1) < target


@given(st.floats(0.1, 4), st.floats(0.05, 0.95), st.integers(1, 50))
def test_the_inverses_undo_the_law(separation, reliability, repeats):
    assert repeats_needed(separation, reliability, repeated_frontier(separation, reliability, repeats)) == repeats
    assert latent_separation(repeated_frontier(separation, reliability, 1), reliability) == pytest.approx(separation)


def test_the_limit_is_reached_only_without_error():
    limit = gaussian_frontier(2)
    assert (repeats_needed(2, 0.99, limit), repeats_needed(2, 1, limit), repeats_needed(2, 0, 0.6)) == (None, 1, None)


def test_regression_on_noisy_features_explains_what_the_identity_says(random):
    true = random.normal(size=(3, DRAWS))
    seen = true + random.normal(0, np.sqrt(0.5), true.shape)
    reliability = reliability_after_noise(0.5)

    def terms(x):
        return np.array([x[0], x[0] * x[1], x[0] * x[1] * x[2]])

    outcome = np.sqrt([0.5, 0.3, 0.2]) @ terms(true)
    explained = np.array([np.cov(term, outcome)[0, 1] ** 2 / term.var() for term in terms(seen)])
    exact = excess_risk([0.5, 0.3, 0.2], reliability)
    assert (exact.linear, exact.advantage) == pytest.approx((explained[0], explained[1:].sum()), abs=0.01)
    assert exact.hidden == pytest.approx(outcome.var() - explained.sum(), abs=0.02)
    assert attenuation(reliability, 3) == pytest.approx(explained[2] / 0.2, abs=0.04)


def test_the_heuristic_follows_the_variance_of_a_product_of_two_noises(random):
    def variance(reliability):
        return random.normal(0, np.sqrt(1 / reliability - 1), (2, DRAWS)).prod(axis=0).var()

    ratio = sample_size_heuristic(40, 0.1) / sample_size_heuristic(20, 0.2)
    assert ratio == pytest.approx(2 * variance(0.1) / variance(0.2), rel=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: repeated_frontier(2, 1.2, 1), "reliability must be at least 0 and at most 1"),
        (lambda: repeated_frontier(2, 0.5, 2.5), "whole number"),
        (lambda: repeated_frontier(-1, 0.5, 2), "at least 0"),
        (lambda: joint_frontier([80, 90]), "at most 1, not 80"),
        (lambda: mahalanobis_separation([1, 1], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: excess_risk([0.5, -0.1], 0.5), "negative"),
        (lambda: sample_size_heuristic(10, 1), "below 1"),
    ],
)
def test_values_outside_the_domain_get_a_message(call, message):
    with pytest.raises(SynthError, match=message):
        call()
