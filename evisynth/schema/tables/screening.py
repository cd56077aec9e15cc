"""What searches found, and what screeners made of it."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from evisynth.schema.base import key


class Search(SQLModel, table=True):
    """One imported file."""

    search_id: int = key()
    review: str
    file: str  # relative to the store
    sheet: str | None
    format: str
    file_hash: str
    records_hash: str  # of the records as read, so the same for a file that was only saved again
    mapping: str  # a JSON object from field to column
    imported_at: datetime


class Record(SQLModel, table=True):
    record_id: int = key()
    review: str
    search_id: int
    position: int
    source_row: int
    origin: str  # stays with the record when it is exported, and tells it from a new one when it comes back
    source: str
    arm: str
    source_id: str | None
    title: str | None
    authors: str | None
    year: int | None
    journal: str | None
    volume: str | None
    issue: str | None
    pages: str | None
    doi: str | None
    pmid: str | None
    abstract: str | None
    keywords: str | None
    publication_type: str | None
    url: str | None
    fields: str  # a JSON object from tag or header to text, which is null where it is the abstract


class DuplicateLink(SQLModel, table=True):
    """Two records that the rules joined, or left to the user."""

    __tablename__ = "duplicate_link"

    record_id: int = key()
    other_id: int = key()
    review: str
    doubtful: bool
    reason: str


class DuplicateRuling(SQLModel, table=True):
    __tablename__ = "duplicate_ruling"

    ruling_id: int = key()
    review: str
    record_id: int
    other_id: int
    same: bool
    screener: str
    decided_at: datetime
    undone_at: datetime | None


class Duplicate(SQLModel, table=True):
    """A record that another stands for: what the links come to once the rulings are applied."""

    record_id: int = key()
    review: str
    cluster_id: int


class Decision(SQLModel, table=True):
    """One answer of one screener. A change of mind is a new row."""

    decision_id: int = key()
    review: str
    record_id: int
    stage: str
    screener: str
    decision: str
    reason: str | None
    note: str | None
    final: bool
    imported: bool  # whether it came in with its record
    decided_at: datetime
    undone_at: datetime | None


class ReportStudy(SQLModel, table=True):
    """The study that a report belongs to, by a label that extraction sheets may also use."""

    __tablename__ = "report_study"

    record_id: int = key()
    review: str
    label: str


class FlowCount(SQLModel, table=True):
    """A number of the flow diagram that was typed or published, and not counted from records."""

    __tablename__ = "flow_count"

    review: str = key()
    place: int = key()
    box: str
    label: str | None
    n: int | None = Field(sa_type=BigInteger)
    note: str | None
