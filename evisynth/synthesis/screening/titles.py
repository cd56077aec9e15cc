"""What a title says once each database's habits are taken off it, and how two titles differ."""

import html
import re
import tomllib
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Indel

from evisynth.data import DATA

_WORDS = tomllib.loads((DATA / "screening_words.toml").read_text(encoding="utf-8"))
FILLER = frozenset(_WORDS["filler"])
NOT_NAMES = frozenset(_WORDS["not_names"])
_DISTINGUISHING = frozenset(_WORDS["distinguishing"])
_COLUMN = frozenset(_WORDS["column"])
_CONTRASTS = sorted(_WORDS["contrasts"], key=len, reverse=True)

_SPELT_OUT = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower()} " for code in range(ord("α"), ord("ω") + 1)
} | str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_MARKUP = re.compile(r"</?(?:sup|sub|inf|i|b|em|strong|scp|span|italic|bold)\b[^<>]{0,80}>")
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_BRITISH = re.compile(r"[ao](?=e)|(?<=\wo)u(?=r)")

# A database's note that some other item corrects or discusses this one. It does not make this one a correction.
_POINTER = re.compile(
    r"[\[(]\s*(?:published )?(?:errat(?:um|a)|corrections?|retraction|comments?) (?:appears? )?in\b.*"
    r"|[\[(]\s*retracted(?: article)?\b.*|^retracted(?: article)?\s*:|\[see comments?\]|\[corrected\]"
)
_ORIGINAL_TITLE = re.compile(r"<original>.*|(?<=\])\s*(?:la|to): .*")
_TRAILING_NOTE = re.compile(r"(?<=\S)[\s.,;]*\[[^\[\]]{0,400}\][\s.]*$")
_CUT_SHORT = re.compile(r"(?<=\S) \([^)]*$")
_CITED_ARTICLE = re.compile(r"\(vol\.? \w+, pg\.? \w+, \d{4}\)|\([^()]{3,120}\(\d{4}\) \d.{0,200}\)\W*$")
_ENDS = r"(?:^\W*(?:{0})\s*(?:[:.\]\"“'‘–—]|- |$)|(?:[:.?(\[–—]|- )\s*(?:{0})\W*$)"
_KINDS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "retraction": r"^\W*(?:retraction|withdrawal)(?: note| notice)?(?: to| for)?\s*(?:[:.]|$)|^notice of retraction"
        r"|\(retraction of\b|expression of concern",
        "correction": r"\b(?:erratum|errata|corrigendum|corrigenda)\b|^\W*correction (?:to|for)\b|"
        + _ENDS.format("(?:author |publisher |authors' )?corrections?(?: notice)?"),
        "reply": r"\b(?:reply|replies|rejoinder|rebuttal)\b|\bauthors?'?s? respon|^\W*(?:in )?response to (?:the )?"
        r"(?:letter|comment|[\"“'‘])|" + _ENDS.format("(?:in )?response(?: to)?"),
        "comment": r"^\W*(?:editorial |invited )?comment(?:s|ary)? (?:on|to|regarding)\b|^\W*re\s*:"
        r"|^\W*letter (?:to the editor|regarding|by|in response)\b|"
        + _ENDS.format("(?:editorial |invited )?comment(?:s|ary)?|discussion"),
    }.items()
}
_LEADING_KIND = re.compile(r"^\W*(?:author |publisher )?(?:erratum|corrigendum|correction)(?: to| for)?\W+(?=\w)")
_MAY_HAVE_KIND = re.compile(
    r"retract|withdraw|concern|errat|corr[ie]|repl[yi]|rejoin|rebut|respon|comment|re\s*:|letter|disc"
)


class Likeness(IntEnum):
    """How near two titles are, from far to near."""

    DIFFERENT = 0
    REWORDED = 1
    EXTENDED = 2
    RESPELT = 3
    SAME = 4


@dataclass(frozen=True, slots=True)
class Title:
    text: str  # the meaningful words, one space apart
    letters: str  # the same without spaces, since databases hyphenate and split words in their own ways
    kind: str  # correction, retraction, reply or comment; empty for the article itself
    generic: bool  # so short or so like a column's name that many items bear it
    translated: bool


