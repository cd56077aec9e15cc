"""Simulated cohorts, each with what is exactly true of it."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evisynth.audit.theory.attenuation import excess_risk, reliability_after_noise
from evisynth.audit.theory.contamination import contamination_ceiling
from evisynth.audit.theory.domain import whole, within
from evisynth.audit.theory.gaussian import averaged_reliability, gaussian_separation, joint_frontier, repeated_frontier
from evisynth.errors import SynthError

SHAPES = ("gaussian", "skewed", "zero-inflated")
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 120, 2_000_000, 50_000_000
CURVATURE = 0.8
ORIGIN, SIMULATED = "origin", "simulated"
Seed = int | list[int]


@dataclass(frozen=True, eq=False)
class Simulated:
    features: pd.DataFrame
    outcome: np.ndarray
    truth: dict[str, float]
    """The settings, and what follows from them exactly."""

    def frame(self) -> pd.DataFrame:
        """The table to write. Its last column says, wherever the file goes, that no row is a person."""
        return self.features.assign(outcome=self.outcome, **{ORIGIN: SIMULATED})


def contamination_cohort(rows: int = 10_000, alpha: float = 0.3, *, seed: Seed = 0) -> Simulated:
    """Cases lie on a ring, and controls inside and outside it. A share `alpha` of rows is redrawn blind to class."""
    truth = {"alpha": alpha, "frontier": contamination_ceiling(alpha)}
    random, outcome = _classes(rows, 2, seed)
    reported = np.where(random.random(rows) < alpha, random.integers(2, size=rows), outcome)
    # With all controls on one side, a straight line could cut a cap off the outer class and do well above chance.
    middle = np.where(reported == 1, 1.0, np.where(random.random(rows) < 0.5, 0.5, 1.5))
    radius, angle = middle + random.uniform(-0.15, 0.15, rows), random.uniform(0, 2 * np.pi, rows)
    return Simulated(_numbered("x", radius * np.array([np.cos(angle), np.sin(angle)])), outcome, truth)


def modalities_cohort(rows: int = 10_000, first: float = 0.8, second: float = 0.9, *, seed: Seed = 0) -> Simulated:
    """Two Gaussian modalities, x and z, that are independent within a class and have these frontiers."""
    truth = {"x_frontier": first, "z_frontier": second, "frontier": joint_frontier([first, second])}
    random, outcome = _classes(rows, 2, seed)
    features = {name: random.normal(gaussian_separation(own) * outcome) for name, own in (("x", first), ("z", second))}
    return Simulated(pd.DataFrame(features), outcome, truth)


def repeats_cohort(
    rows: int = 10_000, reliability: float = 0.6, readings: int = 3, limit: float = 0.95, *, seed: Seed = 0
) -> Simulated:
    """Noisy readings of one Gaussian score, whose own frontier is `limit`."""
    within("The reliability", reliability, 0, 1, ends="(]")
    separation = gaussian_separation(limit)
    frontier = repeated_frontier(separation, reliability, readings)
    random, outcome = _classes(rows, readings, seed)
    values = random.normal(separation * outcome) + random.normal(0, math.sqrt(1 / reliability - 1), (readings, rows))
    truth = {"reliability": reliability, "readings": readings, "frontier": frontier, "limit": limit}
    return Simulated(_numbered("reading", values), outcome, truth)


def interaction_cohort(
    rows: int = 12_000,
    features: int = 10,
    degree: int = 2,
    *,
    linear: float = 0.4,
    nonlinear: float = 0.4,
    noise: float = 0.0,
    replicates: int = 1,
    shape: str = "gaussian",
    binary: bool = False,
    seed: Seed = 0,
) -> Simulated:
    """An outcome of variance 1, with a linear part and one pure interaction that explain the shares given.

    Each feature is the mean of `replicates` readings with noise of variance `noise`. A `binary` outcome is the sign of
    the continuous one. It has no exact scores, and for features that are not Gaussian `gap` is only a lower bound.
    """
    whole("The degree", degree, 2, 3)
    whole("The number of features", features, degree + 1)
    within("The linear share plus the nonlinear share", linear + nonlinear, 0, 1)
    reliability = averaged_reliability(reliability_after_noise(noise), replicates)
    exact = excess_risk([linear, *[0.0] * (degree - 2), nonlinear], reliability)
    random, _ = _classes(rows, features, seed)
    true = _standard(random, shape, (features, rows))
    outcome = math.sqrt(linear / features) * true.sum(axis=0) + math.sqrt(nonlinear) * true[:degree].prod(axis=0)
    outcome += random.normal(0, math.sqrt(max(0, 1 - linear - nonlinear)), rows)
    seen = _numbered("x", true + random.normal(0, math.sqrt(noise / replicates), true.shape))
    truth = {"degree": degree, "reliability": reliability}
    if binary:
        return Simulated(seen, (outcome > 0).astype(np.int8), truth)
    gap = "gap" if shape == "gaussian" else "gap_at_least"
    return Simulated(seen, outcome, truth | {"linear_score": exact.linear, gap: exact.advantage})


def boundary_cohort(rows: int = 200_000, noise: float = 0.5, *, continuous: bool = False, seed: Seed = 0) -> Simulated:
    """Cases lie above a parabola in two true features. A continuous outcome follows a parabola in the first."""
    truth = {"noise": noise, "reliability": reliability_after_noise(noise)}
    random, _ = _classes(rows, 2, seed)
    true = random.standard_normal((2, rows))
    bend = CURVATURE * (true[0] ** 2 - 1)
    outcome = random.normal(true[0] + bend) if continuous else (true[1] > bend).astype(np.int8)
    return Simulated(_numbered("x", random.normal(true, math.sqrt(noise))), outcome, truth)


def _classes(rows: int, columns: int, seed: Seed) -> tuple[np.random.Generator, np.ndarray]:
    whole("The number of rows", rows, FEWEST_ROWS, MOST_ROWS)
    within("Rows times columns", rows * columns, 1, MOST_CELLS)
    random = np.random.default_rng(seed)
    return random, random.permutation(np.arange(rows) % 2).astype(np.int8)


def _standard(random: np.random.Generator, shape: str, size: tuple[int, int]) -> np.ndarray:
    """Independent values of mean 0 and variance 1."""
    match shape:
        case "gaussian":
            return random.standard_normal(size)
        case "skewed":  # gamma of shape 2
            return (random.gamma(2, size=size) - 2) / math.sqrt(2)
        case "zero-inflated":  # 60% zeros, and otherwise the same gamma
            return (random.gamma(2, size=size) * (random.random(size) < 0.4) - 0.8) / math.sqrt(1.76)
    raise SynthError(f'The shape is one of {", ".join(SHAPES)}, not "{shape}".')


def _numbered(stem: str, columns: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(columns.T, columns=[f"{stem}{number}" for number in range(1, len(columns) + 1)])
