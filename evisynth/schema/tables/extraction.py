"""What extraction sheets say."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from evisynth.schema.base import key


class Source(SQLModel, table=True):
    """One sheet of one file."""

    source_id: int = key()
    review: str
    file: str  # relative to the store
    sheet: str | None
    content_hash: str
    mapping: str  # TOML, as `--mapping` reads it
    decimal_mark: str | None  # that of the sheet's numbers, for reading its kept columns
    ingested_at: datetime


class SourceRow(SQLModel, table=True):
    """A row of a sheet, or a column where models stand in columns, with its cells that no field took."""

    __tablename__ = "source_row"

    source_id: int = key()
    source_row: int = key()
    fields: str  # a JSON object from header to cell


class Study(SQLModel, table=True):
    study_key: int = key()
    review: str
    name: str


class StudyLabel(SQLModel, table=True):
    """An alias of a study. It outlives its rows, so that a merge survives a new ingest."""

    __tablename__ = "study_label"

    review: str = key()
    label: str = key()
    study_key: int
    likeness: str  # author and year; labels that share it are proposed as one study
    settled: bool  # whether the user has merged or split it


class Observation(SQLModel, table=True):
    observation_id: int = key(sa_type=BigInteger)
    source_id: int
    source_row: int
    source_column: str
    label: str
    year: int | None
    doi: str | None
    task: str | None
    category: str | None
    model: str | None
    model_family: str | None
    metric: str
    value: float
    se: float | None
    ci_low: float | None
    ci_high: float | None
    n: int | None = Field(sa_type=BigInteger)
    events: int | None = Field(sa_type=BigInteger)
    validation: str | None
    validation_text: str | None
    modality: str | None
    note: str | None


class Rating(SQLModel, table=True):
    """One PROBAST assessment, of a model or of a whole study."""

    source_id: int = key()
    source_row: int = key()
    label: str
    model: str | None
    participants: str | None
    predictors: str | None
    outcome: str | None
    analysis: str | None
    reported_overall: str | None
    overall: str | None
    applicability_participants: str | None
    applicability_predictors: str | None
    applicability_outcome: str | None
    reported_applicability: str | None
    applicability: str | None


class Slip(SQLModel, table=True):
    """Something possible but doubtful in a stored row."""

    source_id: int = key()
    slip_number: int = key()
    source_row: int
    observation_id: int | None = Field(sa_type=BigInteger)
    kind: str
    message: str
