"""Schulz and Ritter's protocol: on each split, add noise, tune ridge and polynomial-kernel ridge, and test both."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from joblib import cpu_count

from evisynth.audit.folds import make_folds
from evisynth.audit.logistic import fit_ridge, sigmoid
from evisynth.audit.noise.columns import standardised
from evisynth.audit.noise.kernel import FLEXIBLE_DEGREES, Matrix, fit_tuned, term_count
from evisynth.audit.tasks import Progress, Workers

NOISE_LEVELS = (0.0, 0.1, 0.2, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0)
SPLITS = 10
TRAINING_ROWS, HELD_OUT_ROWS = 10_000, 1_000
FOLDS = TRAINING_ROWS // HELD_OUT_ROWS + 2
# A worker holds up to a third of a gigabyte once the polynomial is larger than this.
_SMALL_POLYNOMIAL, _MOST_SMALL_JOBS, _MOST_LARGE_JOBS = 2000, 10, 4


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers: the training rows, then the validation rows, then the test rows."""

    rows: np.ndarray
    training: int
    validation: int


def make_splits(outcome: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Split]:
    """Ten splits in the proportion 10 : 1 : 1. No row is tested twice, so the splits' errors can be pooled."""
    stratum = outcome > np.median(outcome) if outcome.dtype.kind == "f" else outcome
    folds = make_folds(stratum, groups, seed=seed, count=FOLDS)
    random = np.random.default_rng([seed, 0])
    splits = []
    for split in range(SPLITS):
        parts = [(folds != split) & (folds != split + 1), folds == split + 1, folds == split]
        training, validation, test = (
            random.permutation(np.flatnonzero(part))[:most]
            for part, most in zip(parts, (TRAINING_ROWS, HELD_OUT_ROWS, HELD_OUT_ROWS), strict=True)
        )
        splits.append(Split(np.concatenate([training, validation, test]), len(training), len(validation)))
    return splits


def noisy_columns(columns: Matrix, split: Split, noise: float, seed: list[int]) -> Matrix:
    """The split's rows, standardised, with noise added, and standardised again.

    Every level scales the same draw, so that the differences between levels are not those between draws.
    """
    clean = standardised(columns[split.rows], split.training)
    if noise == 0:
        return clean
    return standardised(
        clean + np.sqrt(noise) * np.random.default_rng(seed).standard_normal(clean.shape), split.training
    )


def compare_models(columns: Matrix, outcome: Matrix, training: int, validation: int) -> dict[str, float]:
    """Each model's sum of squared errors on the test rows, which come last, and its mean squared error in training."""
    rows, outcomes = (np.split(part, [training, training + validation]) for part in (columns, outcome))
    errors = {"tested": len(outcomes[2]), "floor": float(np.sum((outcomes[2] - outcomes[0].mean()) ** 2))}
    for model, degrees in (("linear", (1,)), ("flexible", FLEXIBLE_DEGREES)):
        fit = fit_tuned(rows[0], outcomes[0], rows[1], outcomes[1], rows[2], degrees)
        errors[model] = float(np.sum((outcomes[2] - fit.predictions) ** 2))
        errors[f"{model}_training"] = fit.training_error
    return errors | {"degree": fit.degree, "penalty": fit.penalty}


def run_protocol(
    columns: Matrix, outcome: np.ndarray, splits: list[Split], *, seed: int, jobs: int | None, progress: Progress
) -> pd.DataFrame:
    """One row of `compare_models` for each noise level and split. A float outcome is continuous."""
    tasks = [
        partial(_one_fit, columns, outcome, split, number, noise, seed)
        for noise in NOISE_LEVELS
        for number, split in enumerate(splits)
    ]
    small = term_count(columns.shape[1], max(FLEXIBLE_DEGREES)) <= _SMALL_POLYNOMIAL
    workers = min(jobs if jobs and jobs > 0 else cpu_count(), _MOST_SMALL_JOBS if small else _MOST_LARGE_JOBS)
    return pd.DataFrame(Workers(workers, progress=progress).run(tasks))


def _one_fit(
    columns: Matrix, outcome: np.ndarray, split: Split, number: int, noise: float, seed: int
) -> dict[str, float]:
    noisy = noisy_columns(columns, split, noise, [seed, 1, number])
    known = outcome[split.rows].astype(float)
    errors = {"noise": noise, "split": number} | compare_models(noisy, known, split.training, split.validation)
    if noise == 0 and outcome.dtype.kind != "f":
        errors["logistic"] = _logistic_error(noisy, known, split)
    return errors


def _logistic_error(columns: Matrix, outcome: Matrix, split: Split) -> float:
    inputs = np.vstack([np.ones(len(columns)), columns.T]).astype(np.float32)
    blocks = np.minimum(np.arange(len(inputs)), 1)
    fit = fit_ridge(inputs[:, : split.training], outcome[: split.training].astype(np.float32), blocks)
    test = slice(split.training + split.validation, None)
    return float(np.sum((outcome[test] - sigmoid(fit.coefficients @ inputs[:, test])) ** 2))
