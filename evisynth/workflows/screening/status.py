"""Where a review's screening stands."""

from dataclasses import dataclass

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import counted
from evisynth.synthesis.screening.agreement import agreement
from evisynth.synthesis.screening.linking import link_studies
from evisynth.workflows.screening.duplicates import doubtful_pairs
from evisynth.workflows.screening.records import screened_review

_ORDER = ["title_abstract", "retrieval", "full_text"]


@dataclass(frozen=True)
class ScreeningStatus:
    sentence: str
    stages: pd.DataFrame  # how many reached each stage, and what became of them
    agreement: pd.DataFrame  # Cohen's kappa for each pair of screeners
    conflicts: pd.DataFrame
    doubtful: pd.DataFrame  # pairs that may be duplicates
    studies: pd.DataFrame  # included reports and their observations


def screening_status(store: Store, *, review: str | None = None) -> ScreeningStatus:
    """Progress, agreement, conflicts, and the links between included reports and observations."""
    with store.read() as db:
        review = screened_review(db, review)
        records = db.frame(
            """select record_id, cluster_id, status, stage, reason, study, title, authors, year, doi
               from records where review = ?""",
            [review],
        )
        votes = db.frame(
            """select stage, screener, cluster_id, decision from decisions
               where review = ? and standing and not final and stage in ('title_abstract', 'full_text')
               order by stage desc""",
            [review],
        )
        extracted = db.frame(
            "select study, label, year, doi, count(*) as observations from observations where review = ? group by all",
            [review],
        )
        disputed, doubtful = conflicts(db, review), doubtful_pairs(db, review)
    pairs = agreement(votes)
    # One figure can stand for a stage only where one pair screened it.
    kappa = pairs.drop_duplicates("stage", keep=False).set_index("stage")["kappa"]
    stages = _stages(records).assign(kappa=lambda frame: frame["stage"].map(kappa).astype(float))
    return ScreeningStatus(
        _sentence(review, records), stages, pairs, disputed, doubtful, link_studies(records, extracted)
    )


def conflicts(db: Connection, review: str) -> pd.DataFrame:
    """The records that need a final decision, with what each screener said."""
    return db.frame(
        """select records.record_id, records.stage,
                  case when reasons_differ then 'reasons differ' when status = 'conflict' then status
                       else 'maybe' end as kind,
                  string_agg(
                      concat(screener, ': ', decision, ' (' || decisions.reason || ')',
                             case when decisions.stage <> records.stage then ' at ' || decisions.stage end),
                      '; ' order by decision_id
                  ) filter (decisions.stage = records.stage or records.stage = 'title_abstract') as decisions,
                  title
           from records join decisions using (cluster_id)
           where records.review = ? and standing and (status = 'conflict' or reasons_differ
               or (status = 'pending' and title_abstract = 'maybe')
               or (status = 'awaiting_full_text' and full_text = 'maybe'))
           group by all order by records.record_id""",
        [review],
    )


def _stages(records: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for place, stage in enumerate(_ORDER):
        reached = int(records["stage"].isin(_ORDER[place:]).sum())
        status = records.loc[records["stage"] == stage, "status"]
        excluded, pending, disputed = (
            int(status.isin(names).sum())
            for names in (["excluded", "not_retrieved"], ["pending", "awaiting_full_text"], ["conflict"])
        )
        rows.append((stage, reached, reached - excluded - pending - disputed, excluded, pending, disputed))
    return pd.DataFrame(rows, columns=["stage", "records", "included", "excluded", "pending", "conflicts"])


def _sentence(review: str, records: pd.DataFrame) -> str:
    count = records["status"].value_counts()
    included = records[records["status"] == "included"]
    parts = [counted(len(records), "record"), counted(count.get("duplicate", 0), "duplicate")]
    parts += [f"{count['removed']:,} removed before screening"] if "removed" in count else []
    parts += [f"{counted(len(included), 'report')} included at full text"]
    text = f'Review "{review}": {", ".join(parts)}.'
    unreasoned = (records["status"] == "excluded") & (records["stage"] == "full_text") & records["reason"].isna()
    if unreasoned.any():
        some = ", ".join(map(str, records.loc[unreasoned, "record_id"][:10]))
        text += f" No reason is recorded for {counted(int(unreasoned.sum()), 'full-text exclusion')} (record {some})."
    return text
