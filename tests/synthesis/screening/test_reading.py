"""Search exports. The short ones are made up; the expected values of the real ones were read from their raw text."""

import json

import pytest
from hypothesis import given, settings, strategies as st

from evisynth.errors import SynthError
from evisynth.synthesis.screening.fields import find_doi, split_citation
from evisynth.synthesis.screening.reading import read_export
from evisynth.synthesis.screening.template import read_counts
from evisynth.synthesis.screening.votes import VoteOptions

# The file, its records, and for the first and the last: how the title starts, the year and the DOI.
EXPORTS = """
cochrane_central.ris|3|The Incredible Years Therapeutic|2011|10.1186/1745-6215-12-39
    |The Incredible Years Parenting|2022|10.5093/pi2022a2
covidence.csv|10|Cellular structure of dinosaur|2024|10.1038/s41467-024-48400-3
    |Digestibility of dinosaur food|2023|10.1371/journal.pone.0291058
embase_com.ris|10|Cellular structure of dinosaur|2024|10.1038/s41467-024-48400-3
    |Description of a new specimen|2024|10.1002/ar.25520
endnote.ris|10|Description of a new specimen|2024|10.1002/ar.25520
    |Cellular structure of dinosaur|2024|10.1038/s41467-024-48400-3
ovid_embase.csv.gz|568|Predicting hearing help-seeking|2023|10.1101/2023.02.14.23285904
    |A spondee recognition test|1974|10.1044/jshd.3903.304
ovid_psycinfo.ris|10|DINOSAUR: An integrated|2021|10.1186/s11689-021-09396-9
    |Presidential address National|2019|10.1093/arclin/acy039
pubmed.csv|859|Interventions to prevent occupational|2017|10.1002/14651858.cd006396.pub4
    |Biallelic variants in SLC4A10|2024|10.1016/j.gim.2023.101034
pubmed_medline.nbib|50|Time lapse: A glimpse|2020|10.1016/j.ejmg.2019.03.004
    |Eggshell Porosity Provides|2015|10.1371/journal.pone.0142829
rayyan_decisions.csv.gz|1224|Spatial Multiresolution Analysis|2021|10.1061/jtepbs.0000516
    |Occurrence and phase distribution|2000|
rayyan_decisions.ris|14|Efficacy and safety of terbinafine|2013||A double-blind, randomized, placebo|2011|
scopus.bib|3|Soil fauna diversity|2020|10.1080/20964129.2020.1722034
    |Application of Digital Processing|2020|10.1007/s11220-019-0265-8
scopus.csv.gz|709|Bridging the Divide|2023|10.3390/brainsci13111606
    |Hair cell regeneration|1992|10.1016/0378-5955(92)90101-r
scopus.ris|10|Global latitudinal gradients|2024|10.1038/s41467-024-46843-2
    |The evolution of femoral morphology|2024|10.1017/pab.2024.6
spreadsheet_fulltext_decisions.csv|18|analysis of the audiogram shape|||Robust Data-Driven Auditory||
web_of_science.ris|79|Marital Status and Problem Gambling|2018|10.1017/s071498081800017x
    |Two Nice Girls|2017|10.1080/14787318.2017.1285132
""".replace("\n    ", "")

SAMPLES = {
    "RIS": "TY  - JOUR\nTI  - Über\n  one\nPY  - 2020///\nDO  - 10.5555/A\nER  - \n\nTY  - JOUR\nTI  - Two\nER  - \n",
    "MEDLINE": "PMID- 1\nTI  - Über\n      one\nDP  - 2020 Feb\nAID - 10.5555/A [doi]\n\nPMID- 2\nTI  - Two\n",
    "BibTeX": '@article{a,\n title={{\\"U}ber\n {one}},\n year=2020,\n doi={10.5555/A}\n}\n@book{a, title="Two"}\n',
    "table": "Title,Year,DOI,Decision\nÜber one,2020,https://doi.org/10.5555/A,include\nTwo,,,no\n",
}
COUNTS = 'data,n\ndatabase_results,5\nrecords_screened,5\nrecords_excluded,5\ndbr_excluded,"Reason1, xxx"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "search.txt").write_bytes(text.encode(encoding))
        return read_export(tmp_path / "search.txt", options=VoteOptions(**options))

    return read


