"""A cohort's columns as the learners need them. Nothing here sees an outcome, so one encoding serves every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtri

BINS = 127  # a number's bins are 0 to 126, and 127 marks it as missing
LEVELS = 200
_FEWEST_ROWS = 5  # for an indicator of a level or of missing values
_INDICATED_SHARE = 0.004
_INTERACTING_SHARE, _INTERACTING_LEVELS = 0.05, 6


@dataclass(frozen=True, eq=False)
class Factor:
    """A number or an indicator, from which curves and interactions are built."""

    values: np.ndarray  # float32, standardised
    bins: np.ndarray  # uint8, in the order of the values
    bin_values: np.ndarray  # the mean value in each bin
    bin_shares: np.ndarray

    @property
    def bin_ranks(self) -> np.ndarray:
        """The middle of each bin, from 0 to 1."""
        return np.cumsum(self.bin_shares) - self.bin_shares / 2

    @property
    def is_binary(self) -> bool:
        return bool(np.count_nonzero(self.bin_shares) <= 2)

    @property
    def is_fine(self) -> bool:
        """Whether it has enough values to follow a wave."""
        return len(self.bin_shares) > 12

    def waves(self, halves: Sequence[int]) -> np.ndarray:
        """Cosines of each bin's rank, one a row."""
        return np.cos(np.pi * np.outer(halves, self.bin_ranks)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Column:
    """`codes` are for trees. Linear models get `numbers`, and an indicator for each of the first `levels` codes."""

    codes: np.ndarray
    is_category: bool = False
    levels: int = 0
    unlisted: float = 0.0  # the share of rows in the other levels
    numbers: list[np.ndarray] = field(default_factory=list)
    factors: list[Factor] = field(default_factory=list)


def encode(features: pd.DataFrame, rows: np.ndarray) -> dict[str, Column]:
    """The columns that vary, with their rows in the given order. They go by name, so the file's order is no matter."""
    columns = {}
    for name in sorted(features.columns, key=str):
        series = features[name]
        if pd.api.types.is_numeric_dtype(series):
            column = _number(series.to_numpy(dtype=float, na_value=np.nan)[rows])
        else:
            column = _category(pd.factorize(series, use_na_sentinel=False)[0][rows])
        if column.codes.min() < column.codes.max():
            columns[name] = column
    return columns


def _number(raw: np.ndarray) -> Column:
    missing = np.isnan(raw)
    known = raw[~missing]
    if len(known) == 0:
        return Column(np.zeros(len(raw), dtype=np.uint8))
    place, distinct = pd.factorize(known, sort=True) if _repeats(known) else np.unique(known, return_inverse=True)[::-1]
    shares = np.bincount(place) / len(known)
    midranks = np.cumsum(shares) - shares / 2
    bins = (
        np.arange(len(distinct))
        if len(distinct) <= BINS
        else np.unique((midranks * BINS).astype(int), return_inverse=True)[1]
    )
    median = int(np.searchsorted(np.cumsum(shares), 0.5))
    filled = np.full(len(raw), median)
    filled[~missing] = place

    factors = []
    if len(distinct) > 1:
        factors.append(_factor(_tamed(distinct, shares, midranks)[filled], bins.astype(np.uint8)[filled]))
    if _FEWEST_ROWS <= missing.sum() <= len(raw) - _FEWEST_ROWS:
        factors.append(_indicator(missing))
    codes = np.where(missing, BINS, bins[filled]).astype(np.uint8)
    return Column(codes, numbers=[factor.values for factor in factors], factors=factors)


def _repeats(values: np.ndarray) -> bool:
    """Whether values recur so much that hashing them is quicker than sorting."""
    return len(np.unique(values[:1000])) < 500


def _tamed(distinct: np.ndarray, shares: np.ndarray, midranks: np.ndarray) -> np.ndarray:
    """The distinct values on a scale where no outlier can steer a linear model."""
    if len(distinct) > 2 and np.isfinite(distinct).all():
        scaled = distinct / np.abs(distinct).max()
        centred = scaled - (shares * scaled).sum()
        skew = (shares * centred**3).sum() / (shares * centred**2).sum() ** 1.5
        if len(distinct) <= 10 or abs(skew) <= 1:
            low, high = centred[np.searchsorted(np.cumsum(shares), [0.002, 0.998])]
            return np.clip(centred, low, high) if low < high else centred
    return ndtri(midranks)


def _category(labels: np.ndarray) -> Column:
    counts = np.bincount(labels)
    order = np.argsort(-counts, kind="stable")
    shares = counts[order] / len(labels)
    kept = min(LEVELS, int((counts >= _FEWEST_ROWS).sum()))
    codes = np.minimum(np.argsort(order), kept).astype(np.uint8)[labels]
    if codes.max() == 1:
        factor = _indicator(codes == 1)
        return Column(codes, numbers=[factor.values], factors=[factor])
    common = min(_INTERACTING_LEVELS, int(((shares >= _INTERACTING_SHARE) & (shares <= 1 - _INTERACTING_SHARE)).sum()))
    levels = min(kept, int((shares >= _INDICATED_SHARE).sum()))
    factors = [_indicator(codes == level) for level in range(min(common, kept))]
    levels = levels if shares[0] < 1 - _INDICATED_SHARE / 4 else 0
    return Column(codes, is_category=True, levels=levels, unlisted=float(shares[levels:].sum()), factors=factors)


def _indicator(marked: np.ndarray) -> Factor:
    return _factor(marked.astype(float), marked.astype(np.uint8))


def _factor(values: np.ndarray, bins: np.ndarray) -> Factor:
    # A rare indicator is not scaled up all the way, or its few rows would get the largest effects for free.
    spread = values.std() if bins.max() > 1 else max(values.std(), 0.25 * np.ptp(values))
    values = (values - values.mean()) / spread
    counts = np.bincount(bins)
    bin_values = np.bincount(bins, weights=values) / np.maximum(counts, 1)
    return Factor(values.astype(np.float32), bins, bin_values, counts / len(bins))
