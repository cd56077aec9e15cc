"""Finding columns, and patterns of missing values, that all but give the outcome away.

Rules are scored with each row left out of its own cell, so that a column with many values gains nothing by chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evisynth.audit.reading.columns import Column

# The best single column of the Wisconsin breast-cancer cohort, a strong but honest one, reaches 0.92.
_GIVEN_AWAY = 0.94
_GIVEN_AWAY_BY_A_MEASUREMENT = 0.95  # less one standard error, since the best cut is chosen on the same rows
_CORRELATED = 0.98
_MARKED_ALONE, _MARKED_TOGETHER = 0.5, 0.8  # shares of a class with values that the other class lacks
_ROWS_A_CLASS = 10_000  # enough to settle each of these to 0.005
_BINS = 20
_FEW_VALUES = 4
_PATTERN_COLUMNS = 10
_MARKED = "{:.0%} of {} have values that next to no other row has"


@dataclass(frozen=True)
class Leak:
    columns: tuple[str, ...]
    evidence: str

    def __str__(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns) + f": {self.evidence}"


def find_leaks(columns: Sequence[Column], outcome: np.ndarray) -> list[Leak]:
    if outcome.dtype.kind == "f":
        rows = _spread(np.arange(len(outcome)))
        found = [_continuous_leak(column, rows, outcome[rows]) for column in columns]
        return [leak for leak in found if leak]
    rows = np.concatenate([_spread(np.flatnonzero(outcome == label)) for label in (0, 1)])
    event, rarer = outcome[rows] == 1, bool(outcome.mean() <= 0.5)
    member, described = event == rarer, "events" if rarer else "the rows without the event"
    leaks, gaps, marks = [], dict[str, np.ndarray](), dict[str, np.ndarray]()
    for column in columns:
        data = column.data[rows]
        missing = np.asarray(pd.isna(data))
        levels, accuracy = _by_values(data, missing, event, member)
        marked = _exclusive(levels, member)
        if evidence := _by_missingness(missing, event):
            leaks.append(Leak((column.name,), evidence))
        elif accuracy:
            leaks.append(
                Leak((column.name,), f"alone, it tells the outcome with a balanced accuracy of {accuracy:.3f}")
            )
        elif marked.mean() >= _MARKED_ALONE:
            leaks.append(Leak((column.name,), _MARKED.format(marked.mean(), described)))
        else:
            gaps |= {column.name: missing} if missing.any() else {}
            marks |= {column.name: marked} if marked.any() else {}
    # The parts of a composite outcome each mark some of its events.
    if marks and (share := np.any(list(marks.values()), axis=0).mean()) >= _MARKED_TOGETHER:
        return [*leaks, Leak(tuple(marks), "between them, " + _MARKED.format(share, described))]
    return leaks + _by_pattern(gaps, event)


def _spread(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= _ROWS_A_CLASS:
        return rows
    return np.random.default_rng(0).choice(rows, _ROWS_A_CLASS, replace=False)


def _counts(codes: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = int(codes.max()) + 1
    return np.bincount(codes[event], minlength=size), np.bincount(codes[~event], minlength=size)


def left_out_accuracy(codes: np.ndarray, event: np.ndarray) -> float:
    """Balanced accuracy of calling each row by the other rows with its code.

    >>> left_out_accuracy(np.array([0, 0, 1, 1]), np.array([False, False, True, True]))
    1.0
    >>> left_out_accuracy(np.arange(4), np.array([False, False, True, True]))
    0.5
    """
    events, others = _counts(codes, event)

    def recall(own: np.ndarray, rival: np.ndarray) -> float:
        lead = np.sign((own - 1) * rival.sum() - rival * (own.sum() - 1))
        return float((own * (lead + 1) / 2).sum() / own.sum())

    return (recall(events, others) + recall(others, events)) / 2


def _exclusive(codes: np.ndarray, member: np.ndarray) -> np.ndarray:
    """For each member of a class, whether its code is, beyond chance, found in that class alone."""
    own, rival = _counts(codes, member)
    expected = own * rival.sum() / own.sum()
    return np.asarray((own >= 10) & (expected >= 15) & (rival <= 0.002 * expected))[codes[member]]


def _by_missingness(missing: np.ndarray, event: np.ndarray) -> str | None:
    if not missing.any():
        return None
    codes = missing.astype(np.intp)
    exclusive = max(_exclusive(codes, event).mean(), _exclusive(codes, ~event).mean())
    if exclusive < _MARKED_ALONE and left_out_accuracy(codes, event) < _GIVEN_AWAY:
        return None
    return f"it is missing in {missing[event].mean():.0%} of events and {missing[~event].mean():.0%} of the other rows"


def _by_values(
    data: np.ndarray | pd.Categorical, missing: np.ndarray, event: np.ndarray, member: np.ndarray
) -> tuple[np.ndarray, float | None]:
    """Codes in which to look for values that only members have, and the column's accuracy if that is too high."""
    if isinstance(data, pd.Categorical):
        levels, measured = data.codes.astype(np.intp) + 1, False
    else:
        values, levels = np.unique(data, return_inverse=True)
        measured = len(values) > _FEW_VALUES

    if measured:
        accuracy = max(_best_cut(levels, missing, event), left_out_accuracy(_binned(levels, missing, event), event))
        error = np.sqrt(accuracy * max(0, 1 - accuracy) * (1 / event.sum() + 1 / (~event).sum())) / 2
        given_away = accuracy - error >= _GIVEN_AWAY_BY_A_MEASUREMENT
        # High values of a good marker are found in events alone, so only "zero or not" is looked at further.
        sizes = np.bincount(levels[~member])
        levels = (levels != sizes.argmax()).astype(np.intp)
    else:
        accuracy = left_out_accuracy(levels, event)
        given_away = accuracy >= _GIVEN_AWAY
    return levels, accuracy if given_away else None


