"""The controlled experiments by name, and their cohorts. Nothing here touches the store."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from evisynth.audit.simulate import cohorts
from evisynth.audit.simulate.cohorts import ORIGIN, SIMULATED, Simulated
from evisynth.errors import SynthError, did_you_mean
from evisynth.tabular.files import FilePath, check_output
from evisynth.tabular.write import write_table

# For each experiment, its module in `audit.simulate` and what makes its cohort.
EXPERIMENTS: dict[str, tuple[str, Callable[..., Simulated]]] = {
    "contamination": ("frontiers", cohorts.contamination_cohort),
    "modalities": ("frontiers", cohorts.modalities_cohort),
    "repeats": ("frontiers", cohorts.repeats_cohort),
    "recovery": ("frontiers", cohorts.contamination_cohort),
    "attenuation": ("noise", cohorts.interaction_cohort),
    "window": ("noise", cohorts.interaction_cohort),
    "boundary": ("boundary", cohorts.boundary_cohort),
}


def simulate(experiment: str, output: FilePath | None = None, **options: Any) -> pd.DataFrame:
    """Run an experiment, and give its estimates beside the exact values. `output` is a file for its figure."""
    module = import_module(f"evisynth.audit.simulate.{_known(experiment)[0]}")
    if output is None:
        return getattr(module, experiment)(**options)

    from evisynth.figures.save import check_figure_path, save_figure
    from evisynth.figures.simulations import CHARTS

    check_figure_path(output)
    table: pd.DataFrame = getattr(module, experiment)(**options)
    save_figure(CHARTS[experiment](table), output)
    return table


def simulate_cohort(experiment: str, file: FilePath | None = None, **options: Any) -> Simulated:
    """An experiment's cohort, with what is exactly true of it. `file` is where to write it."""
    cohort = _known(experiment)[1](**options)
    if file is not None:
        check_output(file)
        if Path(file).exists() and not _is_simulated(file):
            raise SynthError(f"{file} is not a simulated cohort, and is never overwritten. Name a new file to write.")
        write_table(cohort.frame(), file, sheet=SIMULATED)
    return cohort


def _known(experiment: str) -> tuple[str, Callable[..., Simulated]]:
    if experiment not in EXPERIMENTS:
        hint = did_you_mean(experiment, EXPERIMENTS) or f" They are: {', '.join(EXPERIMENTS)}."
        raise SynthError(f'There is no experiment "{experiment}".{hint}')
    return EXPERIMENTS[experiment]


def _is_simulated(file: FilePath) -> bool:
    """Other commands take a cohort's file as their input, so a user may well name real data here by mistake."""
    from evisynth.audit.reading.source import read_source

    with suppress(SynthError):
        table = read_source(file).frame
        return ORIGIN in table and bool((table[ORIGIN] == SIMULATED).all())
    return False
