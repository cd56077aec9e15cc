from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from evisynth.audit.theory.contamination import contamination_ceiling, contamination_risk_bound, identified_set
from evisynth.audit.theory.discrete import (
    added_modality,
    bayes_risk,
    discrete_frontier,
    dobrushin_bound,
    dobrushin_coefficient,
    equal_prior_posterior,
    reported_law,
    total_variation,
)
from evisynth.errors import SynthError

ROUNDING = 1e-12
prevalences = st.sampled_from([0.05, 0.25, 0.5, 0.8])
shares = st.floats(0, 1)


def laws(*shape):
    # Small whole weights make ties and empty cells common.
    size = int(np.prod(shape))
    weights = st.lists(st.integers(0, 6), min_size=size, max_size=size).filter(any)
    return weights.map(lambda counts: np.reshape(counts, shape) / sum(counts))


kernels = st.lists(laws(3), min_size=4, max_size=4).map(np.array)


def rules(size):
    return np.array(list(product([0, 1], repeat=size)))


def risks_of_all_rules(controls, cases, prevalence):
    called = rules(controls.size)
    return (1 - prevalence) * called @ controls.ravel() + prevalence * (1 - called) @ cases.ravel()


@given(laws(5), laws(5), prevalences)
def test_frontier_and_risk_are_those_of_the_best_of_all_rules(controls, cases, prevalence):
    assert discrete_frontier(controls, cases) == pytest.approx(1 - risks_of_all_rules(controls, cases, 0.5).min())
    assert total_variation(controls, cases) == pytest.approx((rules(5) @ (cases - controls)).max())
    assert bayes_risk(controls, cases, prevalence) == pytest.approx(
        risks_of_all_rules(controls, cases, prevalence).min()
    )


@given(st.floats(0.01, 1), st.floats(0.01, 1), prevalences)
def test_the_equal_prior_posterior_is_bayes_rule_without_the_prior(control, case, prevalence):
    posterior = prevalence * case / (prevalence * case + (1 - prevalence) * control)
    assert equal_prior_posterior(posterior, prevalence) == pytest.approx(case / (case + control))


@given(laws(4), laws(4), kernels, prevalences)
def test_processing_never_raises_the_frontier_or_lowers_the_risk(controls, cases, kernel, prevalence):
    after = reported_law(controls, kernel), reported_law(cases, kernel)
    assert discrete_frontier(*after) <= discrete_frontier(controls, cases) + ROUNDING
    assert bayes_risk(*after, prevalence) >= bayes_risk(controls, cases, prevalence) - ROUNDING


@given(laws(4), laws(4), kernels)
def test_no_frontier_passes_the_dobrushin_bound(controls, cases, kernel):
    bound = dobrushin_bound(kernel, total_variation(controls, cases))
    assert discrete_frontier(controls @ kernel, cases @ kernel) <= bound + ROUNDING


@given(kernels)
def test_the_dobrushin_coefficient_is_the_widest_difference_over_all_events(kernel):
    chances = kernel @ rules(3).T
    assert dobrushin_coefficient(kernel) == pytest.approx(np.ptp(chances, axis=0).max())


@given(laws(4), laws(4), laws(4), shares, prevalences)
def test_contamination_formulas_agree_with_the_mixed_laws(controls, cases, filler, alpha, prevalence):
    mixed = [(1 - alpha) * law + alpha * filler for law in (controls, cases)]
    ceiling = contamination_ceiling(alpha, total_variation(controls, cases))
    assert ceiling == pytest.approx(1 - risks_of_all_rules(*mixed, 0.5).min())
    assert risks_of_all_rules(*mixed, prevalence).min() >= contamination_risk_bound(alpha, prevalence) - ROUNDING
    assert alpha <= identified_set(ceiling)[1] + ROUNDING
    assert dobrushin_coefficient((1 - alpha) * np.eye(4) + alpha * filler) == pytest.approx(1 - alpha)


def test_disjoint_classes_reach_the_risk_bound_and_the_end_of_the_identified_set():
    mixed = np.array([0.7, 0, 0.3]), np.array([0, 0.7, 0.3])
    assert contamination_risk_bound(0.3, 0.2) == pytest.approx(risks_of_all_rules(*mixed, 0.2).min())
    assert identified_set(1 - risks_of_all_rules(*mixed, 0.5).min()) == pytest.approx((0, 0.3))


@given(laws(2, 3), laws(2, 3), prevalences)
def test_an_added_modality_never_hurts_and_helps_only_by_changing_a_decision(controls, cases, prevalence):
    added = added_modality(controls, cases, prevalence)
    before = risks_of_all_rules(controls.sum(axis=1), cases.sum(axis=1), prevalence).min()
    after = risks_of_all_rules(controls, cases, prevalence).min()
    assert added.frontier_after >= added.frontier_before - ROUNDING
    assert (added.risk_before, added.risk_after) == pytest.approx((before, after))
    assert added.changes_decision == (after < before - ROUNDING)
    assert added.informative or not added.changes_decision


def test_the_flip_rate_counts_the_people_in_the_cells_that_change_side():
    added = added_modality([[0.6, 0.1], [0.2, 0.1]], [[0.1, 0.2], [0.4, 0.3]])
    assert added.flip_rate == pytest.approx((0.1 + 0.2) / 2)


def test_an_independent_modality_is_not_informative():
    assert not added_modality(np.outer([0.7, 0.3], [0.4, 0.6]), np.outer([0.2, 0.8], [0.4, 0.6])).informative


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: total_variation([70, 30], [0.5, 0.5]), "must sum to 1, not 100"),
        (lambda: total_variation([1.2, -0.2], [0.5, 0.5]), "negative"),
        (lambda: total_variation([1], [0.5, 0.5]), "same values"),
        (lambda: dobrushin_coefficient([[1], [0.5, 0.5]]), "equal length"),
        (lambda: dobrushin_coefficient([[0.9, 0.2], [0.1, 0.8]]), "Row 1 of the kernel"),
        (lambda: contamination_ceiling(float("nan")), "at least 0 and at most 1"),
        (lambda: identified_set(0.4), "at least 0.5"),
        (lambda: equal_prior_posterior(0.5, 0), "above 0 and below 1"),
    ],
)
def test_values_outside_the_domain_get_a_message(call, message):
    with pytest.raises(SynthError, match=message):
        call()
