"""The PRISMA 2020 flow of a review: counted from its records, or typed."""

from pathlib import Path

import pandas as pd

from evisynth.data import DATA
from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError
from evisynth.schema.prisma import BOXES
from evisynth.synthesis.screening.flow import Flow, count_flow
from evisynth.synthesis.screening.template import read_counts, to_template
from evisynth.tabular.files import FilePath
from evisynth.tabular.write import write_table
from evisynth.workflows.query import input_files

_TABLES = (".csv", ".tsv", ".xlsx")


def review_flow(store: Store, review: str | None = None, previous: tuple[int, int] | None = None) -> Flow:
    """Counted from the review's records if it has any, and otherwise as it was typed or published."""
    with store.read() as db:
        review = db.review(review)
        records = db.frame(
            "select arm, source, status, stage, removal, reason, study from records where review = ?", [review]
        )
        typed = Flow.from_frame(db.frame("from typed_counts where review = ?", [review]))
    if len(records):
        saved = (typed.counts.get(box) or 0 for box in ("previous_studies", "previous_reports"))
        return count_flow(records, *(previous or saved))
    if "records_screened" not in typed.counts:
        raise NothingToShow(
            f'The review "{review}" has no records and no typed counts. '
            "Start with `synth screen import`, or give `synth prisma --counts FILE`."
        )
    if previous:
        raise SynthError(f'The counts of "{review}" were typed. Put those of the previous version in the same file.')
    return typed


def prisma(
    store: Store,
    output: FilePath | None = None,
    *,
    review: str | None = None,
    counts: FilePath | None = None,
    previous_studies: int | None = None,
    previous_reports: int | None = None,
    other_methods: bool = False,
    shared_reports: bool = False,
    save: bool = False,
) -> pd.DataFrame:
    """The flow's counts: box, label, n and note.

    `output` takes the diagram or, if it is a CSV or XLSX file, the counts in the PRISMA2020 package's template.
    `counts` is a file of typed counts in that template. `save` keeps what was typed with the review.
    """
    previous = None
    if previous_studies is not None or previous_reports is not None:
        if counts or previous_studies is None or previous_reports is None:
            raise SynthError("Give --previous-studies and --previous-reports together, and without --counts.")
        if previous_studies > previous_reports and not shared_reports:
            raise SynthError("The previous studies outnumber their reports. If that is so, add --shared-reports.")
        previous = (previous_studies, previous_reports)
    elif save and not counts:
        raise SynthError("--save keeps typed numbers. Give --counts, or --previous-studies and --previous-reports.")
    flow = read_counts(counts, shared_reports=shared_reports) if counts else review_flow(store, review, previous)
    frame = flow.frame()
    if output:
        inputs = [*([counts] if counts else []), *(input_files(store) if store.exists() else [])]
        if Path(output).suffix.lower() in _TABLES:
            write_table(to_template(flow), output, inputs=inputs, sheet="PRISMA")
        else:
            from evisynth.figures.prisma import prisma_diagram
            from evisynth.figures.save import save_figure

            save_figure(prisma_diagram(frame, other_methods=other_methods), output, inputs=inputs)
    if save:
        with store.write() as db:
            name = db.add_review(review) if counts else db.review(review)
            if counts and db.column("select 1 from record where review = ? limit 1", [name]):
                raise SynthError(
                    f'The flow of "{name}" is counted from its records. Save typed counts to another --review.'
                )
            _store_counts(db, name, frame if counts else frame[frame["box"].str.startswith("previous_")])
    added = [name for name, box in BOXES.items() if box.in_template == "no"]
    return frame[~(frame["box"].isin(added) & (frame["n"] == 0))].reset_index(drop=True)


def store_published_counts(db: Connection, review: str) -> None:
    """Store the flow that Chowdhury et al. print, in place of any that the review has."""
    _store_counts(db, review, pd.read_csv(DATA / "published" / "prisma.csv", dtype={"label": "str", "n": "Int64"}))


def _store_counts(db: Connection, review: str, frame: pd.DataFrame) -> None:
    db.execute("delete from flow_count where review = ?", [review])
    db.insert("flow_count", frame.assign(review=review, place=range(len(frame))))
