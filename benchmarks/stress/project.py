"""A simulated project, each command that writes to its store, and a way to tell whether a write was whole."""

import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from benchmarks.case import synth
from benchmarks.sheets import write_sheet
from evisynth import Store, simulate_cohort
from evisynth.tabular.write import write_table

STORE = "evidence.duckdb"
_FILLING = ["ingest sheet.csv", "ingest labels.csv", "screen import first.csv"]
_FIRST_WRITE = "ingest sheet.csv"
_WRITES = [
    "ingest other.csv",
    "ingest other.csv --replace sheet.csv",
    "ingest --published",
    "study merge --all",
    "study split --all",
    "screen import second.csv",
    "screen dedupe",
    "screen decide --from decisions.csv --screener one",
    "prisma --previous-studies 4 --previous-reports 5 --save",
    "audit cohort.csv --outcome outcome",
    "noise cohort.csv --outcome outcome",
    "repeats cohort.csv --outcome outcome --repeat x=reading1,reading2",
    "remove sheet.csv",
    "remove first.csv",
]

Content = dict[str, tuple[int, int]] | None


@dataclass
class Trial:
    name: str
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    @property
    def runs(self) -> int:
        return self.counts.total()

    @property
    def outcome(self) -> str:
        return "; ".join(f"{count} {what}" for what, count in self.counts.most_common())


@dataclass(frozen=True)
class Write:
    line: str
    start: Path | None  # the store that it starts from
    before: Content
    after: Content
    seconds: float

    def judge(self, trial: Trial, store: Path, status: int, errors: str) -> None:
        """Count a run's outcome: the write must be whole or absent, and whole if the command said that it was done."""
        try:
            found = content(store)
        except Exception as error:
            trial.faults.append(f"{self.line}: the store does not open: {error}")
            return
        absent = found == self.before or (self.before is None and found is not None and set(found) == {"store_format"})
        trial.counts["written whole" if found == self.after else "left as it was" if absent else "half written"] += 1
        if "Traceback" in errors:
            trial.faults.append(f"{self.line}: {errors}")
        elif found != self.after and (status == 0 or not absent):
            trial.faults.append(f"{self.line}: exit status {status}, and the write is not whole")
        elif found == self.after and status > 0:
            trial.faults.append(f"{self.line}: it wrote, and said that it failed: {errors}")


def run(line: str, folder: Path, *, through: Sequence[str] = ()) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*through, *synth(*line.split())], cwd=folder, capture_output=True, text=True)


def content(store: Path) -> Content:
    """The count and hash of each table's rows, apart from their times."""
    if not store.exists():
        return None
    with Store(store).read() as db:
        tables = db.rows(
            """select table_name, string_agg('"' || column_name || '"', ', ') from duckdb_columns()
               where table_oid in (select table_oid from duckdb_tables()) and data_type <> 'TIMESTAMP' group by 1"""
        ).values
        found = {
            name: db.rows(f"select count(*), sum(hash({columns})) from {name}").values[0] for name, columns in tables
        }
    return {name: row for name, row in found.items() if row[0]}


def reset(store: Path, start: Path | None) -> None:
    for leftover in store.parent.glob(f"*{STORE}*"):
        leftover.unlink()
    if start:
        shutil.copyfile(start, store)


def write_inputs(folder: Path) -> None:
    write_sheet(folder / "sheet.csv", 3000)
    write_sheet(folder / "other.csv", 3000, seed=1)
    (folder / "labels.csv").write_text("study,auc\nMadeup 2020 north,0.7\nMadeup 2020 south,0.8\n")
    for name, numbers in {"first": range(2000), "second": range(2000, 4000)}.items():
        titles = [f"Simulated record {each % 1500} on predicting outcome {each % 1500}" for each in numbers]
        dois = [f"10.5555/{each % 1500}" for each in numbers]
        write_table(pd.DataFrame({"id": numbers, "title": titles, "year": 2020, "doi": dois}), folder / f"{name}.csv")
    write_table(pd.DataFrame({"record_id": range(1, 1001), "decision": "exclude"}), folder / "decisions.csv")
    simulate_cohort("repeats", folder / "cohort.csv", rows=600)


def writes(folder: Path) -> list[Write]:
    """Fill the folder, and run each writing command once undisturbed to learn what it should leave."""
    write_inputs(folder)
    store, filled = folder / STORE, folder / "filled.copy"
    for line in _FILLING:
        run(line, folder).check_returncode()
    shutil.copyfile(store, filled)
    learnt = []
    for line, start in [(_FIRST_WRITE, None), *((line, filled) for line in _WRITES)]:
        reset(store, start)
        before, began = content(store), time.monotonic()
        done = run(line, folder)
        learnt.append(Write(line, start, before, content(store), time.monotonic() - began))
        if done.returncode or learnt[-1].after == before:
            raise RuntimeError(f"`synth {line}` wrote nothing: {done.stderr}")
    return learnt
