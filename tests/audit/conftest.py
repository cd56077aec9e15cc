import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evisynth.audit.cohort import Cohort


@pytest.fixture(scope="session")
def simulated():
    """Makes a simulated cohort of standard normal columns x0, x1, ..., from a function that gives their log-odds."""

    def make(log_odds, n=1500, columns=4, seed=0, **fields):
        random = np.random.default_rng(seed)
        x = random.normal(size=(n, columns))
        outcome = (random.random(n) < expit(log_odds(x))).astype(np.int8)
        return Cohort("simulated", pd.DataFrame(x).add_prefix("x"), outcome, **fields)

    return make
