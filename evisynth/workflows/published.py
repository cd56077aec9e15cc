"""The evidence of Chowdhury et al. (2026), from the package's data files into the store."""

import pandas as pd

from evisynth.data import DATA
from evisynth.db.store import Store
from evisynth.schema.vocabulary import PUBLISHED_REVIEW
from evisynth.synthesis.extraction.workbook import read_extractions
from evisynth.workflows.ingest import Ingested, store_extraction
from evisynth.workflows.prisma import store_published_counts

_FOLDER = DATA / "published"
_TABLES = ("range", "comparison", "cohort", "channel", "contrast", "learner", "saturation_case")
# Not the sheet's path, which would change with each installation.
_SOURCE = "published/extraction.csv"


def ingest_published(store: Store) -> Ingested:
    """Store the published tables, PRISMA counts and example sheet as review `channel-ceiling`, all or nothing."""
    [extraction], sha256 = read_extractions(_FOLDER / "extraction.csv")
    with store.write() as db:
        review = db.add_review(PUBLISHED_REVIEW)
        for name in _TABLES:
            rows = pd.read_csv(_FOLDER / f"{name}.csv")
            db.execute(f"delete from published_{name} where review = ?", [review])
            db.insert(f"published_{name}", rows.assign(review=review, place=rows.index))
        store_published_counts(db, review)
        return store_extraction(db, extraction, review, _SOURCE, sha256, add=True)
