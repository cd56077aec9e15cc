"""Figures that a paper prints, as it prints them. `place` keeps the paper's order."""

from sqlmodel import SQLModel

from evisynth.schema.base import key


class _Published(SQLModel):
    review: str = key()
    place: int = key()


class PublishedRange(_Published, table=True):
    __tablename__ = "published_range"

    category: str | None
    tasks: int
    low: float | None
    high: float | None
    interpretation: str
    frequent_model: str | None


class PublishedComparison(_Published, table=True):
    __tablename__ = "published_comparison"

    field: str
    name: str
    category: str | None
    low: float
    high: float
    note: str


class PublishedCohort(_Published, table=True):
    __tablename__ = "published_cohort"

    cohort: str
    title: str
    n: int
    prevalence: float
    frontier: float
    frontier_low: float
    frontier_high: float
    floor: float
    auroc: float
    achieved_ba: float
    gap: float
    convergence: str
    final_increment: float | None
    frontier_25: float
    frontier_50: float
    frontier_75: float


class PublishedChannel(_Published, table=True):
    __tablename__ = "published_channel"

    cohort: str
    channel: str
    frontier: float
    frontier_low: float | None
    frontier_high: float | None
    achieved_ba: float | None
    auroc: float | None
    printed_in: str


class PublishedContrast(_Published, table=True):
    __tablename__ = "published_contrast"

    cohort: str
    base: str
    added: str
    risk_gain: float
    complementarity: float | None
    auroc_gain: float
    flip_rate: float


class PublishedLearner(_Published, table=True):
    __tablename__ = "published_learner"

    cohort: str
    learner: str
    achieved_ba: float
    auroc: float
    frontier: float
    gap: float


class PublishedSaturationCase(_Published, table=True):
    __tablename__ = "published_saturation_case"

    study: str
    task: str
    n: int
    n_is: str
    complexity: int
    reported: float
    printed_prediction: float
    printed_error: float
