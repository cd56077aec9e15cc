"""Everything in the store as one HTML file."""

from pathlib import Path

from evisynth import __version__
from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError
from evisynth.figures.report import render_report
from evisynth.figures.save import vega_script
from evisynth.schema.clock import now
from evisynth.schema.vocabulary import PUBLISHED_REVIEW
from evisynth.tabular.files import FilePath, check_output, replacing
from evisynth.workflows.query import input_files
from evisynth.workflows.reporting.audits import answers, frontier_audits, measurement_audits
from evisynth.workflows.reporting.literature import review_section


def report(store: Store, output: FilePath, *, review: str | None = None, title: str | None = None) -> None:
    """Write the report: the answer for each audited cohort, then each review (or only `review`), then the audits."""
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise SynthError(f"The report is a web page. End the name of {output} in .html.")
    check_output(output, input_files(store))
    with vega_script() as vega, store.snapshot() as store, store.read() as db:
        reviews = [db.review(review)] if review else sorted(db.reviews(), key=lambda name: name == PUBLISHED_REVIEW)
        literature = [part for name in reviews for part in review_section(store, name)]
        sections = [*answers(store, reviews), *literature, *frontier_audits(store), *measurement_audits(store)]
    if not sections:
        raise NothingToShow("The store holds nothing to report yet. Start with `synth ingest` or `synth audit`.")
    subtitle = f"From {store.path.name}, on {now():%Y-%m-%d}, by evisynth {__version__}."
    page = render_report(title or "Is it the model, or what was measured?", subtitle, sections, vega())
    with replacing(output) as scratch:
        scratch.write_text(page, encoding="utf-8")
