"""Whole audits of simulated cohorts: channels, other models, the bootstrap and what must not move a number."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from evisynth import Store, save_audit
from evisynth.audit.cohort import Cohort
from evisynth.audit.frontier import estimate_frontier
from evisynth.audit.methods import methods_paragraph
from evisynth.audit.result import AuditResult
from evisynth.audit.run import run_audit
from evisynth.audit.settings import Settings
from evisynth.errors import SynthError


def audit(cohort, **settings):
    return run_audit(cohort, Settings(**{"jobs": 1} | settings))


def assert_same_numbers(first, second, within=0):
    for name, table in first.tables().items():
        varying = {"columns": "created_at", "errors": "ignore"}
        pd.testing.assert_frame_equal(table.drop(**varying), second.tables()[name].drop(**varying), rtol=0, atol=within)


@pytest.fixture(scope="module")
def ward(simulated):
    cohort = simulated(lambda x: x[:, 0] + x[:, 1] * x[:, 2] + (x[:, 3] > 0.5) - 1, n=900)
    features = cohort.features.assign(x3=pd.cut(cohort.features["x3"], [-9, -0.5, 0.5, 9], labels=list("abc")))
    features.loc[::7, "x0"] = np.nan
    channels = {"first": ["x0", "x1"], "second": ["x2", "x3"]}
    return replace(cohort, features=features, groups=np.arange(900) // 2, group_name="patient", channels=channels)


@pytest.fixture(scope="module")
def result(ward):
    return audit(ward)


def test_more_jobs_move_no_digit(ward, result):
    assert_same_numbers(result, audit(ward, jobs=3))


def test_column_order_and_category_names_move_no_digit(ward, result):
    renamed = ward.features["x3"].cat.rename_categories(list("zyx")).cat.reorder_categories(list("xzy"))
    assert_same_numbers(result, audit(replace(ward, features=ward.features.assign(x3=renamed).iloc[:, ::-1])))


def test_a_dask_cluster_gives_the_same_numbers(ward, result):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as local:
        assert_same_numbers(result, audit(ward, scheduler=local.scheduler_address, jobs=None), within=1e-12)


def test_the_frontier_alone_is_that_of_the_whole_audit(ward, result):
    alone = estimate_frontier(ward.features, ward.outcome, ward.groups, jobs=1)
    assert (alone.frontier, alone.low, alone.high) == (result.frontier, result.frontier_low, result.frontier_high)


def test_progress_only_rises_and_ends_at_its_total(ward):
    seen = []
    run_audit(replace(ward, channels={}), Settings(jobs=1), lambda done, total: seen.append(done / total))
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_a_result_survives_json_and_shows_its_notes_as_text(result):
    assert_same_numbers(result, AuditResult.from_json(result.to_json()))
    noted = replace(result, notes='"<b>" was left out')
    assert '"<b>" was left out' in repr(noted)
    assert "&lt;b&gt;" in noted._repr_html_()


def test_the_methods_paragraph_gives_the_settings_that_were_used(ward, result, tmp_path):
    store = Store(tmp_path / "evidence.duckdb")
    save_audit(store, result)
    save_audit(store, audit(replace(ward, groups=None, channels={}), method="plugin", seed=7), name="published")
    ours, published = map(methods_paragraph, store.frame("from audits").to_dict("records"))
    for part in ["900 rows from 450 units (patient)", "stacked", "(first, second)", "of logistic regression", "seed 0"]:
        assert part in ours
        assert part not in published
    for part in ["learning rate of 0.05, 15 leaves", "of gradient boosting", "seed 7"]:
        assert part in published


def test_gaussian_channels_give_their_closed_forms():
    random = np.random.default_rng(0)
    outcome = (random.random(10_000) < 0.5).astype(np.int8)
    features = pd.DataFrame(random.normal(size=(10_000, 3)) + np.outer(outcome, [0.9, 1.2, 0]), columns=list("abc"))
    found = audit(Cohort("simulated", features, outcome, channels={name: [name] for name in "abc"}))
    distances = {"a": 0.9, "b": 1.2, "c": 0, "a+b": 1.5, "a+c": 0.9, "b+c": 1.2, "a+b+c": 1.5}
    exact = {name: norm.cdf(distance / 2) for name, distance in distances.items()}
    assert dict(found.channels.set_index("channel")["frontier"]) == pytest.approx(exact, abs=0.015)

    contrasts = found.contrasts.set_index("added")
    b, c = contrasts.loc["b"], contrasts.loc["c"]
    assert 0 < b.risk_gain_low < exact["a+b"] - exact["a"] < b.risk_gain_high
    assert 0 < b.complementarity_low < exact["a+b"] - exact["b"] < b.complementarity_high
    assert b.auroc_gain_low < norm.cdf(1.5 / 2**0.5) - norm.cdf(0.9 / 2**0.5) < b.auroc_gain_high
    alone, joint = features["a"] > 0.45, 0.9 * (features["a"] - 0.45) + 1.2 * (features["b"] - 0.6) > 0
    assert b.flip_rate == pytest.approx((alone != joint).mean(), abs=0.01)
    assert c.risk_gain_low < 0 < c.risk_gain_high


def test_the_panel_shows_which_learners_can_follow_a_product(simulated):
    found = audit(simulated(lambda x: 2 * x[:, 0] * x[:, 1] - 2.5, n=2000, columns=3), panel=True)
    learners = found.learners.set_index("learner")
    assert list(learners.index) == ["logistic_regression", "random_forest", "gradient_boosting", "mlp"]
    assert learners["gap"].to_numpy() == pytest.approx(found.frontier - learners["achieved_ba"].to_numpy())
    assert learners["auroc"].iloc[0] < 0.6 < 0.75 < learners["auroc"].iloc[1:].min()
    assert (learners["default_threshold_ba"] < learners["achieved_ba"]).iloc[1:].all()


def test_supplied_scores_are_no_feature_and_count_only_by_their_order(ward, result):
    scores = ward.features["x1"].to_numpy()
    plain, rescaled = (
        audit(replace(ward, channels={}, predictions=each, predictions_name="mine"))
        for each in (scores, 9 * scores + 4)
    )
    assert plain.frontier == result.frontier
    assert plain.model_ba == rescaled.model_ba
    assert (plain.verdict, plain.model) == ("improve_learner", "mine")
    assert '"mine"' in plain.sentence


def test_a_model_that_beats_the_frontier_makes_it_a_lower_bound(simulated):
    cohort = simulated(lambda x: x[:, 0] + 2 * x[:, 1])
    scores = cohort.features["x0"] + 2 * cohort.features["x1"]
    found = audit(replace(cohort, features=cohort.features[["x0"]], predictions=scores, predictions_name="mine"))
    assert (found.beaten_by, found.convergence, found.verdict) == ("mine", "lower_bound", "more_data")
    assert "lower bound" in found.sentence


def test_a_classifier_that_suits_the_cohort_has_no_gap(simulated):
    found = audit(simulated(lambda x: 2 * x[:, 0] * x[:, 1], columns=2), model=QuadraticDiscriminantAnalysis())
    assert found.model == "QuadraticDiscriminantAnalysis"
    assert found.gap_low < 0 < found.learners.set_index("learner").loc["logistic_regression", "gap_low"]


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
def test_a_classifier_that_refuses_categories_and_missing_values_gets_them_encoded(ward, model):
    found = audit(replace(ward, channels={}), model=model)
    assert np.ptp(found.learners["auroc"]) < 0.01
    assert not hasattr(model, "coef_")


def test_the_bootstrap_spans_about_the_sampling_error(simulated):
    found = audit(simulated(lambda x: 2 * x[:, 0], n=400, columns=1), bootstrap=20)
    binomial = 2 * 1.96 * np.sqrt(found.frontier * (1 - found.frontier) / 400)
    assert found.bootstrap_low < found.frontier < found.bootstrap_high
    assert 0.4 < (found.bootstrap_high - found.bootstrap_low) / binomial < 1.6


@pytest.mark.parametrize(
    "wrong", [{"method": "plug"}, {"seed": -1}, {"bootstrap": 3}, {"jobs": 0}, {"model": LogisticRegression}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(SynthError, match=next(iter(wrong))):
        Settings(**wrong)
