"""Taking a sheet, a search, an audit or a whole review out of the store."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import SynthError, counted, did_you_mean
from evisynth.schema.vocabulary import AUDIT_TABLES
from evisynth.tabular.files import FilePath
from evisynth.workflows.sources import Source, delete_source, sources_named, stored_sources


@dataclass(frozen=True)
class _Match:
    kind: str
    review: str | None
    description: str
    delete: Callable[[], object]


def remove(store: Store, name: FilePath, *, kind: str | None = None, review: str | None = None) -> list[str]:
    """Remove the sheet (`FILE` or `FILE[SHEET]`), search export or audit of this name, and say what went.

    `kind` is `sheet`, `search`, `audit`, `noise` or `repeats`, for a name that several kinds bear. A whole review goes
    only with `kind="review"`.
    """
    with store.read():
        pass  # a write would create a missing store
    with store.write() as db:
        review = db.review(review) if review else None
        found = [
            match
            for match in _matches(db, store, str(name))
            if (match.kind == kind if kind else match.kind != "review") and review in (None, match.review)
        ]
        _check_one(db, found, str(name), kind)
        for match in found:
            match.delete()
        _drop_if_empty(db, found[0].review)
    return [match.description for match in found]


def _matches(db: Connection, store: Store, name: str) -> Iterator[_Match]:
    for source in sources_named(stored_sources(db), name, store):
        [(results, ratings)] = db.rows(
            "select observations, ratings from sources where source_id = ?", [source.source_id]
        ).values
        held = f"{counted(results, 'observation')} and {counted(ratings, 'PROBAST assessment')}"
        text = f"{source} from review {source.review}, with its {held}"
        yield _Match("sheet", source.review, text, partial(_delete_sheet, db, source))
    for search_id, review, file, records in db.rows(
        """select search_id, review, file, (select count(*) from record where search_id = search.search_id)
           from search where file in (?, ?)""",
        [name, store.relative(name)],
    ).values:
        text = f"{file} from review {review}, with its {counted(records, 'record')}"
        yield _Match("search", review, text, partial(_delete_search, db, search_id))
    for kind, (table, noun) in AUDIT_TABLES.items():
        if db.column(f"select name from {table} where name = ?", [name]):
            yield _Match(kind, None, f'the {noun} "{name}"', partial(_delete_audit, db, table, name))
    if name in db.reviews():
        yield _Match("review", name, f"review {name}, with all that it held", partial(_delete_review, db, name))


def _check_one(db: Connection, found: list[_Match], name: str, kind: str | None) -> None:
    if not found:
        names = [str(source) for source in stored_sources(db)] + db.column("select file from search")
        names += [each for table, _ in AUDIT_TABLES.values() for each in db.column(f"select name from {table}")]
        hint = did_you_mean(name, db.reviews() if kind == "review" else set(names) - {name})
        if name in db.reviews() and not kind:
            hint = " Give --kind review to remove that whole review."
        raise SynthError(f'There is no {kind or "sheet, search or audit"} "{name}" here. Nothing was removed.{hint}')
    for option in ("kind", "review"):
        if len(choices := sorted({getattr(match, option) or "" for match in found})) > 1:
            raise SynthError(f'Several things are called "{name}". Give --{option} with one of: {", ".join(choices)}.')


def _tables_with(db: Connection, column: str) -> list[str]:
    return db.column(
        """select table_name from duckdb_columns()
           where column_name = ? and table_oid in (select table_oid from duckdb_tables())""",
        [column],
    )


def _delete_sheet(db: Connection, source: Source) -> None:
    from evisynth.workflows.studies import recheck_repeats

    delete_source(db, source)
    recheck_repeats(db, source.review)


def _delete_search(db: Connection, search_id: int) -> None:
    from evisynth.workflows.screening.searches import delete_search

    delete_search(db, search_id)


def _delete_audit(db: Connection, table: str, name: str) -> None:
    for child in _tables_with(db, "audit"):
        if child.startswith(f"{table}_"):
            db.execute(f"delete from {child} where audit = ?", [name])
    db.execute(f"delete from {table} where name = ?", [name])


def _delete_review(db: Connection, review: str) -> None:
    for source in stored_sources(db, review):
        delete_source(db, source)
    for table in _tables_with(db, "review"):
        db.execute(f"delete from {table} where review = ?", [review])


def _drop_if_empty(db: Connection, review: str | None) -> None:
    """An empty `default` would go on being the review that reads use. Rulings on labels stay for a later ingest."""
    tables = [table for table in _tables_with(db, "review") if table not in ("study", "study_label")]
    if not any(db.column(f"select 1 from {table} where review = ? limit 1", [review]) for table in tables):
        db.execute("delete from review where name = ?", [review])
