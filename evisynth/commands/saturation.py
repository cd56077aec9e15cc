from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import format_option, review_option, seed_option, store_option, where_option
from evisynth.commands._printing import remark
from evisynth.commands._selecting import Number, left_out_option, print_result

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.group("saturation")
def command() -> None:
    """The published heuristic for AUROC from sample size and model family."""


@command.command()
@click.option("--n", "sizes", type=Number(), metavar="N", multiple=True, required=True, help="500 or more. Repeatable.")
@click.option("--family", "families", multiple=True, help="A model family or model. Repeatable. Default: each family.")
@format_option
def predict(sizes: tuple[float, ...], families: tuple[str, ...], show: Printer) -> None:
    """The AUROC that the formula gives."""
    from evisynth.db.connection import Rows
    from evisynth.synthesis.saturation.formula import CAVEAT, COMPLEXITY, predict_saturation, scored_family

    names = [scored_family(family) for family in families] or list(COMPLEXITY)
    if odd := [n for n in sizes if not n.is_integer()]:
        raise click.BadParameter(f"{odd[0]:g} is not a whole number of patients", param_hint="--n")
    rows = [(int(n), name, COMPLEXITY[name], predict_saturation(n, name), "heuristic") for n in sizes for name in names]
    show(Rows(["n", "family", "complexity", "auroc", "basis"], rows))
    remark(CAVEAT)


@command.command()
@where_option
@review_option
@store_option
@format_option
@left_out_option
def check(store: Store, show: Printer, left_out: bool, **options: Any) -> None:
    """Set the formula beside the paper's Table 8 and the stored AUROCs."""
    from evisynth.synthesis.saturation.formula import CAVEAT
    from evisynth.workflows.saturation import check_saturation

    result = check_saturation(store, **options)
    print_result(show, result.left_out if left_out else result.table, [*result.remarks, CAVEAT])


@command.command()
@seed_option
@where_option
@review_option
@store_option
@format_option
@left_out_option
def fit(store: Store, show: Printer, left_out: bool, **options: Any) -> None:
    """Fit the formula to the stored AUROCs, and test it on left-out studies."""
    from evisynth.synthesis.saturation.formula import CAVEAT
    from evisynth.workflows.saturation import fit_saturation

    result = fit_saturation(store, **options)
    show.say(result.sentence + "\n")
    print_result(show, result.left_out if left_out else result.frame(), [*result.remarks, CAVEAT])
