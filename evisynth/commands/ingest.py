from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._options import FILE, format_option, pairs, review_option, store_option
from evisynth.commands._printing import remark
from evisynth.errors import counted, listed

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer
    from evisynth.db.store import Store
    from evisynth.workflows.ingest import Ingested


@click.command("ingest")
@click.argument("file", type=FILE, required=False)
@click.option("--published", is_flag=True, help="Store the evidence of Chowdhury et al. as review channel-ceiling.")
@click.option("--sheet", "sheets", metavar="NAME", multiple=True, help="A sheet of the workbook. Repeatable.")
@click.option(
    "--map",
    "maps",
    metavar="FIELD=COLUMN",
    multiple=True,
    callback=pairs,
    help="The column of a field or metric. n=A+B adds two columns, and FIELD= reads none. Repeatable.",
)
@click.option("--set", "sets", metavar="FIELD=VALUE", multiple=True, callback=pairs, help="One value for every row.")
@click.option("--mapping", type=FILE, metavar="FILE.toml", help="Read the sheet by a saved mapping.")
@click.option("--save-mapping", type=FILE, metavar="FILE.toml", help="Save how the sheet was read.")
@click.option("--fill-down", is_flag=True, help="A blank study cell means the study above.")
@click.option("--replace", metavar="SOURCE", help="The stored FILE or FILE[SHEET] that this is a new version of.")
@click.option("--add", is_flag=True, help="Store it even though it largely repeats a stored sheet.")
@click.option("--skip-invalid", is_flag=True, help="Store the rows that have no problem.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@review_option
@store_option
@format_option
def command(file: Path | None, published: bool, store: Store, show: Printer, **options: Any) -> None:
    """Store an extraction sheet: CSV, TSV or XLSX."""
    from evisynth.db.connection import Rows

    if published and (file or any(options.values())):
        raise click.UsageError("--published takes no file and no other option but --db.")
    if options["replace"] and options["add"]:
        raise click.UsageError("Give --replace or --add, not both.")
    if published:
        from evisynth.workflows.published import ingest_published

        reports = [ingest_published(store)]
        show.say("Stored the published ranges, cohort results and PRISMA counts, and the values that the text prints.")
    elif file:
        from evisynth.workflows.ingest import ingest

        reports = ingest(store, file, **options)
    else:
        raise click.UsageError("Give a FILE, or --published.")

    for report in reports:
        _tell(report, show, dry_run=options["dry_run"], with_columns=not published)
    if not show.for_people:
        columns = ["source", "review", "observations", "studies", "ratings", "added", "changed", "removed", "slips"]
        show(Rows(columns, [_summary(report) for report in reports]))


def _summary(report: Ingested) -> tuple[Any, ...]:
    changes = report.changes
    counts = report.observations, report.studies, report.ratings, changes.added, changes.changed, changes.removed
    return report.title, report.review, *counts, len(report.slips)


def _tell(report: Ingested, show: Printer, *, dry_run: bool, with_columns: bool) -> None:
    from evisynth.db.connection import Rows

    held = [counted(report.observations, "observation")] * bool(report.observations)
    held += [counted(report.ratings, "PROBAST assessment")] * bool(report.ratings)
    content = f"{' and '.join(held)} of {counted(report.studies, 'study', 'studies')}"
    verb = "nothing changed; the store holds its" if not report.written else "would store" if dry_run else "stored"
    instead = f", in place of {report.replaced}" if report.replaced else ""
    show.say(f"{report.title}: {verb} {content} in review {report.review}{instead}.")
    changes = report.changes
    if report.written and (changes.changed or changes.removed or changes.unchanged):
        counts = f"{changes.added:,} added, {changes.changed:,} changed, {changes.removed:,} removed"
        show.say("\n".join([f"{counts}, {changes.unchanged:,} as before", *listed(changes.details)]))
    if report.written and with_columns:
        show.detail("How each column was read", Rows(["column", "read as"], list(report.columns)))

    for heading, problems in {
        "Skipped as invalid": report.skipped,
        "Left out": report.left_out,
        "Stored, but check these (view `slips`)": report.slips,
    }.items():
        if problems:
            remark("\n".join([f"{heading}:", *listed(problems)]))
    for note in report.notes:
        remark(note)
