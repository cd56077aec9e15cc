"""Deduplicating a review, and the user's rulings on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import SynthError
from evisynth.schema.clock import now
from evisynth.schema.screening import DATABASE_ARMS
from evisynth.synthesis.screening.clusters import cluster
from evisynth.synthesis.screening.duplicates import ABSTRACT_LENGTH, EVIDENCE, find_duplicates
from evisynth.workflows.screening.records import record_ids, screened_review, screener_name


@dataclass(frozen=True)
class Deduplicated:
    """`doubtful` lists the pairs that are left to the user, and `reasons` counts the links by their evidence."""

    records: int
    duplicates: int
    doubtful: pd.DataFrame
    reasons: pd.DataFrame


def deduplicate(store: Store, *, review: str | None = None) -> Deduplicated:
    """Group the review's duplicates afresh. No record is deleted, and the user's rulings stand."""
    with store.read() as db:
        review = screened_review(db, review)
        columns = ", ".join(name for name in EVIDENCE if name != "abstract")
        records = db.frame(
            f"""select record_id, origin, {columns}, left(abstract, {ABSTRACT_LENGTH}) as abstract
                from record where review = ? order by record_id""",
            [review],
        )
    links = find_duplicates(records)
    with store.write() as db:
        origins = db.column("select origin from record where review = ? order by record_id", [review])
        if origins[: len(records)] != records["origin"].tolist():
            raise SynthError("A search was removed meanwhile, so nothing was changed. Deduplicate again.")
        db.execute("delete from duplicate_link where review = ?", [review])
        db.insert("duplicate_link", links.assign(review=review))
        duplicates = regroup(db, review)
        reasons = db.frame(
            """select reason, count(*) as links from duplicate_links where review = ? and state = 'merged'
               group by reason order by links desc, reason""",
            [review],
        )
        return Deduplicated(len(records), duplicates, doubtful_pairs(db, review), reasons)


def doubtful_pairs(db: Connection, review: str) -> pd.DataFrame:
    return db.frame(
        """select record_id, other_id, reason, title, other_title from duplicate_links
           where review = ? and state = 'doubtful'""",
        [review],
    )


def regroup(db: Connection, review: str) -> int:
    """Work out the clusters from the links and rulings, and return the number of duplicates.

    A record from a database stands for one from other methods, as PRISMA counts it; otherwise the first imported does.
    """
    links = db.rows(
        "select record_id, other_id from duplicate_link where review = ? and not doubtful order by all", [review]
    )
    rulings = db.rows(
        """select record_id, other_id, same from duplicate_ruling where review = ? and undone_at is null
           order by decided_at, ruling_id""",
        [review],
    )
    preferred = db.column(
        f"select record_id from record where review = ? order by arm not in {DATABASE_ARMS}, record_id", [review]
    )
    stands_for = cluster(preferred, links.values, rulings.values)
    db.execute("delete from duplicate where review = ?", [review])
    db.insert("duplicate", pd.DataFrame(stands_for.items(), columns=["record_id", "cluster_id"]).assign(review=review))
    return len(stands_for)


def add_rulings(db: Connection, review: str, pairs: Iterable[Sequence[int]], same: bool, screener: str) -> list[int]:
    rulings = pd.DataFrame([sorted(pair) for pair in pairs], columns=["record_id", "other_id"])
    ids = range(first := db.next_id("duplicate_ruling", "ruling_id"), first + len(rulings))
    db.insert(
        "duplicate_ruling", rulings.assign(ruling_id=ids, review=review, same=same, screener=screener, decided_at=now())
    )
    regroup(db, review)
    return list(ids)


def rule_duplicates(
    store: Store, records: Sequence[str | int], *, same: bool, screener: str | None = None, review: str | None = None
) -> pd.DataFrame:
    """Rule that records are one report, or that no two of them are. One record alone is taken out of its group."""
    with store.read() as db:
        review = screened_review(db, review)
    with store.write() as db:
        ids = record_ids(db, review, records)
        if len(ids) > 1:
            pairs = [(ids[0], other) for other in ids[1:]] if same else list(combinations(ids, 2))
        elif same or not ids:
            raise SynthError("Name at least two records.")
        else:
            group = (
                "select record_id from records where cluster_id = (select cluster_id from records where record_id = ?)"
            )
            pairs = [(ids[0], other) for other in db.column(group, ids) if other != ids[0]]
            if not pairs:
                raise SynthError(f"Record {ids[0]} has no duplicates. Name the record that it is distinct from.")
        add_rulings(db, review, pairs, same, screener_name(screener))
        ruled = sorted({record for pair in pairs for record in pair})
        return db.frame(
            "select record_id, cluster_id, status, title from records where record_id in (select unnest(?))", [ruled]
        )
