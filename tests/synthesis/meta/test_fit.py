import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from evisynth.errors import SynthError
from evisynth.synthesis.meta.fit import fit_random_effects

ROWS = st.lists(
    st.tuples(st.floats(-3, 3), st.floats(-5, 0.5).map(lambda power: 10**power), st.integers(0, 3)),
    min_size=3,
    max_size=10,
)


def dense_likelihood(effects, variances, studies, within, between):
    """The restricted log-likelihood as textbooks write it, for arrays of the two variances."""
    same_study = studies[:, None] == studies
    covariance = np.diag(variances) + np.multiply.outer(within, np.eye(len(effects)))
    covariance = covariance + np.multiply.outer(between, same_study)
    inverse = np.linalg.inv(covariance)
    precision = inverse.sum(axis=(-1, -2))
    residuals = effects - (inverse.sum(axis=-1) @ effects / precision)[..., None]
    squares = np.einsum("...i,...ij,...j", residuals, inverse, residuals)
    return -(np.linalg.slogdet(covariance)[1] + np.log(precision) + squares) / 2


@given(ROWS, st.booleans())
def test_reml_finds_the_highest_point_of_the_textbook_likelihood(rows, nested):
    effects, variances, studies = map(np.array, zip(*rows, strict=True))
    assume(len(set(studies)) > 1)
    fit = fit_random_effects(effects, variances, studies=studies if nested else None)
    axis = np.r_[0, np.geomspace(1e-6, 50, 30)]
    grid = np.meshgrid(axis, axis if fit.nested else [0.0])
    ours = dense_likelihood(effects, variances, studies, fit.weighted.within, fit.weighted.between)
    assert min(fit.weighted.within, fit.weighted.between) >= 0
    assert ours >= dense_likelihood(effects, variances, studies, *grid).max() - 1e-6


def test_reml_passes_over_a_lower_peak_at_zero():
    # Two precise rows that agree make a peak at zero; the scattered rest make a higher one.
    effects, variances = np.array([0, 0, 2, -2, 2.5, -2.5]), np.array([1e-4, 1e-4, 0.5, 0.5, 0.5, 0.5])
    heights = dense_likelihood(effects, variances, np.arange(6), grid := np.linspace(0, 6, 6001), 0 * grid)
    assert heights[0] > heights[1]
    assert fit_random_effects(effects, variances).tau2 == pytest.approx(grid[heights.argmax()], abs=1e-3)
    assert heights.argmax() > 0


@given(ROWS, st.sampled_from(["reml", "dl", "pm"]))
def test_with_equal_variances_every_estimator_is_the_sample_variance_less_the_sampling_variance(rows, method):
    effects = np.array([row[0] for row in rows])
    fit = fit_random_effects(effects, np.full(len(rows), 0.2), method=method)
    assert fit.tau2 == pytest.approx(max(effects.var(ddof=1) - 0.2, 0), abs=1e-7)
    assert fit.estimates[0] == pytest.approx(effects.mean())


def test_a_balanced_nested_design_gives_the_analysis_of_variance():
    random = np.random.default_rng(0)
    table = random.normal(size=(2000, 1)) + 0.5 * random.normal(size=(2000, 4))
    fit = fit_random_effects(table.ravel(), np.full(table.size, 0.05), studies=np.repeat(np.arange(2000), 4))
    within_square, between_square = table.var(axis=1, ddof=1).mean(), 4 * table.mean(axis=1).var(ddof=1)
    assert fit.weighted.within == pytest.approx(within_square - 0.05)
    assert fit.weighted.between == pytest.approx((between_square - within_square) / 4)
    assert fit.se[0] == pytest.approx(np.sqrt(between_square / table.size))


def test_identical_effects_do_not_give_an_interval_of_no_width():
    fit = fit_random_effects([1.3] * 4, [0.04] * 4)
    assert (fit.tau2, fit.se[0]) == (0, pytest.approx(0.1))


def test_a_moderator_of_studies_is_tested_on_the_studies_degrees_of_freedom():
    random, studies = np.random.default_rng(0), np.repeat(np.arange(8), 3)
    moderators = np.column_stack([studies % 2, random.normal(size=24)])
    fit = fit_random_effects(random.normal(size=24), np.full(24, 0.1), studies=studies, moderators=moderators)
    assert list(fit.df) == [5, 5, 21]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"variances": [0.1, 0, 0.1, 0.1]}, "above zero"),
        ({"effects": [1, np.inf, 2, 3]}, "finite"),
        ({"variances": [0.1]}, "one entry for each row"),
        ({"studies": list("aaaa")}, "at least 2 studies"),
        ({"studies": list("aabb"), "method": "dl"}, "REML only"),
        ({"moderators": [5, 5, 5, 5]}, "the same in every row"),
        ({"moderators": [[1, 2], [2, 4], [3, 6], [5, 10]]}, "follows from the others"),
        ({"method": "rem"}, 'Did you mean "reml"'),
    ],
)
def test_input_that_cannot_be_fitted_is_refused(arguments, message):
    with pytest.raises(SynthError, match=message):
        fit_random_effects(**{"effects": [1, 2, 2, 3], "variances": [0.1] * 4} | arguments)
