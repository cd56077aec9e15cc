"""The flow: counted from the tutorial's made-up review, typed, and drawn."""

from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from evisynth import SynthError, assign_study, decide, ingest_published, prisma
from evisynth.figures.boxes import FONT_SIZE, text_width
from evisynth.figures.prisma import prisma_diagram
from evisynth.figures.save import specification

REASONS = "; ".join(
    f"Reason {n}: âge < 18 & no outcome reported, by any method of its authors, 10000" for n in range(12)
)
NEW = {"database_results": 900000, "duplicates": 100000, "records_screened": 800000, "records_excluded": 600000}
NEW |= {"dbr_sought_reports": 200000, "dbr_assessed": 200000, "dbr_excluded": REASONS}
NEW |= {"new_studies": 70000, "new_reports": 80000}
OTHER = {"citations_results": 130000, "other_sought_reports": 130000, "other_assessed": 130000}
OTHER |= {"other_excluded": REASONS, "new_reports": 90000}


def boxes(frame):
    return frame.groupby("box")["n"].sum().to_dict()


def texts(path):
    return " ".join(element.text for element in ElementTree.parse(path).findall(".//{*}text"))


@pytest.fixture
def typed(sheet):
    return lambda counts: sheet("counts.csv", data=list(counts), n=list(counts.values()))


def test_the_counts_are_those_made_by_hand_from_the_files(screened):
    assign_study(screened, "Study G 2023", [15, 26])
    assert {box: n for box, n in boxes(prisma(screened)).items() if n} == {
        "database_results": 26,
        "database_specific_results": 26,
        "duplicates": 9,
        "records_screened": 17,
        "records_excluded": 5,
        "dbr_sought_reports": 12,
        "dbr_notretrieved_reports": 1,
        "dbr_assessed": 11,
        "dbr_excluded": 3,
        "dbr_reasons": 3,
        "citations_results": 1,
        "other_sought_reports": 1,
        "other_assessed": 1,
        "new_studies": 8,
        "new_reports": 9,
        "total_studies": 8,
        "total_reports": 9,
    }


def test_what_is_undecided_is_drawn_as_pending_and_a_zero_is_drawn(searched):
    decide(searched, "include", [1])
    prisma(searched, "flow.svg")
    for line in ["Records pending a decision (n = 17)", "pending retrieval (n = 1)", "Records excluded (n = 0)"]:
        assert line in texts("flow.svg")


@pytest.mark.parametrize("file", ["counts.csv", "counts.xlsx"])
def test_the_counts_come_back_from_the_template(screened, file):
    decide(screened, "undecided", [1], stage="full_text", screener="screener 1")
    written = prisma(screened, file, previous_studies=3, previous_reports=4)
    pd.testing.assert_frame_equal(prisma(screened, counts=file), written)
    assert boxes(written)["total_reports"] == 12


def test_the_template_is_written_with_the_rows_of_the_package(shared, screened):
    prisma(screened, "counts.csv")
    original = shared / "data/screening/prisma/PRISMA.csv"
    ours, theirs = (pd.read_csv(path, keep_default_na=False) for path in ("counts.csv", original))
    assert list(ours) == list(theirs)
    pd.testing.assert_frame_equal(ours[["data", "box"]], theirs[["data", "box"]])
    assert set(prisma(screened, counts=original)["n"]) == {0}


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"duplicates": 100003}, r"database_results \(900,000\).* less than duplicates \(100,003\).* by 3"),
        ({"records_excluded": 599990}, r"records_screened \(800,000\) is more than records_excluded .* by 10"),
        ({"dbr_notretrieved_reports": 1}, r"dbr_sought_reports .* by 1"),
        ({"new_reports": 80002}, r"new_reports \(80,002\).* by 2"),
        ({"new_studies": 80001}, r"new_studies \(80,001\) is more than new_reports"),
        ({"database_specific_results": "A, 899,000; B, 999"}, r"add up to 899,999, not database_results"),
        ({"previous_studies": 1, "previous_reports": 1, "total_studies": 5}, r"total_studies \(5\)"),
        ({"other_sought_reports": 2, "other_notretrieved_reports": 2}, r"other_sought_reports \(2\), by 2"),
        ({"duplicates": -1}, '"-1" is not a count'),
        ({"duplicates": 1.5}, '"1.5" is not a count'),
        ({"duplicats": 1}, 'Did you mean "duplicates"'),
    ],
)
def test_typed_counts_that_do_not_add_up_are_refused_by_box_and_difference(store, typed, slip, message):
    with pytest.raises(SynthError, match=message):
        prisma(store, "flow.svg", counts=typed(NEW | slip))
    assert not Path("flow.svg").exists()


@pytest.mark.parametrize("updated", [False, True], ids=["new", "updated"])
@pytest.mark.parametrize("other", [{}, OTHER], ids=["databases", "other methods"])
def test_in_each_layout_no_boxes_overlap_and_each_line_lies_in_its_box(store, typed, updated, other):
    counts = NEW | other
    if updated:
        counts |= {"previous_studies": 100000, "previous_reports": 100000, "total_studies": 170000}
        counts["total_reports"] = 100000 + counts["new_reports"]
    spec = specification(prisma_diagram(prisma(store, counts=typed(counts))))
    data = [layer["data"].get("values") or spec["datasets"][layer["data"]["name"]] for layer in spec["layer"]]
    shapes, lines = (
        data[0],
        [
            line
            for layer, rows in zip(spec["layer"], data, strict=True)
            for line in rows
            if layer["mark"].get("align") == "left"
        ],
    )
    for a, b in combinations(shapes, 2):
        assert a["x2"] <= b["x"] or b["x2"] <= a["x"] or a["y2"] <= b["y"] or b["y2"] <= a["y"]
    for line in lines:
        [box] = [box for box in shapes if box["x"] < line["x"] < box["x2"] and box["y"] < line["y"] < box["y2"]]
        assert line["x"] + text_width(line["text"]) < box["x2"]
        assert line["y"] + FONT_SIZE / 2 < box["y2"]
    text = " ".join(shape["text"] for shape in shapes)
    assert ("Previous studies" in text, "other methods" in text) == (updated, bool(other))
    assert sum("âge < 18 &" in line["text"] for line in lines) == 12 * (1 + bool(other))


def test_typed_counts_need_no_store_and_their_text_stays_text(store, typed):
    prisma(store, "flow.svg", counts=typed(NEW))
    assert "Reason 11: âge < 18 &" in texts("flow.svg")
    assert not store.exists()


def test_the_published_flow_is_drawn_as_printed_with_its_mismatch(store):
    ingest_published(store)
    prisma(store, "flow.svg")
    for line in [
        "(n = 1,117)",
        "(n = 19)",
        "(n = 120, derived)",
        "review (n = 30)",
        "(not reported)",
        "different units",
    ]:
        assert line in texts("flow.svg")
