"""Finding and drawing a figure by name."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from evisynth.db.store import Store
from evisynth.errors import SynthError, did_you_mean
from evisynth.figures.save import check_figure_path, save_figure
from evisynth.figures.theme import CONFIG, Chart
from evisynth.synthesis.conditions import Where
from evisynth.tabular.files import FilePath
from evisynth.workflows import charts
from evisynth.workflows.query import input_files


@dataclass(frozen=True)
class FigureRequest:
    """What a figure is drawn from. Each figure uses the parts that apply to it."""

    review: str | None = None
    where: Where = ()
    names: Sequence[str] = ()  # of audits of any kind; none means all
    metric: str | None = None
    moderator: str | None = None
    remark: Callable[[str], None] = lambda text: None  # told of rows that the figure leaves out


def figures() -> dict[str, Callable[[Store, FigureRequest], Chart]]:
    modules = (import_module(f"{charts.__name__}.{module.name}") for module in pkgutil.iter_modules(charts.__path__))
    return {name: draw for module in modules for name, draw in module.FIGURES.items()}


def figure(store: Store, name: str, output: FilePath | None = None, **request: Any) -> Chart:
    """The named figure as an Altair chart, saved to `output` if given. The options are those of `FigureRequest`."""
    known = figures()
    if name not in known:
        raise SynthError(f'There is no figure "{name}".{did_you_mean(name, known)} `synth figure --list` names them.')
    if output:
        check_figure_path(output, input_files(store) if store.exists() else [])
    chart = known[name](store, FigureRequest(**request))
    if output:
        save_figure(chart, output)
    chart.config = CONFIG
    return chart
