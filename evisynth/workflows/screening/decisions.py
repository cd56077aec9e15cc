"""Screening decisions into the store: from arguments, from a sheet, and from an export that comes back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import Problem, ProblemsError, SynthError
from evisynth.schema.clock import now
from evisynth.schema.screening import STAGES, UNDECIDED
from evisynth.synthesis.extraction.labels import unified
from evisynth.synthesis.screening.lookup import origins, rows_of
from evisynth.synthesis.screening.parcel import Parcel
from evisynth.synthesis.screening.reading import SearchExport, read_export
from evisynth.synthesis.screening.votes import Vote, VoteOptions, read_decision, read_stage, stage_of
from evisynth.tabular.files import FilePath
from evisynth.workflows.screening.duplicates import regroup
from evisynth.workflows.screening.records import lookup, record_ids, screened_review, screener_name

_SAID = ["decision", "reason", "note"]
_COLUMNS = ["record_id", "stage", "screener", *_SAID, "final"]
_IDS = "(select unnest($1::integer[]))"


@dataclass(frozen=True)
class Decided:
    """How many decisions were new, where the records now stand, and what was left out."""

    decisions: int
    records: pd.DataFrame
    remarks: Sequence[str] = ()
    skipped: Sequence[Problem] = ()


def decide(
    store: Store,
    decision: str,
    records: Sequence[str | int],
    *,
    stage: str | None = None,
    screener: str | None = None,
    reason: str | None = None,
    note: str | None = None,
    final: bool = False,
    review: str | None = None,
) -> Decided:
    """Record one screener's decision on records, named by id, DOI or `pmid:NUMBER`. `final` settles a conflict."""
    decision, reason = read_decision(decision), " ".join((reason or "").split())
    named_stage, stage = stage, stage_of(decision, read_stage(stage) if stage else None)
    if (stage, decision) == ("full_text", "exclude") and not reason:
        raise SynthError("A full-text exclusion needs a reason, which the diagram shows. Give --reason.")
    with store.read() as db:
        review = screened_review(db, review)
    with store.write() as db:
        ids = record_ids(db, review, records)
        votes = [Vote(id_, stage, screener_name(screener), decision, reason, note or "", final) for id_ in ids]
        passed = not named_stage and stage == "title_abstract" and standing(db, ids)["stage"].isin(STAGES[2:]).any()
        added = add_decisions(db, review, votes_frame(votes, {id_: id_ for id_ in ids}))
        remarks = ["This is a decision on title and abstract. For one on the full text, give --stage full-text."]
        return Decided(len(added), standing(db, ids), remarks if passed else [])


def decide_from(
    store: Store,
    path: FilePath,
    *,
    stage: str | None = None,
    screener: str | None = None,
    final: bool = False,
    sheet: str | None = None,
    mapping: Mapping[str, str] | None = None,
    codes: Mapping[str, str] | None = None,
    skip_invalid: bool = False,
    review: str | None = None,
) -> Decided:
    """Record the decisions in a sheet, a Rayyan export or one of our own, on records that the review already has."""
    options = VoteOptions(read_stage(stage) if stage else None, screener, codes or {}, mapping or {})
    export = read_export(path, sheet=sheet, options=options)
    if not (export.votes.votes or export.votes.problems or export.parcels):
        raise SynthError(
            f'{export.file} holds no decisions. Fill in a column "decision", or give --map decision=COLUMN.'
        )
    with store.read() as db:
        review = screened_review(db, review)
    with store.write() as db:
        record_of, problems = _find_records(db, review, export)
        votes = [vote._replace(final=vote.final or final) for vote in export.votes.votes if vote.row in record_of]
        problems = sorted(problems + export.votes.problems + _check(votes, record_of), key=lambda each: each.row or 0)
        if problems and not skip_invalid:
            advice = "Correct them, or add --skip-invalid to store the other rows. --code 2=exclude explains a code."
            raise ProblemsError(export.file, problems, advice)
        invalid = {problem.row for problem in problems}
        record_of = {row: record for row, record in record_of.items() if row not in invalid}
        added = unpack_parcels(db, review, export.parcels, record_of)
        regroup(db, review)
        added += len(add_decisions(db, review, votes_frame(votes, record_of)))
        return Decided(added, standing(db, list(record_of.values())), export.votes.remarks, problems)


