"""Whether a measure's readings behave as the model assumes.

A check fails only where a departure is both large enough to matter and clear of sampling noise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtri, ndtri

from evisynth.audit.repeats.moments import Moments, class_moments, error_variance, variances
from evisynth.errors import counted

_DRIFT = 0.1  # in standard deviations of a reading's error
_VARIANCE_RATIO = 1.1
_EXTRA_COVARIANCE = 0.1  # as a share of a reading's error variance
_FALSE_ALARMS = 0.01
_RELIABILITY_SHIFT = 0.02


@dataclass(frozen=True)
class Check:
    test: str
    value: float
    allowed: float
    passed: bool
    finding: str


def model_checks(moments: Moments, names: Sequence[str], readings: np.ndarray, outcome: np.ndarray) -> Iterator[Check]:
    first, second = np.array(list(combinations(range(len(names)), 2))).T
    pooled, error = moments.pooled, error_variance(moments.pooled)[:, None]

    means = np.einsum("dc,dci->di", moments.counts, moments.means) / moments.counts.sum(axis=1, keepdims=True)
    shifts = means[:, second] - means[:, first]
    pair, size, passed = _worst(shifts / np.sqrt(error), _DRIFT)
    shift = f"{abs(shifts[0, pair]):.3g} {'higher' if size > 0 else 'lower'}"
    finding = f"{names[second[pair]]} is on average {shift} than {names[first[pair]]}"
    yield Check("drift", abs(size), _DRIFT, passed, finding)

    spread = np.log(variances(pooled))
    pair, size, passed = _worst(spread[:, second] - spread[:, first], np.log(_VARIANCE_RATIO))
    yield _ratio("unequal_variance", size, passed, names[second[pair]], names[first[pair]])

    spread = np.log(variances(moments.covariances).mean(axis=-1))
    _, size, passed = _worst(spread[:, 1:] - spread[:, :1], np.log(_VARIANCE_RATIO))
    yield _ratio("unequal_class_variance", size, passed, "cases", "controls")

    if len(names) > 2:
        neighbours = np.diagonal(pooled, offset=1, axis1=1, axis2=2).mean(axis=1, keepdims=True)
        _, size, passed = _worst((neighbours - pooled[:, :1, -1]) / error, _EXTRA_COVARIANCE)
        finding = f"neighbouring readings are {'more' if size > 0 else 'less'} alike than the first and the last"
        yield Check("correlated_errors", abs(size), _EXTRA_COVARIANCE, passed, finding)

    yield _outliers(readings, outcome, float(moments.reliability[0]))


def _outliers(readings: np.ndarray, outcome: np.ndarray, reliability: float) -> Check:
    """One mistyped value can pull a reliability down, and it widens the other checks' errors until they pass."""
    levelled = readings - np.median(readings - np.median(readings, axis=1, keepdims=True), axis=0)
    disagreement, freedom = levelled.var(axis=1), readings.shape[1] - 1
    usual = np.quantile(disagreement, 0.9) / chdtri(freedom, 0.1)
    wild = (usual > 0) & (disagreement > 2 * usual * chdtri(freedom, _FALSE_ALARMS / len(outcome)))
    if not wild.any() or np.bincount(outcome[~wild], minlength=2).min() < 2:
        return Check("outliers", 0.0, _RELIABILITY_SHIFT, True, "no row's readings disagree wildly")
    without = float(class_moments(readings[~wild], outcome[~wild], None, seed=0, draws=0).reliability[0])
    finding = f"without {counted(int(wild.sum()), 'row')} of wildly different readings, reliability is {without:.2f}"
    shift = abs(without - reliability)
    return Check("outliers", shift, _RELIABILITY_SHIFT, shift <= _RELIABILITY_SHIFT, finding)


def _worst(contrasts: np.ndarray, allowed: float) -> tuple[int, float, bool]:
    """Of contrasts in columns, the largest that fails, else the largest: its place, its value and whether it passed."""
    sizes = np.abs(contrasts[0])
    errors = np.ma.masked_invalid(contrasts[1:]).std(axis=0).filled(np.inf)
    failed = (sizes > allowed) & (sizes > errors * ndtri(1 - _FALSE_ALARMS / 2 / len(sizes)))
    place = int(np.argmax(np.where(failed, sizes, 0) if failed.any() else sizes))
    return place, float(contrasts[0, place]), not failed.any()


def _ratio(test: str, log_ratio: float, passed: bool, one: str, other: str) -> Check:
    wider, narrower = (one, other) if log_ratio > 0 else (other, one)
    ratio = float(np.exp(abs(log_ratio)))
    return Check(
        test, ratio, _VARIANCE_RATIO, passed, f"the variance of {wider} is {ratio:.2f} times that of {narrower}"
    )
