"""Noise and repeats audits. Aggregates only; the views say what each column means."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from evisynth.schema.base import key


class _MeasurementAudit(SQLModel):
    name: str = key()
    cohort: str
    source: str
    data_hash: str
    outcome: str
    positive: str | None
    group_column: str | None
    n: int = Field(sa_type=BigInteger)
    units: int = Field(sa_type=BigInteger)
    features: int
    seed: int = Field(sa_type=BigInteger)
    sentence: str
    settings: str  # a JSON object
    versions: str  # a JSON object from library to version
    notes: str  # one remark a line
    created_at: datetime


class NoiseAudit(_MeasurementAudit, table=True):
    __tablename__ = "noise_audit"

    encoded_features: int
    training_rows: int
    test_rows: int
    reliability: float | None
    informative: bool
    logistic_score: float | None
    decay_ratio: float | None
    decay_ratio_low: float | None
    decay_ratio_high: float | None
    uncorrected_decay_ratio: float | None
    decay_corrected: bool | None
    decay_levels: int | None
    condition: str


class NoiseAuditLevel(SQLModel, table=True):
    __tablename__ = "noise_audit_level"

    audit: str = key()
    noise: float = key()
    linear_score: float
    linear_se: float
    flexible_score: float
    flexible_se: float
    gap: float
    gap_se: float
    large_sample_gap: float | None
    large_sample_gap_se: float | None
    cubic_splits: int


class NoiseAuditCheck(SQLModel, table=True):
    __tablename__ = "noise_audit_check"

    audit: str = key()
    test: str = key()
    value: float | None
    needed: float
    passed: bool


class NoiseAuditExtrapolation(SQLModel, table=True):
    __tablename__ = "noise_audit_extrapolation"

    audit: str = key()
    reliability: float = key()
    linear_score: float
    flexible_score: float | None
    gap: float | None
    capped: bool


class RepeatAudit(_MeasurementAudit, table=True):
    __tablename__ = "repeat_audit"


class RepeatAuditMeasure(SQLModel, table=True):
    __tablename__ = "repeat_audit_measure"

    audit: str = key()
    measure: str = key()
    columns: str  # a JSON array
    available: int
    n: int = Field(sa_type=BigInteger)
    events: int = Field(sa_type=BigInteger)
    reliability: float
    reliability_low: float
    reliability_high: float
    separation: float
    limit_frontier: float | None
    limit_low: float | None
    limit_high: float | None
    gain: float
    gain_low: float
    gain_high: float
    rank: int
    others_frontier: float | None
    gain_with_others: float | None
    rank_with_others: int | None


class RepeatAuditReading(SQLModel, table=True):
    __tablename__ = "repeat_audit_reading"

    audit: str = key()
    measure: str = key()
    readings: int = key()
    averaged_reliability: float
    predicted_frontier: float
    predicted_low: float
    predicted_high: float
    observed_frontier: float | None
    observed_low: float | None
    observed_high: float | None
    predicted_with_others: float | None
    observed_with_others: float | None


class RepeatAuditCheck(SQLModel, table=True):
    __tablename__ = "repeat_audit_check"

    audit: str = key()
    measure: str = key()
    test: str = key()
    value: float
    allowed: float
    passed: bool
    finding: str
