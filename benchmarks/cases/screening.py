"""Screening, from import to diagram. The peer for deduplication is bib-dedupe, in the environment `.venv-dedupe`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.case import Call, Case, synth
from benchmarks.cases.store import call
from benchmarks.dedupe_accuracy import GOLD_SETS, shuffled
from benchmarks.searches import simulate_records, write_search

PEER_PYTHON = Path(__file__).resolve().parents[2] / ".venv-dedupe" / "bin" / "python"
_PEER_SETUP = "import pandas as pd\nfrom bib_dedupe.bib_dedupe import block, cluster, match, prep"
_PEER = """records = pd.read_csv({!r}, dtype=str, keep_default_na=False).rename(columns={{'record_id': 'ID'}})
cluster(match(block(prep(records.assign(ENTRYTYPE='article')))))"""
_ANSWERS = 20
_SITTING = f"""session = Session(Store(), 'title_abstract', screener='screener-3')
for _ in range({_ANSWERS}):
    session.shown(session.question)
    session.answer('include')"""


def _gold_cases(folder: Path) -> Iterator[Case]:
    if not PEER_PYTHON.exists():
        print(f"{PEER_PYTHON} is absent, so bib-dedupe is not timed. `make bench` builds it.", file=sys.stderr)
    for path in sorted(GOLD_SETS.glob("*.csv*")):
        name, records = path.name.partition(".")[0], shuffled(path)
        records.drop(columns="duplicate_group").to_csv(folder / (file := f"{name}.csv"), index=False)
        peer = Call(_PEER_SETUP, _PEER.format(file), str(PEER_PYTHON))
        yield Case(
            "`screen dedupe`",
            f"{name}, {len(records):,} records",
            synth("screen", "dedupe"),
            call("deduplicate", ""),
            before=[synth("screen", "import", file)],
            peers={"bib-dedupe 0.11": peer} if PEER_PYTHON.exists() else {},
        )


def cases(folder: Path) -> Iterator[Case]:
    yield from _gold_cases(folder)
    for count in (1_000, 100_000):
        size, records = f"{count:,} records", simulate_records(count)
        for suffix in ("csv", "ris"):
            file = write_search(records, folder / f"search{count}.{suffix}").name
            command = synth("screen", "import", file)
            yield Case("`screen import`", f"{size}, {suffix.upper()}", command, call("import_searches", repr(file)))
        before = [command]
        yield Case("`screen dedupe`", size, synth("screen", "dedupe"), call("deduplicate", ""), before=before)

        sheet, group = f"decisions{count}.csv", records["duplicate_group"]
        votes = {
            f"screener {n}": (group % step == 1).map({True: "include", False: "exclude"})
            for n, step in [(1, 10), (2, 20)]
        }
        records[["title"]].assign(record_id=records.index + 1, **votes).to_csv(folder / sheet, index=False)
        before, command = [*before, synth("screen", "dedupe")], synth("screen", "decide", "--from", sheet)
        yield Case("`screen decide --from`", size, command, call("decide_from", repr(sheet)), before=before)

        before = [*before, command]
        for job, arguments, python in [
            ("screen decide", ["include", "1"], call("decide", "'include', [1]")),
            ("screen status", [], call("screening_status", "")),
            ("screen export", ["-o", "out.ris"], call("export_records", "'out.ris'")),
            ("prisma", ["-o", "out.svg"], call("prisma", "'out.svg'")),
        ]:
            yield Case(f"`{job}`", size, synth(*job.split(), *arguments), python, before=before)
        setup = "from evisynth import Store\nfrom evisynth.workflows.screening.session import Session"
        yield Case(f"`screen review`, {_ANSWERS} answers", size, call=Call(setup, _SITTING), before=before)
