"""Whether two records describe one report.

A false merge loses a study, and a miss costs a screener a few seconds. So a pair is merged only when something
identifies the report (a DOI, a PMID, a place in a journal, or a full title with its authors and year) and nothing
contradicts it. A pair with evidence on both sides is left to the user.
"""

from enum import IntEnum
from typing import NamedTuple

from evisynth.synthesis.screening.citation import (
    Citation,
    Fit,
    compare_abstracts,
    compare_authors,
    compare_journals,
    compare_numbers,
    compare_pages,
    names_meeting,
)
from evisynth.synthesis.screening.titles import Likeness, compare_titles, name_different_reports

SAME, NEAR, UNKNOWN, DIFFERENT = Fit.SAME, Fit.NEAR, Fit.UNKNOWN, Fit.DIFFERENT

# A journal that pages each issue from 1 seldom gets this far, so a later page is one place in the whole volume.
VOLUME_PAGING = 100


class Strength(IntEnum):
    APART = 0
    DOUBTFUL = 1
    LIKELY = 2  # merged unless either record fits some other report as well
    CERTAIN = 3


class Match(NamedTuple):
    strength: Strength
    reason: str = ""


_APART = Match(Strength.APART)


class Pair:
    """Two records, and how each piece of evidence compares."""

    def __init__(self, first: Citation, second: Citation, *, trust_issues: bool = True) -> None:
        self.first, self.second = first, second
        self.title = compare_titles(first.title, second.title)
        self.generic = first.title.generic or second.title.generic
        self.untitled = not (first.title.letters and second.title.letters)
        self.authors = compare_authors(first, second)
        self.journal = compare_journals(first.journal, second.journal)
        self.doi = compare_numbers(first.doi, second.doi)
        self.pmid = compare_numbers(first.pmid, second.pmid)
        self.volume = compare_numbers(first.volume, second.volume)
        self.pages = compare_pages(first, second)
        self.years_apart = abs(first.year - second.year) if first.year and second.year else None
        self.issue = compare_numbers(first.issue, second.issue) if first.issue * second.issue > 0 else UNKNOWN
        self.same_range = self.pages is SAME and 2 <= first.span == second.span
        one_place = self.pages is SAME and first.first_page > VOLUME_PAGING and (self.same_range or not self.generic)
        low, high = sorted((first.volume, second.volume))
        # No journal leaps so far in a year: the small number is that of a supplement or an issue.
        self.volume_misfiled = 0 < low < min(10, high - 5) and self.years_apart == 0
        if self.volume_misfiled and SAME in (self.pages, self.doi):
            self.volume = self.issue = UNKNOWN
        if self.journal is DIFFERENT and self.volume is SAME and names_meeting(first.journal + second.journal):
            self.journal = NEAR  # one database names the meeting, the other the journal that printed its abstracts
        article_number = first.issue == second.first_page > 20 or second.issue == first.first_page > 20
        excused = one_place or article_number or not (trust_issues or self.generic)
        if bool(low) != bool(high) or (self.issue is DIFFERENT and excused):
            self.issue = UNKNOWN

    def match(self) -> Match:
        found = self._by_identifier() or self._by_place() or self._by_range() or self._by_title()
        if found is None:
            return _APART
        if difference := self._different_report():
            identified = SAME in (self.pmid, self.doi) and self.pages is not DIFFERENT and self.authors is not DIFFERENT
            if identified:
                return _doubt(f"same identifier, but {difference}")
            placed = self.volume is self.pages is self.authors is SAME and not self.generic
            return _doubt(f"same authors and page, but {difference}") if placed else _APART
        if self.pmid is DIFFERENT or (self.doi is DIFFERENT and self.pmid is not SAME):
            alike = self.title >= Likeness.RESPELT and self.pages is SAME and not self.generic
            return _doubt("same title and pages, but different identifiers") if alike else _APART
        return found

    def contradicts(self) -> bool:
        """Whether a third record that resembles both must not join these two."""
        if self.match().strength >= Strength.LIKELY:
            return False
        if DIFFERENT in (self.doi, self.pmid, self.pages) or self._different_report():
            return True
        if DIFFERENT in (self.volume, self.issue) and not self.volume_misfiled:
            return True
        if SAME in (self.doi, self.pmid) or (self.volume is SAME and self.pages is SAME):
            return self.authors is DIFFERENT or self.title <= Likeness.REWORDED
        return (
            DIFFERENT in (self.journal, self.authors)
            or self.title <= Likeness.REWORDED
            or (self.years_apart or 0) > 1
            or bool(self._different_form())
        )

    def _different_report(self) -> str:
        first, second = self.first.title, self.second.title
        if first.kind != second.kind:
            return f"only one is a {first.kind or second.kind}"
        if Likeness.DIFFERENT < self.title < Likeness.SAME and name_different_reports(first, second):
            return "the titles differ in a part, number or kind of study"
        return ""

    def _different_form(self) -> str:
        """Signs of an abstract and its paper, or the like. Databases mark these unevenly."""
        first, second = self.first, self.second
        if first.meeting != second.meeting:
            other = second if first.meeting else first
            as_brief = other.last_page or (self.volume is SAME and other.first_page < 10_000)
            if other.span >= 2 or not (as_brief or compare_abstracts(first, second) is SAME):
                return "only one is a conference abstract"
        if first.preprint != second.preprint:
            return "only one is a preprint"
        if first.notice != second.notice:
            return "only one is a letter, comment or correction"
        return "the abstracts differ" if compare_abstracts(first, second) is DIFFERENT else ""

    def _by_identifier(self) -> Match | None:
        if self.pmid is SAME:
            supported = self.title > Likeness.DIFFERENT or self.authors is SAME or self.untitled
            return _sure("same PMID") if supported else _doubt("same PMID, but different titles and authors")
        if self.doi is not SAME:
            return None
        # All the abstracts of a supplement, or all the letters on one article, may share a DOI.
        elsewhere = DIFFERENT in (self.pages, self.volume, self.issue)
        if self.title >= Likeness.RESPELT:
            if self.authors is DIFFERENT and not (self.same_range and self.first.span > 5):
                return None if self.generic else _doubt("same DOI and title, but different authors")
            if self.generic and elsewhere:
                return None
            if self.pages is DIFFERENT and (self.authors is not SAME or DIFFERENT in (self.volume, self.issue)):
                return _doubt("same DOI and title, but different pages")
            if self.pages is not SAME and DIFFERENT in (self.pages, self.journal) and (form := self._different_form()):
                return _doubt(f"same DOI and title, but {form}")
            return _sure("same DOI and title")
        if self.authors is DIFFERENT or self.pages is DIFFERENT:
            return None
        if self.untitled and not (elsewhere or self.first.meeting or self.second.meeting):
            return Match(Strength.LIKELY, "same DOI; one has no title")
        if self.authors is SAME and not (self.first.meeting or self.second.meeting):
            if self.same_range:
                return _sure("same DOI, authors and pages")
            translated = self.first.title.translated != self.second.title.translated and self.pages is SAME
            if translated or (self.title is Likeness.EXTENDED and max(self.first.span, self.second.span) >= 2):
                return _sure("same DOI and authors")
        return self._by_place() or _doubt("same DOI, but different titles")

    def _by_place(self) -> Match | None:
        """Both records give the same volume and pages."""
        if self.pages not in (SAME, NEAR) or self.volume is DIFFERENT or (self.years_apart or 0) > 1:
            return None
        in_journal = self.journal in (SAME, NEAR)
        if self.volume is UNKNOWN and not (in_journal and self.years_apart == 0):
            return None
        if self.authors is DIFFERENT:
            alike = self.title >= Likeness.RESPELT and self.same_range and not self.generic
            return _doubt("same title and pages, but different authors") if alike else None
        if self.issue is DIFFERENT:
            alike = self.title >= Likeness.RESPELT and not self.generic and self.first.first_page > VOLUME_PAGING
            return _doubt("same title and pages, but different issues") if alike else None
        brief, long = sorted((self.first, self.second), key=lambda each: each.span)
        if brief.meeting and not long.meeting and brief.span < 2 <= long.span:
            alike = self.title >= Likeness.RESPELT
            return _doubt("same title and first page, but only one is a conference abstract") if alike else None
        if self.generic and self.title >= Likeness.RESPELT:
            own_pages = self.same_range and self.first.first_page > VOLUME_PAGING
            return self._column_by_place() if own_pages or (in_journal and self.pages is SAME) else None
        if self.title >= Likeness.RESPELT:
            if in_journal or (self.pages is SAME and self.authors is not UNKNOWN):
                # Two issues may each have a page 5, so without the issue a low page may fit several reports.
                located = self.issue is SAME or self.first.first_page > VOLUME_PAGING
                return Match(Strength.CERTAIN if located else Strength.LIKELY, "same title, volume and pages")
            return _doubt("same title and pages, but different journals")
        if self.authors is UNKNOWN:
            alike = self.same_range and in_journal and (self.title > Likeness.DIFFERENT or self.untitled)
            return _doubt("same journal and page range, but the titles differ") if alike else None
        return self._retitled_by_place()

    def _by_range(self) -> Match | None:
        """Databases number a supplement's volume in their own ways, but a full title and its page range stay."""
        telling = self.title is Likeness.SAME and not self.generic and len(self.first.title.letters) >= 40
        paged = self.same_range and self.first.first_page > 1 and self.issue is not DIFFERENT
        if telling and paged and self.authors is SAME and self.years_apart == 0:
            return Match(Strength.LIKELY, "same title, authors, year and page range")
        return None

    def _column_by_place(self) -> Match:
        located = self.issue is SAME or (self.volume is SAME and self.first.first_page > VOLUME_PAGING)
        if self.authors is SAME and (located or (self.volume is SAME and self.same_range and self.first.span > 3)):
            return _sure("same title, authors, volume and pages")
        if self.authors is UNKNOWN and self.issue is SAME and not self.first.title.kind:
            return Match(Strength.LIKELY, "same title, issue and pages")
        return _doubt("same short title and page")

    def _retitled_by_place(self) -> Match | None:
        """One place under two titles: a subtitle, a translation, or two abstracts by one team on one page."""
        in_journal = self.journal in (SAME, NEAR)
        meeting = self.first.meeting or self.second.meeting
        paged = self.volume is SAME or self.first.first_page > 1
        long_item = paged and max(self.first.span, self.second.span) >= 1 and not meeting
        if self.title is Likeness.EXTENDED and self.authors is SAME and long_item and (in_journal or self.same_range):
            return _sure("same authors, volume and pages; one title is longer")
        # Three pages or more hold one article, unless every article of the journal is paged from 1.
        fills_pages = self.same_range and self.first.first_page > 1 and self.first.span < 60 and self.volume is SAME
        if fills_pages and self.authors is SAME:
            translated = self.first.title.translated or self.second.title.translated
            if (self.title is Likeness.REWORDED and not meeting) or (translated and in_journal):
                return _sure("same authors, volume and page range")
        if self.pages is SAME and (self.title > Likeness.DIFFERENT or (fills_pages and in_journal)):
            return _doubt("same authors and page, but the titles differ")
        return None

    def _by_title(self) -> Match | None:
        """No shared page or identifier: the title has to carry the match."""
        if self.title < Likeness.REWORDED or self.authors is DIFFERENT:
            return None
        if (self.years_apart or 0) > 1 or self.journal is DIFFERENT or self.volume is DIFFERENT:
            return None
        if self.generic:
            in_issue = self.journal is self.volume is self.issue is SAME and self.pages is UNKNOWN
            if self.title < Likeness.SAME or not in_issue or self.first.title.kind:
                return None
            if self.authors is SAME and not self._different_form():
                return Match(Strength.LIKELY, "same title, authors and issue")
            return _doubt("same short title and issue")
        if DIFFERENT in (self.pages, self.issue):
            # In one volume, two single pages may be one item with a mistyped page. A longer one is the later paper.
            brief = max(self.first.span, self.second.span) < 2
            alike = self.title >= Likeness.RESPELT and self.volume is SAME and self.issue is not DIFFERENT
            if alike and (brief or min(self.first.span, self.second.span) >= 2):
                return _doubt("same title and volume, but different pages")
            return None
        if self.title is Likeness.REWORDED:
            close = self.authors is SAME and self.journal is SAME and self.years_apart == 0 and self.volume is UNKNOWN
            return _doubt("same authors, journal and year, and like titles") if close else None
        if self.title is Likeness.EXTENDED:
            return _doubt("one title is the start or end of the other")
        if form := self._different_form():
            return _doubt(f"same title, but {form}")
        in_volume = self.volume is SAME and self.journal is not UNKNOWN
        anonymous = not (self.first.names or self.second.names)
        if anonymous and in_volume and (self.issue is SAME or (self.first.meeting and self.second.meeting)):
            return Match(Strength.LIKELY, "same title, volume and issue")
        one_text = self.title is Likeness.SAME and compare_abstracts(self.first, self.second) is SAME
        if self.authors is not SAME and not (in_volume and self.authors is NEAR) and not one_text:
            return _doubt("same title, but the authors cannot be matched")
        if in_volume:
            return Match(Strength.LIKELY, "same title, authors and volume")
        if self.title is Likeness.RESPELT:  # one letter also parts Iceland from Ireland
            return _doubt("same authors, and nearly the same title")
        early, paper = sorted((self.first, self.second), key=lambda each: each.year)
        unplaced = not (early.volume or early.first_page)
        if early.year < paper.year and unplaced and paper.span >= 2 and self.journal is self.authors is SAME:
            return Match(Strength.LIKELY, "same title, authors and journal; one is ahead of its issue")
        if self.first.year != self.second.year or self.journal is NEAR:
            return _doubt("same title and authors, but the year or journal cannot be matched")
        return Match(Strength.LIKELY, f"same title, {'authors' if self.authors is SAME else 'abstract'} and year")


def _sure(reason: str) -> Match:
    return Match(Strength.CERTAIN, reason)


def _doubt(reason: str) -> Match:
    return Match(Strength.DOUBTFUL, reason)
