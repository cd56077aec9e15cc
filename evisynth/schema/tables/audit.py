"""Frontier audits. Aggregates only: no table here holds a patient's row."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from evisynth.schema.base import key


class Audit(SQLModel, table=True):
    name: str = key()
    cohort: str
    category: str | None
    source: str
    data_hash: str
    outcome: str
    positive: str | None
    group_column: str | None
    n: int = Field(sa_type=BigInteger)
    events: int = Field(sa_type=BigInteger)
    units: int = Field(sa_type=BigInteger)
    features: int
    method: str
    seed: int = Field(sa_type=BigInteger)
    frontier: float
    frontier_low: float
    frontier_high: float
    bootstrap_low: float | None
    bootstrap_high: float | None
    achieved_ba: float
    auroc: float
    model: str
    floor: float
    rise: float
    rise_low: float
    rise_high: float
    convergence: str
    beaten_by: str | None
    calibration_slope: float | None
    calibration_error: float
    verdict: str
    sentence: str
    settings: str  # a JSON object
    versions: str  # a JSON object from library to version
    notes: str  # how the cohort was read, one remark a line
    created_at: datetime


class AuditLearner(SQLModel, table=True):
    __tablename__ = "audit_learner"

    audit: str = key()
    learner: str = key()
    position: int
    frontier: float | None
    achieved_ba: float
    default_threshold_ba: float | None
    auroc: float
    gap: float
    gap_low: float
    gap_high: float


class AuditChannel(SQLModel, table=True):
    __tablename__ = "audit_channel"

    audit: str = key()
    channel: str = key()
    position: int
    columns: str  # a JSON array
    joint: bool
    frontier: float
    frontier_low: float
    frontier_high: float
    achieved_ba: float
    auroc: float


class AuditContrast(SQLModel, table=True):
    __tablename__ = "audit_contrast"

    audit: str = key()
    base: str = key()
    added: str = key()
    position: int
    risk_gain: float
    risk_gain_low: float
    risk_gain_high: float
    complementarity: float
    complementarity_low: float
    complementarity_high: float
    auroc_gain: float
    auroc_gain_low: float
    auroc_gain_high: float
    flip_rate: float
    flip_rate_low: float
    flip_rate_high: float


class AuditCurve(SQLModel, table=True):
    __tablename__ = "audit_curve"

    audit: str = key()
    fraction: float = key()
    frontier: float
    achieved_ba: float
    auroc: float


class AuditBin(SQLModel, table=True):
    """One bin of the calibration table."""

    __tablename__ = "audit_bin"

    audit: str = key()
    bin: int = key()
    n: int = Field(sa_type=BigInteger)
    predicted: float
    observed: float
