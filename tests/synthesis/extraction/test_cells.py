from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from evisynth.synthesis.extraction import cells
from evisynth.synthesis.extraction.cells import BadCell, Result
from evisynth.synthesis.extraction.labels import likenesses


@pytest.mark.parametrize(
    "text",
    [
        "0.88 (0.82 to 0.93)",
        "0.88 [0.82–0.93]",
        "0.88(0.82,0.93)",
        ".88 (.82; .93)",
        "0,88 (0,82-0,93)",
        "0,88 (0,82, 0,93)",
        "0.88 (95% CI 0.82 - 0.93)",
        "0.88, 95% CI: 0.82—0.93",
        "0.88 (95%CI [0.82, 0.93])†",
        "0·88 (0·82–0·93)",
        "0.88 (0.82-0.93)a",
        "0.88²\n(0.82-0.93)",
    ],
)
def test_an_interval_is_read_however_it_is_typed(text):
    assert cells.parse_result(text) == Result(0.88, low=0.82, high=0.93)


@pytest.mark.parametrize(
    ("text", "header", "expected"),
    [
        (".81", "", Result(0.81)),
        ("0,81", "", Result(0.81)),
        ("81 %", "", Result(81, percent=True)),
        ("0.81¹", "", Result(0.81)),
        ("ACC=0.84†", "", Result(0.84, metric="accuracy")),
        ("F1: 0.7", "", Result(0.7, metric="f1")),
        ("0.81 (SE 0.02)", "", Result(0.81, se=0.02)),
        ("0,81 (0,02)", "AUC (SE)", Result(0.81, se=0.02)),
        ("0.81 ± 0.02", "AUC", Result(0.81, unused=True)),
        ("0.81 (0.7-0.9)", "AUC (IQR)", Result(0.81, unused=True)),
        ("0.81 (90% CI 0.7-0.9)", "", Result(0.81, unused=True)),
        ("0.81 (NR)", "", Result(0.81)),
        ("NR (survival model)", "", None),
        ("–", "", None),
    ],
)
def test_a_result_keeps_only_what_its_cell_says(text, header, expected):
    assert cells.parse_result(text, header) == expected


@pytest.mark.parametrize(
    "text", ["0.78-0.83", "0.78 to 0.83", ">0.9", "about 0.8", "0.8; 0.7", "0.8/0.7", "good", "inf"]
)
def test_ranges_lists_and_prose_are_no_result(text):
    with pytest.raises(BadCell):
        cells.parse_result(text)


@pytest.mark.parametrize("text", ["2.7", "-4", "8%", "n/a (see text)", "~5000", "1.000", "100 (70 train)", "1e300"])
def test_what_is_not_plainly_a_count_is_refused(text):
    with pytest.raises(BadCell):
        cells.parse_count(text)


@given(st.integers(1, 10**9), st.sampled_from(["", ",", " ", "\u00a0", "'"]))
def test_a_count_is_read_under_any_separator(number, separator):
    assert cells.parse_count(f"{number:,}".replace(",", separator)) == number


@settings(max_examples=500)
@given(st.text(alphabet="0159.,-–()[]%± eSECIto=†/٣", max_size=14) | st.text(max_size=8))
def test_any_text_gives_a_value_or_a_plain_refusal(text):
    for parse in (cells.parse_interval, cells.parse_decimal, cells.parse_two_counts, cells.parse_year):
        with suppress(BadCell):
            parse(text)
    with suppress(BadCell):
        assert (cells.parse_count(text) or 0) >= 0
    with suppress(BadCell):
        assert isinstance(cells.parse_result(text), Result | None)


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Alpha 2023 north cohort", "Alpha et al. (2023)", True),
        ("Ålpha 2023", "1 - Alpha, 2023", True),
        ("Alpha 2021 a", "Alpha 2021a external", True),
        ("Alpha 2020", "Alpha et al. (S01)", True),
        ("Alpha 2021 a", "Alpha 2021 b", False),
        ("Alpha 2021", "Alpha 2022", False),
        ("Study 1 2020", "Study 2 2020", False),
        ("1.1", "11", False),
    ],
)
def test_labels_are_alike_when_they_share_author_and_year(first, second, alike):
    keys = likenesses([first, second])
    assert (keys[first] == keys[second]) == alike
