import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def ward(rng):
    """A simulated cohort of 600 people, of whom exactly 150 have the event."""
    event = rng.permutation(600) < 150
    return pd.DataFrame(
        {
            "age": rng.integers(20, 90, 600),
            "marker": rng.normal(size=600) + event,
            "sex": rng.choice(["F", "M"], 600),
            "y": event.astype(int),
        }
    )