def plain(text: str) -> str:
    """Lower case, without markup or accents, and with Greek letters spelt out.

    >>> plain("TNF-α in <i>Müller</i> cells").split()
    ['tnf-', 'alpha', 'in', 'muller', 'cells']
    """
    text = _MARKUP.sub("", html.unescape(text).casefold())
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)).translate(_SPELT_OUT)


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def read_title(title: str) -> Title:
    """
    >>> read_title("[Haemolytic anaemia: part II]. [Review] [12 refs]").text
    'hemolytic anemia part 2'
    """
    text = _POINTER.sub("", plain(title[:1000]).strip(' "'))
    text, cited = _CITED_ARTICLE.subn("", text)
    kinds = _KINDS.items() if _MAY_HAVE_KIND.search(text) else ()
    kind = next((name for name, pattern in kinds if pattern.search(text)), "correction" if cited else "")
    text, notes = _ORIGINAL_TITLE.subn("", _CUT_SHORT.sub("", text) if kind else text)
    while "[" in text and (note := _TRAILING_NOTE.search(text)) and not _DISTINGUISHING & set(words(note[0])):
        text, notes = text[: note.start()], notes + 1
    found = words(_LEADING_KIND.sub("", text) if kind else text)
    # A closing "A" is a name, as in "hepatitis A" or "part A", and no article.
    kept = [_WORDS["numerals"].get(word, word) for word in found[:-1] if word not in FILLER]
    kept += [_WORDS["numerals"].get(word, word) for word in found[-1:]]
    spaced = _BRITISH.sub("", " ".join(kept)).replace("z", "s")
    letters = spaced.replace(" ", "")
    generic = len(letters) < 18 or (len(kept) < 3 and letters.isascii()) or (len(kept) < 9 and bool(_COLUMN & {*kept}))
    return Title(spaced, letters, kind, generic, translated=bool(notes) or text.startswith("["))


def compare_titles(first: Title, second: Title) -> Likeness:
    """
    >>> compare_titles(read_title("Risk of hypertension in men"), read_title("Risk of hypotension in men")).name
    'REWORDED'
    """
    if not first.letters or not second.letters:
        return Likeness.DIFFERENT
    if first.letters == second.letters:
        return Likeness.SAME
    short, long = sorted((first.letters, second.letters), key=len)
    if len(short) >= 18 and (long.startswith(short) or long.endswith(short)):
        return Likeness.EXTENDED
    if fuzz.ratio(short, long, score_cutoff=90) and all(_is_slip(*change) for change in _changes(first, second)):
        return Likeness.RESPELT
    similar = fuzz.token_set_ratio(first.text, second.text, score_cutoff=72)
    return Likeness.REWORDED if similar else Likeness.DIFFERENT


def name_different_reports(first: Title, second: Title) -> bool:
    """Whether like titles differ in a number, a part or a word such as "validation"."""
    if first.letters == second.letters:
        return False
    short, long = sorted((first.text, second.text), key=len)
    if long[:-1] == f"{short} " and long[-1].isdigit():  # a sequel, such as "... II"
        return True
    for ours, theirs in _changes(first, second):
        if _is_slip(ours, theirs):
            continue
        if _DISTINGUISHING & ({*ours} ^ {*theirs}):
            return True
        if ours and theirs and all(word.isdigit() or len(word) == 1 for word in (*ours, *theirs)):
            return True
        our_numbers, their_numbers = ({*filter(str.isdigit, run)} for run in (ours, theirs))
        if our_numbers and their_numbers and our_numbers.isdisjoint(their_numbers):
            return True
    return False


def _changes(first: Title, second: Title) -> list[tuple[list[str], list[str]]]:
    """The runs of words in which two titles differ."""
    ours, theirs = first.text.split(), second.text.split()
    changes = []
    our_end = their_end = 0
    for block in Indel.opcodes(ours, theirs).as_matching_blocks():
        if block.a > our_end or block.b > their_end:
            changes.append((ours[our_end : block.a], theirs[their_end : block.b]))
        our_end, their_end = block.a + block.size, block.b + block.size
    return changes


def _is_slip(ours: list[str], theirs: list[str]) -> bool:
    """Whether two runs of words differ by no more than a typing slip."""
    if "".join(ours) == "".join(theirs):
        return True
    if len(ours) == len(theirs) > 1:
        return all(_is_slip([our], [their]) for our, their in zip(ours, theirs, strict=True))
    short, long = sorted(("".join(ours), "".join(theirs)), key=len)
    if len(short) < 5 or re.sub(r"\D", "", short) != re.sub(r"\D", "", long):
        return False
    if long.endswith(short) and long.removesuffix(short) in _WORDS["negations"]:
        return False
    prefixes = {next((prefix for prefix in _CONTRASTS if word.startswith(prefix)), "") for word in (short, long)}
    return len(prefixes - {""}) < 2 and OSA.distance(short, long) <= 1
