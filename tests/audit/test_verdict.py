from dataclasses import replace

import numpy as np
import pytest

from evisynth.audit.estimate import Interval
from evisynth.audit.run import run_audit
from evisynth.audit.settings import Settings
from evisynth.audit.verdict import Evidence, decide

EXHAUSTED = Evidence(
    frontier=Interval(0.75, 0.74, 0.76),
    model="logistic_regression",
    model_ba=0.745,
    gap=Interval(0.005, -0.002, 0.012),
    rise=Interval(0.001, -0.001, 0.003),
    rarer=2000,
)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "improve_measurement"),
        ({"gap": Interval(0.01, 0.005, 0.015)}, "improve_measurement"),
        ({"gap": Interval(0.0, -0.03, 0.03)}, "more_data"),
        ({"gap": Interval(0.04, -0.01, 0.09)}, "more_data"),
        ({"gap": Interval(0.04, 0.01, 0.07)}, "improve_learner"),
        ({"rise": Interval(0.0, -0.02, 0.02)}, "more_data"),
        ({"rarer": 150}, "more_data"),
        ({"searched": False}, "more_data"),
        ({"beaten_by": "mlp", "beaten_at": 0.8}, "more_data"),
        ({"frontier": Interval(0.51, 0.5, 0.54)}, "no_signal"),
        ({"frontier": Interval(0.52, 0.505, 0.54), "gap": Interval(0.025, 0.005, 0.04)}, "no_signal"),
        ({"frontier": Interval(0.52, 0.5, 0.57)}, "more_data"),
        ({"frontier": Interval(0.5, 0.5, 0.56), "gap": Interval(0.0, -0.04, 0.06)}, "more_data"),
    ],
)
def test_the_rule_takes_no_lack_of_data_for_evidence_and_names_the_model(change, expected):
    verdict, sentence = decide(replace(EXHAUSTED, **change))
    assert verdict == expected
    assert "logistic regression" in sentence


@pytest.mark.parametrize(
    ("log_odds", "n", "expected"),
    [
        (lambda x: 0 * x[:, 0] - 1, 8000, "no_signal"),
        (lambda x: x[:, 0] - x[:, 1] - 1, 8000, "improve_measurement"),
        (lambda x: x[:, 0] - x[:, 1] - 1, 300, "more_data"),
        (lambda x: x[:, 0] * x[:, 1] + 0.5 * x[:, 2] - 1, 4000, "improve_learner"),
        (lambda x: np.sign(x[:, :3].prod(axis=1)) + 0.5 * x[:, 3] - 1, 4000, "improve_learner"),
        (lambda x: (x[:, 0] ** 2 - 1) * x[:, 1] + 0.3 * x[:, 3] - 1, 4000, "improve_learner"),
    ],
    ids=["noise", "linear", "small", "product", "three-way", "bent product"],
)
def test_simulated_cohorts_get_the_verdict_that_is_true_of_them(simulated, log_odds, n, expected):
    assert run_audit(simulated(log_odds, n=n, columns=6), Settings(jobs=1)).verdict == expected
