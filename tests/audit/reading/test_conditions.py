import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from evisynth import SynthError
from evisynth.audit.reading.cells import Cells
from evisynth.audit.reading.conditions import evaluate, kept_by
from evisynth.audit.reading.recipe import Condition

TESTS = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}
SMALL = st.integers(-5, 5)
TEXT = st.text("019<>.,- ?anNA", max_size=5)


def cells(values):
    return Cells.of(pd.Series(values, name="x", dtype=object))


@given(st.lists(SMALL | st.none()), st.dictionaries(st.sampled_from(list(TESTS)), SMALL, min_size=1), st.booleans())
def test_limits_keep_the_rows_that_python_would(values, bounds, as_text):
    values = [0, *values]
    typed = ["NA" if value is None else f"{value},0" for value in values] if as_text else values
    expected = [value is not None and all(TESTS[name](value, bounds[name]) for name in bounds) for value in values]
    assert kept_by(Condition("x", bounds=bounds), cells(typed)).tolist() == expected


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ({"one_of": (7, "yes")}, [1, 1, 0, 0, 0]),
        ({"none_of": (7,)}, [0, 1, 1, 1, 1]),
        ({"present": True}, [1, 1, 1, 0, 0]),
        ({"present": False}, [0, 0, 0, 1, 1]),
    ],
)
def test_a_row_without_a_value_passes_only_is_not_and_absence(tests, expected):
    assert kept_by(Condition("x", **tests), cells(["7.0", " Yes", "None", "?", None])).tolist() == expected


@given(
    st.lists(TEXT | st.none(), min_size=1, max_size=6),
    st.builds(
        Condition,
        st.just("x"),
        st.lists(TEXT | st.floats(), max_size=2).map(tuple),
        st.lists(TEXT | st.booleans(), max_size=2).map(tuple),
        st.dictionaries(st.sampled_from(list(TESTS)), SMALL, max_size=1),
        st.none() | st.booleans(),
    ),
)
def test_any_condition_on_any_text_gives_an_answer_for_each_row_or_a_plain_error(values, condition):
    try:
        answers = evaluate(condition, cells(values))
    except SynthError:
        return
    assert len(answers) == len(values)
    assert set(answers[~np.isnan(answers)]) <= {0, 1}
