"""Import and export. The searches are the made-up ones of the tutorial, unless a test names `shared`."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from evisynth import (
    Store,
    SynthError,
    assign_study,
    decide,
    decide_from,
    deduplicate,
    export_records,
    import_searches,
    prisma,
    remove,
    rule_duplicates,
)

HOSTILE = [
    '=HYPERLINK("x","y")',
    "+1; -2, @three",
    '\'=quoted "twice"',
    "<b>Tom & Jerry</b> | é 漢字 😀",
    "ER  - TY  - JOUR",
    "first\nER  - \nTY  - JOUR\nTI  - second",
    "\x1b[31mred\x07 \u2028 _x000D_",
    "Robert'); drop table record; --",
    "007",
]


def test_the_same_file_twice_adds_nothing_under_any_name(searched):
    shutil.copy("embase.ris", "copy.ris")
    assert import_searches(searched, "pubmed.nbib", "copy.ris").files["added"].tolist() == [0, 0]


def test_a_later_search_adds_its_new_records_and_keeps_the_decisions(screened, status):
    before = status()
    with open("embase.ris", "a") as file:
        file.write("\nTY  - JOUR\nT1  - A later study of readmission\nER  - \n")
    Path("update.csv").write_text(
        "Title,DOI\nPredicting 30-day readmission from routine discharge data,10.5555/example.a"
    )
    assert import_searches(screened, "embase.ris", "update.csv").files["added"].tolist() == [1, 1]
    deduplicate(screened)
    assert status() == before | {28: "pending", 29: "duplicate"}


def test_two_databases_downloads_of_one_name_both_count(store, sheet):
    import_searches(store, sheet("export.csv", title=["One", "Two"]), source="First")
    assert import_searches(store, sheet("export.csv", title=["One", "Three"]), source="Second").files["added"][0] == 2


def test_one_bad_file_stores_none(searched, status):
    Path("notes.txt").write_text("nothing,here\n1,2\n")
    with pytest.raises(SynthError, match=r"notes\.txt"):
        import_searches(searched, "title_abstract.csv", "notes.txt")
    assert len(status()) == 27


def test_the_view_gives_back_every_original_field(searched):
    fields = dict(searched.frame("select field, value from record_fields where record_id = 11").to_numpy().tolist())
    assert fields == pd.read_csv("scopus.csv", dtype="str").iloc[0].to_dict()


def test_removing_a_search_leaves_its_decisions_with_the_other_copies(screened, status):
    remove(screened, "pubmed.nbib")
    assert (status()[11], status()[20], status()[22]) == ("included", "duplicate", "included")


def everything(store):
    return [
        store.frame("select * exclude (source_file, position, source_row) from records"),
        store.frame("select * exclude (imported, decision_id) from decisions order by all"),
        store.frame("from duplicate_links order by all"),
        store.frame("from record_fields order by all"),
    ]


@pytest.mark.parametrize("suffix", ["ris", "csv", "xlsx"])
def test_an_export_comes_back_in_whole(screened, sheet, suffix):
    columns = dict.fromkeys(["id", "title", "author", "journal", "abstract", "keywords", "pages", "odd"], HOSTILE)
    import_searches(screened, sheet("hostile.csv", **columns), source="=odd & <source>", arm="website")
    decide(screened, "exclude", [28], stage="full_text", reason=HOSTILE[0], note=HOSTILE[5], screener=HOSTILE[3])
    decide(screened, "undecided", [1], screener="screener 2")
    rule_duplicates(screened, [20], same=False)
    assign_study(screened, "Study G 2023", [15, 26])
    export_records(screened, f"out.{suffix}")
    import_searches(other := Store("other.duckdb"), f"out.{suffix}")
    for ours, theirs in zip(everything(screened), everything(other), strict=True):
        pd.testing.assert_frame_equal(ours, theirs)
    again = import_searches(screened, f"out.{suffix}").files
    assert (again["added"][0], again["decisions"][0]) == (0, 0)
    if suffix == "csv":
        assert not pd.read_csv("out.csv", dtype="str").stack().str.match(r"[=+@]", na=False).any()


def test_an_exported_sheet_takes_a_screeners_decisions_back(searched, status):
    assert export_records(searched, "out.csv", unique=True) == 19
    filled = pd.read_csv("out.csv", dtype="str").head(2).assign(decision=["Include", "exclude"])
    filled.iloc[::-1].to_csv("filled.csv", index=False)
    assert decide_from(searched, "filled.csv", screener="screener 1").decisions == 2
    assert (status()[1], status()[2]) == ("awaiting_full_text", "excluded")


def test_an_export_never_overwrites_a_search(searched):
    with pytest.raises(SynthError, match="never overwritten"):
        export_records(searched, "embase.ris")


def test_the_rayyan_export_gives_its_counted_decisions(shared, store, status):
    import_searches(store, shared / "data/screening/exports/rayyan_decisions.csv.gz")
    assert pd.Series(status()).value_counts().to_dict() == {"excluded": 1176, "awaiting_full_text": 42, "conflict": 6}


def test_a_real_review_goes_from_its_exports_to_the_diagram(shared, store):
    folder = shared / "data/screening/exports"
    import_searches(store, *(folder / name for name in ("pubmed.csv", "scopus.csv.gz", "ovid_embase.csv.gz")))
    found = deduplicate(store)
    assert store.frame("select doi from records group by doi having count(distinct cluster_id) > 1")["doi"].count() == 0
    decided = decide_from(store, folder / "spreadsheet_fulltext_decisions.csv", skip_invalid=True)
    assert len(decided.skipped) == 5  # four are in none of these exports, and one title has a wrong word
    assert sum("starts alike" in problem.message for problem in decided.skipped) == 1
    prisma(store, "flow.svg")
    text = " ".join(re.findall(r">([^<>]+)</text>", Path("flow.svg").read_text()))
    for line in ["PubMed (n = 859)", "Scopus (n = 709)", "Embase (n = 568)", "assessed for eligibility (n = 13)"]:
        assert line in text
    assert f"Records screened (n = {2136 - found.duplicates:,})" in text
