from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._cohort import channel_pairs, cohort_options, describe
from evisynth.commands._options import FILE, format_option, seed_option, store_option
from evisynth.commands._printing import progress_bar, remark
from evisynth.errors import SynthError

if TYPE_CHECKING:
    import pandas as pd

    from evisynth.audit.cohort import Cohort
    from evisynth.audit.result import AuditResult
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store


@click.command("audit")
@cohort_options(unless="load")
@click.option(
    "--channel",
    "channels",
    metavar="NAME=a,b",
    multiple=True,
    callback=channel_pairs,
    help="A named set of columns. Give two or more to see what each adds.",
)
@click.option("--predictions", metavar="COLUMN", help="Your own model's out-of-sample scores, to measure its gap.")
@click.option("--category", metavar="NAME", help="The disease category, to set the audit beside its literature.")
@click.option("--name", metavar="NAME", help="The audit's name in the store. Default: the cohort's.")
@click.option(
    "--method",
    type=click.Choice(["calibrated", "plugin"], case_sensitive=False),
    default="calibrated",
    help="plugin is the published estimator, which finds signal in noise. Default: calibrated.",
)
@click.option("--panel", is_flag=True, help="Also run logistic regression, a random forest, boosting and an MLP.")
@click.option("--bootstrap", type=int, default=0, metavar="DRAWS", help="Also repeat the estimate on resampled units.")
@seed_option
@click.option("--jobs", type=int, metavar="N", help="How many fits run at once. Default: all cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the fits on this Dask cluster, which is sent the rows.")
@click.option("--dry-run", is_flag=True, help="Show how each column is read, run the guards, and stop.")
@click.option("--load", type=FILE, metavar="FILE", help="Store an audit that was saved to a file instead.")
@store_option
@format_option
def command(
    cohort: dict[str, Any], store: Store, show: Printer, dry_run: bool, load: Path | None, **options: Any
) -> None:
    """Estimate the best accuracy that a cohort's columns allow, and how far a model is from it.

    FILE is CSV, TSV, XLSX, Parquet, SAS, Stata or SPSS, with one row for each patient or visit.
    """
    if dry_run and not load:
        from evisynth.workflows.cohorts import load_cohort

        loaded = load_cohort(**cohort, channels=options["channels"], predictions=options["predictions"])
        describe(loaded)
        return show(loaded.account())

    from evisynth.workflows.audit import NotStored, audit_cohort, audit_context, save_audit

    if load:
        if cohort["source"] or cohort["recipe"] or dry_run:
            raise click.UsageError("--load stores a finished audit. It takes no cohort, and has no dry run.")
        result = save_audit(store, load, name=options["name"], category=options["category"])
    else:
        try:
            with progress_bar("Auditing") as progress:
                result = audit_cohort(store, **cohort, **options, progress=progress, on_read=_start)
        except NotStored as error:
            _report(error.result, show)
            raise
    _report(result, show)
    if result.category and show.for_people:
        with suppress(SynthError):  # another process may have taken the store since, and the audit is saved
            _report_context(result, audit_context(store, result.name), show)
    remark(f'\nSaved as "{result.name}" in {store.path}.')
    return None


def _start(cohort: Cohort) -> None:
    from evisynth.audit.boosting import load_without_scikit_learn

    describe(cohort)
    load_without_scikit_learn()


def _report(result: AuditResult, show: Printer) -> None:
    import pandas as pd

    show.say(f"\n{result.sentence}")
    if not show.for_people:
        return show(result.frame())
    audit = pd.Series(result.tables()["audit"].iloc[0].to_dict() | result.frame().iloc[0].to_dict())
    model = audit["model"].replace("_", " ") if audit["model"] == "logistic_regression" else audit["model"]
    evidence = [
        ("frontier", audit["frontier"], _interval(audit, "frontier"), "the best BA that any model could reach"),
        ("model_ba", audit["model_ba"], "", f"what {model} reaches"),
        ("gap", audit["gap"], _interval(audit, "gap"), "what a better learner could add"),
        ("achieved_ba", audit["achieved_ba"], "", "what the audit's own learner reaches"),
        ("auroc", audit["auroc"], "", "its AUROC"),
        ("floor", round(audit["floor"], 4), "", "signal found in shuffled outcomes"),
        (
            "rise",
            round(audit["rise"], 4),
            _interval(audit, "rise"),
            f"from the last quarter of the rows: {audit['convergence']}",
        ),
    ]
    if pd.notna(audit["bootstrap_low"]):
        evidence.insert(1, ("bootstrap", None, _interval(audit, "bootstrap"), "the frontier over resampled cohorts"))
    columns = ["measure", "value", "95% interval", "meaning"]
    show.detail("Evidence, on held-out rows (BA is balanced accuracy)", pd.DataFrame(evidence, columns=columns))
    if len(result.learners) > 1:
        learners = _with_intervals(result.learners, "gap")
        shown = ["learner", "achieved_ba", "default_threshold_ba", "auroc", "frontier", "gap", "gap interval"]
        show.detail("Learners", learners[shown])
        measures = learners[["achieved_ba", "default_threshold_ba", "frontier"]].dropna(axis="columns", thresh=2)
        show.say("Spread: " + ", ".join(f"{name} {each.max() - each.min():.4f}" for name, each in measures.items()))
    if len(result.channels):
        channels = _with_intervals(result.channels, "frontier")
        show.detail("Channels", channels[["channel", "frontier", "frontier interval", "achieved_ba", "auroc"]])
        contrasts = _with_intervals(result.contrasts, "risk_gain", "complementarity")
        gains = ["risk_gain", "risk_gain interval", "complementarity", "complementarity interval"]
        show.detail("What each adds to the others", contrasts[["added", *gains, "auroc_gain", "flip_rate"]])
    return None


def _interval(row: pd.Series, measure: str) -> str:
    return f"{row[f'{measure}_low']:.4f} to {row[f'{measure}_high']:.4f}"


def _with_intervals(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    return table.assign(**{f"{each} interval": table.apply(_interval, axis=1, measure=each) for each in measures})


def _report_context(result: AuditResult, context: pd.DataFrame, show: Printer) -> None:
    if context.empty:
        remark(f'\nThe store has no literature on "{result.category}" yet. `synth ingest --published` adds it.')
        return
    shown = ["review", "literature_metric", "tasks", "literature_low", "literature_high", "auroc", "position"]
    show.detail(f"Beside the literature on {result.category}", context[shown])
