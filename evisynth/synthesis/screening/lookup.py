"""Telling which stored record a row of a file, or a word on the command line, means."""

from collections import Counter, defaultdict
from collections.abc import Iterator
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
_TITLE_START = 36  # letters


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


class Lookup:
    """Finds records in a frame that has their ids, cluster_id, origin and citation, as text."""

    def __init__(self, records: pd.DataFrame) -> None:
        self._records: list[dict[Any, Any]] = records.to_dict("records")
        self._indexes: dict[str, dict[str, list[dict[Any, Any]]]] = {}

    def named(self, name: str | int) -> int:
        """The record with this id, DOI, `pmid:NUMBER` or identifier in its file."""
        text = str(name).strip()
        if text.casefold().startswith("pmid:"):
            return self._one(self._having("pmid", text[5:].strip()), text)
        found = self._having("record_id", text) or self._having("doi", find_doi(text))
        # A mistyped id must not land on some record that has that number in its own file.
        return self._one(found or ([] if text.isdigit() else self._having("source_id", text)), text)

    def matching(self, row: dict[Any, str]) -> int:
        """The record that a row describes. A row's own number counts only where its title bears it out."""
        found: list[dict[Any, Any]] = []
        for found in self._candidates(row):
            for name in ("title", "year", "journal", "volume", "issue", "pages", "authors"):
                if len({record["cluster_id"] for record in found}) > 1 and (wanted := header_key(row[name])):
                    found = [record for record in found if header_key(record[name]) == wanted] or found
            if found:
                break
        keys = (row.get(name) for name in ("title", "doi", "pmid", "record_id", "source_id"))
        return self._one(found, next(filter(None, keys), "")[:60])

    def _candidates(self, row: dict[Any, str]) -> Iterator[list[dict[Any, Any]]]:
        yield self._having("origin", row["origin"])
        title = read_title(row["title"])
        for name in ("pmid", "doi", "record_id", "source_id"):
            least = Likeness.REWORDED if name in ("pmid", "doi") else Likeness.RESPELT
            yield [
                record
                for record in self._having(name, row.get(name, ""))
                if not (title.letters and record["title"])
                or compare_titles(title, read_title(record["title"])) >= least
            ]
        if not title.letters:
            return
        alike = [
            (compare_titles(title, theirs), record)
            for theirs, record in self._by_title.get(title.letters[:_TITLE_START], [])
            if title.kind == theirs.kind
            and (title.letters.startswith(theirs.letters) or theirs.letters.startswith(title.letters))
            and not name_different_reports(title, theirs)
            and (not (row["doi"] and record["doi"]) or row["doi"] == record["doi"])
        ]
        yield [record for likeness, record in alike if likeness is Likeness.SAME]
        # People cut a title short, or paste more than the title. The first author then has to agree.
        lead = read_names(row["authors"])[:1]
        yield [record for _, record in alike if lead and read_names(record["authors"])[:1] == lead]

    @cached_property
    def _by_title(self) -> dict[str, list[tuple[Title, dict[Any, Any]]]]:
        index = defaultdict(list)
        for record in self._records:
            title = read_title(record["title"])
            index[title.letters[:_TITLE_START]].append((title, record))
        return index

    def _having(self, name: str, value: str) -> list[dict[Any, Any]]:
        if value and name not in self._indexes:
            self._indexes[name] = defaultdict(list)
            for record in self._records:
                self._indexes[name][record[name]].append(record)
        return self._indexes[name].get(value, []) if value else []

    @staticmethod
    def _one(found: list[dict[Any, Any]], name: str) -> int:
        clusters = sorted({int(record["cluster_id"]) for record in found})
        if not clusters:
            raise SynthError(f'No record of this review matches "{name}".')
        if len(clusters) > 1:
            ids = ", ".join(map(str, clusters[:10]))
            raise SynthError(f'"{name}" matches records {ids}. Deduplicate first, or name one by its record_id.')
        return int(found[0]["record_id"])
