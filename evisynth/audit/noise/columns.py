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
    """Centred and scaled by its first `training` rows, with their mean in place of each missing value."""
    known = ~np.isnan(matrix)
    mean = np.nansum(matrix[:training], axis=0) / np.maximum(known[:training].sum(axis=0), 1)
    centred = np.where(known, matrix - mean, 0)
    spread = centred[:training].std(axis=0)
    # A column that is constant on the training rows has nothing to teach.
    return centred / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf)
