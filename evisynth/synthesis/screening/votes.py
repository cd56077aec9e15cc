"""Screening decisions as files hold them: in Rayyan's notes, and in the columns of a person's own sheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from evisynth.errors import Problem, SynthError, did_you_mean
from evisynth.schema.screening import DECISIONS_AT, STAGES, UNDECIDED
from evisynth.synthesis.screening.fields import NAMES
from evisynth.tabular.text import header_key

DECISION_FIELDS = ("decision", "final", "screener", "reason", "stage", "note")
UNNAMED = "unnamed"

_MEANING = {header_key(word): decision for decision, words in NAMES["decisions"].items() for word in words}
_STAGE = {header_key(word): stage for stage, words in NAMES["stages"].items() for word in words}
_STAGE_IN_HEADER = re.compile(
    r"\b(?:{})\b".format("|".join(word for words in NAMES["stages"].values() for word in words))
)
_DECISION_WORD = re.compile(
    r"\b(?:decisions?|response|vote|verdict|included?|inclusion|excluded?|screening|screen|result|label)\b"
)
_SCREENER_WORD = re.compile(r"\b(?:reviewer|screener|rater)\b")
_FINAL_WORD = re.compile(r"\b(?:final|consensus|agreed|resolved)\b")
_REASON_WORD = re.compile(r"\b(?:reasons? for exclu\w+|exclusion reasons?|reasons?)\b")
_NOT_A_VOTE = re.compile(r"\b(?:comments?|notes?|date|criteria|reasons?)\b")
_PLAIN_COLUMNS = {
    "screener": ("screener", "reviewer", "rater", "screenedby", "decidedby"),
    "stage": ("stage", "phase", "screeningstage"),
    "note": ("note", "notes", "comment", "comments"),
}
_BLANK = {"", "na", "none", "null", "pending"}

_RAYYAN_VOTES = re.compile(r"RAYYAN-INCLUSION: \{([^{}]*)\}")
_RAYYAN_VOTE = re.compile(r'"([^"]*)"\s*(?:=>|:)\s*"(\w+)"')
_RAYYAN_REASONS = re.compile(r"RAYYAN-EXCLUSION-REASONS: (.*?)(?: \| [A-Z-]+: |$)", re.MULTILINE)


class Vote(NamedTuple):
    row: int
    stage: str
    screener: str
    decision: str
    reason: str = ""
    note: str = ""
    final: bool = False


@dataclass
class Votes:
    """What a file says of its rows, how that was read, and what could not be."""

    votes: list[Vote] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class VoteOptions:
    stage: str | None = None
    screener: str | None = None
    codes: Mapping[str, str] = field(default_factory=dict)  # from a cell's text to a decision
    mapping: Mapping[str, str] = field(default_factory=dict)  # from a field to a column


def read_stage(text: str) -> str:
    stage = _STAGE.get(header_key(text)) or next((name for name in STAGES if header_key(name) == header_key(text)), "")
    if not stage:
        raise SynthError(f'"{text}" is not a stage.{did_you_mean(text, STAGES)} The stages are {", ".join(STAGES)}.')
    return stage


def read_decision(text: str) -> str:
    known = [*dict.fromkeys(decision for decisions in DECISIONS_AT.values() for decision in decisions), UNDECIDED]
    decision = (_MEANING | {header_key(name): name for name in known}).get(header_key(text))
    if not decision:
        raise SynthError(f'"{text}" is not a decision.{did_you_mean(text, known)} Use one of {", ".join(known)}.')
    return decision


def stage_of(decision: str, stage: str | None) -> str:
    """The stage that was named, unless the decision can belong to only one."""
    stages = [name for name, decisions in DECISIONS_AT.items() if decision in decisions]
    if len(stages) == 1:
        return stages[0]
    if stage and stages and stage not in stages:
        raise SynthError(f"The decisions at {stage} are {' and '.join(DECISIONS_AT[stage])}, not {decision}.")
    return stage or "title_abstract"


def rayyan_votes(row: int, notes: str, stage: str | None) -> Iterator[Vote]:
    """Rayyan does not say who gave which reason. The first is counted, and all are kept in the note."""
    found, listed = _RAYYAN_VOTES.search(notes), _RAYYAN_REASONS.search(notes)
    reasons = listed[1].strip() if listed else ""
    for screener, word in _RAYYAN_VOTE.findall(found[1] if found else ""):
        if decision := _MEANING.get(header_key(word)):
            given = reasons if decision == "exclude" else ""
            reason, several, _ = given.partition(",")
            name = screener.strip() or UNNAMED
            yield Vote(row, stage_of(decision, stage), name, decision, reason.strip(), given if several else "")


class _Column(NamedTuple):
    name: str
    screener: str
    stage: str | None
    final: bool


def sheet_votes(cells: pd.DataFrame, options: VoteOptions) -> Votes:
    """Decisions from one column beside a `screener` column, or from one column a screener and a final one."""
    found = Votes()
    columns = _vote_columns(cells, options, found.remarks)
    if not columns:
        return found
    plain = {
        name: options.mapping.get(name)
        or next((column for column in cells.columns if header_key(column) in keys), None)
        for name, keys in _PLAIN_COLUMNS.items()
    }
    reasons = {column: _reason_column(cells, column, options) for column in columns}
    codes = {_code(code): read_decision(meaning) for code, meaning in options.codes.items()}
    meaning = _MEANING | {"?": "maybe"} | (codes or _guess_codes(cells, reasons, found.remarks))
    stages = {column.stage for column in columns} - {None}
    usual_stage = options.stage or (stages.pop() if len(stages) == 1 else None)

    def cell(row: int, column: str | None) -> str:
        text = " ".join(str(cells.at[row, column]).split()) if column else ""
        return "" if header_key(text) in _BLANK else text

    for column in columns:
        # Under "Exclude?", yes means exclude.
        inverted = re.search(r"\bexclude", _spaced(column.name)) and "inclu" not in column.name.casefold()
        for row, text in zip(cells.index, cells[column.name], strict=True):
            key = _code(text)
            if key in _BLANK and key not in codes:
                continue
            decision = meaning.get(key)
            if decision is None:
                found.problems.append(Problem(row, column.name, f'"{text[:40]}" is not a decision'))
                continue
            if inverted and key not in codes and key in ("yes", "y", "true", "1", "no", "n", "false", "0"):
                decision = "exclude" if key in ("yes", "y", "true", "1") else "include"
            try:
                named = column.stage or (read_stage(typed) if (typed := cell(row, plain["stage"])) else usual_stage)
                if named == "retrieval":
                    decision = {"include": "retrieved", "exclude": "not_retrieved"}.get(decision, decision)
                stage = stage_of(decision, named)
            except SynthError as error:
                found.problems.append(Problem(row, plain["stage"] or column.name, str(error).rstrip(".")))
                continue
            screener = column.screener or cell(row, plain["screener"]) or options.screener
            screener = screener or ("consensus" if column.final else UNNAMED)
            reason = cell(row, reasons[column]) if decision not in ("include", "maybe") else ""
            found.votes.append(Vote(row, stage, screener, decision, reason, cell(row, plain["note"]), column.final))
    names, read_at = ", ".join(f'"{column.name}"' for column in columns), {vote.stage for vote in found.votes}
    if read_at:
        found.remarks.append(
            f"Decisions at {' and '.join(filter(read_at.__contains__, STAGES))} were read from {names}."
        )
    return found


def names_decisions(header: str) -> bool:
    return any(word.search(_spaced(header)) for word in (_DECISION_WORD, _SCREENER_WORD, _REASON_WORD))


def _code(text: str) -> str:
    """A cell as it is looked up. A minus sign matters, and a workbook's 1.0 is 1."""
    number = re.fullmatch(r"(-?\d+)(?:[.,]0+)?", text)
    return number[1] if number else header_key(text) or text.strip("-–—. ")


