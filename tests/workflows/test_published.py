import re

import pytest

from evisynth import ingest_published, sql
from evisynth.data import DATA


@pytest.fixture
def published(store):
    ingest_published(store)
    return store


def test_the_published_evidence_is_stored_once_and_apart_from_audits(published):
    assert not ingest_published(published).written
    totals = sql(published, "select sum(tasks), count(category), count(low), min(review) from published_ranges")
    assert totals.iloc[0].tolist() == [104, 18, 18, "channel-ceiling"]
    views = {"published_cohorts": 3, "published_learners": 12, "observations": 12, "audits": 0}
    assert {view: len(sql(published, f"from {view}")) for view in views} == views
    approximate = sql(published, "select n from observations where note like '%n is approximate%' order by n")
    assert approximate["n"].tolist() == [1000, 3000, 5000, 50_000, 1_000_000]
    assert len(sql(published, "from observation_fields where field = 'citation'")) == 12


def test_a_failure_midway_stores_none_of_it(store, monkeypatch):
    monkeypatch.setattr("evisynth.workflows.published.store_extraction", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ingest_published(store)
    assert sql(store, "from published_ranges").empty


def test_the_data_files_hold_the_papers_own_numbers(shared):
    paper = (shared / "papers/channel-ceiling.txt").read_text(encoding="utf-8")
    flat = re.sub(r"[$\s]|\{,\}", "", paper)
    for line in (DATA / "published/range.csv").read_text(encoding="utf-8").splitlines()[1:-1]:
        category, tasks, low, high, *words = line.split(",")
        assert f"{category}{tasks}{low[1:]}–{high[1:]}{''.join(words)}".replace(" ", "") in flat
    for line in (DATA / "published/learner.csv").read_text(encoding="utf-8").splitlines()[1:]:
        assert "{}{}{}+{}".format(*line.split(",")[2:]) in flat
    for name in ("comparison", "cohort", "channel", "contrast", "saturation_case", "extraction"):
        for number in re.findall(r"0\.\d+", (DATA / f"published/{name}.csv").read_text(encoding="utf-8")):
            assert number in paper
