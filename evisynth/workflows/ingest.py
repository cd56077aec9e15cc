"""An extraction sheet into the store."""

import shlex
from collections import abc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import Problem, ProblemsError, SynthError, counted, did_you_mean
from evisynth.schema.clock import now
from evisynth.synthesis.extraction.changes import Changes, compare, overlap
from evisynth.synthesis.extraction.labels import unified
from evisynth.synthesis.extraction.mapping import mapping_from_toml
from evisynth.synthesis.extraction.propose import Pairs
from evisynth.synthesis.extraction.read import Extraction
from evisynth.synthesis.extraction.workbook import read_extractions
from evisynth.tabular.files import FilePath, check_output, read_toml, replacing
from evisynth.workflows.sources import Source, delete_source, sources_named, stored_sources
from evisynth.workflows.studies import recheck_repeats, register_labels

_LARGELY = 0.5  # the share of the shorter of two sheets that makes the new one a repeat


@dataclass(frozen=True)
class Ingested:
    """What became of one sheet."""

    title: str
    review: str
    columns: list[tuple[str, str]]  # each column, and what it was read as
    observations: int
    studies: int
    ratings: int
    changes: Changes  # to its results, or to its ratings where it has no results
    written: bool  # False where the store held exactly this already
    replaced: str | None
    skipped: list[Problem]
    left_out: list[Problem]
    slips: list[Problem]
    notes: list[str]


def ingest(
    store: Store,
    path: FilePath,
    *,
    review: str | None = None,
    sheets: Sequence[str] | str = (),
    maps: Pairs | abc.Mapping[str, str] = (),
    sets: Pairs | abc.Mapping[str, str] = (),
    mapping: FilePath | None = None,
    save_mapping: FilePath | None = None,
    fill_down: bool = False,
    replace: FilePath | None = None,
    add: bool = False,
    skip_invalid: bool = False,
    dry_run: bool = False,
) -> list[Ingested]:
    """Store the results and PROBAST ratings of a CSV, TSV or XLSX file, and say what became of each sheet.

    `maps` names the column of a field or metric, and `sets` gives a field one value. A sheet that is stored already
    replaces its own rows. `replace` and `add` settle a new file that largely repeats a stored one.
    """
    extractions, sha256 = read_extractions(
        path,
        sheets=[sheets] if isinstance(sheets, str) else sheets,
        saved=mapping_from_toml(read_toml(mapping), Path(mapping).name) if mapping else None,
        maps=list(maps.items()) if isinstance(maps, abc.Mapping) else maps,
        sets=list(sets.items()) if isinstance(sets, abc.Mapping) else sets,
        fill_down=fill_down,
    )
    _check_storable(extractions, Path(path).name, skip_invalid)
    if save_mapping:
        check_output(save_mapping, [path, store.path])
        if len(extractions) > 1:
            raise SynthError("A mapping describes one sheet. Give --save-mapping with one --sheet.")
    if replace and not store.exists():
        raise SynthError(f"There is no store at {store.path}, so there is nothing to replace.")

    with _trial(store) if dry_run else store.write() as db:
        review = db.add_review(review)
        named = sources_named(stored_sources(db, review), replace, store) if replace else []
        if replace and not named:
            choices = [str(source) for source in stored_sources(db, review)]
            raise SynthError(f'Review {review} has no source "{replace}".{did_you_mean(str(replace), choices)}')
        file = store.relative(path)
        reports = [
            store_extraction(db, each, review, file, sha256, replaced=_replaced(named, each, extractions), add=add)
            for each in extractions
        ]
    if save_mapping:
        with replacing(save_mapping) as scratch:
            scratch.write_text(extractions[0].mapping.to_toml(), encoding="utf-8")
    return reports


def _check_storable(extractions: list[Extraction], file: str, skip_invalid: bool) -> None:
    several = len(extractions) > 1
    problems = [
        Problem(each.row, each.column, f"{each.message} (sheet {extraction.sheet.name})") if several else each
        for extraction in extractions
        for each in extraction.problems
    ]
    good = sum(len(extraction.kept) for extraction in extractions)
    if problems and not (skip_invalid and all(len(extraction.kept) for extraction in extractions)):
        way_out = (
            f", or add --skip-invalid to store the other {counted(good, 'row')}" if good and not skip_invalid else ""
        )
        raise ProblemsError(file, problems, f"Correct them{way_out}.")
    for extraction in extractions:
        if extraction.kept.empty:
            raise SynthError(f"{extraction.sheet.title} holds no result, so nothing was stored.")


class _Undo(Exception):
    pass


@contextmanager
def _trial(store: Store) -> Iterator[Connection]:
    """A write that is rolled back, so that a dry run takes the same path as a real one."""
    with TemporaryDirectory() as folder:
        trial = store if store.exists() else Store(Path(folder) / "trial.duckdb")
        with suppress(_Undo), trial.write() as db:
            yield db
            raise _Undo


