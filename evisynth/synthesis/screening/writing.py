"""A record as RIS."""

from collections.abc import Mapping
from typing import Any

from evisynth.synthesis.screening.parcel import RIS_TAG

_TAGS = {
    "ID": "source_id",
    "TI": "title",
    "PY": "year",
    "T2": "journal",
    "VL": "volume",
    "IS": "issue",
    "DO": "doi",
    "PM": "pmid",
    "M3": "publication_type",
    "UR": "url",
    "DB": "source",
}


def ris_entry(record: Mapping[Any, str], parcel: str) -> str:
    first, _, last = record["pages"].partition("-")
    lines = [("TY", "JOUR"), *((tag, record[name]) for tag, name in _TAGS.items())]
    lines += [("SP", first), ("EP", last)] if first and last else [("SP", record["pages"])]
    lines += [("AU", author) for author in record["authors"].split("; ")]
    lines += [("KW", keyword) for keyword in record["keywords"].split("; ")]
    lines += [("AB", paragraph) for paragraph in record["abstract"].splitlines()]
    lines += [("N1", f"Screening status: {record['status']}. {record['reason']}".strip()), (RIS_TAG, parcel)]
    return "".join(f"{tag}  - {' '.join(text.splitlines())}\r\n" for tag, text in lines if text) + "ER  - \r\n\r\n"