def _find_records(db: Connection, review: str, export: SearchExport) -> tuple[dict[int, int], list[Problem]]:
    rows = export.records.drop(columns=["fields", "abstract"]).assign(origin=origins(export, ""))
    column = export.mapping.get("source_id", "")
    theirs = db.column("select mapping ->> 'source_id' from search where review = ?", [review])
    # "record_id" means our id, unless the user's own file numbered its records under that name.
    if (
        "record_id" not in export.mapping
        and column.casefold().replace(" ", "_") == "record_id"
        and column not in theirs
    ):
        rows = rows.assign(record_id=rows["source_id"], source_id="")
    wanted = {vote.row for vote in export.votes.votes} | export.parcels.keys()
    records, record_of, problems = lookup(db, review), {}, []
    for row in rows_of(rows[rows["source_row"].isin(wanted)]):
        try:
            record_of[row["source_row"]] = records.matching(row)
        except SynthError as error:
            problems.append(Problem(row["source_row"], None, str(error)[0].lower() + str(error)[1:].rstrip(".")))
    return record_of, problems


def _check(votes: list[Vote], record_of: Mapping[int, int]) -> list[Problem]:
    problems = []
    first: dict[tuple[object, ...], Vote] = {}
    reasoned = {vote.row for vote in votes if vote.reason or (vote.final and vote.decision != "exclude")}
    for vote in votes:
        if (vote.stage, vote.decision) == ("full_text", "exclude") and vote.row not in reasoned:
            problems.append(Problem(vote.row, None, "a full-text exclusion needs a reason"))
        earlier = first.setdefault((record_of[vote.row], vote.stage, vote.final or vote.screener), vote)
        if earlier.decision != vote.decision:
            message = f"rows {earlier.row} and {vote.row} give one screener two decisions on one record"
            problems += [Problem(row, None, message) for row in (earlier.row, vote.row)]
    return list(dict.fromkeys(problems))


def votes_frame(votes: Sequence[Vote], record_of: Mapping[int, int]) -> pd.DataFrame:
    rows = [(record_of[vote.row], *vote[1:]) for vote in votes if vote.row in record_of]
    return pd.DataFrame(rows, columns=_COLUMNS)


def add_decisions(db: Connection, review: str, votes: pd.DataFrame, *, imported: bool = False) -> list[int]:
    """Store the votes that change something, and return their ids.

    An imported vote is compared with the last import's, so that an old file never takes back a newer decision.
    """
    if votes.empty:
        return []
    votes = _respelt(db, review, votes).assign(who=lambda frame: frame["screener"].mask(frame["final"], ""))
    key = ["record_id", "stage", "who"]
    votes = votes.drop_duplicates(key, keep="last")
    earlier = db.frame(
        f"""with placed as (select record_id, coalesce(cluster_id, record_id) as cluster_id
                            from record left join duplicate using (record_id))
            select record_id, cluster_id, stage, case when final then '' else screener end as who, decision,
                   coalesce(reason, '') as reason, coalesce(note, '') as note
            from decision join placed using (record_id) where undone_at is null and (imported or not $2)
            and cluster_id in (select cluster_id from placed where record_id in {_IDS}) order by decision_id""",
        [ids := _ids(votes["record_id"]), imported],
    ).drop_duplicates(key, keep="last")
    if not imported:
        # A new answer also replaces the one that this screener gave on a duplicate.
        earlier = earlier[earlier["decision"] != UNDECIDED]
        clusters = dict(db.rows(f"select record_id, cluster_id from duplicate where record_id in {_IDS}", [ids]).values)
        placed = votes.assign(cluster_id=[clusters.get(id_, id_) for id_ in votes["record_id"]])
        copies = placed.drop(columns="record_id").merge(earlier[[*key, "cluster_id"]], on=["cluster_id", *key[1:]])
        votes = pd.concat([votes, copies[votes.columns]]).drop_duplicates(key)
    before = {tuple(row[:3]): row[3:] for row in earlier[key + _SAID].to_numpy().tolist()}
    changed = [
        before.get(tuple(row[:3]), [UNDECIDED, "", ""]) != row[3:] for row in votes[key + _SAID].to_numpy().tolist()
    ]
    return _insert(db, review, votes.loc[changed, _COLUMNS].assign(decided_at=now()), imported)


def _ids(ids: Iterable[int]) -> str:
    """A list as text, which DuckDB takes far more quickly than a long Python list."""
    return f"[{','.join(map(str, ids))}]"