def _replaced(named: list[Source], extraction: Extraction, extractions: list[Extraction]) -> Source | None:
    if len(named) == 1 == len(extractions):
        return named[0]
    same = [source for source in named if source.sheet == extraction.sheet.name]
    if named and not any(source.sheet == each.sheet.name for source in named for each in extractions):
        raise SynthError(f"Ingest one sheet, and say which it replaces: {', '.join(map(str, named))}.")
    return same[0] if same else None


def store_extraction(
    db: Connection,
    extraction: Extraction,
    review: str,
    file: str,
    sha256: str,
    *,
    replaced: Source | None = None,
    add: bool = False,
) -> Ingested:
    """Write one sheet within a transaction, in place of its own earlier rows and those of `replaced`."""
    sources = stored_sources(db, review)
    own = next((each for each in sources if (each.file, each.sheet) == (file, extraction.sheet.name)), None)
    former = [source for source in dict.fromkeys([own, replaced]) if source]
    others = [source for source in sources if source not in former]

    categories = db.column(
        "select distinct category from observation where category is not null and source_id in ? order by 1",
        [[0, *(source.source_id for source in others)]],
    )
    results = extraction.results.assign(category=unified(extraction.results.category, categories))
    table, rows = ("observation", results) if len(results) else ("rating", extraction.ratings)
    if not own and not add:
        _refuse_repeat(db, extraction, others, table, rows)
    old = db.frame(
        f"from {table} join source_row using (source_id, source_row) where source_id in ? order by source_row",
        [[0, *(source.source_id for source in former)]],
    )
    changes = compare(old, rows.drop(columns="observation_id", errors="ignore").merge(extraction.kept))

    toml = extraction.mapping.to_toml()
    source = Source(
        own.source_id if own else db.next_id("source", "source_id"), review, file, extraction.sheet.name, sha256, toml
    )
    written = bool(changes) or former != [source]
    if written:
        first = db.next_id("observation", "observation_id")
        for each in former:
            delete_source(db, each)
        register_labels(db, review, extraction.names)
        about = {**vars(source), "decimal_mark": extraction.sheet.decimal, "ingested_at": now()}
        db.insert("source", pd.DataFrame([about]))
        frames = {
            "observation": results.assign(observation_id=results.observation_id + first),
            "rating": extraction.ratings,
            "source_row": extraction.kept,
            "slip": extraction.slips.assign(
                observation_id=extraction.slips.observation_id + first, slip_number=extraction.slips.index
            ),
        }
        db.save({name: frame.assign(source_id=source.source_id) for name, frame in frames.items()})
        recheck_repeats(db, review)
    notes = ["This mapping differs from the one that the sheet was last read with."] * bool(own and own.mapping != toml)
    return _report(db, extraction, source, changes, written, replaced, notes)


def _refuse_repeat(
    db: Connection, extraction: Extraction, others: list[Source], table: str, rows: pd.DataFrame
) -> None:
    # Not by metric, which a forgotten --map would change.
    about = ["value"] if table == "observation" else ["model", "overall"]
    for source in others:
        old = db.frame(f"select label, {', '.join(about)} from {table} where source_id = ?", [source.source_id])
        if len(old) and (share := overlap(old, rows, about)) >= _LARGELY:
            raise SynthError(
                f"{extraction.sheet.title} largely repeats {source}: {share:.0%} of the shorter is in both. "
                f"Nothing was stored.\n"
                f"Add --replace {shlex.quote(str(source))} if it is a new version, or --add to keep both."
            )


def _report(
    db: Connection,
    extraction: Extraction,
    source: Source,
    changes: Changes,
    written: bool,
    replaced: Source | None,
    notes: list[str],
) -> Ingested:
    slips = db.rows("select source_row, message from slips where source_id = ?", [source.source_id]).values
    [(studies, labels, unlinked)] = db.rows(
        """select count(distinct study_key), count(proposed_as),
                  count(distinct study_key) filter (proposed_as is null and study_key not in
                      (select study_key from study_labels where observations > 0))
           from study_labels
           where review = $2 and label in (select label from observation where source_id = $1
                                           union all select label from rating where source_id = $1)""",
        [source.source_id, source.review],
    ).values
    if labels:
        notes.append(
            f"{counted(labels, 'label')} may name the same study as another label. See "
            "`synth study list --unsettled`, then `synth study merge --all` or `synth study split`."
        )
    if unlinked and extraction.results.empty:
        notes.append(
            f"{counted(unlinked, 'rated study has', 'rated studies have')} no stored result. "
            "`synth study merge` links labels."
        )
    sheet = extraction.sheet
    return Ingested(
        sheet.title,
        source.review,
        extraction.mapping.account(sheet.cells.columns),
        len(extraction.results),
        studies,
        len(extraction.ratings),
        changes,
        written,
        str(replaced) if replaced else None,
        extraction.problems,
        extraction.left_out,
        [sheet.located(Problem(row, None, message)) for row, message in slips],
        extraction.notes + notes,
    )