def _best_cut(levels: np.ndarray, missing: np.ndarray, event: np.ndarray) -> float:
    """Balanced accuracy of the best threshold, with missing values on the side that suits them."""
    events, others = _counts(levels, event)
    lead = events / events.sum() - others / others.sum()
    apart = lead[-1] if missing.any() else 0.0
    below = np.cumsum(lead[:-1] if missing.any() else lead)
    return 0.5 + float(max(np.abs(below).max(), np.abs(below + apart).max())) / 2


def _binned(levels: np.ndarray, missing: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Bins that hold equal shares of the two classes together, which find an outcome defined by a range."""
    events, others = _counts(levels, event)
    weight = (events / events.sum() + others / others.sum()) / 2
    bins = ((np.cumsum(weight) - weight / 2) * _BINS).astype(np.intp)
    return np.where(missing, _BINS, bins[levels])


def _by_pattern(gaps: dict[str, np.ndarray], event: np.ndarray) -> list[Leak]:
    """Columns that are harmless one by one, but whose gaps together tell the outcome."""
    if len(gaps) < 2:
        return []
    names, missing = np.array(list(gaps)), np.column_stack(list(gaps.values()))
    rates = [(missing[rows].sum(axis=0) + 0.5) / (rows.sum() + 1) for rows in (event, ~event)]
    variance = sum(rate * (1 - rate) / rows.sum() for rate, rows in zip(rates, (event, ~event), strict=True))
    strength = np.abs(rates[0] - rates[1]) / np.sqrt(variance)
    telling = np.argsort(-strength, kind="stable")[: int((strength > 3.5).sum())]

    def pattern(chosen: np.ndarray) -> np.ndarray:
        packed = np.ascontiguousarray(np.packbits(missing[:, chosen], axis=1))
        return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]

    everything = np.arange(len(names))
    candidates = [(everything, pattern(everything))]
    if len(telling) > 1:
        # How many of them are missing, each counted in the direction of the event, catches a noisy pattern.
        score = missing[:, telling] @ np.sign(rates[0] - rates[1])[telling]
        strongest = telling[:_PATTERN_COLUMNS]
        candidates = [(strongest, pattern(strongest)), (telling, (score - score.min()).astype(np.intp)), *candidates]
    for chosen, codes in candidates:
        if (accuracy := left_out_accuracy(codes, event)) >= _GIVEN_AWAY:
            evidence = f"their pattern of missing values tells the outcome with a balanced accuracy of {accuracy:.3f}"
            return [Leak(tuple(names[np.sort(chosen)].tolist()), evidence)]
    return []


def _continuous_leak(column: Column, rows: np.ndarray, outcome: np.ndarray) -> Leak | None:
    if isinstance(column.data, pd.Categorical) or column.distinct <= _FEW_VALUES:
        return None
    ranks = pd.DataFrame({"column": column.data[rows], "outcome": outcome}).dropna().rank()
    if len(ranks) < len(rows) / 2 or ranks.nunique().min() < 2:
        return None
    correlation = ranks["column"].corr(ranks["outcome"])
    if abs(correlation) < _CORRELATED:
        return None
    return Leak((column.name,), f"its rank correlation with the outcome is {correlation:.3f}")
