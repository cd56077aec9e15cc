"""Reading a review's records."""

import getpass
import os
from collections.abc import Iterable

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.errors import NothingToShow
from evisynth.synthesis.screening.fields import FIELDS
from evisynth.synthesis.screening.lookup import Lookup
from evisynth.synthesis.screening.votes import UNNAMED


def screener_name(name: str | None) -> str:
    """The name given, else SYNTH_SCREENER, else the login name."""
    try:
        return (name or "").strip() or os.environ.get("SYNTH_SCREENER") or getpass.getuser()
    except (OSError, KeyError):
        return UNNAMED


def screened_review(db: Connection, name: str | None) -> str:
    review = db.review(name)
    if not db.column("select 1 from record where review = ? limit 1", [review]):
        raise NothingToShow(f'The review "{review}" has no records. Start with `synth screen import`.')
    return review


def lookup(db: Connection, review: str) -> Lookup:
    records = db.frame(
        """select record_id, coalesce(cluster_id, record_id) as cluster_id, origin, source_id, title, authors, year,
                  journal, volume, issue, pages, doi, pmid
           from record left join duplicate using (record_id) where record.review = ? order by record_id""",
        [review],
    )
    return Lookup(records.astype("str").fillna(""))


def record_ids(db: Connection, review: str, names: Iterable[str | int]) -> list[int]:
    records = lookup(db, review)
    return list(dict.fromkeys(records.named(name) for name in names))


def completed(records: pd.DataFrame) -> pd.DataFrame:
    """One row a cluster: the record that stands for it, with the fields that it lacks from its duplicates."""
    kept = records["record_id"] == records["cluster_id"]
    fields = [name for name in FIELDS if name != "source_id"]
    fullest = pd.concat([records[kept], records[~kept]]).groupby("cluster_id")[fields].first()
    return records[kept].drop(columns=fields).join(fullest, on="cluster_id")[list(records.columns)]
