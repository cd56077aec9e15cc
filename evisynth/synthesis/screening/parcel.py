"""What an exported record carries besides its citation, so that it can come back in whole.

A parcel is a JSON object: the record's origin, source, arm, study and original fields, its decisions, and its links
and rulings, which name other records by their origins.
"""

import json
from datetime import datetime
from typing import Any

import pandas as pd

from evisynth.errors import SynthError
from evisynth.schema.screening import ARMS, DECISIONS_AT, UNDECIDED

Parcel = dict[str, Any]

RIS_TAG = "U5"
COLUMN = "evisynth"
_OPENING = '{"evisynth":1,'
_CELL_LENGTH = 16_000  # a worksheet's cell holds 32,767 UTF-16 units
_SHAPES = {
    "decisions": (str, str, str, str, str, bool, str),  # stage, screener, decision, reason, note, final, time
    "links": (str, bool, str),  # origin, doubtful, reason
    "rulings": (str, bool, str, str),  # origin, same, screener, time
}


def pack(parcel: Parcel) -> str:
    return json.dumps({"evisynth": 1} | parcel, separators=(",", ":"))


def unpack(text: str, file: str, row: int) -> Parcel | None:
    if not text.startswith(_OPENING):
        return None
    try:
        parcel: Parcel = json.loads(text)
        whole = (
            all(isinstance(parcel[name], str) for name in ("origin", "source", "study"))
            and parcel["arm"] in ARMS
            and all(isinstance(value, str | None) for value in parcel["fields"].values())
            and all(tuple(map(type, item)) == shape for name, shape in _SHAPES.items() for item in parcel[name])
            and all(item[2] in (*DECISIONS_AT[item[0]], UNDECIDED) for item in parcel["decisions"])
        )
        for item in (*parcel["decisions"], *parcel["rulings"]):
            item[-1] = datetime.fromisoformat(item[-1]).replace(tzinfo=None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        whole = False
    if not whole:
        raise SynthError(
            f"{file}, row {row}: the text that evisynth stored with this record has been changed. "
            "Export the records again, or delete that text to import the record as a new one."
        )
    return parcel


def parcel_columns(parcels: list[str]) -> dict[str, list[str]]:
    """Parcels cut to fit a worksheet's cells. The bars keep a piece from being trimmed or taken for a formula."""
    starts = range(0, max(map(len, parcels), default=1), _CELL_LENGTH)
    return {
        f"{COLUMN}_{number}": [
            f"|{piece}|" if (piece := text[start : start + _CELL_LENGTH]) else "" for text in parcels
        ]
        for number, start in enumerate(starts, start=1)
    }


def sheet_parcels(cells: pd.DataFrame, file: str) -> tuple[pd.DataFrame, dict[int, Parcel]]:
    """The sheet without its parcels, and the parcels by row."""
    columns: list[str] = []
    while (name := f"{COLUMN}_{len(columns) + 1}") in cells:
        columns.append(name)
    rows = cells[columns].itertuples(name=None) if columns else ()
    parcels = {row: unpack("".join(piece[1:-1] for piece in pieces), file, row) for row, *pieces in rows}
    return cells.drop(columns=columns), {row: parcel for row, parcel in parcels.items() if parcel}
