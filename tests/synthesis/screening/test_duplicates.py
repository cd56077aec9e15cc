"""Deduplication, on made-up records and on the gold sets."""

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from evisynth.synthesis.screening.clusters import cluster
from evisynth.synthesis.screening.duplicates import EVIDENCE, find_duplicates

TITLE = "A model to predict kidney injury after cardiac surgery"
BRIEF = {"title": TITLE, "authors": "Alpha, A.; Beta, B.; Gamma, C.", "year": "2020", "journal": "Example Journal"}
PAPER = BRIEF | {"volume": "12", "issue": "3", "pages": "201-209"}
ABSTRACT = PAPER | {"issue": "Suppl 1", "pages": "S45"}
DOI = {"doi": "10.5555/a"}


def groups(records):
    frame = pd.DataFrame(records)
    links = find_duplicates(frame.assign(record_id=range(len(frame))))
    stands_for = cluster(
        range(len(frame)), links.loc[~links["doubtful"], ["record_id", "other_id"]].to_numpy().tolist()
    )
    return [stands_for.get(place, place) for place in range(len(frame))]


@pytest.mark.parametrize(
    "other",
    [
        PAPER
        | {"title": TITLE.upper() + ".", "authors": "Alpha A, Beta B, Gamma C", "journal": "Ex J", "pages": "201-9"},
        PAPER | {"title": f"[{TITLE}]. [Review] [12 refs]", "authors": "Alpha A.Beta B.Gamma C."},
        PAPER | {"title": TITLE + ".[Erratum appears in Ex J. 2020;12(5):400]"},
        PAPER | {"title": TITLE.replace("kidney", "<i>kidny</i>"), "authors": "Álpha, Ann et al."},
        PAPER | {"title": TITLE + ": a cohort study"},
        PAPER | {"authors": "A?pha, A.; B?ta, B."},
        PAPER | {"authors": ""},
        PAPER | {"year": "2019"},
        PAPER | {"pages": "01-Sep"},
        PAPER | {"journal": "Example J Suppl", "volume": "514", "issue": ""},
        BRIEF,
        BRIEF | {"year": "2019"},  # online ahead of its issue
        BRIEF | {"year": ""},
    ],
)
def test_one_report_in_the_habits_of_two_databases_is_merged(other):
    assert groups([PAPER, other]) == [0, 0]


def test_an_identifier_carries_a_match_that_has_little_else():
    assert groups([PAPER | DOI, {"title": TITLE, "doi": "https://doi.org/10.5555/A"}]) == [0, 0]
    assert groups([PAPER | DOI, DOI]) == [0, 0]
    assert groups([PAPER | {"pmid": "7"}, BRIEF | {"pmid": "7", "title": "Ein Modell"}]) == [0, 0]


@pytest.mark.parametrize("base", [BRIEF, PAPER, PAPER | DOI], ids=["no place", "one place", "one place and DOI"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("{}. Part I", "{}. Part II"),
        ("{}: part 1", "{}: part 2"),
        ("{} (part A)", "{} (part B)"),
        ("Part one: {}", "Part two: {}"),
        ("{}. I. Methods", "{}. II. Results"),
        ("{}", "{} II"),
        ("{}", "{}: part II"),
        ("{}", "Correction: {}"),
        ("{}", "Correction to: {}"),
        ("{}", "Author Correction: {}"),
        ("{}", "{} [Correction]"),
        ("{}", "{} [Erratum]"),
        ("{}", "Erratum to “{}” [Example Journal 12 (2020) 201-209]"),
        ("{}", "{} (vol 12, pg 201, 2020)"),
        ("{}", "Retraction: {}"),
        ("{}", "Comment on: {}"),
        ("{}", "{} [comment]"),
        ("{}", "Re: {}"),
        ("{}", "{} - Reply"),
        ("{}", "Response to: {}"),
        ("Comment on '{}'", "Reply to comment on '{}'"),
        ("Development of {}", "External validation of {}"),
        ("Development and validation of {}", "Development and external validation of {}"),
        ("{}: internal validation", "{}: external validation"),
        ("{}", "{}: an external validation"),
        ("{}", "{}: study protocol"),
        ("{} in type 1 diabetes", "{} in type 2 diabetes"),
    ],
)
def test_titles_that_name_different_reports_are_kept_apart(base, first, second):
    assert groups([base | {"title": first.format(TITLE)}, base | {"title": second.format(TITLE)}]) == [0, 1]


@pytest.mark.parametrize(
    "titles", [("{}", "{} [letter]"), ("{}", "Editorial: {}"), ("{} in Iceland", "{} in Ireland")], ids=str
)
def test_titles_that_may_name_one_report_are_merged_only_on_the_same_pages(titles):
    assert groups([BRIEF | {"title": title.format(TITLE)} for title in titles]) == [0, 1]
    assert groups([PAPER | {"title": title.format(TITLE)} for title in titles]) == [0, 0]


@pytest.mark.parametrize("base", [BRIEF, ABSTRACT, ABSTRACT | DOI])
@pytest.mark.parametrize("words", [("men", "women"), ("hypertension", "hypotension"), ("adults", "children")])
def test_one_teams_titles_that_differ_in_a_word_are_kept_apart(base, words):
    assert groups([base | {"title": f"{TITLE} in {word}"} for word in words]) == [0, 1]


