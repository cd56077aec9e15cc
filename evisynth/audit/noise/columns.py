"""A cohort's columns as numbers to add noise to.

The frontier audit's encoding ranks and clips skewed numbers. That would bend a linear signal, and whether the signal
is linear is the question here, so numbers keep their own scale.
"""

import numpy as np
import pandas as pd

from evisynth.audit.noise.kernel import Matrix
from evisynth.errors import SynthError

MOST_COLUMNS = 2000
# A rarer indicator would lie over ten standard deviations out, where a cubic is wild.
_LEAST_SHARE = 0.01
_FEWEST_ROWS = 5
_CONSTANT, _TINY = 1e-12, 1e-30
_LEAST_LIFT, _MOST_FILLING_STEPS = 0.01, 20


def handling(features: pd.DataFrame) -> list[str]:
    """What `numeric_columns` and `standardised` will do to these features, for the user."""
    numbers, remarks = features.select_dtypes("number"), []
    if numbers.shape[1] < features.shape[1]:
        remarks.append(
            f"Categories become indicators, which get noise as numbers do; a level in under {_LEAST_SHARE:.0%} of "
            "rows joins the commonest."
        )
    if numbers.isna().any(axis=None):
        remarks.append("Missing numbers are filled in from the row's other columns, as fitted on the training rows.")
    return remarks


def numeric_columns(features: pd.DataFrame) -> Matrix:
    """Numbers, with NaN where missing, and indicators of levels and of missing values. Ordered by name."""
    fewest = max(_FEWEST_ROWS, _LEAST_SHARE * len(features))
    columns = []
    patterns = set()  # tests of one panel are missing together, and need one indicator between them
    for name in sorted(features.columns, key=str):
        series = features[name]
        if pd.api.types.is_numeric_dtype(series):
            values = series.to_numpy(dtype=float, na_value=np.nan)
            missing = ~np.isfinite(values)
            known = values[~missing]
            if known.size and known.min() < known.max():
                columns.append(np.where(missing, np.nan, values / np.abs(known).max()))
            if fewest <= missing.sum() <= len(values) - fewest and missing.tobytes() not in patterns:
                patterns.add(missing.tobytes())
                columns.append(missing)
        else:
            codes = pd.factorize(series, use_na_sentinel=False)[0]
            counts = np.bincount(codes)
            others = np.argsort(-counts, kind="stable")[1:]
            columns += [codes == level for level in others if counts[level] >= fewest]
        if len(columns) > MOST_COLUMNS:
            raise SynthError(
                f"The features make over {MOST_COLUMNS:,} numbers and indicators. Leave some columns out with --drop."
            )
    if not columns:
        raise SynthError("No feature varies enough to predict from.")
    return np.column_stack(columns).astype(float, copy=False)


def standardised(matrix: Matrix, training: int) -> Matrix:
    """Centred and scaled by its first `training` rows, with each missing value filled in from the rest of its row."""
    missing = np.isnan(matrix)
    if missing.any():
        matrix = _filled(matrix, missing, training)
    mean = matrix[:training].mean(axis=0)
    spread = matrix[:training].std(axis=0)
    # A column that is constant on the training rows has nothing to teach.
    return (matrix - mean) / np.where(spread > _CONSTANT * np.abs(mean), spread, np.inf)


def _filled(matrix: Matrix, missing: np.ndarray, training: int) -> Matrix:
    """The best linear guess of each missing value, from the training rows' pairwise correlations.

    With the mean in its place, a correlated column would matter more where this one is missing. A polynomial finds
    that as an interaction, and a purely linear cohort would pass for a nonlinear one.
    """
    known = (~missing[:training]).astype(float)
    pairs = np.maximum(known.T @ known, 1)
    mean = np.nansum(matrix[:training], axis=0) / pairs.diagonal()
    values = np.where(missing, 0, matrix - mean)
    spread = np.sqrt((values[:training] ** 2).sum(axis=0) / pairs.diagonal())
    values /= np.where(spread > _CONSTANT * np.abs(mean), spread, np.inf)

    # Correlations from different rows need not fit together, so the spectrum is lifted clear of zero.
    spectrum, axes = np.linalg.eigh(values[:training].T @ values[:training] / pairs)
    precision = axes / (spectrum + max(_LEAST_LIFT, len(mean) / training) - min(0, spectrum[0])) @ axes.T
    rows = missing.any(axis=1)
    values[rows] = _likeliest(values[rows], missing[rows], precision)
    return values


def _likeliest(values: Matrix, missing: np.ndarray, precision: Matrix) -> Matrix:
    """Minimise each row's Mahalanobis length over its missing cells, by conjugate gradients on all rows at once."""
    direction = residual = -(values @ precision) * missing
    for _ in range(min(_MOST_FILLING_STEPS, missing.sum(axis=1).max())):
        bent = (direction @ precision) * missing
        before = (residual**2).sum(axis=1, keepdims=True)
        step = before / ((direction * bent).sum(axis=1, keepdims=True) + _TINY)
        values, residual = values + step * direction, residual - step * bent
        direction = residual + (residual**2).sum(axis=1, keepdims=True) / (before + _TINY) * direction
    return values
