"""The controlled experiments of Chowdhury et al.: estimated frontiers beside exact ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from evisynth.audit.frontier import estimate_frontier
from evisynth.audit.panel import score_panel
from evisynth.audit.simulate.cohorts import Simulated, contamination_cohort, modalities_cohort, repeats_cohort
from evisynth.audit.tasks import Progress, Workers
from evisynth.audit.theory.domain import distinct
from evisynth.audit.theory.gaussian import gaussian_separation, repeated_frontier

ALPHAS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
READINGS = (1, 2, 3, 5, 8, 12)


def contamination(
    *,
    alpha: float | Sequence[float] = ALPHAS,
    rows: int = 10_000,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Each learner's balanced accuracy on a radial boundary, under the ceiling 1 - alpha / 2."""
    cohorts, tables = _contaminated(alpha, rows, seed), []
    for cohort in cohorts:
        panel = score_panel(cohort.features, cohort.outcome, seed=seed, jobs=jobs)[["learner", "achieved_ba", "auroc"]]
        tables.append(panel.assign(alpha=cohort.truth["alpha"], exact=cohort.truth["frontier"]))
        if progress:
            progress(len(tables), len(cohorts))
    return pd.concat(tables, ignore_index=True)[["alpha", "learner", "exact", "achieved_ba", "auroc"]]


def recovery(
    *,
    alpha: float | Sequence[float] = ALPHAS,
    rows: int = 10_000,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """The default audit's frontier on the same cohorts."""
    tasks = [
        partial(_estimated, cohort.features, cohort, seed, alpha=cohort.truth["alpha"], exact=cohort.truth["frontier"])
        for cohort in _contaminated(alpha, rows, seed)
    ]
    return pd.DataFrame(Workers(jobs, progress=progress).run(tasks))


def modalities(
    *,
    first: float = 0.8,
    second: float = 0.9,
    rows: int = 10_000,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """The frontier of two Gaussian modalities, each alone and both together."""
    cohort = modalities_cohort(rows, first, second, seed=seed)
    channels = {"x": first, "z": second, "x+z": cohort.truth["frontier"]}
    tasks = [
        partial(_estimated, cohort.features[channel.split("+")], cohort, seed, channel=channel, exact=exact)
        for channel, exact in channels.items()
    ]
    return pd.DataFrame(Workers(jobs, progress=progress).run(tasks))


def repeats(
    *,
    reliability: float | Sequence[float] = (0.3, 0.6, 0.9),
    limit: float = 0.95,
    rows: int = 10_000,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """The frontier of the mean of repeated readings, which rises toward that of the error-free score."""
    tasks = []
    for share in distinct("The reliabilities", reliability):
        cohort = repeats_cohort(rows, share, max(READINGS), limit, seed=seed)
        for readings in READINGS:
            exact = repeated_frontier(gaussian_separation(limit), share, readings)
            mean = cohort.features.iloc[:, :readings].mean(axis=1).to_frame("mean")
            tasks.append(
                partial(_estimated, mean, cohort, seed, reliability=share, readings=readings, limit=limit, exact=exact)
            )
    return pd.DataFrame(Workers(jobs, progress=progress).run(tasks))


def _contaminated(alphas: float | Sequence[float], rows: int, seed: int) -> list[Simulated]:
    # One seed for every alpha, so that a cohort written to a file is the one that was audited here.
    return [contamination_cohort(rows, alpha, seed=seed) for alpha in distinct("Alpha", alphas)]


def _estimated(features: pd.DataFrame, cohort: Simulated, seed: int, **known: Any) -> dict[str, Any]:
    found = estimate_frontier(features, cohort.outcome, seed=seed, jobs=1)
    return known | {"frontier": found.frontier, "frontier_low": found.low, "frontier_high": found.high}
