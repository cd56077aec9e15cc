import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from benchmarks.kernel_ridge import plain_scores
from evisynth import SynthError
from evisynth.audit.noise.columns import numeric_columns, standardised
from evisynth.audit.noise.kernel import FLEXIBLE_DEGREES, PENALTIES, fit_tuned, is_primal
from evisynth.audit.noise.protocol import compare_models, make_splits, noisy_columns
from evisynth.audit.noise.ridge import ridge_path


@pytest.mark.parametrize(("features", "noise", "primal"), [(4, 0, True), (6, 0.75, True), (30, 0.1, False)])
def test_the_tuned_scores_are_those_of_scikit_learn(features, noise, primal):
    random = np.random.default_rng(features)
    columns = random.gamma(4, size=(360, features)) * random.uniform(1, 100, features)
    first, second, third = (columns[:, :3] / columns[:, :3].std(axis=0) - 2).T
    outcome = 50 + first + second * third + random.normal(size=360)
    split = make_splits(outcome, None, 0)[3]
    assert is_primal(split.training, features, 3) == primal
    parts = outcome[split.rows], split.training, split.validation
    ours = compare_models(noisy_columns(columns, split, noise, [5]), *parts)

    draw = np.sqrt(noise) * np.random.default_rng([5]).standard_normal(columns.shape)
    grid = [(degree, penalty) for degree in FLEXIBLE_DEGREES for penalty in PENALTIES]
    expected = plain_scores(columns[split.rows], *parts, draw, PENALTIES, grid)
    assert [1 - ours[model] / ours["floor"] for model in ("linear", "flexible")] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("features", [3, 25])
def test_the_training_error_is_that_of_predicting_the_training_rows(features):
    random = np.random.default_rng(0)
    rows = random.normal(size=(400, features))
    outcome = rows[:, 0] + rows[:, 1] * rows[:, 2] + random.normal(size=400)
    fit = fit_tuned(rows[:300], outcome[:300], rows[300:], outcome[300:], rows[:300], [3])
    assert fit.training_error == pytest.approx(np.mean((outcome[:300] - fit.predictions) ** 2), rel=0.01)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 1000))
def test_one_factorisation_solves_every_penalty(size, rank, seed):
    random = np.random.default_rng(seed)
    factor, target = random.normal(size=(size, rank)), random.normal(size=size)
    matrix = factor @ factor.T
    for penalty, solution in zip(PENALTIES, ridge_path(matrix.dot, target, PENALTIES, 1e-9), strict=True):
        assert solution == pytest.approx(np.linalg.solve(matrix + penalty * np.eye(size), target), abs=1e-6)


@pytest.mark.parametrize(("rows", "sizes"), [(30_000, (10_000, 1000, 1000)), (600, (500, 50, 50))])
def test_ten_splits_have_the_papers_proportions_and_test_no_row_twice(rows, sizes):
    splits = make_splits(np.random.default_rng(0).normal(size=rows), None, 0)
    assert {(each.training, each.validation, len(set(each.rows)) - sum(sizes[:2])) for each in splits} == {sizes}
    assert len({row for each in splits for row in each.rows[-sizes[2] :]}) == 10 * sizes[2]


def test_a_patients_rows_stay_on_one_side_of_every_split():
    random = np.random.default_rng(0)
    groups = random.integers(150, size=600)
    for split in make_splits(random.integers(2, size=600, dtype=np.int8), groups, 0):
        parts = np.split(groups[split.rows], [split.training, split.training + split.validation])
        assert sum(len(set(part)) for part in parts) == len(set(groups))


def test_noise_of_variance_three_leaves_a_quarter_of_a_standardised_feature():
    columns = np.random.default_rng(0).normal(70, 12, size=(12_000, 1))
    split = make_splits(columns[:, 0], None, 0)[0]
    noisy = noisy_columns(columns, split, 3.0, [1])[:, 0]
    assert (noisy[:10_000].mean(), noisy[:10_000].std()) == pytest.approx((0, 1))
    assert np.corrcoef(noisy, columns[split.rows, 0])[0, 1] ** 2 == pytest.approx(0.25, abs=0.02)


def test_held_out_rows_shape_neither_the_scale_nor_the_filled_values():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(100, 1)) + random.normal(size=(100, 3))
    matrix[::7, 0] = np.nan
    moved = np.vstack([matrix[:80], 100 * matrix[80:]])
    assert standardised(moved, 80)[:80] == pytest.approx(standardised(matrix, 80)[:80])


def test_missing_values_are_filled_with_their_gaussian_conditional_means():
    random = np.random.default_rng(0)
    matrix = 0.8 * random.normal(size=(20_000, 1)) + 0.6 * random.normal(size=(20_000, 3))
    matrix[:100, :2] = np.nan
    assert standardised(matrix, 20_000)[:100, 0] == pytest.approx(0.64 * matrix[:100, 2], abs=0.05)


def test_levels_and_shared_gaps_become_indicators_and_rare_levels_do_not():
    panel = np.where(np.arange(1000) < 100, np.nan, np.arange(1000))
    ward = pd.Categorical(["a"] * 600 + ["b"] * 300 + [None] * 97 + ["rare"] * 3)
    columns = numeric_columns(pd.DataFrame({"sodium": panel, "urea": -panel, "ward": ward, "same": 1.0}))
    assert np.isnan(columns).sum(axis=0).tolist() == [100, 0, 100, 0, 0]
    assert columns[:, [1, 3, 4]].sum(axis=0).tolist() == [100, 300, 97]
    with pytest.raises(SynthError, match="No feature varies"):
        numeric_columns(pd.DataFrame({"same": np.ones(200)}))