@pytest.mark.parametrize(
    "abstract",
    [
        ABSTRACT,
        ABSTRACT | {"year": "2019", "volume": "11"},
        ABSTRACT | {"journal": "Other Journal"},
        PAPER | {"issue": "", "pages": "1875"},
        BRIEF | {"publication_type": "Conference Abstract"},
        BRIEF | {"publication_type": "Conference Abstract", "year": "2019"},
        BRIEF | {"journal": "Example Journal. Conference: 5th Example Congress"},
        BRIEF | {"journal": "Proceedings of the Example Society"},
        BRIEF | {"journal": "medRxiv"},
        BRIEF | {"journal": "Example Journal Supplements"},
    ],
)
def test_a_conference_abstract_is_not_its_later_paper(abstract):
    assert groups([PAPER, abstract]) == [0, 1]


def test_a_record_that_fits_an_abstract_and_its_paper_does_not_join_them():
    paper, abstract, _ = groups([PAPER, ABSTRACT, BRIEF])
    assert paper != abstract


def test_the_abstracts_of_a_supplement_share_its_doi_and_only_their_copies_are_merged():
    topics = ["Sleep and glucose in shift workers", "Statins and muscle pain in athletes", "Falls at home after stroke"]
    abstracts = [ABSTRACT | DOI | {"title": title} for title in topics]
    assert groups([*abstracts, abstracts[1] | {"doi": ""}, ABSTRACT | DOI | {"title": ""}]) == [0, 1, 2, 1, 4]


@pytest.mark.parametrize("title", ["Editorial", "From the editor", "What is new in cardiac surgery and anaesthesia"])
def test_a_column_that_recurs_is_kept_apart_from_issue_to_issue(title):
    column = PAPER | {"title": title, "authors": "Alpha, A."}
    assert groups([column | {"issue": issue, "pages": "1-2"} for issue in "1231"]) == [0, 1, 2, 0]
    assert groups([column | {"issue": "", "pages": page} for page in ("1", "101", "201")]) == [0, 1, 2]
    assert groups([column | {"issue": issue, "pages": ""} for issue in ("1", "2", "3")]) == [0, 1, 2]
    assert groups([column | {"issue": issue, "pages": "5"} for issue in ("Jan", "Feb")]) == [0, 1]
    assert groups([BRIEF | {"title": title, "doi": f"10.5555/{number}"} for number in range(2)]) == [0, 1]


def test_editorials_with_nothing_to_place_them_are_not_merged():
    assert groups([BRIEF | {"title": "Editorial"}] * 3) == [0, 1, 2]


def test_many_copies_of_one_report_make_one_group():
    assert set(groups([PAPER | {"title": TITLE + "." * (copy % 3)} for copy in range(60)])) == {0}


POOL = [PAPER, PAPER | DOI, ABSTRACT, BRIEF, BRIEF | DOI, PAPER | {"doi": "10.5555/b"}, BRIEF | {"year": "2019"}]


@settings(max_examples=25)
@given(st.permutations(range(len(POOL))))
def test_the_order_of_the_rows_changes_nothing(order):
    def partition(places):
        found = groups([POOL[place] for place in places])
        return {frozenset(place for place, own in zip(places, found, strict=True) if own == each) for each in found}

    assert partition(order) == partition(range(len(POOL)))


@given(
    st.lists(st.dictionaries(st.sampled_from(EVIDENCE), st.text("1²٣-([]a Sé", max_size=12)), min_size=1, max_size=3)
)
def test_any_text_can_be_compared_and_copies_with_a_pmid_are_merged(records):
    records = [record | {"pmid": str(place + 1)} for place, record in enumerate(records)]
    assert groups(records * 2) == [*range(len(records))] * 2


def test_a_ruling_outranks_links_and_a_newer_ruling_an_older_one():
    assert cluster([1, 2], [(1, 2)], [(1, 2, False)]) == {}
    assert cluster([1, 2], [], [(1, 2, False), (1, 2, True)]) == {2: 1}
    assert 3 not in cluster([1, 2, 3], [(1, 2), (2, 3)], [(1, 3, False)])


# bib-dedupe 0.11 finds 120, 408 and 1,261 (of which 99.5% is asked for), and leaves 630, 202 and 797 pairs in doubt.
@pytest.mark.parametrize(
    ("file", "least", "their_doubts"),
    [("haematology.csv", 120, 630), ("respiratory.csv", 408, 202), ("diabetes.csv.gz", 1255, 797)],
)
def test_a_gold_set_has_no_false_merge_and_few_misses(shared, file, least, their_doubts):
    gold = pd.read_csv(shared / "data/screening/dedupe" / file, dtype="str", keep_default_na=False)
    gold = gold.sample(frac=1, random_state=1).rename(columns={"author": "authors", "number": "issue"})
    links = find_duplicates(gold)
    merged, group = links[~links["doubtful"]], gold.set_index("record_id")["duplicate_group"]
    assert merged["record_id"].map(group).tolist() == merged["other_id"].map(group).tolist()
    assert len(merged) >= least
    assert links["doubtful"].sum() <= their_doubts / 4
