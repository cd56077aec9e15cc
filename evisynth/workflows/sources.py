"""The stored sheets: finding one by name, and taking one out."""

import re
from dataclasses import dataclass

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.tabular.files import FilePath


@dataclass(frozen=True)
class Source:
    source_id: int
    review: str
    file: str
    sheet: str | None
    content_hash: str
    mapping: str

    def __str__(self) -> str:
        return f"{self.file}[{self.sheet}]" if self.sheet else self.file


def stored_sources(db: Connection, review: str | None = None) -> list[Source]:
    rows = db.rows("select source_id, review, file, sheet, content_hash, mapping from source order by 1").values
    return [Source(*row) for row in rows if review in (None, row[1])]


def sources_named(sources: list[Source], typed: FilePath, store: Store) -> list[Source]:
    """The sources of `FILE` or `FILE[SHEET]`, where FILE is as it is stored or as seen from the working folder."""
    readings: list[tuple[str, str | None]] = [(str(typed), None)]
    if match := re.fullmatch(r"(.+?) ?\[(.+)\]", str(typed)):
        readings.append((match[1], match[2]))
    for file, sheet in readings:
        for name in (store.relative(file), file):
            if found := [each for each in sources if each.file == name and sheet in (None, each.sheet)]:
                return found
    return []


def delete_source(db: Connection, source: Source) -> None:
    for table in ("observation", "rating", "slip", "source_row", "source"):
        db.execute(f"delete from {table} where source_id = ?", [source.source_id])
