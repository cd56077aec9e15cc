"""Group the records that describe one report. Nothing here depends on the order or the numbers of the records."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import product

import pandas as pd

from evisynth.synthesis.screening.citation import Citation, read_citation
from evisynth.synthesis.screening.matching import VOLUME_PAGING, Match, Pair, Strength

EVIDENCE = ["title", "authors", "year", "journal", "volume", "issue", "pages", "doi", "pmid", "abstract"]
EVIDENCE += ["publication_type"]
ABSTRACT_LENGTH = 400  # how much of an abstract is compared

# Records that share a key are sorted, and each meets only this many neighbours, so that thousands titled "Editorial"
# cost no more than any others.
_NEIGHBOURS = 12
_COMPARED_PER_GROUP = 12

_Link = tuple[int, int, Match]


def find_duplicates(records: pd.DataFrame) -> pd.DataFrame:
    """Links between the rows of a table that has `record_id` and any of the columns in `EVIDENCE`.

    The result has record_id, other_id, doubtful and reason. The links that are not doubtful join each group once.
    """
    text = records.reindex(columns=EVIDENCE).astype("str").fillna("")
    read = [
        read_citation(row)
        for row in text.assign(abstract=text["abstract"].str[:ABSTRACT_LENGTH]).itertuples(index=False)
    ]
    order = sorted(range(len(read)), key=lambda row: _content_order(read[row]))
    citations = [read[row] for row in order]
    given_ids = records["record_id"].tolist()
    ids = [given_ids[row] for row in order]

    groups = _Groups(citations)
    found = list(groups.matches())
    doubts = groups.join_all([link for link in found if link[2].strength is Strength.CERTAIN])
    clear, ambiguous = groups.unambiguous([link for link in found if link[2].strength is Strength.LIKELY])
    doubts += groups.join_all(clear) + ambiguous
    doubts += [link for link in found if link[2].strength is Strength.DOUBTFUL]

    rows = [
        (*sorted((ids[first], ids[second])), match.strength is Strength.DOUBTFUL, match.reason)
        for first, second, match in groups.links + groups.open_questions(doubts)
    ]
    return pd.DataFrame(sorted(rows), columns=["record_id", "other_id", "doubtful", "reason"]).astype(
        {"doubtful": bool}
    )


def _content_order(citation: Citation) -> tuple[object, ...]:
    place = citation.year, citation.volume, citation.first_page, citation.issue
    return citation.title.letters, citation.lead, place, repr(citation), citation.abstract


def _candidates(citations: dict[Citation, int]) -> list[tuple[int, int]]:
    """The pairs worth comparing: those that share an identifier, a title, an end of one, or a place."""
    keys: list[Callable[[Citation], tuple[Hashable, ...]]] = [
        lambda each: (each.doi,),
        lambda each: (each.pmid,),
        lambda each: (each.title.letters, not each.title.generic or (each.volume, each.first_page)),
        lambda each: (each.title.letters[:18], each.lead, not each.title.generic),
        lambda each: (each.title.letters[-18:], each.lead, not each.title.generic),
        lambda each: (each.volume, each.first_page, each.lead[:3]),
        lambda each: (each.volume, each.first_page, each.title.letters[:8]),
        lambda each: (each.volume, each.first_page, each.span, each.year),
    ]
    pairs: set[tuple[int, int]] = set()
    for key_of in keys:
        blocks = defaultdict(list)
        for citation, index in citations.items():
            if all(key := key_of(citation)):
                blocks[key].append(index)
        for block in blocks.values():
            for place in range(1, len(block)):
                pairs.update((earlier, block[place]) for earlier in block[max(place - _NEIGHBOURS, 0) : place])
    return sorted(pairs)


class _Groups:
    """Groups of records that grow by links, and never take in two records that contradict each other."""

    def __init__(self, citations: list[Citation]) -> None:
        self.citations = citations
        self.group_of = list(range(len(citations)))
        self.members = {index: [index] for index in self.group_of}
        self.links: list[_Link] = []
        self.trust_issues = True

    def matches(self) -> Iterator[_Link]:
        """Exact copies meet only the first of them, which meets the other records."""
        firsts: dict[Citation, int] = {}
        copies = [(firsts.setdefault(citation, index), index) for index, citation in enumerate(self.citations)]
        candidates = sorted(_candidates(firsts) + [(first, copy) for first, copy in copies if first != copy])
        self.trust_issues = self._issues_mostly_agree(candidates)
        for first, second in candidates:
            match = self._pair(first, second).match()
            if match.strength is not Strength.APART:
                yield first, second, match

    def join_all(self, links: list[_Link]) -> list[_Link]:
        """Make each link that contradicts nothing, and return the others as doubts."""
        refused = []
        for link in links:
            first, second, match = link
            if self.group_of[first] == self.group_of[second]:
                continue
            if self._contradict(first, second):
                refused.append(
                    (first, second, Match(Strength.DOUBTFUL, f"{match.reason}, but their duplicates differ"))
                )
            else:
                self._join(link)
        return refused

    def unambiguous(self, links: list[_Link]) -> tuple[list[_Link], list[_Link]]:
        """Set aside the links of a record that fits two different reports, such as an abstract and its paper."""
        fits = defaultdict(set)
        for first, second, _ in links:
            if self.group_of[first] != self.group_of[second]:
                fits[self.group_of[first]].add(self.group_of[second])
                fits[self.group_of[second]].add(self.group_of[first])
        torn = {
            group
            for group, others in fits.items()
            if any(one < other and self._contradict(one, other) for one, other in product(others, repeat=2))
        }
        clear, ambiguous = [], []
        for first, second, match in links:
            sides = (self.group_of[first] in torn) + (self.group_of[second] in torn)
            if sides:
                reason = f"{match.reason}, but another report fits as well"
                ambiguous.append((first, second, Match(Strength.DOUBTFUL, reason)))
            else:
                clear.append((first, second, match))
        return clear, ambiguous

    def open_questions(self, doubts: list[_Link]) -> list[_Link]:
        """One pair for each two groups that are still apart."""
        questions: dict[frozenset[int], _Link] = {}
        for link in doubts:
            groups = frozenset(self.group_of[index] for index in link[:2])
            if len(groups) == 2:
                questions.setdefault(groups, link)
        return list(questions.values())

    def _pair(self, first: int, second: int) -> Pair:
        return Pair(self.citations[first], self.citations[second], trust_issues=self.trust_issues)

    def _issues_mostly_agree(self, candidates: list[tuple[int, int]]) -> bool:
        """Some exports put their own record numbers under "number". Plain duplicates then disagree on it."""
        agree = []
        for first, second in ((self.citations[one], self.citations[other]) for one, other in candidates):
            same_place = (first.volume, first.first_page) == (second.volume, second.first_page)
            if same_place and first.first_page > VOLUME_PAGING and first.issue and second.issue:
                agree += (
                    [first.issue == second.issue] if first.title == second.title and not first.title.generic else []
                )
        return len(agree) < 20 or sum(agree) > len(agree) / 2

    def _contradict(self, first: int, second: int) -> bool:
        ours, theirs = (self.members[self.group_of[index]][:_COMPARED_PER_GROUP] for index in (first, second))
        unlike = ({self.citations[index]: index for index in members}.values() for members in (ours, theirs))
        return any(self._pair(our, their).contradicts() for our, their in product(*unlike))

    def _join(self, link: _Link) -> None:
        small, large = sorted((self.group_of[index] for index in link[:2]), key=lambda group: len(self.members[group]))
        for index in self.members[small]:
            self.group_of[index] = large
        self.members[large] += self.members.pop(small)
        self.links.append(link)