def _spaced(header: str) -> str:
    return " ".join(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z]|\d)", " ", header).casefold().split())


def _describe(header: str) -> _Column:
    """What a name such as "ann_full_text_decision" says: who decided, and at which stage."""
    text = _spaced(header)
    stage = _STAGE_IN_HEADER.search(text)
    rest = _STAGE_IN_HEADER.sub("", text)
    for word in (_REASON_WORD, _DECISION_WORD, _FINAL_WORD, re.compile(r"\b(?:or|y n|yes no|status)\b")):
        rest = word.sub("", rest)
    return _Column(
        header, " ".join(rest.split()), stage and _STAGE[header_key(stage[0])], bool(_FINAL_WORD.search(text))
    )


def _vote_columns(cells: pd.DataFrame, options: VoteOptions, remarks: list[str]) -> list[_Column]:
    mapped = [
        _Column(column, name.partition(".")[2], _describe(column).stage, name == "final")
        for name, column in options.mapping.items()
        if name.partition(".")[0] in ("decision", "final")
    ]
    if mapped:
        return mapped
    columns = []
    for header in cells.columns:
        text, codes = _spaced(header), {_code(value[:40]) for value in cells[header].unique()[:50]} - _BLANK
        if not codes or _NOT_A_VOTE.search(text) or header_key(header) in _PLAIN_COLUMNS["screener"]:
            continue
        understood = any(code in _MEANING or code.lstrip("-").isdigit() for code in codes) and len(codes) < 12
        by_name = any(word.search(text) for word in (_DECISION_WORD, _SCREENER_WORD, _FINAL_WORD))
        by_values = all(code in _MEANING for code in codes) and any(code[:6] in ("includ", "exclud") for code in codes)
        column = _describe(header)
        # "Included in an earlier review?" is a question of its own, and names no screener.
        by_name = by_name and not re.search(r"\b(?:in|of|from|for|with|is|has)\b", column.screener)
        if by_values or (understood and by_name) or re.search(r"\bdecision\b", text):
            columns.append(column)
    named = {column.stage for column in columns if column.screener}
    unclear = [column for column in columns if named and not (column.screener or column.final or column.stage)]
    remarks += [
        f'"{column.name}" names no screener or stage, and was left unread. --map final=COLUMN reads a final decision.'
        for column in unclear
    ]
    return [column for column in columns if column not in unclear]


