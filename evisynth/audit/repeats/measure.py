"""One measure: its readings, what the law predicts for them, and what cross-fitting finds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr

from evisynth.audit.cohort import Cohort
from evisynth.audit.noise.columns import numeric_columns, standardised
from evisynth.audit.reading.source import matching
from evisynth.audit.repeats.moments import Moments, class_moments
from evisynth.errors import SynthError, counted, did_you_mean

MOST_READINGS = 100
_FEWEST_IN_A_CLASS = 25
_ROWS_FOR_A_COLUMN = 10
_WIDEST_SPREADS = 8  # the ratio of two standard deviations that no unequal error explains
_LEAST_RELIABILITY = 1e-9  # the law has a limit at zero, but no value


@dataclass(frozen=True, eq=False)
class Measure:
    """The rows of the cohort that have every reading. `others` holds each other measure as its mean reading."""

    name: str
    columns: list[str]
    readings: np.ndarray
    outcome: np.ndarray
    groups: np.ndarray | None
    others: pd.DataFrame

    def mean_of_first(self, count: int) -> pd.DataFrame:
        return pd.DataFrame({self.columns[0]: self.readings[:, :count].mean(axis=1)})

    def beyond_others(self) -> Moments | None:
        """The moments of what the other columns do not tell of the readings; None where they cannot be fitted.

        For Gaussian classes, the squared separation of this remainder adds to that of the other columns.
        """
        try:
            columns = numeric_columns(self.others)
        except SynthError:
            return None
        if len(columns) < _ROWS_FOR_A_COLUMN * columns.shape[1]:
            return None
        columns = standardised(columns, len(columns))
        classes = np.eye(2)[self.outcome]
        slopes = np.linalg.lstsq(np.hstack([classes, columns]), self.readings.mean(axis=1))[0][2:]
        return class_moments(self.readings - (columns @ slopes)[:, None], self.outcome, None, seed=0, draws=0)


def predicted(moments: Moments, readings: int | None) -> np.ndarray:
    """For each draw, the law's frontier for the mean of so many readings, or for None its limit."""
    # A draw in which the classes change sides counts as no separation, so that an interval can reach one half.
    single = np.maximum(moments.separation * np.sign(moments.separation[0]), 0)
    # `repeated_frontier` for all draws at once, in terms of one reading, so that it holds at no reliability too.
    left = moments.reliability + (0 if readings is None else (1 - moments.reliability) / readings)
    return ndtr(single / np.sqrt(np.maximum(left, _LEAST_RELIABILITY)) / 2)


def find_measures(cohort: Cohort, repeats: Mapping[str, Sequence[str]]) -> list[Measure]:
    if not cohort.is_binary:
        raise SynthError("A frontier needs an outcome of two values.")
    if not repeats:
        raise SynthError("Name a measure and its readings, as in --repeat sbp=sbp1,sbp2,sbp3.")
    columns = {name: _columns(cohort, name, given) for name, given in repeats.items()}
    used = [column for each in columns.values() for column in each]
    if twice := [column for column in used if used.count(column) > 1]:
        raise SynthError(f'"{twice[0]}" is named twice. Each column is one reading of one measure.')
    means = {each[0]: cohort.features[each].mean(axis=1) for each in columns.values()}
    summarised = pd.concat([cohort.features.drop(columns=used), pd.DataFrame(means)], axis=1)
    return [_measure(cohort, name, each, summarised.drop(columns=each[0])) for name, each in columns.items()]


def _columns(cohort: Cohort, measure: str, given: Sequence[str]) -> list[str]:
    features = list(cohort.features.columns)
    left_out = {column.column: column.note for column in cohort.columns if column.read_as == "left out"}
    columns = []
    for name in given:
        if found := matching(name, features):
            columns += found
        elif found := matching(name, list(left_out)):
            raise SynthError(f'"{found[0]}" cannot be a reading of {measure}. It was left out: {left_out[found[0]]}.')
        else:
            raise SynthError(f'There is no column "{name}" for {measure}.{did_you_mean(name, features)}')
    if not 2 <= len(columns) <= MOST_READINGS:
        raise SynthError(f"{measure} has {counted(len(columns), 'reading')}. Give 2 to {MOST_READINGS}, a column each.")
    for column in columns:
        if not pd.api.types.is_numeric_dtype(cohort.features[column]):
            raise SynthError(f'"{column}" holds categories, and the readings of {measure} must be numbers.')
    return columns


def _measure(cohort: Cohort, name: str, columns: list[str], others: pd.DataFrame) -> Measure:
    complete = np.isfinite(cohort.features[columns].to_numpy(dtype=float)).all(axis=1)
    readings, outcome = cohort.features[columns].to_numpy(dtype=float)[complete], cohort.outcome[complete]
    controls, cases = np.bincount(outcome, minlength=2)
    if min(controls, cases) < _FEWEST_IN_A_CLASS:
        raise SynthError(
            f"{counted(cases, 'case')} and {counted(controls, 'control')} have every reading of {name}, and "
            f"{_FEWEST_IN_A_CLASS} of each are needed. Leave out a reading that few people have."
        )
    _check_alike(name, columns, readings, outcome)
    others = others[complete].reset_index(drop=True)
    groups = None if cohort.groups is None else pd.factorize(cohort.groups[complete])[0]
    return Measure(name, columns, readings, outcome, groups, others.loc[:, others.nunique(dropna=False) > 1])


def _check_alike(name: str, columns: list[str], readings: np.ndarray, outcome: np.ndarray) -> None:
    """Refuse columns that cannot be readings of one thing. The law would take their differences for error."""
    within_class = readings - np.array([readings[outcome == each].mean(axis=0) for each in (0, 1)])[outcome]
    spreads = within_class.std(axis=0)
    narrowest, widest = columns[int(spreads.argmin())], columns[int(spreads.argmax())]
    if spreads.min() <= 1e-12 * np.abs(readings[:, spreads.argmin()]).max():
        raise SynthError(f'"{narrowest}" does not vary among the rows with every reading of {name}.')
    if spreads.max() > _WIDEST_SPREADS * spreads.min():
        raise SynthError(
            f'"{widest}" spreads {spreads.max() / spreads.min():,.0f} times as widely as "{narrowest}", so they are '
            f"not readings of {name} on one scale. Check the units, and give any code for no value to --missing."
        )
    correlations = np.corrcoef(within_class, rowvar=False)
    for first, second in combinations(range(len(columns)), 2):
        pair, correlation = (columns[second], columns[first]), correlations[first, second]
        if correlation > 1 - 1e-12:
            raise SynthError(f'"{pair[0]}" is a copy of "{pair[1]}", not another reading.')
        if correlation < -max(0.2, 4 / math.sqrt(len(outcome))):
            raise SynthError(
                f'"{pair[0]}" falls as "{pair[1]}" rises, so they are not readings of {name} on one scale. '
                "If one is scored in reverse, turn it round first."
            )
