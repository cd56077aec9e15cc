"""Whether a measure's readings behave as the model assumes.

A check fails only where a departure is both large enough to matter and clear of sampling noise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from evisynth.audit.repeats.moments import Moments, error_variance, variances

_DRIFT = 0.1  # in standard deviations of a reading's error
_VARIANCE_RATIO = 1.1
_EXTRA_COVARIANCE = 0.1  # as a share of a reading's error variance
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Check:
    test: str
    value: float
    allowed: float
    passed: bool
    finding: str


def model_checks(moments: Moments, names: Sequence[str]) -> Iterator[Check]:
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
