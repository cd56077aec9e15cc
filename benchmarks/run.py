"""Times each command and its Python call beside its peers, and prints a Markdown table.

    python -m benchmarks.run [AREA[:JOB]]...

An area is a module of `cases/`, and JOB a part of a job's name. Run it on an otherwise idle machine.
"""

import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import cases
from benchmarks.case import Call, Case

ROOT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_process(arguments: Sequence[str], folder: Path) -> tuple[Cost, str]:
    """Wall time, and the peak resident memory of the process with its children."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "SYNTH_DB": "evidence.duckdb"}
    peak, done = 0, threading.Event()

    def watch(process: psutil.Process) -> None:
        nonlocal peak
        while not done.wait(0.02):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))

    start = time.perf_counter()
    with psutil.Popen(
        arguments, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        threading.Thread(target=watch, args=[process]).start()
        try:
            output, errors = process.communicate()
        finally:
            done.set()
        seconds = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{errors.decode()}")
    return Cost(seconds, peak / 1e6), output.decode()


def prepare(commands: Sequence[Sequence[str]], folder: Path) -> None:
    """Leave the store as these commands would. Many cases start alike, so each start is built once and copied."""
    store, kept = folder / "evidence.duckdb", folder / f"start{hash(str(commands))}.copy"
    store.unlink(missing_ok=True)
    if kept.exists():
        shutil.copyfile(kept, store)
    elif commands:
        prepare(commands[:-1], folder)
        run_process(commands[-1], folder)
        shutil.copyfile(store, kept)


def measure(work: Sequence[str] | Call, case: Case, folder: Path, *, is_peer: bool = False) -> Cost:
    costs = []
    for _ in range(case.runs):
        prepare(() if is_peer and not case.peers_need_store else case.before, folder)
        if isinstance(work, Call):
            timed = f"import time as _time\n_start = _time.perf_counter()\n{work.statement}"
            cost, output = run_process(
                [work.python, "-c", f"{work.setup}\n{timed}\nprint(_time.perf_counter() - _start)"], folder
            )
            costs.append(cost._replace(seconds=float(output.split()[-1])))
        else:
            costs.append(run_process(work, folder)[0])
    return min(costs)


def rounded(number: float, digits: int = 3) -> str:
    return f"{float(f'{number:.{digits}g}'):,g}" if number >= 0.001 else "<0.001"


def table_row(case: Case, folder: Path) -> list[str]:
    command, call = (measure(work, case, folder) if work else None for work in (case.command, case.call))
    cells = [
        f"`{case.job}`" if case.command and "`" not in case.job else case.job,
        case.size,
        *(rounded(cost.seconds) if cost else "" for cost in (command, call)),
    ]
    cells.append(f"{max(cost.megabytes for cost in (command, call) if cost):,.0f}")
    if not case.peers:
        return [*cells, "", "", ""]
    peers = {
        name: measure(work, case, folder, is_peer=True).seconds * case.peer_scale for name, work in case.peers.items()
    }
    fastest = min(peers, key=peers.__getitem__)
    ours = call if isinstance(case.peers[fastest], Call) else command
    return [*cells, fastest, rounded(peers[fastest]), f"{rounded(peers[fastest] / ours.seconds, 2)}x" if ours else ""]


def main() -> None:
    print("| Job | Input | Command, s | Python, s | Peak MB | Peer | Peer, s | Speed-up |")
    print("| --- | --- | ---: | ---: | ---: | --- | ---: | ---: |")
    for chosen in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(cases.__path__)]:
        area, _, job = chosen.partition(":")
        with tempfile.TemporaryDirectory() as folder:
            for case in import_module(f"{cases.__name__}.{area}").cases(Path(folder)):
                if job in f"{case.job} {case.size}":
                    print(f"| {' | '.join(table_row(case, Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main()