@pytest.mark.parametrize("line", EXPORTS.strip().splitlines(), ids=lambda line: line.partition("|")[0])
def test_a_real_export_gives_its_count_and_its_first_and_last_record(shared, line):
    file, count, *ends = line.split("|")
    records = read_export(shared / "data/screening/exports" / file).records
    assert len(records) == int(count)
    for place, (title, year, doi) in [(0, ends[:3]), (-1, ends[3:])]:
        record = records.iloc[place]
        assert (record["title"][: len(title)], record["year"], record["doi"]) == (title, year, doi)


@pytest.mark.parametrize("form", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_each_format_is_known_by_its_content_however_it_was_saved(read, form, encoding, line_end):
    export = read(SAMPLES[form].replace("\n", line_end), encoding)
    assert export.format == form
    assert export.records[["title", "year", "doi"]].to_numpy().tolist() == [
        ["Über one", "2020", "10.5555/a"],
        ["Two", "", ""],
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("TY  - JOUR\nTI  - One\nER  - \nTY  - JOUR\nTI  - Two", ["One", "Two"]),
        ("TY  - JOUR\nTI  - One\n\nTY  - JOUR\nTI  - Two\nER  -", ["One", "Two"]),
        ("TY  - JOUR\nTI  - One\nER  - \nTI  - Two\nER  - \nTY  - JOUR\nER  - ", ["One", "Two", ""]),
        ("TY  - JOUR\nTI  - One\nER  - \ufeffTY  - JOUR\nTI  - Two\nER  - ", ["One", "Two"]),
        ("TY - JOUR\nTI - One\nER -\nTY - JOUR\nTI - Two\nER -", ["One", "Two"]),
        ("TY\xa0 -\xa0JOUR\nTI\xa0 -\xa0One\nER\xa0 -\nTY\xa0 -\xa0JOUR\nTI\xa0 -\xa0Two", ["One", "Two"]),
        ("TY  - JOUR\nPY  - 2020\nTI  – One\nER  –", ["One"]),
        ("PMID- 1\nDP  - 2020\nTI\xa0\xa0-\xa0One", ["One"]),
        ("PMID- 1\nTI  - One\nPMID- 2\n\nPMID- 3\nTI  - Three", ["One", "", "Three"]),
        ("@article{a, title={One}, note={x}, note={y}}\n@article{b, year={2020}}", ["One", ""]),
        ("id,title,year\n1,One,2020\n2,,\n\n3,Three,", ["One", "", "Three"]),
    ],
)
def test_no_record_is_dropped(read, text, titles):
    assert read(text).records["title"].tolist() == titles


def test_a_broken_bibtex_entry_is_refused_by_its_line(read):
    with pytest.raises(SynthError, match="line 2"):
        read("@article{a, title={One}}\n@article{b, title={Two,\n@article{c, title={Three}}")


def test_a_record_keeps_its_place_and_its_original_fields(read):
    records = read("TY  - JOUR\nER  - \n\nTY  - JOUR\nAU  - Team A\nAU  - Team B\nZZ  - odd\nER  - ").records
    assert records["source_row"].tolist() == [1, 4]
    assert json.loads(records["fields"][1]) == {"TY": "JOUR", "AU": "Team A\nTeam B", "ZZ": "odd"}


def test_numbers_that_went_through_a_data_frame_are_whole_again(read):
    record = read("id,title,year,volume,issue,pmid\n7.0,Version 2.0,2020.0,12.0,nan,123.0").records.iloc[0]
    fields = ["source_id", "title", "year", "volume", "issue", "pmid"]
    assert record[fields].tolist() == ["7", "Version 2.0", "2020", "12", "", "123"]


def test_map_names_an_unknown_column(read):
    with pytest.raises(SynthError, match="--map title=COLUMN"):
        read("Paper,When\nOne,2020\n")
    records = read("Paper,When\nOne,2020\n", mapping={"title": "paper", "year": "When"}).records
    assert records.loc[0, ["title", "year"]].tolist() == ["One", "2020"]


