from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._cohort import cohort_options, describe
from evisynth.commands._options import format_option, seed_option, store_option
from evisynth.commands._printing import progress_bar, remark

if TYPE_CHECKING:
    from evisynth.audit.noise.run import NoiseResult
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.command("noise")
@cohort_options(several_outcomes=True)
@click.option(
    "--reliability",
    type=click.FloatRange(0.01, 1),
    metavar="R",
    help="The features' known reliability, to extrapolate to cleaner measurement.",
)
@click.option("--name", metavar="NAME", help="Its name in the store. With several outcomes, each is added to it.")
@seed_option
@click.option("--jobs", type=int, metavar="N", help="How many fits run at once. Default: all cores.")
@store_option
@format_option
def command(cohort: dict[str, Any], store: Store, show: Printer, **options: Any) -> None:
    """See whether measurement noise is what holds a flexible model back.

    Adds noise to the features, and follows the gap between kernel ridge and ridge regression. The outcome may be
    binary or continuous. Categories become indicators, and missing numbers are filled in from the other columns.
    """
    from evisynth.workflows.measurement import ResultsNotStored, audit_noise

    try:
        with progress_bar("Adding noise") as progress:
            results = audit_noise(store, **cohort, **options, progress=progress, on_read=describe)
    except ResultsNotStored as error:
        _report(error.results, show)
        raise
    _report(results, show)
    names = ", ".join(f'"{result.name}"' for result in results)
    remark(f"\nSaved as {names} in {store.path}.")


def _report(results: Sequence[NoiseResult], show: Printer) -> None:
    import pandas as pd

    for result in results:
        show.say(f"\n{result.outcome}. {result.sentence}" if len(results) > 1 else f"\n{result.sentence}")
        scale = "Brier skill" if result.positive is not None else "Variance explained"
        show.detail(f"{scale} on test rows, by the variance of the added noise", result.curve.iloc[:, :8])
        show.detail(f"The task is {'' if result.informative else 'not '}informative", result.checks)
        if result.decay_ratio is not None:
            basis = (
                f"of large-sample scores; {result.uncorrected_decay_ratio:.2f} as measured"
                if result.decay_corrected
                else "of the scores as measured, so it is too high"
            )
            show.say(
                f"\nDecay ratio: {result.decay_ratio:.2f} (95% interval {result.decay_ratio_low:.2f} to "
                f"{result.decay_ratio_high:.2f}) over {result.decay_levels} noise levels, {basis}."
            )
        if len(result.extrapolation):
            title = f"An extrapolation, not a measurement: scores at reliabilities above {result.reliability:g}"
            show.detail(title, result.extrapolation)
            if result.extrapolation["capped"].any():
                show.say("Some scores would pass 1, so the features are probably more reliable than was given.")
    if len(results) > 1 or not show.for_people:
        summary = pd.concat([result.frame() for result in results])
        if show.for_people:
            show.detail("All outcomes", summary.drop(columns="sentence"))
        else:
            show(summary)
