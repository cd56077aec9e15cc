"""Start-up, ingest, SQL, export and the report."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.case import Call, Case, synth
from benchmarks.sheets import write_sheet

QUERY = "select category, count(*), avg(value) from observations group by category"
BARE = f"import duckdb; print(duckdb.connect('evidence.duckdb', read_only=True).sql({QUERY!r}).fetchall())"


def call(function: str, arguments: str) -> Call:
    return Call(f"from evisynth import Store, {function}", f"{function}(Store(), {arguments})")


def cases(folder: Path) -> Iterator[Case]:
    yield Case("`--help`", "", synth("--help"), runs=5)
    yield Case("`demo`", "", synth("demo", "demo"))
    for rows in (100, 100_000):
        size, runs = f"{rows:,} rows", 3 if rows == 100 else 1
        for suffix in ("xlsx", "csv"):
            sheet = write_sheet(folder / f"sheet{rows}.{suffix}", rows).name
            yield Case(
                "`ingest`", f"{size}, {suffix.upper()}", synth("ingest", sheet), call("ingest", repr(sheet)), runs=runs
            )
        stored = {"before": [synth("ingest", sheet)], "runs": runs}
        yield Case("`ingest` again", size, synth("ingest", sheet), call("ingest", repr(sheet)), **stored)
        bare = {"peers": {"bare DuckDB script": [sys.executable, "-c", BARE]}, "peers_need_store": True}
        yield Case("`sql`", size, synth("sql", QUERY), call("sql", repr(QUERY)), **stored, **bare)
        yield Case("`study list`", size, synth("study", "list"), call("list_studies", ""), **stored)
        export = call("export", "'out.csv', views=['observations']")
        yield Case("`export`", size, synth("export", "observations", "-o", "out.csv"), export, **stored)
        yield Case("`report`", size, synth("report", "-o", "out.html"), call("report", "'out.html'"), **stored)
        yield Case("`remove`", size, synth("remove", sheet), call("remove", repr(sheet)), **stored)
