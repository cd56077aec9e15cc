"""Every value that metafor 4.8.0 gives in the reference files, from the same rows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from evisynth.synthesis.meta.analysis import meta_analyse
from evisynth.synthesis.meta.effects import newcombe_variance

NAMES = {"row": "source_row", "c": "value", "c_se": "se", "c_ci_low": "ci_low", "c_ci_high": "ci_high"}


def close(expected):
    return pytest.approx(np.array(expected, dtype=float), abs=1e-4, nan_ok=True)


def values(row, *columns):
    return np.array([row[name] for name in columns], dtype=float)


@pytest.fixture(scope="module")
def references(shared):
    folder = shared / "data/extractions/reference"
    files = {name: json.loads((folder / f"{name}.json").read_text()) for name in ("euroscore2", "bacteremia")}
    by_row = {row["row"]: row for row in files["euroscore2"]["rows"]}
    subsets = json.loads((folder / "euroscore2_small_subsets.json").read_text())
    for name in ("no_heterogeneity", "two_rows"):
        files[name] = subsets[name] | {"rows": [by_row[row["row"]] for row in subsets[name]["rows"]]}
    return files


def analyse(reference, **options):
    return meta_analyse(pd.DataFrame(reference["rows"]).rename(columns=NAMES).assign(metric="auroc"), **options)


def assert_coefficients(table, expected):
    theirs = pd.DataFrame(expected["coefficients"]).rename(columns={"statistic": "t"})
    columns = ["estimate", "se", "t", "df", "p", "ci_low", "ci_high"]
    assert table[columns].to_numpy(float) == close(theirs[columns].tail(len(table)))


@pytest.mark.parametrize("name", ["euroscore2", "bacteremia"])
def test_each_rows_variance_and_its_source_are_valmetas(references, name):
    rows, theirs = analyse(references[name]).rows, pd.DataFrame(references[name]["rows"])
    assert rows["effect"].to_numpy() == pytest.approx(theirs["yi"], abs=1e-9)
    assert rows["variance"].to_numpy() == pytest.approx(theirs["vi"], rel=1e-6)
    assert list(rows["variance_source"]) == list(theirs["se_source"])
    newcombe = np.sqrt(newcombe_variance(theirs["c"], theirs["n"], theirs["events"]))
    assert newcombe.to_numpy() == close(theirs["sei_newcombe_4"])


@pytest.mark.parametrize("name", ["euroscore2", "bacteremia", "no_heterogeneity", "two_rows"])
def test_independent_pooling_matches_for_each_estimator_and_interval(references, name):
    models = [key for key in references[name] if key.endswith(("_knha", "_z"))]
    assert len(models) >= 4
    for model in models:
        method, interval = model.replace("knha", "t").split("_")
        analysis = analyse(references[name], independent=True, method=method, interval=interval)
        ours, theirs = analysis.pooled.iloc[0], references[name][model]
        assert values(ours, "k", "effect", "se", "estimate", "tau2", "i2_percent", "h2", "q", "q_df", "q_p") == close(
            values(theirs, "k", "estimate_logit", "se", "estimate", "tau2", "I2_percent", "H2", "Q", "Q_df", "Q_p")
        )
        for limits, key in ((("ci_low", "ci_high"), "ci"), (("pi_low", "pi_high"), "pi_t_k_minus_2")):
            assert values(ours, *limits) == close(theirs[key])
            assert logit(values(ours, *limits)) == close(theirs[f"{key}_logit"])
        if "weights_percent" in theirs:
            assert analysis.rows["weight_percent"].to_numpy() == close(theirs["weights_percent"])
            assert values(ours, "tau2_low", "tau2_high") == close(theirs["tau2_ci_q_profile"])


@pytest.mark.parametrize("name", ["euroscore2", "bacteremia"])
def test_independent_regression_egger_and_leave_one_out_match(references, name):
    reference = references[name]
    analysis = analyse(reference, independent=True, moderators=["log_n"])
    table, theirs = analysis.regression(), reference["meta_regression_log_n"]
    assert_coefficients(table, theirs)
    assert values(table.iloc[0], "tau2", "i2_percent", "r2_percent", "q", "q_p", "f", "f_p") == close(
        values(theirs, "tau2", "I2_percent", "R2_percent", "QE", "QE_p", "F", "F_p")
    )

    egger = analysis.egger().set_index("test")
    columns = ("intercept", "slope", "t", "df", "p")
    assert values(egger.loc["classical"], *columns) == close(values(reference["egger_classical"], *columns))
    mixed = reference["egger_mixed_effects"]
    assert_coefficients(egger.loc[["mixed_effects"]].rename(columns={"slope": "estimate"}), mixed)
    assert values(egger.loc["mixed_effects"], "intercept", "tau2") == close(
        [mixed["coefficients"][0]["estimate"], mixed["tau2"]]
    )

    ours, theirs = analysis.leave_one_out(), pd.DataFrame(reference["leave_one_out"])
    assert ours[["omitted_row", "effect", "se", "estimate", "tau2", "i2_percent", "q"]].to_numpy(float) == close(
        theirs[["omitted_row", "estimate_logit", "se", "estimate", "tau2", "I2_percent", "Q"]]
    )
    assert logit(ours[["ci_low", "ci_high"]].to_numpy()) == close(theirs[["ci_low_logit", "ci_high_logit"]])


def test_the_three_level_model_matches(references):
    theirs = references["bacteremia"]["three_level"]
    analysis = analyse(references["bacteremia"], moderators=["log_n"])
    ours, variances = analysis.pooled.iloc[0], ["sigma2_between_studies", "sigma2_within_studies"]
    assert values(ours, "k", "studies", "effect", "se", "estimate", "tau2_between", "tau2_within") == close(
        values(theirs, "k", "studies", "estimate_logit", "se", "estimate", *variances)
    )
    assert values(ours, "i2_between_percent", "i2_within_percent") == close(
        values(theirs, "I2_between_percent", "I2_within_percent")
    )
    limits = theirs["t_studies_minus_1"]
    assert values(ours, "df", "ci_low", "ci_high", "pi_low", "pi_high") == close([66, *limits["ci"], *limits["pi"]])
    constant = (np.log(160) - 159 * np.log(2 * np.pi)) / 2
    likelihood = analysis.pools[0].pooled_fit.weighted.log_likelihood + constant
    assert likelihood == close(theirs["restricted_log_likelihood"])

    regression = analysis.regression()
    assert_coefficients(regression, theirs["meta_regression_log_n"])
    assert values(regression.iloc[0], "tau2_between", "tau2_within") == close(
        values(theirs["meta_regression_log_n"], *variances)
    )
    assert_coefficients(analysis.egger().head(1).rename(columns={"slope": "estimate"}), theirs["egger"])

    omitted = pd.DataFrame(theirs["leave_one_study_out"]).set_index("omitted_study")
    without = analysis.leave_one_out().set_index("omitted").loc[omitted.index]
    assert without[["effect", "se", "estimate", "tau2_between", "tau2_within"]].to_numpy() == close(
        omitted[["estimate_logit", "se", "estimate", *variances]]
    )


def test_the_cluster_robust_interval_matches(references):
    theirs = references["bacteremia"]["three_level"]["cluster_robust_cr1"]
    ours = analyse(references["bacteremia"], interval="robust").pooled.iloc[0]
    assert values(ours, "se", "df", "ci_low", "ci_high") == close([theirs["se"], theirs["df"], *theirs["ci"]])