def _respelt(db: Connection, review: str, votes: pd.DataFrame) -> pd.DataFrame:
    """Reasons, and screeners' names, that differ only in case or punctuation are one."""
    stored = "select distinct {0} from decision where review = ? and {0} is not null and undone_at is null"
    return votes.assign(
        **{name: unified(votes[name], db.column(stored.format(name), [review])) for name in ("screener", "reason")}
    )


def _insert(db: Connection, review: str, votes: pd.DataFrame, imported: bool) -> list[int]:
    ids = range(first := db.next_id("decision", "decision_id"), first + len(votes))
    blanks = {name: votes[name].where(votes[name] != "") for name in ("reason", "note")}
    db.insert("decision", votes.assign(**blanks, decision_id=ids, review=review, imported=imported))
    return list(ids)


def unpack_parcels(db: Connection, review: str, parcels: Mapping[int, Parcel], record_of: Mapping[int, int]) -> int:
    """Store what exported records carry and the review lacks, and return the number of decisions."""
    carried = [(record_of[row], parcel) for row, parcel in parcels.items() if row in record_of]
    if not carried:
        return 0
    id_of = dict(db.rows("select origin, record_id from record where review = ?", [review]).values)
    for table, part, columns, key in [
        ("duplicate_link", "links", ["doubtful", "reason"], []),
        ("duplicate_ruling", "rulings", ["same", "screener", "decided_at"], ["decided_at"]),
    ]:
        rows = [
            (*sorted((record, id_of[origin])), *rest)
            for record, parcel in carried
            for origin, *rest in parcel[part]
            if id_of.get(origin, record) != record
        ]
        pairs = _unstored(
            db, table, pd.DataFrame(rows, columns=["record_id", "other_id", *columns]), ["other_id", *key]
        )
        ids = {"ruling_id": range(first := db.next_id(table, "ruling_id"), first + len(pairs))} if key else {}
        db.insert(table, pairs.assign(review=review, **ids))
    studies = pd.DataFrame([(record, parcel["study"]) for record, parcel in carried], columns=["record_id", "label"])
    db.insert("report_study", _unstored(db, "report_study", studies[studies["label"] != ""], []).assign(review=review))

    # Only what is newer than a screener's last word here, so that an old export takes nothing back.
    clusters = dict(db.rows("select record_id, cluster_id from duplicate where review = ?", [review]).values)
    latest = db.rows(
        "select (cluster_id, stage, screener, final), max(decided_at) from decisions where review = ? group by 1",
        [review],
    )
    last_word = dict(latest.values)
    rows = [
        (record, stage, screener, *said, final, time)
        for record, parcel in carried
        for stage, screener, *said, final, time in parcel["decisions"]
        if (last := last_word.get((clusters.get(record, record), stage, screener, final))) is None or time > last
    ]
    votes = pd.DataFrame(rows, columns=[*_COLUMNS, "decided_at"]).sort_values("decided_at", kind="stable")
    return len(_insert(db, review, _respelt(db, review, votes), imported=True)) if rows else 0


def _unstored(db: Connection, table: str, rows: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    key = ["record_id", *key]
    stored = set(db.rows(f"select {', '.join(key)} from {table}").values)
    rows = rows.drop_duplicates(key)
    return rows.loc[[values not in stored for values in rows[key].itertuples(index=False, name=None)]]


def assign_study(
    store: Store, study: str | None, records: Sequence[str | int], *, review: str | None = None
) -> Decided:
    """Say that reports belong to the study with this label. None makes each a study of its own again."""
    with store.read() as db:
        review = screened_review(db, review)
    with store.write() as db:
        ids = record_ids(db, review, records)
        db.execute(
            """delete from report_study where record_id in (select record_id from records where cluster_id in (
                   select cluster_id from records where record_id in (select unnest(?))))""",
            [ids],
        )
        if study := " ".join((study or "").split()):
            known = "select label from (from study_label union all by name from report_study) where review = ?"
            label = unified(pd.Series([study]), db.column(known, [review]))[0]
            db.insert("report_study", pd.DataFrame({"record_id": ids, "review": review, "label": label}))
        return Decided(0, standing(db, ids))


def standing(db: Connection, ids: list[int]) -> pd.DataFrame:
    """Where records stand. A duplicate is shown by the record that stands for it."""
    return db.frame(
        """select record_id, status, stage, reason, study, title from records where record_id in (
               select coalesce(cluster_id, record_id) from (select unnest(?::integer[]) as record_id)
               left join duplicate using (record_id))
           order by record_id""",
        [_ids(ids)],
    )
