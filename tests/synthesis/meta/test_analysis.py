"""All the studies here are made up."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from scipy.special import expit, logit

from evisynth.errors import NothingToShow, SynthError
from evisynth.synthesis.meta.analysis import meta_analyse
from evisynth.synthesis.meta.effects import effects_of


def results(values, **columns):
    defaults = {"study": [f"Study {place}" for place in range(len(values))], "metric": "auroc", "se": 0.02}
    return pd.DataFrame({"value": values} | defaults | columns)


@pytest.mark.parametrize(
    ("row", "source", "variance"),
    [
        ({"se": 0.016, "ci_low": 0.6, "ci_high": 0.9}, "reported_se", 0.01),
        ({"ci_low": 0.5, "ci_high": 0.9}, "reported_ci", (math.log(9) / 3.919928) ** 2),
        ({"n": 100, "events": 20}, "newcombe_4", (1 + 49 * (0.2 / 1.2 + 0.8 / 1.8)) / (1600 * 0.16)),
        ({"se": 0, "n": 100, "events": 20}, "newcombe_4", 0.120877),
        ({"ci_low": 0.5, "ci_high": 1, "n": 100, "events": 20}, "newcombe_4", 0.120877),
        ({"ci_low": 0.5, "ci_high": 1}, "one_limit", (math.log(4) / 1.959964) ** 2),
        ({"metric": "oe_ratio", "se": 0.08}, "reported_se", 0.01),
        ({"metric": "oe_ratio", "ci_low": 0.5, "ci_high": 2}, "reported_ci", (math.log(4) / 3.919928) ** 2),
        ({"metric": "oe_ratio", "n": 100, "events": 20}, "events", 0.8 / 20),
        ({"metric": "oe_ratio", "events": 20}, "events", 1 / 20),
    ],
)
def test_the_variance_comes_from_the_first_source_that_can_give_one(row, source, variance):
    effects, _ = effects_of(pd.DataFrame([{"metric": "auroc", "value": 0.8} | row]))
    assert (effects["variance_source"][0], effects["variance"][0]) == (source, pytest.approx(variance, rel=1e-5))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"value": 1.0, "se": 0.01}, "no logit"),
        ({"metric": "oe_ratio", "value": 0.0, "se": 0.1}, "no logarithm"),
        ({"metric": "accuracy", "se": 0.01}, "only AUROC"),
        ({"se": 0}, "variance of 0"),
        ({"ci_low": 0.8, "ci_high": 0.8}, "variance of 0"),
        ({"n": 100, "events": 0}, "no patient in one"),
        ({"n": 100}, "not both n and events"),
    ],
)
def test_a_row_without_a_variance_is_left_out_with_its_reason(row, reason):
    effects, left_out = effects_of(pd.DataFrame([{"metric": "auroc", "value": 0.8} | row]))
    assert effects.empty
    assert reason in left_out["reason"].item()


SHARE = st.none() | st.sampled_from([0.0, 0.5, 1.0]) | st.floats(0, 1).map(lambda share: round(share, 4))
COUNTS = st.tuples(st.integers(0, 500), st.integers(0, 500)).map(lambda pair: (sum(pair), pair[0]))


@given(st.lists(st.tuples(st.sampled_from("abcd"), SHARE, SHARE, SHARE, SHARE, COUNTS), min_size=1, max_size=8))
def test_every_row_is_either_weighted_or_listed(rows):
    columns = ["study", "value", "se", "ci_low", "ci_high", "n", "events"]
    frame = pd.DataFrame([(*row[:5], *row[5]) for row in rows], columns=columns).assign(metric="auroc")
    try:
        analysis = meta_analyse(frame.astype({"value": float}))
    except NothingToShow:
        assert len(effects_of(frame)[1]) == len(frame)
        return
    assert len(analysis.rows) + len(analysis.left_out) == len(frame)
    assert not (analysis.rows["weight_percent"] <= 0).any()
    assert analysis.rows["value"].min() - 1e-9 <= analysis.pooled["estimate"][0] <= analysis.rows["value"].max() + 1e-9


def test_a_variance_typed_as_a_standard_error_is_pointed_out():
    analysis = meta_analyse(results([0.8, 0.75, 0.7], se=[0.02, 0.0004, 0.02], n=1000, events=150))
    assert list(analysis.rows["note"].notna()) == [False, True, False]
    assert "row 2: its standard error is over 5 times off" in "".join(analysis.remarks)


def test_metrics_are_never_pooled_together_and_categories_only_when_asked():
    rows = results([0.7, 0.72, 0.9, 0.92, 0.6, 0.62], metric=["auroc"] * 4 + ["c_index"] * 2, category=list("aabbaa"))
    apart = meta_analyse(rows).pooled[["metric", "category", "k"]].to_numpy().tolist()
    assert apart == [["auroc", "a", 2], ["auroc", "b", 2], ["c_index", "a", 2]]
    assert meta_analyse(rows, across_categories=True).pooled["k"].tolist() == [4, 2]


def test_ratios_are_pooled_on_the_log_scale():
    pooled = meta_analyse(results([0.5, 2.0, 8.0], metric="oe_ratio", se=[0.05, 0.2, 0.8])).pooled.iloc[0]
    limits = np.exp(stats.ttest_1samp(np.log([0.5, 2, 8]), 0).confidence_interval())
    assert [pooled.estimate, pooled.ci_low, pooled.ci_high] == pytest.approx([2, *limits])


def test_one_row_is_reported_as_it_is():
    pooled = meta_analyse(results([0.8], se=0.016)).pooled.iloc[0]
    assert [pooled.ci_low, pooled.estimate] == pytest.approx([expit(math.log(4) - 0.1959964), 0.8])
    assert pd.isna(pooled.pi_low)
    assert "nothing was pooled" in pooled.note


def test_the_rows_of_one_study_give_no_interval():
    pooled = meta_analyse(results([0.7, 0.8, 0.9], study="Study A")).pooled.iloc[0]
    assert (pooled.k, pooled.studies, pd.isna(pooled.ci_low)) == (3, 1, True)
    assert meta_analyse(results([0.2, 0.8], study="Study A")).rows["weight_percent"].tolist() == pytest.approx([50, 50])


def test_with_equal_variances_the_test_of_subgroups_is_the_analysis_of_variance():
    values = np.array([0.70, 0.75, 0.72, 0.80, 0.86, 0.83, 0.78, 0.70, 0.74, 0.6])
    rows = results(values, se=0.05 * values * (1 - values), setting=[*"aaabbbccc", None])
    pooled = meta_analyse(rows, by="setting").pooled
    groups = logit(values[:9]).reshape(3, 3)
    assert pooled["subgroup"].tolist()[1:] == ["a", "b", "c", "not stated"]
    assert pooled["subgroup_p"][0] == pytest.approx(stats.f_oneway(*groups).pvalue)
    assert pooled["effect"][1:4].tolist() == pytest.approx(groups.mean(axis=1))


def test_a_moderator_typed_as_text_is_read_as_numbers_and_its_other_rows_are_listed():
    values, ages = np.array([0.70, 0.75, 0.72, 0.80, 0.86, 0.83]), ["50", "55,5", "61", "70", None, "over 80"]
    analysis = meta_analyse(results(values, se=0.05 * values * (1 - values), age=ages), moderators=["age"])
    expected = stats.linregress([50, 55.5, 61, 70], logit(values[:4]))
    assert analysis.regression().iloc[1][["estimate", "p"]].tolist() == pytest.approx([expected.slope, expected.pvalue])
    assert analysis.left_out["source_row"].tolist() == [5, 6]
    assert analysis.pooled["k"][0] == 6


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("spread", [0, 0.3])
def test_leaving_one_out_of_many_studies_equals_pooling_the_rest(independent, spread):
    random = np.random.default_rng(0)
    study = np.r_[np.arange(200), np.arange(30)]
    effects = 1 + spread * random.normal(size=200)[study] + random.normal(0, 0.1, len(study))
    effects[0] = 4
    rows = results(expit(effects), study=study)
    omitted = meta_analyse(rows, independent=independent).leave_one_out()
    columns = ["k", "estimate", "ci_low", "pi_high", "tau2", "q"]
    for place in (0, 1, 199):
        rest = meta_analyse(rows.drop(place) if independent else rows[study != place], independent=independent)
        assert omitted.loc[place, columns].tolist() == pytest.approx(rest.pooled.loc[0, columns].tolist(), abs=1e-6)


def test_with_equal_variances_the_test_by_sample_size_is_a_plain_regression_on_the_rows_with_counts():
    values, events = np.array([0.70, 0.75, 0.72, 0.80, 0.86, 0.6]), np.array([400, 200, 100, 50, 20, np.nan])
    se = np.array([0.05] * 5 + [0.1]) * values * (1 - values)
    test = meta_analyse(results(values, se=se, n=1000, events=events)).egger().iloc[-1]
    expected = stats.linregress(np.sqrt(1000 / (events * (1000 - events)))[:5], logit(values[:5]))
    assert (test["test"], test["k"]) == ("sample_size", 5)
    assert [test["slope"], test["p"]] == pytest.approx([expected.slope, expected.pvalue])


def test_a_regression_with_too_few_studies_is_refused():
    with pytest.raises(SynthError, match="at least 3 studies"):
        meta_analyse(results([0.7, 0.8, 0.9], study=list("aab"), n=[10, 20, 30]), moderators=["log_n"])
