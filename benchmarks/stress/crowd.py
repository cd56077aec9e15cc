"""Eight writers and eight readers at once, starting from no store."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.sheets import write_sheet
from benchmarks.stress.project import STORE, Trial, run
from evisynth import Store

WRITERS, ROUNDS, ROWS = 8, 5, 500


def trials(folder: Path) -> Iterator[Trial]:
    sheets = [write_sheet(folder / f"sheet{seed}.csv", ROWS, seed).name for seed in range(WRITERS * ROUNDS)]
    with ThreadPoolExecutor(WRITERS) as writers, ThreadPoolExecutor(WRITERS) as readers:
        written = {sheet: writers.submit(run, f"ingest {sheet}", folder) for sheet in sheets}

        def read_on() -> list:
            done = []
            while not all(each.done() for each in written.values()):
                done.append(run("study list --format json", folder))
            return done

        reads = [each for reader in [readers.submit(read_on) for _ in range(WRITERS)] for each in reader.result()]

    trial = Trial("Eight writers and eight readers at once")
    stored = dict(Store(folder / STORE).frame("select source_file, observations from sources").values)
    for sheet, future in written.items():
        done = future.result()
        trial.counts["writes refused" if done.returncode else "writes whole"] += 1
        if stored.get(sheet) != (None if done.returncode else ROWS) or "Traceback" in done.stderr:
            trial.faults.append(f"{sheet}: status {done.returncode}, {stored.get(sheet)} rows. {done.stderr}")
    for done in reads:
        early = "no store" in done.stderr or "no review yet" in done.stderr
        trial.counts["reads before any write" if early else "reads refused" if done.returncode else "reads whole"] += 1
        seen = 0 if done.returncode else sum(row["observations"] for row in json.loads(done.stdout))
        if seen % ROWS or "Traceback" in done.stderr:
            trial.faults.append(f"A reader saw {seen} rows. {done.stderr}")
    yield trial
