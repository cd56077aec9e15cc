import csv
import gzip
import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, strategies as st

from evisynth import SynthError
from evisynth.tabular import files
from evisynth.tabular.files import decode
from evisynth.tabular.table import read_table
from evisynth.tabular.write import write_table

CLEAN = "study,auc,note\nÁ,0.8,x\nB,0.7,y\n"
ROWS = [["Á", "0.8", "x"], ["B", "0.7", "y"]]


def known(name):
    return name in ("study", "auc")


def read(folder, content, name="sheet.csv", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(folder / name, **options)


@pytest.mark.parametrize("recognise", [known, None])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", ",\n") + ",,,\n\n",
        CLEAN.replace(",x", ', "x"'),
        CLEAN.replace("Á", "A\u0301"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My review\n\n" + CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content, recognise):
    cells = read(tmp_path, content, recognise=recognise).cells
    assert (list(cells.columns), cells.values.tolist()) == (["study", "auc", "note"], ROWS)


def test_rows_have_the_numbers_that_a_spreadsheet_shows(tmp_path):
    table = read(tmp_path, 'Title\n\nstudy,auc,note\nA,0.8,"two\nlines"\n\nB,0.7\n')
    assert table.cells.note.to_dict() == {4: "two\nlines", 6: ""}


def test_no_type_is_guessed(tmp_path):
    assert read(tmp_path, "a,b,c\n007,None,F\n").cells.values.tolist() == [["007", "None", "F"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('study,auc\nA,"0.8\nB,0.7\n', "line 2: a quotation mark"),
        ('study,auc\n"A,0.8\n"B",0.7\nC,0.6', "line 2: a quotation mark"),
        ("study,auc\nA,0.8\nSmith, J,0.7\nC,0.6\n", "row 3 has more cells"),
        (" \n", "is empty"),
        (b"PK\x03\x04broken", "cannot be read as a workbook"),
        ("a,b\n1," + "x" * 1_000_001, "characters in a cell"),
        ("," * 20_000, "columns"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(SynthError, match=cause):
        read(tmp_path, content)


def test_decompression_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1_000)
    with pytest.raises(SynthError, match="after decompression"):
        read(tmp_path, gzip.compress(b"0" * 100_000), "sheet.csv.gz")


def test_a_stray_cell_in_a_workbooks_far_corner_is_refused_before_it_is_loaded(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "study")
        sheet.write("XFD1048576", 1)
    with pytest.raises(SynthError, match="cells in a workbook"):
        read_table(tmp_path / "far.xlsx")


def test_the_sheet_with_the_known_names_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("notes").write("A1", "Read me")
        sheet = book.add_worksheet("data")
        sheet.write_row("B3", ["study", "auc"])
        sheet.write_row("B4", ["A", 1.0])
    table = read_table(tmp_path / "book.xlsx", recognise=known)
    assert (table.sheet, table.cells.to_dict("index")) == ("data", {4: {"study": "A", "auc": "1"}})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "xlsx"])
def test_hostile_text_survives_writing_and_reading(tmp_path, suffix):
    texts = ["=1+1", "'=1+1", "@SUM(A1)", "-2+3", "{=A1}", "<script>", "'; drop table", "\x1b[31mred", "é", "-0.5"]
    write_table(pd.DataFrame({"=name": texts, "other": "x"}), tmp_path / f"out.{suffix}")
    assert read_table(tmp_path / f"out.{suffix}").cells["=name"].tolist() == texts


def test_no_written_cell_is_a_formula(tmp_path):
    frame = pd.DataFrame({"a": ["=1+1", "{=A1}", "+A1", "@x"], "b": -1.5})
    write_table(frame, tmp_path / "out.csv")
    write_table(frame, tmp_path / "out.xlsx")
    assert (tmp_path / "out.csv").read_text().split()[1:] == ["'=1+1,-1.5", "{=A1},-1.5", "'+A1,-1.5", "'@x,-1.5"]
    assert b"<f" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


CELL = st.text(alphabet='ab1 ,;\t"\né', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("study", "auc"), *rows])
    cells = read(tmp_path_factory.mktemp("csv"), text.getvalue(), recognise=known).cells
    assert list(map(tuple, cells.values.tolist())) == rows


@given(st.binary(max_size=40) | st.text(alphabet='a1,;"\r\n `\0', max_size=25))
def test_any_bytes_give_a_table_or_a_plain_error(tmp_path_factory, content):
    try:
        table = read(tmp_path_factory.mktemp("fuzz"), content)
    except SynthError:
        return
    assert table.cells.columns.is_unique


@given(st.text("ab,\n✓✗±†éÃ©µ😀漢", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_windows_text(text, encoding):
    assert decode(f"Title,Decision\nOne,{text}".encode(encoding), "x") == f"Title,Decision\nOne,{text}"


@given(st.text("abc ,\n", min_size=1), st.sampled_from("éüñ–†±µ"))
def test_windows_text_is_read(text, sign):
    assert decode(f"Study\n{text}{sign}{text}".encode("cp1252"), "x") == f"Study\n{text}{sign}{text}"
