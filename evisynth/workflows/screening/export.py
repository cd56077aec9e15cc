"""A review's records out to RIS, CSV or XLSX, from which they come back in whole."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from evisynth.db.connection import Connection
from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError, did_you_mean
from evisynth.schema.screening import STATUSES
from evisynth.synthesis.screening.fields import FIELDS
from evisynth.synthesis.screening.lookup import rows_of
from evisynth.synthesis.screening.parcel import pack, parcel_columns
from evisynth.synthesis.screening.writing import ris_entry
from evisynth.tabular.files import FilePath, replacing
from evisynth.tabular.write import write_table
from evisynth.workflows.query import input_files
from evisynth.workflows.screening.records import completed, screened_review

_BATCH = 5_000  # records that are held as Python text at once


def export_records(
    store: Store, output: FilePath, *, unique: bool = False, statuses: Sequence[str] = (), review: str | None = None
) -> int:
    """Write the records with their decisions, and return their number.

    `unique` leaves out the duplicates, and `statuses` all records that have none of these. A record that stands for
    duplicates which are left out takes over their decisions, and the fields that it lacks.
    """
    suffix = Path(str(output).lower().removesuffix(".gz")).suffix
    if suffix not in (".csv", ".tsv", ".xlsx") and Path(output).suffix.lower() != ".ris":
        raise SynthError(f"Cannot tell the format of {output}. End its name in .ris, .csv, .tsv or .xlsx.")
    for status in statuses:
        if status not in STATUSES:
            raise SynthError(f'"{status}" is not a status.{did_you_mean(status, STATUSES)} Use {", ".join(STATUSES)}.')
    unique = unique or (bool(statuses) and "duplicate" not in statuses)
    with store.read() as db:
        review = screened_review(db, review)
        records = db.frame(
            """select records.*, origin, fields, coalesce(label, '') as label
               from records join record using (record_id) left join report_study using (record_id)
               where records.review = ? order by record_id""",
            [review],
        )
        if unique:
            records = completed(records.assign(label=records.groupby("cluster_id")["label"].transform("max")))
        records = records[records["status"].isin(statuses)] if statuses else records
        if records.empty:
            raise NothingToShow(f"No record is {' or '.join(statuses)}, so nothing was written.")
        parcels = _parcels(db, review, records, unique)
    if suffix == ".ris":
        shown = records[[*FIELDS, "source", "status", "reason"]].astype("str").fillna("")
        text = (row for start in range(0, len(shown), _BATCH) for row in rows_of(shown.iloc[start : start + _BATCH]))
        with replacing(output, input_files(store)) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(map(ris_entry, text, parcels))
    else:
        standing = {"status": records["status"], "status_stage": records["stage"], "status_reason": records["reason"]}
        sheet = records[["record_id", *FIELDS[1:4]]].assign(decision="", reason="", **standing)
        sheet = sheet.join(records[[*FIELDS[4:], "source_id", "source", "arm", "cluster_id", "study"]])
        write_table(sheet.assign(**parcel_columns(list(parcels))), output, inputs=input_files(store), sheet="records")
    return len(records)


def _parcels(db: Connection, review: str, records: pd.DataFrame, unique: bool) -> Iterator[str]:
    other = "join (select record_id as other_id, origin from record) using (other_id) where review = ?"
    queries = {
        "decisions": f"""select {"cluster_id" if unique else "record_id"}, stage, screener, decision,
                             coalesce(reason, ''), coalesce(note, ''), final, decided_at::text from decisions
                         where review = ? and {"standing" if unique else "undone_at is null"} order by decision_id""",
        "links": f"select record_id, origin, doubtful, reason from duplicate_link {other} order by all",
        "rulings": f"""select record_id, origin, same, screener, decided_at::text from duplicate_ruling {other}
                       and undone_at is null order by ruling_id""",
    }
    parts: dict[str, dict[int, list[object]]] = {name: defaultdict(list) for name in queries}
    for name, query in queries.items():
        for record_id, *item in db.rows(query, [review]).values:
            parts[name][record_id].append(item)
    rows = records[["record_id", "origin", "source", "arm", "label", "fields"]].itertuples(index=False, name=None)
    return (
        pack(
            {"origin": origin, "source": source, "arm": arm, "study": label}
            | {name: items[record_id] for name, items in parts.items()}
            | {"fields": json.loads(fields)}
        )
        for record_id, origin, source, arm, label, fields in rows
    )
