"""A whole repeats audit."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit.cohort import Cohort
from evisynth.audit.frontier import Frontier, estimate_frontier
from evisynth.audit.measurement import MeasurementResult
from evisynth.audit.provenance import provenance
from evisynth.audit.repeats.checks import model_checks
from evisynth.audit.repeats.measure import MOST_READINGS, Measure, find_measures, predicted
from evisynth.audit.repeats.moments import DRAWS, class_moments, interval
from evisynth.audit.repeats.reading import in_words
from evisynth.audit.settings import Settings
from evisynth.audit.tasks import Progress
from evisynth.audit.theory.domain import whole
from evisynth.audit.theory.gaussian import averaged_reliability, joint_frontier

DEFAULT_READINGS = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RepeatsResult(MeasurementResult):
    """`measures`, `curve` and `checks` are the views `repeat_measures`, `repeat_audits` and `repeat_checks`."""

    TABLE = "repeat_audit"
    FRAMES = {"measures": "repeat_audit_measure", "curve": "repeat_audit_reading", "checks": "repeat_audit_check"}  # noqa: RUF012

    measures: pd.DataFrame
    curve: pd.DataFrame
    checks: pd.DataFrame

    def frame(self) -> pd.DataFrame:
        """One row for each measure and number of readings."""
        measures = self.measures.drop(columns=["columns", "events", "available", "separation"]).assign(name=self.name)
        rows = measures.merge(self.curve, on="measure")
        leading = ["name", "measure", "readings", "n", "reliability", "predicted_frontier", "observed_frontier"]
        return rows[leading + [name for name in rows.columns if name not in leading]]


def run_repeats(
    cohort: Cohort,
    repeats: Mapping[str, Sequence[str]],
    *,
    readings: int = DEFAULT_READINGS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> RepeatsResult:
    """What more readings would buy. `repeats` gives each measure's columns, in the order in which they were taken.

    The law is carried to `readings` readings, and always to one more than the cohort has.
    """
    Settings(seed=seed, jobs=jobs)
    whole("The number of readings", readings, 1, MOST_READINGS)
    measures = find_measures(cohort, repeats)
    fits, done = sum(len(each.columns) + (0 if each.others.empty else 3) for each in measures), count(1)

    def cross_fit(measure: Measure, features: pd.DataFrame) -> Frontier:
        frontier = estimate_frontier(features, measure.outcome, measure.groups, seed=seed, jobs=jobs)
        if progress:
            progress(next(done), fits)
        return frontier

    rows, curves, tests = zip(*(_audit(each, int(readings), seed, cross_fit) for each in measures), strict=True)
    table = pd.DataFrame(rows).sort_values("gain", ascending=False, kind="stable", ignore_index=True)
    table["rank"] = table["gain"].rank(method="min", ascending=False).astype(int)
    table["rank_with_others"] = table["gain_with_others"].rank(method="min", ascending=False).astype("Int64")
    curve, checks = (pd.DataFrame(pd.concat(parts, ignore_index=True)) for parts in (curves, tests))
    left_out = [
        f"{each.name}: {cohort.n - len(each.outcome):,} of {cohort.n:,} rows left out for lacking a reading."
        for each in measures
        if len(each.outcome) < cohort.n
    ]
    return RepeatsResult(
        **provenance(replace(cohort, notes=(*cohort.notes, *left_out)), seed, ["lightgbm"]),
        sentence=in_words(table, curve, checks),
        settings={
            "seed": int(seed),
            "repeats": {each.name: each.columns for each in measures},
            "readings": int(readings),
            "bootstrap": DRAWS,
            "columns": sorted(map(str, cohort.features.columns)),
        },
        measures=table,
        curve=curve,
        checks=checks,
    )


def _audit(
    measure: Measure, most: int, seed: int, cross_fit: Callable[[Measure, pd.DataFrame], Frontier]
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    available = len(measure.columns)
    counts = range(1, max(most, available + 1) + 1)
    moments = class_moments(measure.readings, measure.outcome, measure.groups, seed=seed)
    with np.errstate(divide="ignore", invalid="ignore"):  # a draw of readings that seldom differ has no error variance
        checks = pd.DataFrame(map(asdict, model_checks(moments, measure.columns, measure.readings, measure.outcome)))
    law = {readings: predicted(moments, readings) for readings in counts}
    curve = pd.DataFrame(
        {
            "measure": measure.name,
            "readings": readings,
            "averaged_reliability": averaged_reliability(moments.reliability[0], readings),
            **_with_interval("predicted_frontier", law[readings], "predicted"),
        }
        for readings in counts
    )
    found = [cross_fit(measure, measure.mean_of_first(readings)) for readings in counts[:available]]
    observed = [(each.frontier, each.low, each.high) for each in found]
    curve = curve.join(pd.DataFrame(observed, columns=["observed_frontier", "observed_low", "observed_high"]))
    others_frontier, on_top = _on_top_of_others(measure, counts, cross_fit)

    # Readings that may have nothing in common could be averaged to any frontier at all.
    limit = predicted(moments, None) if interval(moments.reliability)[0] > 0 else None
    row = {
        "measure": measure.name,
        "columns": json.dumps(measure.columns),
        "available": available,
        "n": len(measure.outcome),
        "events": int(measure.outcome.sum()),
        **_with_interval("reliability", moments.reliability),
        "separation": abs(moments.separation[0]),
        **_with_interval("limit_frontier", limit, "limit"),
        **_with_interval("gain", law[available + 1] - law[available]),
        "others_frontier": others_frontier,
        "gain_with_others": on_top["predicted_with_others"].diff()[available],
    }
    return row, curve.join(on_top), checks.assign(measure=measure.name)


def _on_top_of_others(
    measure: Measure, counts: range, cross_fit: Callable[[Measure, pd.DataFrame], Frontier]
) -> tuple[float, pd.DataFrame]:
    """The other columns' cross-fitted frontier, and for each number of readings that of all the columns."""
    table = pd.DataFrame(np.nan, index=range(len(counts)), columns=["predicted_with_others", "observed_with_others"])
    if measure.others.empty:
        return np.nan, table
    alone = cross_fit(measure, measure.others).frontier
    for readings in (1, len(measure.columns)):
        together = measure.others.join(measure.mean_of_first(readings))
        table.loc[readings - 1, "observed_with_others"] = cross_fit(measure, together).frontier
    if remainder := measure.beyond_others():
        table["predicted_with_others"] = [joint_frontier([alone, predicted(remainder, each)[0]]) for each in counts]
    return alone, table


def _with_interval(name: str, draws: np.ndarray | None, stem: str | None = None) -> dict[str, float]:
    values = (np.nan,) * 3 if draws is None else (float(draws[0]), *interval(draws))
    return dict(zip((name, f"{stem or name}_low", f"{stem or name}_high"), values, strict=True))
