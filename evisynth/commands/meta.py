from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import figure_option
from evisynth.commands._printing import remark
from evisynth.commands._selecting import selection_options

if TYPE_CHECKING:
    import pandas as pd

    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store
    from evisynth.synthesis.meta.analysis import MetaAnalysis

_ESTIMATE = ["estimate", "ci_low", "ci_high"]
_HETEROGENEITY = ["tau2", "tau2_low", "tau2_high", "tau2_between", "tau2_within", "i2_percent", "q", "q_df", "q_p"]
# The title of each table, and the columns that fit a screen. CSV and JSON have them all.
_FOR_PEOPLE = {
    "regression": (
        "Meta-regression, on the logit scale (log for O:E)",
        ["term", "estimate", "se", "ci_low", "ci_high", "df", "p", "k", "tau2", "r2_percent"],
    ),
    "egger": ("Tests of small-study effects", ["test", "k", "slope", "se", "t", "df", "p", "note"]),
    "leave-one-out": ("Leaving out one at a time", ["omitted", "omitted_row", "k", *_ESTIMATE, "tau2", "i2_percent"]),
    "rows": (
        "Results pooled",
        ["subgroup", "study", "source_row", "value", "low", "high", "variance_source", "weight_percent"],
    ),
    "left-out": ("Results left out", ["study", "source_file", "source_sheet", "source_row", "reason"]),
}


def _choice(*values: str) -> click.Choice:
    return click.Choice(values, case_sensitive=False)


@click.command("meta")
@click.option("--independent", is_flag=True, help="Treat each row as its own study. Default: nest rows in studies.")
@click.option(
    "--method",
    type=_choice("reml", "dl", "pm"),
    default="reml",
    help="Estimate tau2 by REML (default) or, for independent rows, DerSimonian-Laird or Paule-Mandel.",
)
@click.option(
    "--interval",
    type=_choice("t", "z", "robust"),
    default="t",
    help="t (default; Knapp-Hartung for independent rows), normal quantiles, or the sandwich by study.",
)
@click.option("--by", metavar="FIELD", help="Also pool each subgroup, and test their difference.")
@click.option(
    "--moderator",
    "moderators",
    metavar="FIELD",
    multiple=True,
    help="Regress on a field, a kept column, log_n or log(FIELD). Repeatable.",
)
@click.option("--across-categories", is_flag=True, help="Pool the disease categories together.")
@click.option("--egger", is_flag=True, help="Test for small-study effects, by Egger's test and by sample size.")
@click.option("--leave-one-out", is_flag=True, help="Give the estimate without each study (row, if --independent).")
@click.option("--rows", is_flag=True, help="Give each pooled row, with its weight and the source of its variance.")
@figure_option
@click.option("--plot", type=_choice("forest", "funnel", "bubble"), help="What -o draws. Default: forest.")
@selection_options
def command(store: Store, show: Printer, output: Path | None, plot: str | None, **options: Any) -> None:
    """Pool AUROCs, C-indexes or O:E ratios with a random-effects model.

    CSV and JSON hold one table: that of --egger, --leave-one-out, --rows or --left-out if one is given, else that of
    --moderator, else the pooled estimates.
    """
    from evisynth.synthesis.meta.analysis import CAVEAT
    from evisynth.workflows.meta import meta

    asked = [name for name in list(_FOR_PEOPLE)[1:] if options.pop(name.replace("-", "_"))]
    if len(asked) > 1 and not show.for_people:
        raise click.UsageError(f"{show.form.upper()} holds one table. Give --{asked[0]} or --{asked[1]}, not both.")
    if plot and not output:
        raise click.UsageError("--plot needs -o FILE.")
    if plot == "bubble" and not options["moderators"]:
        raise click.UsageError("--plot bubble needs --moderator.")
    analysis = meta(store, **options)
    tables = {name: _table(analysis, name) for name in (["regression"] if options["moderators"] else []) + asked}
    if output:
        from evisynth.workflows.charts.meta import save_plot

        save_plot(store, analysis, plot or "forest", output)

    show.say("\n".join([*analysis.sentences, CAVEAT]))
    if show.for_people:
        _print_for_people(analysis, tables, show)
    else:
        show([analysis.pooled, *tables.values()][-1])
    for line in analysis.remarks + ([f"Wrote {output}"] if output else []):
        remark(line)


def _table(analysis: MetaAnalysis, name: str) -> pd.DataFrame:
    table = getattr(analysis, name.replace("-", "_"))
    return table() if callable(table) else table


def _print_for_people(analysis: MetaAnalysis, tables: dict[str, pd.DataFrame], show: Printer) -> None:
    def detail(title: str, table: pd.DataFrame, columns: list[str]) -> None:
        if not table.empty:
            show.detail(title, table.filter(["metric", "category", *columns]).dropna(axis="columns", how="all"))

    pooled = analysis.pooled.fillna({"subgroup": "all"})
    detail("Pooled", pooled, ["subgroup", "k", "studies", *_ESTIMATE, "pi_low", "pi_high", "subgroup_p"])
    detail("Heterogeneity", pooled.dropna(subset="tau2"), ["subgroup", *_HETEROGENEITY])
    for name, table in tables.items():
        detail(_FOR_PEOPLE[name][0], table, _FOR_PEOPLE[name][1])
