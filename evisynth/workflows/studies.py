"""Keeping each study one study, whatever its labels."""

from collections.abc import Sequence

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import SynthError, did_you_mean
from evisynth.synthesis.extraction.labels import author_and_year, likenesses, spelling_key
from evisynth.synthesis.extraction.slips import ENTERED_TWICE, entered_twice


def register_labels(db: Connection, review: str, names: dict[str, str]) -> None:
    """Give each new label a study: that of a label spelt almost alike, else a new one called `names[label]`."""
    stored = db.frame("select label, study_key, settled from study_label where review = ?", [review])
    known = set(stored.label)
    new = [label for label in names if label not in known]
    if not new:
        return
    study_of = dict(
        zip(map(spelling_key, stored.label), zip(stored.study_key, stored.settled, strict=True), strict=True)
    )
    taken = set(db.column("select name from study where review = ?", [review]))
    next_key, labels = db.next_id("study", "study_key"), []
    studies: list[dict[str, object]] = []
    for label in new:
        spelling = spelling_key(label)
        if spelling not in study_of:
            study_of[spelling] = next_key + len(studies), False
            name = _free_name([names[label], label], taken)
            studies.append({"study_key": study_of[spelling][0], "review": review, "name": name})
        labels.append((label, *study_of[spelling]))
    db.insert("study", pd.DataFrame(studies))

    likeness = likenesses([*stored.label, *new])
    everything = pd.DataFrame([*stored.itertuples(index=False, name=None), *labels], columns=stored.columns)
    db.execute("delete from study_label where review = ?", [review])
    db.insert("study_label", everything.assign(review=review, likeness=everything.label.map(likeness)))


def _free_name(choices: list[str], taken: set[str]) -> str:
    name = next((choice for choice in choices if choice not in taken), choices[-1])
    while name in taken:
        name += "′"
    taken.add(name)
    return name


def recheck_repeats(db: Connection, review: str) -> None:
    """Find the results entered twice anew. Any change to a review's rows or studies can make or mend one."""
    results = db.frame(
        """select observation_id, source_id, source_file, source_row, label, study_key, task, model, validation,
                  modality, metric, value, se, ci_low, ci_high, n::double as n, events::double as events
           from observations where review = ?""",
        [review],
    )
    db.execute(
        "delete from slip where kind = ? and source_id in (select source_id from source where review = ?)",
        [ENTERED_TWICE, review],
    )
    slips, first = entered_twice(results), db.next_id("slip", "slip_number")
    db.insert("slip", slips.assign(slip_number=range(first, first + len(slips))))


def list_studies(store: Store, *, review: str | None = None, unsettled: bool = False) -> pd.DataFrame:
    """Each label with its study and, until that is settled, the study that it is proposed to be."""
    with store.read() as db:
        labels = _labels(db, db.review(review)).drop(columns="study_key")
    return labels[labels.proposed_as.notna()].reset_index(drop=True) if unsettled else labels


def _labels(db: Connection, review: str) -> pd.DataFrame:
    return db.frame(
        """select study, label, observations, proposed_as, study_key from study_labels where review = ?
           order by coalesce(proposed_as, study), label""",
        [review],
    )


def _named(labels: pd.DataFrame, typed: str) -> pd.DataFrame:
    """The label that a user means, else all the labels of the study or proposal of that name."""
    for column in ("label", "study", "proposed_as"):
        found = labels[labels[column].map(spelling_key, na_action="ignore") == spelling_key(typed)]
        if len(found):
            return found
    raise SynthError(
        f'No study has the label "{typed}".{did_you_mean(typed, labels.label)} `synth study list` names them.'
    )


def _check_request(labels: Sequence[str], every_proposal: bool) -> None:
    if bool(labels) == every_proposal:
        raise SynthError("Name the labels, or give --all for every proposal that `synth study list --unsettled` shows.")


