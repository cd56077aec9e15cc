from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._cohort import cohort_options, describe
from evisynth.commands._options import format_option, pairs, seed_option, store_option
from evisynth.commands._printing import progress_bar, remark

if TYPE_CHECKING:
    from evisynth.audit.cohort import Cohort
    from evisynth.audit.repeats.run import RepeatsResult
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.command("repeats")
@cohort_options()
@click.option(
    "--repeat",
    metavar="NAME=a,b,c",
    multiple=True,
    required=True,
    callback=pairs,
    help="A measure, and the columns of its readings in the order taken. Repeatable.",
)
@click.option("--readings", type=int, default=5, metavar="M", help="Predict for up to this many. Default: 5.")
@click.option("--name", metavar="NAME", help="The audit's name in the store. Default: the cohort's.")
@seed_option
@click.option("--jobs", type=int, metavar="N", help="How many fits run at once. Default: all cores.")
@store_option
@format_option
def command(cohort: dict[str, Any], repeat: list[tuple[str, str]], store: Store, show: Printer, **options: Any) -> None:
    """Estimate what more readings of a measure would buy.

    Each reading is a column, and the outcome is binary. A measure uses the rows that have all its readings.
    """
    from evisynth.workflows.measurement import ResultsNotStored, audit_repeats

    if len(dict(repeat)) < len(repeat):
        raise click.UsageError("Each --repeat needs a name of its own, with all its readings: NAME=a,b,c.")
    try:
        with progress_bar("Cross-fitting") as progress:
            result = audit_repeats(store, **cohort, **options, repeats=dict(repeat), progress=progress, on_read=_start)
    except ResultsNotStored as error:
        _report(error.results[0], show)
        raise
    _report(result, show)
    remark(f'\nSaved as "{result.name}" in {store.path}.')


def _start(cohort: Cohort) -> None:
    from evisynth.audit.boosting import load_without_scikit_learn

    describe(cohort)
    load_without_scikit_learn()


def _report(result: RepeatsResult, show: Printer) -> None:
    for measure, rows in zip(result.measures["measure"], result.measures["n"], strict=True):
        if rows < result.n:
            remark(f"  {measure}: {result.n - rows:,} rows left out for lacking a reading, and {rows:,} used")
    show.say(f"\n{result.sentence}")
    if not show.for_people:
        return show(result.frame())
    measures = ["measure", "n", "reliability", "reliability_low", "reliability_high", "limit_frontier"]
    show.detail("Measures, with 95% intervals and the frontier at no error", result.measures[measures])
    gains = ["measure", "available", "gain", "gain_low", "gain_high", "rank", "gain_with_others", "rank_with_others"]
    show.detail("What one more reading would buy, alone and on top of the other columns", result.measures[gains])
    alone = ["measure", "readings", "predicted_frontier", "observed_frontier", "observed_low", "observed_high"]
    show.detail("The frontier of the mean reading: by the law, and cross-fitted", result.curve[alone])
    together = result.curve[["measure", "readings", "predicted_with_others", "observed_with_others"]]
    if together["observed_with_others"].notna().any():
        show.detail("The same together with the other columns", together)
    if len(failed := result.checks[~result.checks["passed"]]):
        show.detail("Where the readings break the model", failed[["measure", "test", "finding"]])
    return None
