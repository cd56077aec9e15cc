"""Telling which stored record a row of a file, or a word on the command line, means."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from evisynth.errors import SynthError
from evisynth.synthesis.screening.citation import read_names
from evisynth.synthesis.screening.fields import find_doi
from evisynth.synthesis.screening.reading import SearchExport
from evisynth.synthesis.screening.titles import Likeness, Title, compare_titles, name_different_reports, read_title
from evisynth.tabular.text import header_key

_IDENTIFYING = ["source_id", "title", "authors", "year", "journal", "pages", "doi"]
_NARROWING = ("title", "year", "journal", "volume", "issue", "pages", "authors")
_TITLE_START = 36  # letters

_Record = dict[str, Any]


def _lead(authors: str) -> str:
    return "".join(read_names(authors)[:1])


def _whole(text: str) -> str:
    title = read_title(text)
    return f"{title.kind} {title.letters}"


# How a field, or a part of one, is compared. Any other is compared as it stands.
_KEYS: dict[str, Callable[[str], str]] = dict.fromkeys(_NARROWING, header_key) | {
    "title.whole": _whole,
    "title.start": lambda text: read_title(text).letters[:_TITLE_START],
    "authors.lead": _lead,
}


def rows_of(frame: pd.DataFrame) -> list[_Record]:
    """As `to_dict("records")`, which is several times slower on columns of text."""
    names = list(frame.columns)
    return [
        dict(zip(names, values, strict=True)) for values in zip(*(frame[name].tolist() for name in names), strict=True)
    ]


def fingerprints(records: pd.DataFrame) -> list[str]:
    """A text for each record that is the same whenever its file is read. Identical rows are numbered."""
    seen: Counter[str] = Counter()
    prints = []
    for values in records[_IDENTIFYING].astype("str").fillna("").to_numpy().tolist():
        seen[text := "\t".join(values)] += 1
        prints.append(f"{text}\t{seen[text]}")
    return prints


def origins(export: SearchExport, records_hash: str) -> list[str]:
    """A name for each record that outlasts an export: the one it came with, else Rayyan's key, else a new one."""
    names = []
    rows = export.records[["source_row", "source_id", "title"]].to_numpy().tolist()
    for position, (row, source_id, title) in enumerate(rows, start=1):
        if row in export.parcels:
            names.append(export.parcels[row]["origin"])
        elif source_id.startswith("rayyan-"):
            names.append(f"{source_id}:{header_key(title)[:24]}")
        else:
            names.append(f"{records_hash[:16]}:{position}")
    return names


def share_known(records: pd.DataFrame, stored: pd.DataFrame) -> float:
    """The share of records whose DOI or title is among the stored ones."""
    titles = set(stored["title"].dropna().map(header_key))
    return float((records["doi"].isin(stored["doi"].dropna()) | records["title"].map(header_key).isin(titles)).mean())


class _Records:
    """Records that can be narrowed by a field. Each field is indexed once, however many rows ask."""

    def __init__(self, rows: list[_Record]) -> None:
        self.rows = rows
        self._indexes: dict[str, dict[str, _Records]] = {}

    def having(self, name: str, value: str) -> "_Records":
        key = _KEYS.get(name, str)
        if name not in self._indexes:
            index = defaultdict(list)
            for record in self.rows:
                index[key(record[name.partition(".")[0]])].append(record)
            self._indexes[name] = {text: _Records(rows) for text, rows in index.items()}
        return self._indexes[name].get(key(value)) or _Records([])

    def __bool__(self) -> bool:
        return bool(self.rows)

    @cached_property
    def clusters(self) -> list[int]:
        return sorted({int(record["cluster_id"]) for record in self.rows})

    def only(self, name: str) -> int:
        if not self:
            raise SynthError(f'No record of this review matches "{name}".')
        if len(self.clusters) > 1:
            ids = ", ".join(map(str, self.clusters[:10]))
            raise SynthError(f'"{name}" matches records {ids}. Deduplicate first, or name one by its record_id.')
        return int(self.rows[0]["record_id"])


class Lookup:
    """Finds records in a frame that has their ids, cluster_id, origin and citation, as text."""

    def __init__(self, records: pd.DataFrame) -> None:
        self._all = _Records(rows_of(records))

    def named(self, name: str | int) -> int:
        """The record with this id, DOI, `pmid:NUMBER` or identifier in its file."""
        text = str(name).strip()
        if text.casefold().startswith("pmid:"):
            return self._having("pmid", text[5:].strip()).only(text)
        found = self._having("record_id", text) or self._having("doi", find_doi(text))
        # A mistyped id must not land on some record that has that number in its own file.
        return (found or self._having("source_id", "" if text.isdigit() else text)).only(text)

    def matching(self, row: _Record) -> int:
        """The record that a row describes. A row's own number counts only where its title bears it out."""
        found = next(filter(None, self._candidates(row)), _Records([]))
        for name in _NARROWING:
            if len(found.clusters) > 1 and row[name]:
                found = found.having(name, row[name]) or found
        keys = (row.get(name) for name in ("title", "doi", "pmid", "record_id", "source_id"))
        typed = next(filter(None, keys), "")[:60]
        if not found and (alike := self._starting_alike(row)):
            raise SynthError(
                f'No record has the title "{typed}...", but that of record {alike.clusters[0]} starts alike.'
            )
        return found.only(typed)

    def _candidates(self, row: _Record) -> Iterator[_Records]:
        yield self._having("origin", row["origin"])
        for name in ("pmid", "doi", "record_id", "source_id"):
            if found := self._having(name, row.get(name, "")):
                yield found.having("title", row["title"]) if row["title"] else found
                least = Likeness.REWORDED if name in ("pmid", "doi") else Likeness.RESPELT
                yield _Records([each for each in found.rows if _may_be(row["title"], each["title"], least)])
        title = read_title(row["title"])
        if not title.letters:
            return
        same = self._having("title.whole", row["title"])
        yield same.having("doi", "") if row["doi"] else same
        # People cut a title short, or paste more than the title. The first author then has to agree.
        alike = self._starting_alike(row)
        yield _Records([each for each in alike.rows if _continues(title, read_title(each["title"]))])

    def _starting_alike(self, row: _Record) -> _Records:
        alike = self._having("title.start", row["title"] if _lead(row["authors"]) else "")
        alike = alike.having("authors.lead", row["authors"])
        return alike.having("doi", "") if row["doi"] else alike

    def _having(self, name: str, value: str) -> _Records:
        return self._all.having(name, value) if value else _Records([])


def _may_be(typed: str, stored: str, least: Likeness) -> bool:
    """Whether a title bears out an identifier."""
    ours, theirs = read_title(typed), read_title(stored)
    if not (ours.letters and theirs.letters):
        return True
    return compare_titles(ours, theirs) >= least


def _continues(first: Title, second: Title) -> bool:
    prefixed = first.letters.startswith(second.letters) or second.letters.startswith(first.letters)
    return prefixed and first.kind == second.kind and not name_different_reports(first, second)
