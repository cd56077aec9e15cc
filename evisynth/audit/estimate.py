"""What either method is asked for, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evisynth.audit.design import Layout
from evisynth.audit.encoding import Column
from evisynth.audit.metrics import Sample, placements

FRACTIONS = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class Request:
    """One cross-fit. The `main` one also gets the underfit curve, and a `light` one may take short cuts that cannot
    show in its result."""

    columns: Sequence[Column]
    layout: Layout
    main: bool = False
    light: bool = False
    working_only: bool = False  # score no other rows


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's out-of-fold scores and decisions, in the order of the layout."""

    sample: Sample
    scores: np.ndarray
    decisions: np.ndarray

    @cached_property
    def correct(self) -> np.ndarray:
        return self.sample.correct(self.decisions)

    @cached_property
    def placements(self) -> np.ndarray:
        return placements(self.scores, self.sample.outcome)

    @property
    def achieved_ba(self) -> float:
        return self.sample.mean(self.correct)

    @property
    def auroc(self) -> float:
        return self.sample.mean(self.placements)


@dataclass(frozen=True, eq=False)
class Point:
    """One training size of the underfit curve."""

    frontier: float
    posterior: Scored
    contributions: np.ndarray


@dataclass(frozen=True, eq=False)
class Estimate:
    """A frontier, with the rows behind it for paired comparisons. The posterior's scores are equal-prior log-odds."""

    frontier: Interval
    posterior: Scored
    contributions: np.ndarray  # each row's part in the frontier's sampling error
    allowance: float = 0.0  # the part of the estimate that makes up for a finite training set
    unseen: float = 0.0  # how much signal could have escaped the learners at this sample size
    curve: list[Point] = field(default_factory=list)  # at FRACTIONS
    reference: Scored | None = None  # the model that the gap is measured for, unless the user brings one
    searched: bool = True  # whether all three-way interactions were tried


def paired(sample: Sample, value: float, differences: np.ndarray, slack: float = 0.0) -> Interval:
    """The 95% interval of a difference, from each row's part in it. `slack` is a further, independent half-width."""
    reach = float(np.hypot(sample.critical * sample.error(differences), slack))
    return Interval(value, value - reach, value + reach)
