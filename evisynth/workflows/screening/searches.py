"""Search exports into the store, and out of it again."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import ProblemsError, SynthError, counted, did_you_mean
from evisynth.schema.clock import now
from evisynth.schema.screening import ARMS
from evisynth.synthesis.screening.fields import FIELDS
from evisynth.synthesis.screening.lookup import fingerprints, origins, share_known
from evisynth.synthesis.screening.reading import SearchExport, read_export
from evisynth.synthesis.screening.votes import VoteOptions, Votes, read_stage
from evisynth.tabular.files import FilePath
from evisynth.workflows.screening.decisions import add_decisions, unpack_parcels, votes_frame
from evisynth.workflows.screening.duplicates import regroup

_ROWS_AT_ONCE = 25_000  # DuckDB copies a frame's text several times on its way in


@dataclass(frozen=True)
class Imported:
    """`files` has a row for each file: its format, source, and how many records, new records and decisions it held."""

    review: str
    files: pd.DataFrame
    remarks: list[str] = field(default_factory=list)


def import_searches(
    store: Store,
    *paths: FilePath,
    source: str | None = None,
    arm: str | None = None,
    review: str | None = None,
    sheet: str | None = None,
    mapping: Mapping[str, str] | None = None,
    stage: str | None = None,
    screener: str | None = None,
    codes: Mapping[str, str] | None = None,
    decisions: bool = True,
    add: bool = False,
) -> Imported:
    """Add the records of RIS, MEDLINE, BibTeX, CSV or XLSX files to a review, with any decisions in them.

    All the files are stored, or none. A record that an earlier import of the same file brought is not added again.
    """
    if arm is not None and arm not in ARMS:
        raise SynthError(f'"{arm}" is not an arm.{did_you_mean(arm, ARMS)} The arms are {", ".join(ARMS)}.')
    store.check_writable()
    options = VoteOptions(read_stage(stage) if stage else None, screener, codes or {}, mapping or {})
    exports = [read_export(path, sheet=sheet, options=options) for path in paths]
    for export in exports:
        if decisions and export.votes.problems:
            advice = "Correct them, say what a code means (--code 2=exclude), or add --no-decisions."
            raise ProblemsError(export.file, export.votes.problems, advice)
    rows, remarks = [], []
    with store.write() as db:
        review = db.add_review(review)
        for path, export in zip(paths, exports, strict=True):
            job = _Import(db, review, store.relative(path), export, (source or "").strip() or None, arm)
            rows.append(job.run(export.votes if decisions else Votes(), add=add))
            remarks += [f"{export.file}: {remark}" for remark in job.remarks]
        regroup(db, review)
    return Imported(review, pd.DataFrame(rows), remarks)


class _Import:
    """One file, into an open store."""

    def __init__(
        self, db: Connection, review: str, file: str, export: SearchExport, source: str | None, arm: str | None
    ) -> None:
        self.db, self.review, self.file, self.export = db, review, file, export
        self.labels = {name: value for name, value in {"source": source, "arm": arm}.items() if value}
        self.remarks: list[str] = []
        self.prints = fingerprints(export.records)
        self.records_hash = hashlib.sha256("".join(sorted(self.prints)).encode()).hexdigest()
        records = export.records.assign(origin=origins(export, self.records_hash), arm="database")
        for name in ("source", "arm"):
            carried = {row: parcel[name] for row, parcel in export.parcels.items()}
            records[name] = records["source_row"].map(carried).fillna(records[name]) if carried else records[name]
        self.records = records.assign(review=review, position=range(1, len(records) + 1), **self.labels)

    def run(self, votes: Votes, *, add: bool) -> dict[str, object]:
        db, records = self.db, self.records
        if not (records[["title", "doi", "pmid"]] != "").any(axis=None):
            raise SynthError(
                f"{self.export.file} has no titles, DOIs or PMIDs. Give --map title=COLUMN, or, "
                "for decisions on stored records, use `synth screen decide --from`."
            )
        records["record_id"] = pd.Series(self._reread() or self._known_ids(), dtype="Int64")
        is_new = records["record_id"].isna()
        new = int(is_new.sum())
        if new and votes.votes and not add:
            self._check_is_search(records[is_new])
        records.loc[is_new, "record_id"] = range(first := db.next_id("record", "record_id"), first + new)
        if new:
            search_id = db.next_id("search", "search_id")
            about = {"search_id": search_id, "review": self.review, "file": self.file, "imported_at": now()}
            db.insert("search", pd.DataFrame([about | self._reading()]))
            self._insert(records[is_new], search_id)
            self._remark_on_gaps(records[is_new])
        else:
            self._relabel()
        if new < len(records):
            self.remarks.append(f"{counted(len(records) - new, 'record was', 'records were')} imported before.")
        record_of = dict(zip(records["source_row"], records["record_id"].astype(int), strict=True))
        decided = unpack_parcels(db, self.review, self.export.parcels, record_of)
        decided += len(add_decisions(db, self.review, votes_frame(votes.votes, record_of), imported=True))
        self.remarks += votes.remarks
        return {
            "file": self.export.file,
            "format": self.export.format,
            "source": "; ".join(sorted(records["source"].unique())[:5]),
            "records": len(records),
            "added": new,
            "decisions": decided,
        }

    def _reading(self) -> dict[str, str | None]:
        export = self.export
        hashes = {"file_hash": export.file_hash, "records_hash": self.records_hash}
        return {"sheet": export.sheet, "format": export.format, "mapping": json.dumps(export.mapping)} | hashes

    def _insert(self, records: pd.DataFrame, search_id: int) -> None:
        for start in range(0, len(records), _ROWS_AT_ONCE):
            part = records.iloc[start : start + _ROWS_AT_ONCE]
            part = part.assign(**{name: part[name].where(part[name] != "") for name in FIELDS}, search_id=search_id)
            self.db.insert("record", part.assign(year=pd.to_numeric(part["year"])).astype({"record_id": int}))

    def _reread(self) -> list[int]:
        """The same file under a corrected mapping replaces its own records, which keep their ids and decisions."""
        export, db = self.export, self.db
        stored = db.frame(
            """select record_id, search_id, origin, source, arm from record join search using (search_id)
               where search.review = ? and file_hash = ? and sheet is not distinct from ? and records_hash <> ?
               order by position""",
            [self.review, export.file_hash, export.sheet, self.records_hash],
        )
        if len(stored) != len(self.records):
            return []
        search_id = int(stored["search_id"].iloc[0])
        db.execute("delete from record where search_id = ?", [search_id])
        self._insert(self.records.assign(**stored.drop(columns="search_id")), search_id)
        db.execute(
            "update search set records_hash = ?, mapping = ? where search_id = ?",
            [self.records_hash, json.dumps(export.mapping), search_id],
        )
        self.remarks.append("It was read again with the new mapping. Run `synth screen dedupe` again.")
        return stored["record_id"].tolist()

    def _known_ids(self) -> list[int | None]:
        """The id of each record that came from this file before, under any name, or that was exported from here."""
        same_content = "select 1 from search where review = ? and records_hash = ?"
        earlier = self.db.frame(
            """select * exclude (fields, abstract, keywords) from record where search_id in (
                   select search_id from search where review = $review and (file, sheet) in (
                       select (file, sheet) from search where review = $review
                       and ((file = $file and sheet is not distinct from $sheet) or records_hash = $records)))
               order by record_id""",
            {"review": self.review, "file": self.file, "sheet": self.export.sheet, "records": self.records_hash},
        )
        if "source" in self.labels and not self.db.column(same_content, [self.review, self.records_hash]):
            earlier = earlier[earlier["source"] == self.labels["source"]]  # every download may be called export.csv
        by_print = dict(zip(fingerprints(earlier), earlier["record_id"], strict=True))
        by_origin = dict(self.db.rows("select origin, record_id from record where review = ?", [self.review]).values)
        known = zip(self.records["origin"], self.prints, strict=True)
        return [by_origin.get(origin) or by_print.get(mark) for origin, mark in known]

    def _check_is_search(self, new: pd.DataFrame) -> None:
        """Stored records that come back from a screening tool would be counted as identified a second time."""
        stored = self.db.frame("select title, doi from record where review = ?", [self.review])
        if share_known(new, stored) <= 0.5:
            return
        cause = f"Most of these records are in the review already, and `synth screen decide --from {self.export.file}`"
        if new["origin"].str.startswith("rayyan").any():
            raise SynthError(f"{cause} brings in their decisions. If the file is another search, give --add.")
        self.remarks.append(f"{cause} would bring in their decisions alone. `synth remove` takes this file out again.")

    def _relabel(self) -> None:
        for name, value in self.labels.items():
            ids = self.records["record_id"].tolist()
            update = f"update record set {name} = $1 where {name} <> $1 and record_id in (select unnest($2))"
            if changed := self.db.column(update, [value, ids])[0]:
                self.remarks.append(f'The {name} of {counted(changed, "record")} is now "{value}".')

    def _remark_on_gaps(self, new: pd.DataFrame) -> None:
        for name in ("title", "year"):
            if rows := new.loc[new[name] == "", "source_row"].tolist():
                place = "row" if self.export.format == "table" else "line"
                some = ", ".join(map(str, rows[:5])) + (", ..." if rows[5:] else "")
                self.remarks.append(
                    f"{counted(len(rows), 'record')} without a {name} ({place} {some}), stored as given."
                )


def delete_search(db: Connection, search_id: int) -> None:
    """Remove the records of an imported file.

    A decision on a record that another search also found stays with that search's record, unless this file brought it.
    """
    [review] = db.column("select review from search where search_id = ?", [search_id])
    db.execute(
        """create or replace temporary table leaving as
           with placed as (
               select record_id, search_id, coalesce(cluster_id, record_id) as cluster_id
               from record left join duplicate using (record_id))
           select record_id, heir from placed
           left join (select cluster_id, min(record_id) as heir from placed where search_id <> $1 group by 1)
           using (cluster_id) where search_id = $1""",
        [search_id],
    )
    gone = "(select record_id from leaving)"
    heir = "coalesce((select heir from leaving where leaving.record_id = {0}), {0})".format
    db.execute(f"delete from decision where imported and record_id in {gone}")
    db.execute(f"update decision set record_id = {heir('decision.record_id')} where record_id in {gone}")
    db.execute(
        """insert or ignore into report_study select heir, review, min(label)
           from report_study join leaving using (record_id) where heir is not null group by all"""
    )
    for side in ("record_id", "other_id"):
        db.execute(f"update duplicate_ruling set {side} = {heir(f'duplicate_ruling.{side}')} where {side} in {gone}")
    db.execute(
        f"""insert or ignore into duplicate_link
            select least(one, other), greatest(one, other), review, bool_and(doubtful), min(reason) from (
                select {heir("link.record_id")} as one, {heir("link.other_id")} as other, review, doubtful, reason
                from duplicate_link as link where record_id in {gone} or other_id in {gone})
            where one <> other group by all"""
    )
    for table in ("duplicate_link", "duplicate_ruling"):
        db.execute(f"delete from {table} where record_id in {gone} or other_id in {gone} or record_id = other_id")
    for table in ("decision", "report_study"):
        db.execute(f"delete from {table} where record_id in {gone}")
    db.execute("delete from record where search_id = ?", [search_id])
    db.execute("delete from search where search_id = ?", [search_id])
    regroup(db, review)
