"""A search export of any format to one table of records."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from evisynth.errors import SynthError, did_you_mean
from evisynth.synthesis.screening import tagged
from evisynth.synthesis.screening.fields import NAMES, complete
from evisynth.synthesis.screening.parcel import RIS_TAG, Parcel, sheet_parcels, unpack
from evisynth.synthesis.screening.votes import (
    DECISION_FIELDS,
    VoteOptions,
    Votes,
    names_decisions,
    rayyan_votes,
    sheet_votes,
)
from evisynth.tabular.files import FilePath, decode, read_bytes
from evisynth.tabular.table import Table, read_table
from evisynth.tabular.text import header_key
from evisynth.tabular.workbook import is_workbook

_COLUMN_KEYS = {name: [header_key(text) for text in texts] for name, texts in NAMES["columns"].items()}
_KNOWN_COLUMNS = {key for keys in _COLUMN_KEYS.values() for key in keys}
_LISTS = ("authors", "keywords", "publication_type")
_MEETING_TYPES = {"CONF": "Conference", "CPAPER": "Conference", "ABST": "Abstract"}
_ROWS_AT_ONCE = 5000

_Row = tuple[int, dict[str, str], dict[str, Any]]  # row or line, the parts of a record, and all its original fields


@dataclass(frozen=True)
class SearchExport:
    """`records` has the columns of `FIELDS` as text, source_row, source, fields (the originals, as JSON) and
    record_id (ours, where the user mapped a column to it).
    """

    file: str
    sheet: str | None
    format: str
    file_hash: str
    records: pd.DataFrame
    votes: Votes
    parcels: dict[int, Parcel]  # by source_row, in a file that `synth screen export` wrote
    mapping: dict[str, str] = field(default_factory=dict)


def read_export(path: FilePath, *, sheet: str | None = None, options: VoteOptions | None = None) -> SearchExport:
    """Read RIS, MEDLINE, BibTeX, CSV or XLSX, whatever the file's suffix."""
    options, file, data = options or VoteOptions(), Path(path).name, read_bytes(path)
    file_hash = hashlib.sha256(data).hexdigest()
    form = None if is_workbook(data) else tagged.tagged_format(data)
    text = decode(data, file) if form else ""
    del data
    votes, mapping = Votes(), {}
    parcels: dict[int, Parcel] = {}
    if form:
        if options.mapping or sheet:
            raise SynthError(f"{file} is {form}, which has no columns or sheets. Leave out --map and --sheet.")
        rows = _tagged_rows(text, form, file)
    else:
        table = _read_sheet(path, sheet, options.mapping)
        options = replace(options, mapping=_resolve(options.mapping, table))
        cells, parcels = sheet_parcels(table.cells, file)
        mapping = _map_columns(cells, options.mapping, file)
        others = [
            column for column in cells.columns if column not in mapping.values() or column in options.mapping.values()
        ]
        # An export's own columns tell of decisions that its parcels already hold.
        others = [column for column in others if not (parcels and column.startswith("status"))]
        votes, sheet, rows = sheet_votes(cells[others], options), table.sheet, _sheet_rows(cells, mapping)

    chunks, records = [], []
    for row, parts, original in rows:
        if form == "RIS" and (parcel := unpack(original.get(RIS_TAG, ""), file, row)):
            parcels[row] = parcel
        if row in parcels:
            original = parcels[row].pop("fields")
        else:
            notes = next((text for text in original.values() if "RAYYAN-INCLUSION" in text), "")
            votes.votes.extend(rayyan_votes(row, notes, options.stage) if notes else ())
        record: dict[str, Any] = complete(parts)
        original = {name: None if text and text == record["abstract"] else text for name, text in original.items()}
        record |= {
            "record_id": parts.get("record_id", "").removesuffix(".0"),
            "source_row": row,
            "source": _source(parts),
        }
        records.append(record | {"fields": json.dumps(original, ensure_ascii=False)})
        if len(records) == _ROWS_AT_ONCE:  # a frame holds text in far less memory than dictionaries do
            chunks.append(pd.DataFrame(records))
            records = []
    chunks += [pd.DataFrame(records)] if records else []
    if not chunks:
        raise SynthError(f"{file} holds no records.")
    frame = pd.concat(chunks, ignore_index=True)
    if (frame["source"] == "").any():
        pubmed = form == "MEDLINE" or {"pmid", "citation"} <= {header_key(column) for column in mapping.values()}
        named = frame["source"].where((frame["source"] != "") & ("database" in mapping))
        frame["source"] = named.fillna("PubMed" if pubmed else Path(file.removesuffix(".gz")).stem)
    return SearchExport(file, sheet, form or "table", file_hash, frame, votes, parcels, mapping)


def _source(parts: dict[str, str]) -> str:
    """The database that a record came from, if it says so. A link tells more than Embase's "DB - Medline"."""
    place = f"{parts.get('url', '')} {parts.get('source_id', '')}"
    shown = next((name for sign, name in NAMES["signs"].items() if sign in place), "")
    return parts.get("source") or shown or re.sub(r" ?<.*", "", parts.get("database", ""))


