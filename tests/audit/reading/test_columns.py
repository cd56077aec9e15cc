import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from evisynth.audit.reading.cells import Cells, as_key
from evisynth.audit.reading.columns import read_column, read_features
from evisynth.errors import SynthError

NAN = np.nan


def read(values, name="x", decimal=None, **options):
    return read_column(Cells.of(pd.Series(values, name=name), decimal), **options)


def days(*dates):
    return [(datetime.date.fromisoformat(date) - datetime.date(1899, 12, 30)).days for date in dates]


@pytest.mark.parametrize(
    ("typed", "kind", "expected"),
    [
        (["1.5", "2", "", "NA", "?", "n/a", "."], "number", [1.5, 2, NAN, NAN, NAN, NAN, NAN]),
        (["1,5", "2,25", "-", "None"], "number", [1.5, 2.25, NAN, NAN]),
        (["6", "8", "<6", ">8", "≥8"], "number", [6, 8, 5, 9, 8]),
        (["0", "1", "2", "3+"], "number", [0, 1, 2, 3]),
        (["70 kg", "81.5kg", "64"], "number", [70, 81.5, 64]),
        (["1.5", "(2.5)", "3.5-", "-$4"], "number", [1.5, -2.5, -3.5, -4]),
        (["1,25", "2,500", "<0,500"], "number", [1.25, 2.5, 0.125]),
        ([f"{hour}:30" for hour in range(24)], "number", np.arange(24) + 0.5),
        (["4.1", "6.5 H", "2.0 L", "7.2*", "8 (H)"], "number", [4.1, 6.5, 2, 7.2, 8]),
        (["54 years old", "61 years old"], "number", [54, 61]),
        (["12", "30", "-9"], "number", [12, 30, NAN]),
        (
            ["1", "2", "inf", "NA"] * 9 + [str(each) for each in range(3, 20)],
            "number",
            [1, 2, NAN, NAN] * 9 + [*range(3, 20)],
        ),
        ([20200113, 19991231, None], "date", [*days("2020-01-13", "1999-12-31"), NAN]),
        ([20200113, 20201301], "number", [20200113, 20201301]),
        (["2020-01", "2019-12"], "date", days("2020-01-01", "2019-12-01")),
        (["Jan-20", "Dec-19", "03/2021"], "date", days("2020-01-01", "2019-12-01", "2021-03-01")),
        (["0", "1"] * 10 + ["yes"], "boolean", [0, 1] * 10 + [1]),
        (["0", "1", "2 or more"], "number", [0, 1, 2]),
        (["12%", "7.5 %"], "number", [12, 7.5]),
        (["12%", "0.5"], "number", [0.12, 0.5]),
        (["$1,200.50", "$80"], "number", [1200.5, 80]),
        (["54", "61", "-999", "999"], "number", [54, 61, NAN, NAN]),
        (["540", "1610", "999"], "number", [540, 1610, 999]),
        (["Yes", " no", "Y", "unknown"], "boolean", [1, 0, 1, NAN]),
        (["TRUE", "false", "1"], "boolean", [1, 0, 1]),
        (["+", "-", ""], "boolean", [1, 0, NAN]),
        (["yes", "no", "-"], "boolean", [1, 0, NAN]),
        ([True, False, None], "boolean", [1, 0, NAN]),
        ([1.5, np.inf, None], "number", [1.5, NAN, NAN]),
        (pd.array([3, None], dtype="Int64"), "number", [3, NAN]),
        ([3, "4.5", "?"], "number", [3, 4.5, NAN]),
        (["13/01/2020", "02/03/2020", "NA"], "date", [*days("2020-01-13", "2020-03-02"), NAN]),
        (["1/13/2020", "2/3/2020"], "date", days("2020-01-13", "2020-02-03")),
        (["31.12.98", "01.02.03"], "date", days("1998-12-31", "2003-02-01")),
        (["01/02/2020", "01/03/2020"], "date", days("2020-02-01", "2020-03-01")),
        (["05JAN2020", "March 2, 2020", "2020-04-01T00:00:00"], "date", days("2020-01-05", "2020-03-02", "2020-04-01")),
        (pd.to_datetime(["2020-01-13", None]), "date", [*days("2020-01-13"), NAN]),
        ([datetime.date(2020, 1, 13), None], "date", [*days("2020-01-13"), NAN]),
    ],
)
def test_a_column_is_read_by_its_meaning(typed, kind, expected):
    column = read(typed)
    assert column.kind == kind
    np.testing.assert_allclose(column.data, expected)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["None", "Mild", "?", "None"], ["None", "Mild", None, "None"]),
        (["Male", "male ", "MALE.", "Male", "Ｍale", "Female"], ["Male", "Male", "Male", "Male", "Male", "Female"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["EU", "NA", "AS", ""], ["EU", "NA", "AS", None]),
        (["<30", ">60", "30-60"], ["<30", ">60", "30-60"]),
        (["2", "3", "3a", "3a"], ["2", "3", "3a", "3a"]),
        (["0_no"] * 19 + ["1_yes"], ["0_no"] * 19 + ["1_yes"]),
        (["1", "2"] * 19 + ["3a", "3b"], ["1", "2"] * 19 + ["3a", "3b"]),
        (["120/80", "130/85"], ["120/80", "130/85"]),
        (["01234", "20001", "04501"], ["01234", "20001", "04501"]),
    ],
)
def test_categories_keep_the_levels_that_differ(typed, expected):
    assert [None if pd.isna(level) else level for level in read(typed).data] == expected


