from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import FILE, format_option, pairs, review_option, store_option
from evisynth.commands._printing import remark
from evisynth.errors import counted, listed
from evisynth.schema.screening import ARMS, STATUSES

if TYPE_CHECKING:
    import pandas as pd

    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store

_LISTED = 20


def _mapping(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    return dict(pairs(context, option, given))


_map = click.option(
    "--map", "mapping", metavar="FIELD=COLUMN", multiple=True, callback=_mapping, help="Name a column. Repeatable."
)
_code = click.option(
    "--code", "codes", metavar="CELL=DECISION", multiple=True, callback=_mapping, help="Such as 2=exclude. Repeatable."
)
_sheet = click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
_stage = click.option("--stage", metavar="STAGE", help="title_abstract (the default), retrieval or full_text.")
_screener = click.option(
    "--screener", metavar="NAME", help="Who decides. Default: SYNTH_SCREENER, else your login name."
)


def _first(show: Printer, title: str, table: pd.DataFrame, rest: str) -> None:
    if len(table) and show.for_people:
        show.detail(title, table.head(_LISTED))
        if len(table) > _LISTED:
            show.say(f"and {len(table) - _LISTED:,} more: `synth screen status --show {rest}` lists all.")


@click.group("screen")
def command() -> None:
    """Import searches, find duplicates, and record screening decisions."""


@command.command("import")
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@click.option("--source", metavar="NAME", help="The database. Default: what the file says, else the file's name.")
@click.option("--arm", type=click.Choice(ARMS, case_sensitive=False), help="How they were found. Default: database.")
@_sheet
@_map
@_stage
@click.option("--screener", metavar="NAME", help="Who made the decisions, where the file does not say.")
@_code
@click.option("--decisions/--no-decisions", default=True, help="Whether to read the decisions in the file.")
@click.option("--add", is_flag=True, help="Count a Rayyan export as a search even if the review has its records.")
@review_option
@store_option
@format_option
def import_(files: tuple[Path, ...], store: Store, show: Printer, **options: Any) -> None:
    """Add search exports to a review: RIS, MEDLINE, BibTeX, CSV or XLSX."""
    from evisynth.workflows.screening.searches import import_searches

    imported = import_searches(store, *files, **options)
    for text in imported.remarks:
        remark(text)
    show(imported.files)
    if added := imported.files["added"].sum():
        remark(f'Added {counted(added, "record")} to review "{imported.review}". Next: `synth screen dedupe`.')


@command.command()
@review_option
@store_option
@format_option
def dedupe(store: Store, review: str | None, show: Printer) -> None:
    """Group duplicate records, and list the doubtful pairs. Nothing is deleted."""
    from evisynth.db.connection import Rows
    from evisynth.workflows.screening.duplicates import deduplicate

    found = deduplicate(store, review=review)
    counts = (found.records, found.duplicates, found.records - found.duplicates, len(found.doubtful))
    show(Rows(["records", "duplicates", "unique", "doubtful_pairs"], [counts]))
    if len(found.reasons):
        show.detail("Merged on", found.reasons)
    _first(show, "Doubtful pairs, kept apart", found.doubtful, "doubtful")
    if len(found.doubtful):
        remark("Settle the doubtful pairs with `synth screen review --duplicates`.")


@command.command("review")
@_stage
@click.option("--duplicates", is_flag=True, help="Settle the doubtful pairs.")
@click.option("--conflicts", is_flag=True, help="Give a final decision where screeners disagree or are unsure.")
@click.option("--pending", is_flag=True, help="Leave out the records that another screener has decided.")
@_screener
@review_option
@store_option
def review_(store: Store, stage: str | None, duplicates: bool, conflicts: bool, **options: Any) -> None:
    """Screen in the terminal, one key a record. Each answer is saved at once."""
    from evisynth.commands._reviewing import run
    from evisynth.workflows.screening.session import CONFLICTS, DUPLICATES, Session

    if bool(stage) + duplicates + conflicts > 1:
        raise click.UsageError("Give one of --stage, --duplicates and --conflicts.")
    session = Session(
        store, DUPLICATES if duplicates else CONFLICTS if conflicts else stage or "title_abstract", **options
    )
    if not session.questions:
        return remark(f"Nothing here waits for {session.screener}. `synth screen status` shows what is left.")
    run(session)
    return remark(f"Saved {counted(session.answered, 'answer')}; {len(session.questions) - session.answered:,} left.")


@command.command()
@click.argument("words", metavar="[DECISION RECORD...]", nargs=-1)
@click.option("--from", "file", type=FILE, metavar="FILE", help="A sheet of decisions, or a Rayyan export.")
@_stage
@_screener
@click.option("--reason", metavar="TEXT", help="Why. A full-text exclusion needs one.")
@click.option("--note", metavar="TEXT", help="A remark to keep with the decision.")
@click.option("--final", is_flag=True, help="Settle the stage, whatever the screeners said.")
@click.option("--study", metavar="LABEL", help='The study that these reports belong to; "" for none.')
@_sheet
@_map
@_code
@click.option("--skip-invalid", is_flag=True, help="Store the rows of the sheet that have no problem.")
@review_option
@store_option
@format_option
def decide(
    words: tuple[str, ...], file: Path | None, study: str | None, store: Store, show: Printer, **options: Any
) -> None:
    """Record decisions from arguments or a sheet.

    \b
    DECISION is include, exclude, maybe, retrieved, not-retrieved, removed,
    removed-by-automation, or undecided to take one back; duplicate or distinct
    for a pair; or study, with --study. RECORD is a record_id, a DOI or pmid:NUMBER.

    \b
      synth screen decide include 12 14
      synth screen decide exclude 12 --stage full-text --reason "No validation"
      synth screen decide study 14 31 --study "Example 2021"
      synth screen decide --from decisions.csv
    """
    from evisynth.workflows.screening import decisions, duplicates

    sheet_options = {name: options.pop(name) for name in ("sheet", "mapping", "codes", "skip_invalid")}
    said = {name: options.pop(name) for name in ("reason", "note")}
    verb, records, review = words[0].lower() if words else "", words[1:], options["review"]
    if file and not (words or study or any(said.values())):
        decided = decisions.decide_from(store, file, **options, **sheet_options)
    elif file or not records or any(sheet_options.values()) or (verb == "study" and study is None):
        raise click.UsageError("Give a DECISION and its records, `study` with --study, or --from FILE.")
    elif verb in ("duplicate", "distinct"):
        same, screener = verb == "duplicate", options["screener"]
        return show(duplicates.rule_duplicates(store, records, same=same, screener=screener, review=review))
    else:
        if verb != "study":
            decided = decisions.decide(store, verb, records, **options, **said)
        if study is not None:
            decided = decisions.assign_study(store, study, records, review=review)
    for text in decided.remarks:
        remark(text)
    if decided.skipped:
        remark("\n".join(["Left out:", *listed(decided.skipped)]))
    many = show.for_people and len(decided.records) > _LISTED
    show(decided.records.groupby(["status", "stage"]).size().reset_index(name="records") if many else decided.records)
    return remark(f"Stored {counted(decided.decisions, 'new decision')}.") if study is None else None


@command.command()
@click.option(
    "--show",
    "part",
    type=click.Choice(["stages", "agreement", "conflicts", "doubtful", "studies"]),
    help="Print this one table, in full.",
)
@review_option
@store_option
@format_option
def status(part: str | None, store: Store, review: str | None, show: Printer) -> None:
    """Progress, conflicts, Cohen's kappa, and included studies without observations."""
    from evisynth.workflows.screening.status import screening_status

    found = screening_status(store, review=review)
    if part:
        return show(getattr(found, part))
    show.say(found.sentence + "\n")
    show(found.stages)
    _first(show, "Agreement", found.agreement, "agreement")
    _first(show, "Unsettled (`synth screen review --conflicts`)", found.conflicts, "conflicts")
    _first(show, "Doubtful pairs (`synth screen review --duplicates`)", found.doubtful, "doubtful")
    problems = found.studies.dropna(subset="problem")[["study", "record_id", "observations", "problem"]]
    return _first(show, "Studies and observations that do not match", problems, "studies")


@command.command()
@click.option("-o", "--output", type=FILE, metavar="FILE", required=True, help="A .ris, .csv, .tsv or .xlsx file.")
@click.option("--unique", is_flag=True, help="Leave out the duplicates, as for a screening tool.")
@click.option("--status", "statuses", type=click.Choice(STATUSES), multiple=True, help="Only these. Repeatable.")
@review_option
@store_option
def export(store: Store, output: Path, **options: Any) -> None:
    """Write the records with their decisions, in a form that comes back in whole."""
    from evisynth.workflows.screening.export import export_records

    remark(f"Wrote {counted(export_records(store, output, **options), 'record')} to {output}")
