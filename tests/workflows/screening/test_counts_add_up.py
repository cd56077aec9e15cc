"""Whatever is done to a review, in whatever order, each record is counted once. The records are made up."""

import shutil

from hypothesis import Phase, settings, strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from evisynth import Store, assign_study, decide, deduplicate, import_searches, prisma, remove, rule_duplicates
from evisynth.schema.screening import ARMS, DECISIONS_AT
from evisynth.workflows.screening.session import Session

PICKS = st.lists(st.integers(0, 99), min_size=1, max_size=4)
REPORTS = st.lists(st.integers(0, 5), min_size=2, max_size=6)
SCREENERS = st.sampled_from(["screener-1", "screener-2"])
DECISIONS = [(stage, each) for stage, decisions in DECISIONS_AT.items() for each in (*decisions, "undecided")]


class Review(RuleBasedStateMachine):
    def __init__(self, empty, folder):
        super().__init__()
        self.store, self.folder = Store(shutil.copy(empty, folder)), folder
        self.files, self.imports = {}, 0

    def picked(self, picks):
        ids = self.store.frame("select record_id from record order by 1")["record_id"].tolist()
        return sorted({ids[pick % len(ids)] for pick in picks})

    @initialize(reports=REPORTS)
    def start(self, reports):
        self.search(reports, "database")

    @rule(reports=REPORTS, arm=st.sampled_from(ARMS))
    def search(self, reports, arm):
        self.imports += 1
        path = self.folder / f"search{self.imports}.csv"
        rows = [f"{self.imports}-{place},Report on topic {n},10.5555/{n}" for place, n in enumerate(reports)]
        path.write_text("\n".join(["id,title,doi", *rows]))
        import_searches(self.store, path, path, arm=arm)
        self.files[path] = len(reports)

    @precondition(lambda self: len(self.files) > 1)
    @rule()
    def remove_the_oldest_search(self):
        remove(self.store, str(path := next(iter(self.files))))
        del self.files[path]

    @rule()
    def dedupe(self):
        deduplicate(self.store)

    @rule(picks=PICKS, same=st.booleans())
    def merge_or_split(self, picks, same):
        if len(ids := self.picked(picks)) > 1:
            rule_duplicates(self.store, ids, same=same)

    @rule(picks=PICKS, said=st.sampled_from(DECISIONS), screener=SCREENERS, final=st.booleans(), reason=SCREENERS)
    def decide(self, picks, said, screener, final, reason):
        decide(self.store, said[1], self.picked(picks), stage=said[0], screener=screener, final=final, reason=reason)

    @rule(picks=PICKS)
    def include_as_one_study(self, picks):
        decide(self.store, "include", self.picked(picks), stage="full_text", screener="screener-1")
        assign_study(self.store, "Study A", self.picked(picks))

    @rule(task=st.sampled_from(["title_abstract", "full_text", "conflicts"]), screener=SCREENERS)
    def answer_and_undo(self, task, screener):
        session, before = Session(self.store, task, screener=screener), prisma(self.store)
        if session.question:
            session.answer("retrieved" if session.question.stage == "retrieval" else "exclude", "A reason")
            session.undo()
            assert prisma(self.store).equals(before)

    @invariant()
    def counts_add_up(self):
        counts = prisma(self.store).groupby("box")["n"].sum().to_dict()

        def n(boxes):
            return sum(counts.get(box, 0) for box in boxes.split())

        main, other = (
            n("database_results register_results"),
            n("website_results organisation_results citations_results"),
        )
        assert main + other == sum(self.files.values())
        assert main == n("database_specific_results register_specific_results")
        assert main == n("duplicates excluded_automatic excluded_other records_screened")
        assert other == n("other_repeated other_not_sought other_records_pending other_sought_reports")
        assert n("records_screened") == n("records_excluded records_pending dbr_sought_reports")
        included = 0
        for arm in ("dbr", "other"):
            assert n(f"{arm}_sought_reports") == n(f"{arm}_notretrieved_reports {arm}_retrieval_pending {arm}_assessed")
            assert n(f"{arm}_excluded") == n(f"{arm}_reasons")
            included += n(f"{arm}_assessed") - n(f"{arm}_excluded {arm}_assessment_pending")
        assert included == n("new_reports") >= n("new_studies") >= min(included, 1)


def test_the_counts_add_up_after_any_sequence_of_imports_merges_undos_and_decisions(store, tmp_path_factory):
    with store.write():
        pass
    run_state_machine_as_test(
        lambda: Review(store.path, tmp_path_factory.mktemp("review")),
        settings=settings(max_examples=4, stateful_step_count=10, phases=[Phase.generate]),
    )