def test_stray_text_among_numbers_is_missing_and_reported():
    column = read([*map(str, range(40)), "haemolysed", "<5"])
    assert column.kind == "number"
    assert column.note == "1 cell with < or > read at the limit given; 1 unreadable cell taken as missing"


def test_a_mostly_numeric_column_never_becomes_a_category_silently():
    column = read(["1", "2", "3", "trace"] * 10)
    assert column.kind == "category"
    assert "75% of its cells are numbers" in column.note


def test_diagnosis_codes_and_columns_named_as_codes_are_categories():
    assert read([*map(str, range(250, 450)), "V27", "V45", "E888"]).kind == "category"
    assert read([1, 2, 7], name="admission_type_id").kind == "category"
    assert read([1, 2, 7], name="steroid").kind == "number"


def test_blood_pressures_become_two_numbers():
    systolic, diastolic = read_features(
        Cells.of(pd.Series([f"{100 + row}/{60 + row}" for row in range(20)], name="bp"))
    )
    assert (systolic.feature, systolic.data.tolist()) == ("bp [1]", list(range(100, 120)))
    assert (diastolic.feature, diastolic.data.tolist()) == ("bp [2]", list(range(60, 80)))


def test_a_word_after_one_patients_number_is_not_repeated():
    assert read(["4", "5", "6 Madeupname"]).note == "the unit [rare text] was taken off"


@given(st.lists(st.sampled_from(["7", "007", "7.0", " a  b", "A B", "Ａ", "1e+05", "", "?", "0"]), min_size=1))
def test_a_column_of_many_values_compares_them_as_one_of_few_does(texts):
    many = Cells.of(pd.Series([*texts, *(f"p{row}" for row in range(1500))], name="x"))
    few = Cells.of(pd.Series(texts, name="x"))
    assert many.keys.tolist()[: len(few.values)] == few.keys.tolist()
    assert many.among([7, "a b"]).sum() == len(set(texts) & {"7", "007", "7.0", " a  b", "A B"})


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, min_value=-8, max_value=900), min_size=1))
def test_numbers_survive_either_decimal_mark(numbers):
    for mark in ".,":
        typed = [repr(number).replace(".", mark) for number in numbers]
        assert read(typed, decimal=mark).data.tolist() == numbers


def test_a_measurement_in_two_units_is_refused():
    with pytest.raises(SynthError, match="mixes units"):
        read([f"{weight} {unit}" for weight in range(60, 80) for unit in ("kg", "lb")])


def test_dates_that_could_be_read_either_way_are_refused():
    with pytest.raises(SynthError, match="day or the month"):
        read(["01/02/2020", "03/04/2020"])


@given(
    st.lists(st.integers(0, 5), min_size=1, max_size=40), st.permutations(["ash", "elm", "fir", "oak", "yew", "ivy"])
)
def test_renaming_categories_changes_no_code(levels, names):
    assert read([names[level] for level in levels]).data.codes.tolist() == (
        read([f"level {level}" for level in levels]).data.codes.tolist()
    )


@given(st.lists(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 1, 1)), max_size=5), st.data())
def test_dates_survive_their_spelling(dates, data):
    dates = [datetime.date(2020, 1, 31), *dates]
    form = data.draw(st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y"]))
    assert read([date.strftime(form) for date in dates]).data.tolist() == days(*map(str, dates))


@given(st.lists(st.text("0123456789<>=+-/.,%: ajnk²", max_size=10), min_size=1, max_size=8))
def test_any_text_gives_a_column_or_a_plain_error(texts):
    try:
        column = read(texts)
    except SynthError:
        return
    assert len(column.data) == len(texts)
    assert column.kind == "category" or not np.isinf(column.data).any()


@given(st.integers(0, 10**25), st.integers(0, 10**25))
def test_identifiers_keep_every_digit(first, second):
    assert (as_key(f"00{first}") == as_key(f"{second}.0")) == (first == second)
