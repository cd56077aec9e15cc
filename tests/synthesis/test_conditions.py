import pandas as pd
import pytest
from hypothesis import given, strategies as st

from evisynth.errors import SynthError
from evisynth.synthesis.conditions import conditions_from
from evisynth.synthesis.fields import numbers_in, plain_numbers, tidied

TYPED = st.text("an01 5.,%±()[]<>=!-\n", max_size=9)


def chosen(condition, cells):
    [parsed] = conditions_from(condition)
    column = tidied(pd.Series(cells, dtype="str"))
    return [cell for cell, met in zip(cells, parsed.met_by(column), strict=True) if met]


@pytest.mark.parametrize(
    ("condition", "cells", "expected"),
    [
        ("receptor=er+", ["ER+", "ER-", "ER"], ["ER+"]),
        ("age=<65", ["<65", ">65", "65"], ["<65"]),
        ("field=1.5 T", ["1.5 T", "15 T", "1.5T"], ["1.5 T", "1.5T"]),
        ("months>6", ["12", "6", "12 months", "NR"], ["12"]),
        ("age>=60", ["61 [55-70]", "59 (SD 12)", "60-70", "65 (men) 58 (women)"], ["61 [55-70]"]),
        ("setting!=ICU", ["icu", "ward", "NR"], ["ward", "NR"]),
        ("setting!=", ["icu", "NR"], ["icu"]),
        ("risk_of_bias=?", ["unclear", "low", ""], ["unclear"]),
    ],
)
def test_a_condition_chooses_the_cells_that_it_names(condition, cells, expected):
    assert chosen(condition, cells) == expected


def test_percentages_beside_fractions_are_refused():
    with pytest.raises(SynthError, match="percentages beside numbers under 1"):
        numbers_in(pd.Series(["45%", "0.52"], name="women"))


@given(TYPED, st.lists(TYPED, max_size=4), st.sampled_from([".", ",", None]))
def test_any_condition_on_any_cells_accounts_for_each_or_gives_a_plain_error(condition, cells, decimal):
    try:
        [parsed] = conditions_from(f"x{condition}")
        column = tidied(plain_numbers(pd.Series(cells, dtype="str"), decimal))
        met, failures = parsed.met_by(column), parsed.failures(column)
    except SynthError:
        return
    assert pd.concat(failures.values(), axis="columns").any(axis="columns").tolist() == (~met).tolist()