def _reason_column(cells: pd.DataFrame, votes: _Column, options: VoteOptions) -> str | None:
    """The screener's own column of reasons, else the common one."""
    if "reason" in options.mapping:
        return options.mapping["reason"]
    reasons = [_describe(header) for header in cells.columns if _REASON_WORD.search(_spaced(header))]
    fitting = [
        column
        for column in reasons
        if column.screener in ("", votes.screener) and (not votes.stage or column.stage in (None, votes.stage))
    ]
    best = max(fitting, key=lambda each: (bool(each.screener), each.stage == votes.stage), default=None)
    return best.name if best else None


def _guess_codes(cells: pd.DataFrame, reasons: dict[_Column, str | None], remarks: list[str]) -> dict[str, str]:
    """1 and 0 can mean one thing. Of any other two numbers, the one that has the reasons for exclusion is exclude."""
    numbers = {
        code for column in reasons for code in map(_code, cells[column.name].unique()) if code.lstrip("-").isdigit()
    }
    if numbers <= {"0", "1"}:
        return {"1": "include", "0": "exclude"}
    column, reason = max(reasons.items(), key=lambda pair: pair[0].final)
    if len(numbers) != 2 or reason is None:
        return {}
    with_reason = set(cells.loc[~cells[reason].map(header_key).isin(_BLANK), column.name].map(_code)) & numbers
    if len(with_reason) != 1:
        return {}
    [exclude], [include] = with_reason, numbers - with_reason
    remarks.append(f'{include} was read as include and {exclude} as exclude, since only {exclude} has a "{reason}".')
    return {include: "include", exclude: "exclude"}
