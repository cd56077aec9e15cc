"""The controlled experiments of Schulz and Ritter: what noise does to a flexible model's advantage."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit.noise.columns import standardised
from evisynth.audit.noise.protocol import NOISE_LEVELS, compare_models
from evisynth.audit.noise.scores import STANDARD_ERRORS
from evisynth.audit.simulate.cohorts import interaction_cohort
from evisynth.audit.tasks import Progress, Workers
from evisynth.audit.theory.domain import whole

REPLICATES = (1, 2, 4, 8, 16, 32)
WINNING_GAP = 0.03
SIGNAL = 0.8
# The first value of each axis's pair is where it stays while others vary.
WINDOW = {
    "reliability": (0.8, (0.2, 0.4, 0.6, 0.8, 1.0)),
    "training_rows": (1000, (30, 100, 300, 1000, 2000)),
    "features": (8, (4, 8, 16, 32, 64)),
    "linear_share": (0.5, (0.25, 0.5, 0.75, 0.9, 1.0)),
}
SLICES = (
    ("reliability", "training_rows"),
    ("reliability", "features"),
    ("training_rows", "features"),
    ("reliability", "linear_share"),
)
_MOST_ROWS, _MOST_RUNS = 24_000, 1000
_WINDOW_HELD_OUT = 500


def attenuation(
    *,
    rows: int = 12_000,
    runs: int = 12,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
    **cohort: Any,
) -> pd.DataFrame:
    """Both models' scores as noise is added, and then as replicates at the highest noise are averaged.

    The other options are those of `interaction_cohort`. The exact scores are the law's, for Gaussian features.
    """
    whole("The number of rows", rows, 120, _MOST_ROWS)
    whole("The number of runs", runs, 2, _MOST_RUNS)
    points = [("noise", noise, 1) for noise in NOISE_LEVELS] + [
        ("replicates", NOISE_LEVELS[-1], each) for each in REPLICATES
    ]
    held_out = rows // 12
    tasks = [
        partial(_scores, rows - 2 * held_out, held_out, [seed, run], noise=noise, replicates=replicates, **cohort)
        for (_, noise, replicates), run in product(points, range(runs))
    ]
    scores = _averaged(Workers(jobs, progress=progress).run(tasks), runs)
    table = pd.DataFrame(points, columns=["sweep", "noise", "replicates"]).join(scores)
    return table.assign(shape=cohort.get("shape", "gaussian"))


def window(*, runs: int = 8, seed: int = 0, jobs: int | None = None, progress: Progress = None) -> pd.DataFrame:
    """The gap over slices of reliability, sample size, dimension and the share of the signal that is linear."""
    whole("The number of runs", runs, 2, _MOST_RUNS)
    fixed = {axis: value for axis, (value, _) in WINDOW.items()}
    cells = pd.DataFrame(
        {"across": across, "up": up} | fixed | {across: first, up: second}
        for across, up in SLICES
        for first, second in product(WINDOW[across][1], WINDOW[up][1])
    )
    distinct = cells[list(WINDOW)].drop_duplicates(ignore_index=True)
    tasks = [
        partial(_cell_scores, [seed, run], **{str(axis): value for axis, value in cell.items()})
        for cell, run in product(distinct.to_dict("records"), range(runs))
    ]
    scores = _averaged(Workers(jobs, progress=progress).run(tasks), runs)[["exact_gap", "gap", "gap_se"]]
    cells = cells.merge(distinct.join(scores))
    reasons = {
        "flexible model wins": cells["gap"] >= np.maximum(WINNING_GAP, STANDARD_ERRORS * cells["gap_se"]),
        "already linear": SIGNAL * (1 - cells["linear_share"]) < WINNING_GAP,
        "too noisy": cells["exact_gap"] < WINNING_GAP,
    }
    return cells.assign(
        winning_gap=WINNING_GAP, region=np.select(list(reasons.values()), list(reasons), "too few rows")
    )


def _cell_scores(
    seed: list[int], *, reliability: float, training_rows: int, features: int, linear_share: float
) -> dict[str, float]:
    shares = {"linear": SIGNAL * linear_share, "nonlinear": SIGNAL * (1 - linear_share)}
    return _scores(training_rows, _WINDOW_HELD_OUT, seed, features=features, noise=1 / reliability - 1, **shares)


def _scores(training: int, held_out: int, seed: list[int], **options: Any) -> dict[str, float]:
    cohort = interaction_cohort(training + 2 * held_out, seed=seed, **options)
    errors = compare_models(standardised(cohort.features.to_numpy(), training), cohort.outcome, training, held_out)
    linear, flexible = (1 - errors[model] / errors["floor"] for model in ("linear", "flexible"))
    *_, exact_linear, exact_gap = cohort.truth.values()
    return {
        "reliability": cohort.truth["reliability"],
        "exact_linear": exact_linear,
        "exact_flexible": exact_linear + exact_gap,
        "exact_gap": exact_gap,
        "linear_score": linear,
        "flexible_score": flexible,
        "gap": flexible - linear,
    }


def _averaged(scores: list[dict[str, float]], runs: int) -> pd.DataFrame:
    points = pd.DataFrame(scores).groupby(np.arange(len(scores)) // runs)
    errors = (
        points[["linear_score", "flexible_score", "gap"]].sem().set_axis(["linear_se", "flexible_se", "gap_se"], axis=1)
    )
    return points.mean().join(errors)
