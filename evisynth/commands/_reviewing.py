"""The terminal side of `synth screen review`: one question on the screen, and one key for its answer."""

from __future__ import annotations

import shutil
import string
import sys
import textwrap
from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._keys import QUIT, read_key, read_line, terminal
from evisynth.errors import SynthError
from evisynth.tabular.text import printable

if TYPE_CHECKING:
    from evisynth.workflows.screening.session import Question, Session

_VERDICTS = {"i": "include", "e": "exclude", "m": "maybe"}
_KEYS = {
    "title_abstract": _VERDICTS,
    "retrieval": {"r": "retrieved", "n": "not_retrieved"},
    "full_text": _VERDICTS | {"n": "not_retrieved"},
    "duplicates": {"y": "duplicate", "n": "distinct"},
}
_HEADINGS = {
    "title_abstract": "Title and abstract",
    "retrieval": "Retrieval",
    "full_text": "Full text",
    "duplicates": "One report?",
}
_REASON_KEYS = string.digits[1:] + string.ascii_lowercase.replace("q", "").replace("t", "")


@terminal(by_key=True)
def run(session: Session) -> None:
    message, page = "", 0
    while True:
        question = session.question
        keys = _KEYS[question.stage] if question else {}
        if session.final:
            keys = {key: decision for key, decision in keys.items() if decision != "maybe"}
        _draw(session, question, keys, message, page)
        key = read_key()
        page = page + 1 if key == " " else 0
        try:
            if key == QUIT:
                return
            if key == "u":
                message = "Undone." if session.undo() else "There is nothing to undo."
            elif question and key == "s":
                session.skip()
                message = "Skipped."
            elif question and key in keys:
                message = _answer(session, question, keys[key])
        except SynthError as error:  # such as a store that another process holds: the question stays
            message = f"Not saved. {error}"


def _answer(session: Session, question: Question, decision: str) -> str:
    reason = ""
    if (question.stage, decision) == ("full_text", "exclude") and not (reason := _ask_reason(session.reasons())):
        return "Not saved: an exclusion needs a reason."
    session.answer(decision, reason)
    records = " and ".join(map(str, question.records))
    return f"Saved {records}: {decision.replace('_', ' ')}{f' ({reason})' if reason else ''}."


def _ask_reason(reasons: list[str]) -> str:
    choices = dict(zip(_REASON_KEYS, reasons, strict=False))
    if choices:
        click.echo("\n".join(["", *(f"[{key}] {printable(reason)}" for key, reason in choices.items())]))
        click.echo("[t] type another reason   [q] go back")
        while (key := read_key()) not in (*choices, "t", QUIT):
            pass
        if key != "t":
            return choices.get(key, "")
    click.echo("Reason: ", nl=False)
    return read_line()


def _draw(session: Session, question: Question | None, keys: dict[str, str], message: str, page: int) -> None:
    columns, height = shutil.get_terminal_size()
    width = max(min(columns - 1, 110), 20)

    def wrap(text: str, bold: bool = False) -> list[str]:
        lines = [line for part in printable(text).splitlines() for line in textwrap.wrap(part, width)]
        return [click.style(line, bold=bold) for line in lines]

    choices = [f"[{key}]\xa0{decision.replace('_', chr(0xA0))}" for key, decision in keys.items()]
    body = ["All done."]
    head = []
    if question:
        choices.append("[s]\xa0skip")
        task = _HEADINGS[question.stage] + (", final decision" if session.final else "")
        head = wrap(f"{task}   {session.place + 1:,} of {len(session.questions):,}   {session.screener}")
        head += wrap(question.context)
        records = session.shown(question)
        body = []
        for record in records:
            body += ["", *wrap(record["title"] or "(no title)", bold=True), *wrap(_citation(record, width))]
            abstract = record["abstract"] or "(no abstract)"
            body += ["", *wrap(abstract)] if len(records) == 1 else wrap(textwrap.shorten(abstract, 2 * width - 20))
    foot = ["", *wrap(message), *wrap("   ".join([*choices, "[u]\xa0undo", "[q]\xa0quit"]))]
    room = max(height - len(head) - len(foot) - 2, 3) if sys.stdout.isatty() else len(body)
    pages = -(-len(body) // room)
    start = page % pages * room
    more = [f"[space] page {page % pages + 1} of {pages}"] if pages > 1 else []
    click.clear()
    click.echo("\n".join(head + body[start : start + room] + more + foot).replace("\xa0", " "))


def _citation(record: dict[Any, str], width: int) -> str:
    place = (
        record["volume"] + (record["issue"] and f"({record['issue']})") + (record["pages"] and f":{record['pages']}")
    )
    lines = [
        [textwrap.shorten(record["authors"], width)],
        [record["journal"], record["year"], place, record["publication_type"]],
        [
            f"Record {record['record_id']}",
            record["source"],
            record["doi"] and f"doi:{record['doi']}",
            record["pmid"] and f"PMID {record['pmid']}",
        ],
    ]
    return "\n".join(" · ".join(filter(None, parts)) for parts in lines)
