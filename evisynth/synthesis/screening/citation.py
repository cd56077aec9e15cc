"""A record reduced to the evidence that deduplication weighs, and how each piece of it compares."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from rapidfuzz import fuzz

from evisynth.synthesis.screening.fields import find_doi
from evisynth.synthesis.screening.titles import FILLER, NOT_NAMES, Title, plain, read_title, words

_NUMBER = re.compile(r"\d{1,18}")
_INITIALS = re.compile(r"\b[A-Z]{1,3}\b")
_WITHIN_NAME = re.compile("['’?\ufffd]")  # an apostrophe, or what a lost accent left behind
_JOURNAL_TAIL = re.compile(r"(?<=\w)\.?\s*(?:[:(\[=]|/ |\.\s*conference\b).*")
_PAGES = re.compile(r"([a-z]{0,6})\.? ?(\d{1,18})([a-z]?)(?:\s*[-‐‑–—]+\s*[a-z]{0,6}(\d{1,18}))?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_SEASONS = ["spr", "sum", "aut", "fal", "win"]
# What a spreadsheet makes of "1-10". Which number was the day cannot be told.
_DATE = re.compile(rf"\b(?:{'|'.join(_MONTHS)})\b|\d+[-/]\d+[-/]\d+")
_MEETING = re.compile(r"conference[: ]|conference$|meeting|congress|abstract|poster")
_SUPPLEMENT = re.compile(r"sup|\bs\d|abstract|meeting")
_NOTICE = re.compile(r"errat|correction|retraction|comment|letter")
_NOTICE_IN_TITLE = re.compile(r"[\[(](?:letter|editorial|news)[\])]|^(?:letter|editorial):", re.IGNORECASE)
_PREPRINT = re.compile(r"rxiv|preprint|research square|ssrn")


class Fit(Enum):
    """How one piece of evidence compares between two records."""

    SAME = auto()
    NEAR = auto()
    UNKNOWN = auto()
    DIFFERENT = auto()


@dataclass(frozen=True, slots=True)
class Citation:
    """Equal where two records give the same evidence. A number that is not given is 0."""

    title: Title
    names: tuple[str, ...]
    journal: tuple[str, ...]
    year: int
    volume: int
    issue: int  # negative where a month or a season names it
    first_page: int
    last_page: int
    doi: str
    pmid: str
    meeting: bool  # marked as a conference abstract, or printed in a supplement
    notice: bool  # typed as a correction, letter or comment, whatever its title says
    preprint: bool
    abstract: str = field(repr=False)

    @property
    def lead(self) -> str:
        return self.names[0] if self.names else ""

    @property
    def span(self) -> int:
        """How many pages follow the first."""
        return max(self.last_page - self.first_page, 0)


def read_citation(record: Any) -> Citation:
    """From a row whose fields are all text."""
    volume = _number(record.volume)
    first_page, last_page, lettered = _read_pages(record.pages)
    issue = _read_issue(record.issue.casefold())
    if issue == first_page > 20 or (not first_page and "no pagination" in record.volume):
        first_page, issue = issue, 0  # reference managers put an article's number under "issue"
    kind, journal = record.publication_type.casefold(), record.journal.casefold()
    meeting = (
        lettered
        or _MEETING.search(kind)
        or _MEETING.search(journal)
        or _SUPPLEMENT.search(f"{record.volume} {record.issue}".casefold())
        or "[abstract" in record.title.casefold()
    )
    return Citation(
        title=read_title(record.title),
        names=read_names(record.authors),
        journal=_read_journal(record.journal),
        year=_number(record.year),
        volume=volume,
        issue=issue,
        first_page=first_page,
        last_page=last_page,
        doi=find_doi(record.doi),
        pmid=record.pmid,
        meeting=bool(meeting),
        notice=bool(_NOTICE.search(kind) or _NOTICE_IN_TITLE.search(record.title)),
        preprint=bool(_PREPRINT.search(f"{kind} {journal}")),
        abstract=record.abstract,
    )


def read_names(authors: str) -> tuple[str, ...]:
    """The words of an author list that can identify someone, however the list is punctuated.

    >>> read_names("van Dijk AB, Müller K.Li, Wei and O'Neil, J.")
    ('dijk', 'muller', 'li', 'wei', 'oneil')
    """
    authors = _WITHIN_NAME.sub("", authors[:300])
    if not authors.isupper():
        authors = _INITIALS.sub(" ", authors)
    names = words(plain(authors))
    return tuple(name for name in names if len(name) > 1 and name not in NOT_NAMES and not name.isdigit())[:20]


def _number(text: str) -> int:
    found = _NUMBER.search(text)
    return int(found[0]) if found else 0


def _read_issue(issue: str) -> int:
    if issue[:3] in _MONTHS + _SEASONS and not _NUMBER.search(issue):
        return -1 - (_MONTHS + _SEASONS).index(issue[:3])
    return 0 if _DATE.search(issue) else _number(issue)


def _read_pages(pages: str) -> tuple[int, int, bool]:
    """First page, last page, and whether they are lettered as a meeting's abstracts are.

    >>> _read_pages("1528-35"), _read_pages("S12"), _read_pages("01-Oct")
    ((1528, 1535, False), (12, 0, True), (0, 0, False))
    """
    pages = pages.casefold()
    found = None if _DATE.search(pages) else _PAGES.search(pages)
    if not found:
        return 0, 0, False
    prefix, first, suffix, last = found.groups("")
    last = first[: max(len(first) - len(last), 0)] + last if last else "0"
    return int(first), int(last), prefix in ("s", "a") or suffix in ("s", "a")


@lru_cache(maxsize=20_000)
def _read_journal(journal: str) -> tuple[str, ...]:
    return tuple(word for word in words(_JOURNAL_TAIL.sub("", plain(journal[:300]))) if word not in FILLER)


def names_meeting(journal: tuple[str, ...]) -> bool:
    return not {"congress", "conference", "meeting", "symposium"}.isdisjoint(journal)


def compare_numbers(first: int | str, second: int | str) -> Fit:
    if not first or not second:
        return Fit.UNKNOWN
    return Fit.SAME if first == second else Fit.DIFFERENT


def compare_authors(first: Citation, second: Citation) -> Fit:
    """SAME needs the first author and most of the others; NEAR needs one of the two."""
    if not first.names or not second.names:
        return Fit.UNKNOWN
    leads = first.lead in second.names[:2] or second.lead in first.names[:2] or fuzz.ratio(first.lead, second.lead) > 82
    # One list may be cut short or have given names, so it is enough that either's start is found in the other.
    shares = []
    for ours, theirs in ((first.names[:6], second.names), (second.names[:6], first.names)):
        found = sum(name in theirs for name in ours[1:]) + (leads or ours[0] in theirs)
        shares.append(found / len(ours) if leads or found > 1 else 0)
    most = max(shares) >= 0.5
    return Fit.SAME if leads and most else Fit.NEAR if leads or most else Fit.DIFFERENT


@lru_cache(maxsize=20_000)
def compare_journals(first: tuple[str, ...], second: tuple[str, ...]) -> Fit:
    """SAME for a name and its abbreviation. NEAR where one name goes on, as "Blood Advances" does from "Blood"."""
    if not first or not second:
        return Fit.UNKNOWN
    short, long = sorted((first, second), key=len)
    if "".join(short) in ("".join(long), "".join(word[0] for word in long)):
        return Fit.SAME
    if all(_abbreviates(*sorted(pair, key=len)) for pair in zip(short, long, strict=False)):
        return Fit.SAME if len(short) == len(long) else Fit.NEAR
    return Fit.DIFFERENT


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def compare_pages(first: Citation, second: Citation) -> Fit:
    """NEAR for ranges that lie on the same pages with one end mistyped."""
    fit = compare_numbers(first.first_page, second.first_page)
    if fit is not Fit.DIFFERENT:
        return fit
    low, high = sorted((first, second), key=lambda citation: citation.first_page)
    if high.volume and not low.volume and low.first_page < 10:
        return Fit.UNKNOWN  # an article that is online ahead of its issue has no pages of its own yet
    if low.first_page == 1 and low.span and not high.last_page:
        return Fit.UNKNOWN  # one database gives "1-15" where another gives the article's number
    same_end = low.last_page == high.last_page != high.first_page
    overlap = high.span >= 2 and low.last_page - high.first_page >= 2
    return Fit.NEAR if low.span >= 2 and (same_end or overlap) else Fit.DIFFERENT


def compare_abstracts(first: Citation, second: Citation) -> Fit:
    if min(len(first.abstract), len(second.abstract)) < 100:
        return Fit.UNKNOWN
    ours, theirs = (set(words(plain(citation.abstract))) - FILLER for citation in (first, second))
    shared = len(ours & theirs) / max(min(len(ours), len(theirs)), 1)
    return Fit.SAME if shared > 0.9 else Fit.NEAR if shared > 0.6 else Fit.DIFFERENT