def merge_studies(
    store: Store,
    labels: Sequence[str] = (),
    *,
    every_proposal: bool = False,
    name: str | None = None,
    review: str | None = None,
) -> pd.DataFrame:
    """Make the labels one study, and return its labels. One label alone accepts the proposal that it is part of."""
    _check_request(labels, every_proposal)
    review = store.review(review)
    with store.write() as db:
        known = _labels(db, review)
        if every_proposal:
            groups = [group for _, group in known.groupby("proposed_as")]
        else:
            groups = [pd.concat([_named(known, label) for label in labels])]
            if len(labels) == 1 and groups[0].proposed_as.notna().any():
                groups = [known[known.proposed_as.isin(groups[0].proposed_as.dropna())]]
            if groups[0].study_key.nunique() < 2 and not name:
                raise SynthError("Those labels are one study already. Name a label of another study too.")
        if name and len(groups) != 1:
            raise SynthError("--name takes one study at a time.")
        taken = set(db.column("select name from study where review = ?", [review]))
        for group in groups:
            _merge(db, review, group, name, taken)
        recheck_repeats(db, review)
        after = _labels(db, review)
    touched = after.study_key[after.label.isin([label for group in groups for label in group.label])]
    return after[after.study_key.isin(touched)].drop(columns="study_key").reset_index(drop=True)


def _merge(db: Connection, review: str, group: pd.DataFrame, name: str | None, taken: set[str]) -> None:
    # Looked up afresh, because the merge of an earlier proposal can have changed the keys.
    keys = db.column(
        "select distinct study_key from study_label where review = ? and label in ?", [review, group.label.tolist()]
    )
    taken -= set(group.study)
    if name in taken:
        raise SynthError(f'Another study is called "{name}" already. Merge with it, or choose another name.')
    main = group[group.observations > 0] if group.observations.any() else group
    chosen = _free_name([name] if name else [*_common_start(main.study.tolist()), main.study.iloc[0]], taken)
    db.execute("update study_label set study_key = ?, settled = true where study_key in ?", [min(keys), keys])
    db.execute("delete from study where study_key in ? and study_key <> ?", [keys, min(keys)])
    db.execute("update study set name = ? where study_key = ?", [chosen, min(keys)])


def _common_start(names: list[str]) -> list[str]:
    """ "Chang 2023" for "Chang 2023 ANH cohort" and "Chang 2023 WMH cohort", if it keeps their author and year."""
    words = []
    for same in zip(*map(str.split, names), strict=False):
        if len(set(same)) > 1:
            break
        words.append(same[0])
    start = " ".join(words).rstrip(",;:- ")
    return [start] if start and author_and_year(start) == author_and_year(names[0]) else []


def split_studies(
    store: Store, labels: Sequence[str] = (), *, every_proposal: bool = False, review: str | None = None
) -> pd.DataFrame:
    """Make each label a study of its own, and return them. That declines a proposal, or undoes a merge."""
    _check_request(labels, every_proposal)
    review = store.review(review)
    with store.write() as db:
        known = _labels(db, review)
        chosen = (
            known[known.proposed_as.notna()] if every_proposal else pd.concat([_named(known, each) for each in labels])
        )
        taken = set(db.column("select name from study where review = ?", [review]))
        for label in [] if every_proposal else chosen.label.unique():
            _detach(db, review, label, taken)
        db.execute(
            "update study_label set settled = true where review = ? and label in ?",
            [review, chosen.label.tolist() or [""]],
        )
        recheck_repeats(db, review)
        after = _labels(db, review)
    return after[after.label.isin(chosen.label)].drop(columns="study_key").reset_index(drop=True)


def _detach(db: Connection, review: str, label: str, taken: set[str]) -> None:
    [(old_key, old_name)] = db.rows(
        "select study_key, name from study_label join study using (study_key) where study.review = ? and label = ?",
        [review, label],
    ).values
    rest = db.column(
        "select label from study_label where study_key = ? and label <> ? order by length(label), label",
        [old_key, label],
    )
    if not rest:
        return
    if old_name == label or len(rest) == 1:
        taken.discard(old_name)
        db.execute("update study set name = ? where study_key = ?", [_free_name(rest[:1], taken), old_key])
    key = db.next_id("study", "study_key")
    db.execute(
        "insert into study (study_key, review, name) values (?, ?, ?)", [key, review, _free_name([label], taken)]
    )
    db.execute("update study_label set study_key = ? where review = ? and label = ?", [key, review, label])
