"""One screener's sitting: a queue of questions, each answer to which is saved at once and can be undone."""

from dataclasses import dataclass
from typing import Any

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import SynthError
from evisynth.schema.clock import now
from evisynth.synthesis.extraction.labels import spelling_key
from evisynth.synthesis.screening.fields import FIELDS
from evisynth.synthesis.screening.votes import Vote, read_stage, stage_of
from evisynth.workflows.screening.decisions import add_decisions, votes_frame
from evisynth.workflows.screening.duplicates import add_rulings, doubtful_pairs, regroup
from evisynth.workflows.screening.records import screened_review, screener_name
from evisynth.workflows.screening.status import conflicts

DUPLICATES, CONFLICTS = "duplicates", "conflicts"


@dataclass(frozen=True)
class Question:
    stage: str  # or DUPLICATES, for a pair
    records: tuple[int, ...]
    context: str = ""  # why a pair is doubtful, or what the screeners said


class Session:
    """`task` is a stage, `duplicates` or `conflicts`. With `pending`, records that others have decided are left out."""

    def __init__(
        self, store: Store, task: str, *, screener: str | None = None, pending: bool = False, review: str | None = None
    ) -> None:
        self.store, self.screener, self.final = store, screener_name(screener), task == CONFLICTS
        with store.read() as db:
            self.review = screened_review(db, review)
            if task == DUPLICATES:
                pairs = doubtful_pairs(db, self.review).to_numpy().tolist()
                self.questions = [Question(task, (one, other), reason) for one, other, reason, *_ in pairs]
            elif task == CONFLICTS:
                disputed = conflicts(db, self.review).to_numpy().tolist()
                self.questions = [Question(stage, (record,), said) for record, stage, _, said, _ in disputed]
            else:
                self.questions = self._undecided(db, read_stage(task), pending)
        store.check_writable()
        self.place = 0
        self._steps: list[
            tuple[str, list[int]] | None
        ] = []  # the table and ids that each answer wrote; None for a skip

    def _undecided(self, db: Connection, stage: str, pending: bool) -> list[Question]:
        """The screener's own "maybe" comes round again, last."""
        names = db.column("select distinct screener from decision where review = ?", [self.review])
        self.screener = next(
            (name for name in names if spelling_key(name) == spelling_key(self.screener)), self.screener
        )
        reached = {
            "title_abstract": "status not in ('duplicate', 'removed')",
            "retrieval": "stage = 'retrieval' and status = 'awaiting_full_text'",
            "full_text": "stage in ('retrieval', 'full_text') and status <> 'not_retrieved'",
        }[stage]
        ids = db.column(
            f"""with answered as (
                    select cluster_id, bool_and(decision = 'maybe' and not final) as maybe from decisions
                    where standing and stage = ? and (final or screener = ?) group by cluster_id)
                select record_id from records left join answered using (cluster_id)
                where review = ? and {reached} and coalesce(maybe, true)
                and (not ? or status in ('pending', 'awaiting_full_text') and (stage = 'title_abstract') = ?)
                order by maybe nulls first, record_id""",
            [stage, self.screener, self.review, pending, stage == "title_abstract"],
        )
        return [Question(stage, (record_id,)) for record_id in ids]

    @property
    def question(self) -> Question | None:
        return self.questions[self.place] if self.place < len(self.questions) else None

    @property
    def answered(self) -> int:
        return sum(step is not None for step in self._steps)

    def shown(self, question: Question) -> list[dict[Any, Any]]:
        """The question's records. One that is screened borrows what it lacks from its duplicates."""
        with self.store.read() as db:
            ids = list(question.records)
            if question.stage != DUPLICATES:
                ids += db.column("select record_id from duplicate where cluster_id = ?", ids)
            # One query a record goes by the key, and so reads no other record's text.
            query = f"select record_id, source, {', '.join(FIELDS)} from record where record_id = ?"
            found = [db.rows(query, [record_id]) for record_id in ids]
        records = [dict(zip(rows.columns, row, strict=True)) for rows in found for row in rows.values]
        if len(records) < len(ids):
            raise SynthError("A search was removed meanwhile. Your answers are saved; start again.")
        if question.stage != DUPLICATES:
            records = [{name: next(filter(None, (each[name] for each in records)), None) for name in records[0]}]
        return [{name: str(value or "") for name, value in record.items()} for record in records]

    def reasons(self) -> list[str]:
        """The reasons for excluding a full text, in the order of their first use, so that their keys stay put."""
        with self.store.read() as db:
            return db.column(
                """select reason from decision where review = ? and stage = 'full_text' and reason is not null
                   and undone_at is null group by reason order by min(decision_id)""",
                [self.review],
            )

    def answer(self, decision: str, reason: str = "") -> None:
        """`decision` is `duplicate` or `distinct` for a pair."""
        question = self.questions[self.place]
        with self.store.write() as db:
            if question.stage == DUPLICATES:
                ids = add_rulings(db, self.review, [question.records], decision == "duplicate", self.screener)
            else:
                [record], stage = question.records, stage_of(decision, question.stage)
                vote = Vote(record, stage, self.screener, decision, reason, final=self.final)
                ids = add_decisions(db, self.review, votes_frame([vote], {record: record}))
        self._steps.append(("ruling" if question.stage == DUPLICATES else "decision", ids))
        self.place += 1

    def skip(self) -> None:
        self._steps.append(None)
        self.place += 1

    def undo(self) -> bool:
        """Take back the last answer or skip. The history keeps the answer, marked as undone."""
        if not self._steps:
            return False
        if step := self._steps[-1]:
            kind, ids = step
            table = "duplicate_ruling" if kind == "ruling" else kind
            with self.store.write() as db:
                db.execute(
                    f"update {table} set undone_at = ? where {kind}_id in (select unnest(?::integer[]))", [now(), ids]
                )
                if kind == "ruling":
                    regroup(db, self.review)
        self._steps.pop()
        self.place -= 1
        return True
