import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from evisynth import SynthError
from evisynth.tabular.numbers import parse_numbers


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,234", "0,5"], None, [1.234, 0.5]),
        (["1,234", "12.5"], None, [1234, 12.5]),
        (["1,234", "987"], None, [1234, 987]),
        (["1.234", "987"], ",", [1234, 987]),
        (["1.234", "987"], None, [1.234, 987]),
        (["1.234", "0,5"], ".", [1.234, 0.5]),
        (["1\u00a0830", "−2", "１２", "1e3", ".5"], None, [1830, -2, 12, 1000, 0.5]),
        (["", "<5", "inf", "1e999", "1,2,3"], None, [np.nan] * 5),
    ],
)
def test_numbers_are_read_as_their_column_is_written(cells, decimal, expected):
    np.testing.assert_array_equal(parse_numbers(pd.Series(cells), decimal=decimal), expected)


def test_a_comma_that_could_be_either_mark_is_refused():
    with pytest.raises(SynthError, match="decimals or thousands"):
        parse_numbers(pd.Series(["1,234", "2,345"], name="dose"))


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_convention_gives_the_number_back(cents, marks):
    typed = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    assert parse_numbers(pd.Series(typed)).tolist() == [each / 100 for each in cents]
