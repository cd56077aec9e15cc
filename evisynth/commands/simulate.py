from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._numbers import NUMBERS
from evisynth.commands._options import FILE, figure_option, format_option, seed_option
from evisynth.commands._printing import progress_bar, remark

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer

_rows = click.option("--rows", type=int, help="Rows in each cohort.")
_jobs = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="How many fits run at once. Default: all cores."
)
_runs = click.option("--runs", type=int, help="How many fresh cohorts each point is the mean of.")
_alpha = click.option("--alpha", type=NUMBERS, help="Shares of replaced rows. Default: 0 to 0.5; for --cohort, 0.3.")
_cohort = click.option(
    "--cohort",
    type=FILE,
    metavar="FILE",
    help="Write one cohort to this file, and print what is true of it. The experiment then runs only with -o.",
)


@click.group("simulate")
def command() -> None:
    """Controlled experiments on simulated cohorts whose truth is known."""


def _experiment(name: str, text: str, *options: Callable[[Any], Any], cohort_only: tuple[str, ...] = ()) -> None:
    """Add a subcommand. Options that are not given keep the defaults of the experiment, or of its cohort."""

    def run(cohort: Path | None, output: Path | None, show: Printer, **given: Any) -> None:
        given = {option: value for option, value in given.items() if value is not None}
        if not cohort and (idle := [option for option in cohort_only if option in given]):
            raise click.UsageError(f"--{idle[0]} shapes only the cohort that is written. Give --cohort FILE too.")
        if cohort and output:
            from evisynth.figures.save import check_figure_path

            check_figure_path(output)
        if cohort:
            _write(name, cohort, given, None if output else show)
        if output or not cohort:
            _run(name, output, {option: given[option] for option in given if option not in cohort_only}, show)

    callback: Callable[..., None] = run
    for option in reversed([*options, seed_option, _cohort, figure_option, format_option]):
        callback = option(callback)
    command.command(name, help=text)(callback)


def _write(name: str, file: Path, given: dict[str, Any], show: Printer | None) -> None:
    import pandas as pd

    from evisynth.workflows.simulate import simulate_cohort

    options = {option: value for option, value in given.items() if option not in ("jobs", "runs")}
    for option, value in options.items():
        if isinstance(value, list):
            if len(value) > 1:
                raise click.UsageError(f"--cohort writes one cohort, so give --{option} one value.")
            options[option] = value[0]
    simulated = simulate_cohort(name, file, **options)
    remark(f'Wrote {len(simulated.outcome):,} simulated rows to {file}. The column to predict is "outcome".')
    if show:
        show.say("Exactly true of this simulated cohort:")
        show(pd.DataFrame([simulated.truth]))
    else:
        remark(f"Exactly true of it: {', '.join(f'{key} {value:.4g}' for key, value in simulated.truth.items())}.")


def _run(name: str, output: Path | None, options: dict[str, Any], show: Printer) -> None:
    from evisynth.workflows.simulate import simulate

    with progress_bar("Simulating") as progress:
        table = simulate(name, output, **options, **({"progress": progress} if name != "boundary" else {}))
    show.say("Simulated data.")
    if options.get("shape", "gaussian") != "gaussian":
        show.say("The law is that of Gaussian features. For these, its gap is only a lower bound on the true one.")
    show(table)
    if output:
        remark(f"Wrote {output}")


_experiment("contamination", "Four learners on a radial boundary, under the ceiling 1 - alpha/2.", _alpha, _rows, _jobs)
_experiment("recovery", "The default audit's frontier against 1 - alpha/2.", _alpha, _rows, _jobs)
_experiment(
    "modalities",
    "Two Gaussian modalities, alone and together.",
    click.option("--first", type=float, help="The frontier of x. Default: 0.8."),
    click.option("--second", type=float, help="The frontier of z. Default: 0.9."),
    _rows,
    _jobs,
)
_experiment(
    "repeats",
    "The frontier as more noisy readings are averaged.",
    click.option("--reliability", type=NUMBERS, help="Of one reading. Default: 0.3,0.6,0.9; for --cohort, 0.6."),
    click.option("--limit", type=float, help="The frontier of the error-free score. Default: 0.95."),
    click.option("--readings", type=int, help="For --cohort: how many readings. Default: 3."),
    _rows,
    _jobs,
    cohort_only=("readings",),
)
_experiment(
    "attenuation",
    "The nonlinear advantage vanishing under noise, and returning as replicates are averaged.",
    click.option("--shape", type=click.Choice(["gaussian", "skewed", "zero-inflated"]), help="Of the true features."),
    click.option("--features", type=click.IntRange(max=2000), help="How many features. Default: 10."),
    click.option("--degree", type=int, help="Of the interaction: 2 or 3. Default: 2."),
    click.option("--linear", type=float, help="The share of variance that the linear part explains. Default: 0.4."),
    click.option("--nonlinear", type=float, help="The share that the interaction explains. Default: 0.4."),
    click.option("--noise", type=float, help="For --cohort: the variance of the features' noise. Default: 0."),
    click.option("--binary", is_flag=True, default=None, help="For --cohort: cut the outcome at zero."),
    _rows,
    _runs,
    _jobs,
    cohort_only=("noise", "binary"),
)
_experiment(
    "window",
    "The reliabilities, sample sizes and dimensions at which a flexible model wins.",
    click.option("--rows", type=int, help="For --cohort: how many rows. Default: 12,000."),
    click.option("--features", type=int, help="For --cohort: how many features. Default: 10."),
    click.option("--noise", type=float, help="For --cohort: the variance of the features' noise. Default: 0."),
    _runs,
    _jobs,
    cohort_only=("rows", "features", "noise"),
)
_experiment(
    "boundary",
    "Noise straightening the best decision boundary, and the best regression curve.",
    click.option("--noise", type=NUMBERS, help="Variances of the noise. Default: 0,0.5,1.5,3; for --cohort, 0.5."),
    click.option("--continuous", is_flag=True, default=None, help="For --cohort: the regression's outcome."),
    _rows,
    cohort_only=("continuous",),
)
