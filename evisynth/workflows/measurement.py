"""The noise and repeats audits: read a cohort, audit it, and keep the result."""

from __future__ import annotations

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from evisynth.audit.cohort import Cohort
from evisynth.audit.measurement import MeasurementResult
from evisynth.db.store import Store
from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath
from evisynth.workflows.cohorts import for_the_record, load_cohort, load_cohorts
from evisynth.workflows.naming import check_name, unique_name

if TYPE_CHECKING:
    from evisynth.audit.noise.run import NoiseResult
    from evisynth.audit.repeats.run import RepeatsResult
    from evisynth.audit.tasks import Progress

Result = TypeVar("Result", bound=MeasurementResult)


class ResultsNotStored(SynthError):
    """The audits ran, but the store could not take them. `results` are whole."""

    def __init__(self, cause: Exception, results: Sequence[Any]) -> None:
        super().__init__(f"{cause}\nThe results were not stored.")
        self.results = results


def audit_noise(
    store: Store,
    source: FilePath | pd.DataFrame | None = None,
    *,
    outcomes: str | Sequence[str] = (),
    name: str | None = None,
    reliability: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
    on_read: Callable[[Cohort], None] | None = None,
    **options: Any,
) -> list[NoiseResult]:
    """Run and save a noise audit for each outcome, as `synth noise` does. The options are those of `load_cohort`."""
    from evisynth.audit.noise.columns import handling
    from evisynth.audit.noise.run import check_size, run_noise

    store.check_writable()
    cohorts = load_cohorts(
        source, outcomes=[outcomes] if isinstance(outcomes, str) else outcomes, continuous=True, **options
    )
    cohorts = [replace(cohort, notes=(*cohort.notes, *handling(cohort.features))) for cohort in cohorts]
    cohorts = [for_the_record(cohort, store, on_read) for cohort in cohorts]
    for cohort in cohorts:
        check_size(cohort)
    stem = cohorts[0].name if name is None else name
    names = [stem] if len(cohorts) == 1 else [f"{stem}-{cohort.outcome_name}" for cohort in cohorts]
    for each in names if name is not None else []:
        check_name(store, "noise_audit", each)

    def overall(finished: int, done: int, total: int) -> None:
        if progress:
            progress(finished * total + done, len(cohorts) * total)

    results = [
        run_noise(cohort, reliability=reliability, seed=seed, jobs=jobs, progress=partial(overall, place))
        for place, cohort in enumerate(cohorts)
    ]
    return _saved(store, [replace(result, name=each) for result, each in zip(results, names, strict=True)])


def audit_repeats(
    store: Store,
    source: FilePath | pd.DataFrame | None = None,
    *,
    repeats: Mapping[str, str | Sequence[str]],
    name: str | None = None,
    readings: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
    on_read: Callable[[Cohort], None] | None = None,
    **options: Any,
) -> RepeatsResult:
    """Run and save a repeats audit, as `synth repeats` does. The options are those of `load_cohort`.

    `repeats` gives each measure's columns in the order in which they were taken, as a list or between commas.
    """
    store.check_writable()
    check_name(store, "repeat_audit", name)
    columns = {measure: _listed(given) for measure, given in repeats.items()}
    cohort = load_cohort(source, extra=[column for each in columns.values() for column in each], **options)
    cohort = for_the_record(cohort, store, on_read)

    from evisynth.audit.repeats.run import run_repeats

    result = run_repeats(cohort, columns, readings=readings, seed=seed, jobs=jobs, progress=progress)
    return _saved(store, [replace(result, name=name or result.name)])[0]


def _listed(given: str | Sequence[str]) -> list[str]:
    if not isinstance(given, str):
        return [str(name) for name in given]
    return [name.strip() for name in next(csv.reader([given], skipinitialspace=True), []) if name.strip()]


def _saved(store: Store, results: list[Result]) -> list[Result]:
    saved = []
    try:
        with store.write() as db:
            for result in results:
                saved.append(replace(result, name=unique_name(db, result.TABLE, result.name)))
                db.save(saved[-1].tables())
    except (SynthError, OSError) as error:
        raise ResultsNotStored(error, results) from error
    return saved
