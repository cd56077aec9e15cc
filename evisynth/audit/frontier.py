"""The frontier alone, without diagnostics, and its bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from types import ModuleType

import numpy as np
import pandas as pd

from evisynth.audit import calibrated, plugin
from evisynth.audit.design import Layout, lay_out
from evisynth.audit.encoding import Column, encode
from evisynth.audit.estimate import Request
from evisynth.audit.folds import resample_units
from evisynth.audit.settings import Settings
from evisynth.audit.tasks import Workers

ESTIMATORS: dict[str, ModuleType] = {"calibrated": calibrated, "plugin": plugin}


@dataclass(frozen=True)
class Frontier:
    frontier: float
    low: float
    high: float
    achieved_ba: float
    auroc: float


def prepare(
    features: pd.DataFrame, outcome: np.ndarray, groups: np.ndarray | None, settings: Settings
) -> tuple[Layout, dict[str, Column]]:
    layout = lay_out(outcome, groups, seed=settings.seed, thin=settings.method == "calibrated")
    return layout, encode(features, layout.rows)


def estimate_frontier(
    features: pd.DataFrame,
    outcome: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    method: str = "calibrated",
) -> Frontier:
    """The best balanced accuracy that these columns allow for a 0/1 outcome, with its 95% interval.

    The numbers are those of a whole audit with the same seed.
    """
    layout, columns = prepare(features, outcome, groups, Settings(method=method, seed=seed, jobs=jobs))
    (estimate,) = ESTIMATORS[method].estimate_all([Request(list(columns.values()), layout)], Workers(jobs), seed)
    frontier, posterior = estimate.frontier, estimate.posterior
    return Frontier(frontier.value, frontier.low, frontier.high, posterior.achieved_ba, posterior.auroc)


def bootstrap(
    features: pd.DataFrame, outcome: np.ndarray, groups: np.ndarray | None, settings: Settings, workers: Workers
) -> Sequence[float]:
    """The frontier of each resample of the units, with folds, encoding and every fit made afresh."""
    return workers.run(
        [partial(_draw, features, outcome, groups, settings, draw) for draw in range(settings.bootstrap)]
    )


def _draw(
    features: pd.DataFrame, outcome: np.ndarray, groups: np.ndarray | None, settings: Settings, draw: int
) -> float:
    rows, units = resample_units(outcome, groups, seed=settings.seed, draw=draw)
    return estimate_frontier(
        features.iloc[rows], outcome[rows], units, seed=settings.seed, jobs=1, method=settings.method
    ).frontier
