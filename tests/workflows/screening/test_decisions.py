"""Decisions, rulings and status, on the made-up review of the tutorial."""

import os
import subprocess
import sys
import threading

import pytest
from sklearn.metrics import cohen_kappa_score

from evisynth import (
    SynthError,
    assign_study,
    decide,
    decide_from,
    deduplicate,
    import_searches,
    ingest,
    prisma,
    rule_duplicates,
    screening_status,
)


def test_disagreement_is_a_conflict_and_no_majority_settles_it(searched, status):
    for screener, decision in [("a", "include"), ("b", "include"), ("c", "exclude")]:
        decide(searched, decision, [1], screener=screener)
    assert status()[1] == "conflict"
    decide(searched, "exclude", [1], screener="a", final=True)
    assert status()[1] == "excluded"


def test_a_change_of_mind_replaces_a_decision_on_any_copy_and_keeps_the_history(searched, status):
    decide(searched, "exclude", [11], screener="Screener 1")
    decide(searched, "include", ["pmid:900000001"], screener="screener 1")
    assert status()[1] == "awaiting_full_text"
    assert searched.frame("select decision from decisions where not standing")["decision"].tolist() == ["exclude"]
    assert "--stage full-text" in decide(searched, "undecided", [1], screener="screener 1").remarks[0]
    assert status()[1] == "pending"


def test_merging_records_that_were_decided_differently_makes_a_conflict(searched, status):
    decide(searched, "include", [5], screener="a")
    decide(searched, "exclude", [22], screener="a")
    rule_duplicates(searched, [5, 22], same=True)
    assert (status()[5], status()[22]) == ("conflict", "duplicate")


def test_rulings_survive_a_new_deduplication(searched, status):
    rule_duplicates(searched, [5, 22], same=True)
    rule_duplicates(searched, [1], same=False)
    assert deduplicate(searched).doubtful.empty
    assert [status()[record] for record in (22, 1, 11, 20)] == ["duplicate", "pending", "pending", "duplicate"]


def test_a_full_text_exclusion_needs_a_reason(searched, sheet):
    with pytest.raises(SynthError, match="needs a reason"):
        decide(searched, "exclude", [1], stage="full_text")
    with pytest.raises(SynthError, match="row 2: a full-text exclusion needs a reason"):
        decide_from(searched, sheet("votes.csv", record_id=[1], decision=["exclude"]), stage="full_text")


def test_a_report_that_two_screeners_exclude_for_two_reasons_counts_under_one(screened):
    decide(screened, "exclude", [9], stage="full_text", screener="screener 2", reason="Wrong outcome")
    assert prisma(screened).query("box == 'dbr_reasons'")["n"].sum() == 3
    assert screening_status(screened).conflicts[["record_id", "kind"]].to_numpy().tolist() == [[9, "reasons differ"]]


def test_a_sheet_lists_all_its_problems_and_stores_nothing(searched, sheet, status):
    titles = ["A neural network for readmission after heart failure", "Editorial", "Never searched for", "Editorial"]
    file = sheet("votes.csv", title=titles, issue=["", "", "", "2"], decision=["include", "no", "no", "no"])
    with pytest.raises(SynthError, match=r"row 3: .* matches records 10, 19.*\n.*row 4: no record"):
        decide_from(searched, file)
    assert status()[3] == "pending"
    assert decide_from(searched, file, skip_invalid=True).records["record_id"].tolist() == [3, 19]


def test_a_rows_number_counts_only_where_its_title_bears_it_out(searched, sheet):
    title = "The cost of unplanned readmission in three regions"
    decided = decide_from(searched, sheet("votes.csv", record_id=[1], title=[title], decision=["exclude"]))
    assert decided.records["record_id"].tolist() == [17]


def test_kappa_is_that_of_scikit_learn(searched, sheet):
    first, second = "yes yes no no maybe no yes no".split(), "yes no no no yes no yes maybe".split()  # noqa: SIM905
    decide_from(searched, sheet("votes.csv", record_id=range(1, 9), reviewer_1=first, reviewer_2=second))
    assert screening_status(searched).agreement["kappa"].tolist() == [pytest.approx(cohen_kappa_score(first, second))]


def test_status_lists_included_studies_without_observations_and_observations_of_excluded_ones(screened, sheet):
    import_searches(screened, sheet("late.csv", title=["Late"], authors=["Example AB, Other C"], year=[2024]))
    decide(screened, "include", [28], stage="full_text")
    assign_study(screened, "Wearables 2023", [15, 26])
    studies = ["By DOI", "Example et al. (2024)", "wearables (2023)", "Children", "Unknown 2001"]
    dois = ["10.5555/EXAMPLE.A", "", "", "10.5555/example.l", ""]
    ingest(screened, sheet("results.csv", study=studies, doi=dois, auroc=0.7))
    links = screening_status(screened).studies.fillna({"record_id": 0, "problem": ""})
    assert {problem: sorted(rows["record_id"]) for problem, rows in links.groupby("problem")} == {
        "": [1, 15, 26, 28],
        "observations from an excluded report": [9],
        "observations, but no screened report": [0],
        "included, but no observation": [2, 3, 4, 5, 14, 27],
    }


def test_review_takes_one_key_a_record_and_can_undo(searched, synth, status):
    synth("screen", "review", "--screener", "a", input="ii\x1b[Eu\x1bOQesxmq")
    assert [status()[record] for record in (1, 2, 3, 4)] == ["awaiting_full_text", "excluded", "pending", "pending"]
    assert "Record 3 " in synth("screen", "review", "--screener", "a", input="q").stdout
    synth("screen", "review", "--screener", "a", "--stage", "full-text", input="eToo small\n")
    assert searched.frame("select reason from records where record_id = 1")["reason"][0] == "Too small"


def test_review_settles_doubtful_pairs_and_conflicts(searched, synth, status):
    synth("screen", "review", "--duplicates", input="nuy")
    assert status()[22] == "duplicate"
    synth("screen", "decide", "--from", "title_abstract.csv")
    assert "screener 2: exclude" in synth("screen", "review", "--conflicts", input="e").stdout
    assert status()[25] == "excluded"


def test_review_shows_no_escape_sequence_of_a_record(synth, sheet):
    synth("screen", "import", sheet("search.csv", title=["\x1b]0;owned\x07 title"], year=[2020]))
    assert "\\x1b]0;owned" in synth("screen", "review", input="q").stdout


def test_keys_typed_ahead_in_a_terminal_are_saved_and_a_kill_loses_none(searched, status):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-u", "-m", "evisynth", "screen", "review"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as process:
        timer = threading.Timer(120, process.kill)
        timer.start()
        assert any(b"quit" in line for line in process.stdout)
        os.write(keyboard, b"eee")
        assert any(b"Saved 2:" in line for line in process.stdout)
        process.kill()
        timer.cancel()
    os.close(keyboard)
    os.close(terminal)
    assert (status()[1], status()[2]) == ("excluded", "excluded")