def _tagged_rows(text: str, form: str, file: str) -> Iterator[_Row]:
    readers = {"RIS": tagged.read_ris, "MEDLINE": tagged.read_medline}
    for line, tags in readers[form](text) if form in readers else tagged.read_bibtex(text, file):
        parts = {}
        for name, choices in NAMES[form.lower()].items():
            found = [values for tag in choices if (values := [value for value in tags.get(tag, ()) if value])]
            if name == "links":
                parts[name] = " ".join(value for values in found for value in values)
            elif found:
                parts[name] = "; ".join(found[0]) if name in _LISTS else found[0][0]
        {"RIS": _amend_ris, "MEDLINE": _amend_medline, "BibTeX": _amend_bibtex}[form](parts, tags)
        yield line, parts, {tag: "\n".join(values) for tag, values in tags.items()}


def _amend_ris(parts: dict[str, str], tags: dict[str, list[str]]) -> None:
    """RIS has no tag for the PMID, so each database puts it in a spare one."""
    source = _source(parts).casefold()
    if tags.get(RIS_TAG, [""])[0].startswith("{"):
        tag = ""  # our own export, which uses PM
    elif "embase" in source:
        tag = "C5"
    elif "scopus" in source:
        tag = "C2"
    elif source.startswith("ovid medline"):
        tag = "ID"
    else:
        tag = "AN" if source in ("pubmed", "medline") or tags.get("DP") == ["NLM"] else ""
    parts.setdefault("pmid", tags.get(tag, [""])[0])
    parts.setdefault("publication_type", _MEETING_TYPES.get(tags.get("TY", [""])[0], ""))
    if len(tags.get("AB", ())) > 1:
        parts["abstract"] = "\n".join(tags["AB"])


def _amend_medline(parts: dict[str, str], tags: dict[str, list[str]]) -> None:
    identifiers = [*tags.get("LID", ()), *tags.get("AID", ())]
    parts["doi"] = next((text for text in identifiers if text.endswith("[doi]")), "")


def _amend_bibtex(parts: dict[str, str], tags: dict[str, list[str]]) -> None:
    for name in parts.keys() & {"title", "authors", "journal", "abstract", "keywords", "year", "volume", "issue"}:
        parts[name] = tagged.without_latex(parts[name])
    parts["authors"] = parts.get("authors", "").replace(" and ", "; ")
    parts["pages"] = re.sub(r"\s*-+\s*", "-", parts.get("pages", "").strip("{}"))
    parts["doi"] = parts.get("doi", "").strip("{}")


def _read_sheet(path: FilePath, sheet: str | None, mapping: Mapping[str, str]) -> Table:
    keys = _KNOWN_COLUMNS | {header_key(column) for column in mapping.values()}

    def recognise(text: str) -> bool:
        return len(text) < 60 and (header_key(text) in keys or (text.count(" ") < 3 and names_decisions(text)))

    return read_table(path, sheet=sheet, recognise=recognise)


def _resolve(mapping: Mapping[str, str], table: Table) -> dict[str, str]:
    """The user's mapping, under our names for the fields and the sheet's own spelling of the columns."""
    fields = [*_COLUMN_KEYS, "source", "record_id", *DECISION_FIELDS]
    synonyms = {key: name for name, keys in _COLUMN_KEYS.items() for key in keys}
    synonyms |= {header_key(name): name for name in fields}
    columns = {header_key(column): column for column in table.cells.columns}
    resolved = {}
    for typed, column in mapping.items():
        name = typed if typed.startswith("decision.") else synonyms.get(header_key(typed))
        if name is None:
            raise SynthError(
                f'--map knows no field "{typed}".{did_you_mean(typed, fields)} It takes {", ".join(fields)}.'
            )
        if column not in table.cells and header_key(column) not in columns:
            raise SynthError(f'{table.file} has no column "{column}".{did_you_mean(column, table.cells.columns)}')
        resolved[name] = column if column in table.cells else columns[header_key(column)]
    return resolved


def _map_columns(cells: pd.DataFrame, given: Mapping[str, str], file: str) -> dict[str, str]:
    columns: dict[str, Any] = {header_key(name): name for name in reversed(cells.columns) if name not in given.values()}
    mapping = {
        name: column
        for name, keys in _COLUMN_KEYS.items()
        if (column := next((columns[key] for key in keys if key in columns), None))
    }
    mapping |= {name: column for name, column in given.items() if name in (*_COLUMN_KEYS, "source", "record_id")}
    if "source" in columns:  # the database beside a journal, and otherwise the journal
        has_journal = mapping.keys() & {"journal", "citation"}
        mapping.setdefault(
            "database" if has_journal or cells[columns["source"]].nunique() < 6 else "journal", columns["source"]
        )
    if not mapping.keys() & {"title", "doi", "pmid", "source_id", "record_id"}:
        names = ", ".join(f'"{name[:30]}"' for name in cells.columns[:12])
        raise SynthError(
            f"{file} is not RIS, MEDLINE or BibTeX, and has no column of titles among {names}. "
            "Export the search in one of those formats, or give --map title=COLUMN."
        )
    return mapping


def _sheet_rows(cells: pd.DataFrame, mapping: dict[str, str]) -> Iterator[_Row]:
    header = list(cells.columns)
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        chunk = cells.iloc[start : start + _ROWS_AT_ONCE]
        for row, values in zip(chunk.index, chunk.to_numpy().tolist(), strict=True):
            if values != header:  # exports that were pasted one below another repeat it
                original = {name: value for name, value in zip(header, values, strict=True) if value}
                yield row, {name: original.get(column, "") for name, column in mapping.items()}, original