@pytest.mark.parametrize(
    "text",
    [
        "Example J. 2019 Jul/Aug;40(4):918-926. doi: 10.5555/x.",
        "Example J. 40(4) (pp 918-926), 2019. Date of Publication: July 2019.",
        "Example J. 40(4):918-926, 2019 Jul.",
    ],
)
def test_a_citation_in_one_cell_is_taken_apart(text):
    parts = {"journal": "Example J", "year": "2019", "volume": "40", "issue": "4", "pages": "918-926"}
    assert split_citation(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        "doi:10.5555/Ab.1",
        "DOI 10.5555/ab.1.",
        "(doi: 10.5555/ab.1)",
        "[10.5555/ab.1]",
        "https://example.org/doi/10.5555/ab.1/full",
        "https://example.org/content/pdf/10.5555/ab.1.pdf",
        "https://doi.org/10.5555/ab.1?from=search",
        "https://doi.org/10.5555/ab.1#results",
        "https://example.org/?doi=10.5555%2fab.1&page=2",
    ],
)
def test_a_doi_is_found_without_what_surrounds_it(text):
    assert find_doi(text) == "10.5555/ab.1"


def votes(export):
    return [
        (vote.row, vote.stage, vote.screener, vote.decision, vote.reason, vote.final) for vote in export.votes.votes
    ]


def test_rayyan_notes_give_screeners_decisions_and_the_first_reason(read):
    notes = 'x | RAYYAN-INCLUSION: {"a "=>"Excluded", "b"=>"Maybe"} | RAYYAN-EXCLUSION-REASONS: animals,language'
    assert votes(read(f"TY  - JOUR\nTI  - One\nN1  - {notes}\nER  - ")) == [
        (1, "title_abstract", "a", "exclude", "animals", False),
        (1, "title_abstract", "b", "maybe", "", False),
    ]


def test_headers_tell_the_screener_the_stage_and_the_final_decision(read):
    sheet = "Title,x_full_text_decision,y_full_text_decision,Final decision,Reason\nOne,Yes,no,EXCLUDE,Design\n"
    assert votes(read(sheet)) == [
        (2, "full_text", "x", "include", "", False),
        (2, "full_text", "y", "exclude", "Design", False),
        (2, "full_text", "consensus", "exclude", "Design", True),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("Include?", ("1", "0"), {}),
        ("Exclude?", ("no", "yes"), {}),
        ("Excluded", ("0", "1"), {}),
        ("Decision", ("2", "1"), {"codes": {"2": "include", "1": "exclude"}}),
        ("Decision", ("+", "/"), {"codes": {"+": "include", "/": "exclude"}}),
    ],
)
def test_codes_are_read_the_right_way_round(read, header, cells, options):
    export = read(f"Title,{header}\nOne,{cells[0]}\nTwo,{cells[1]}\n", **options)
    assert [vote.decision for vote in export.votes.votes] == ["include", "exclude"]


@pytest.mark.parametrize("cells", [("1", "2"), ("+", "/"), ("perhaps not", "later")])
def test_codes_that_could_mean_either_are_not_guessed(read, cells):
    export = read(f"Title,Decision\nOne,{cells[0]}\nTwo,{cells[1]}\n")
    assert [problem.row for problem in export.votes.problems] == [2, 3]


PIECES = ["{", "}", '"', "\n", "\r", "@", ",", ";", "\\", "\0", "\ufeff", "TY  - ", "ER  - ", "PMID- ", "²", "9" * 30]
PIECES += ['U5  - {"evisynth":1,', 'RAYYAN-INCLUSION: {"a"=>"x"}', "\\frac", "$", "=", "#", "٣"]
EDITS = st.lists(st.tuples(st.integers(0, 120), st.integers(0, 8), st.sampled_from(PIECES) | st.text(max_size=4)))


@pytest.mark.parametrize("form", [*SAMPLES, "counts"])
@settings(max_examples=40)
@given(edits=EDITS)
def test_a_damaged_file_gives_a_result_or_a_plain_error(tmp_path_factory, form, edits):
    text, path = SAMPLES.get(form, COUNTS), tmp_path_factory.getbasetemp() / "damaged.txt"
    for place, length, piece in edits:
        text = text[:place] + piece + text[place + length :]
    path.write_bytes(text.encode())
    try:
        sound = not read_counts(path).imbalances() if form == "counts" else len(read_export(path).records) > 0
    except SynthError as error:
        sound = "damaged.txt" in str(error)
    assert sound
