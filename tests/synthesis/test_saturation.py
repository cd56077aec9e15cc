"""The observations here are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from evisynth.errors import SynthError
from evisynth.synthesis.saturation.fit import fit_formula
from evisynth.synthesis.saturation.formula import predict_saturation

FAMILIES = ["logistic_regression", "svm", "random_forest", "gradient_boosting", "mlp", "deep_learning"]


def equation_1(cases, a_min, a_max, k, beta):
    return a_min + (a_max - a_min) * (1 - np.exp(-k * np.log(cases[0] / 500))) + beta * cases[1]


def simulated(parameters, noise, studies=40):
    random = np.random.default_rng(1)
    n, score = np.geomspace(500, 1e6, studies).round(), random.integers(0, 6, studies)
    value = equation_1((n, score), *parameters) + noise * random.normal(size=studies)
    columns = {"study": range(studies), "metric": "auroc", "value": value, "n": n, "score": score}
    return pd.DataFrame(columns).assign(model_family=[FAMILIES[each] for each in score])


def test_a_model_is_scored_as_its_family():
    assert predict_saturation(500, "XGBoost") == pytest.approx(0.68 + 3 * 0.012)


@pytest.mark.parametrize(("n", "family", "message"), [(499, "svm", "500 or more"), (900, "other", "no score")])
def test_the_formula_is_refused_outside_its_range(n, family, message):
    with pytest.raises(SynthError, match=message):
        predict_saturation(n, family)


def test_the_fit_is_that_of_nonlinear_least_squares():
    rows = simulated((0.65, 0.85, 0.4, 0.02), noise=0.01)
    expected, _ = curve_fit(equation_1, (rows["n"], rows["score"]), rows["value"], p0=(0.7, 0.9, 0.2, 0))
    fit = fit_formula(rows)
    assert fit.parameters["estimate"].to_numpy() == pytest.approx(expected, abs=5e-4)
    assert fit.parameters["estimate"].between(fit.parameters["ci_low"], fit.parameters["ci_high"]).all()
    assert fit.error == pytest.approx(0.01, rel=0.25)
    assert fit.constant_error == pytest.approx(rows["value"].std(ddof=0) * 40 / 39)
    assert "study better than a constant" in fit.sentence


def test_on_noise_the_formula_is_no_better_than_a_constant():
    assert "no better than a constant" in fit_formula(simulated((0.8, 0.8, 0.2, 0), noise=0.05)).sentence


def test_a_study_counts_once_however_many_results_it_has():
    rows = simulated((0.65, 0.85, 0.4, 0.02), noise=0.02)
    once, repeated = fit_formula(rows), fit_formula(pd.concat([rows, *[rows.head(1)] * 30]))
    assert repeated.parameters["estimate"].to_numpy() == pytest.approx(once.parameters["estimate"].to_numpy())
    assert repeated.error == pytest.approx(once.error)


def test_one_family_gives_no_beta():
    fit = fit_formula(simulated((0.65, 0.85, 0.4, 0), noise=0).assign(model_family="gradient_boosting"))
    assert fit.parameters["estimate"].tolist() == pytest.approx([0.65, 0.85, 0.4, np.nan], abs=1e-3, nan_ok=True)


def test_too_few_studies_are_refused():
    with pytest.raises(SynthError, match="have 5 studies"):
        fit_formula(simulated((0.65, 0.85, 0.4, 0), noise=0, studies=5))
