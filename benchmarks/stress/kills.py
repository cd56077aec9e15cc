"""SIGKILL for each writing command, at any moment and at the worst ones."""

import os
import random
import signal
import subprocess
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.case import synth
from benchmarks.stress.project import STORE, Trial, Write, reset, writes

KILLS_EACH_WAY = 105


def trials(folder: Path) -> Iterator[Trial]:
    commands, rng = writes(folder), random.Random(0)
    for name, aimed in [("Killed at a random moment", False), ("Killed within 20 ms of the log's first write", True)]:
        trial = Trial(name)
        for write in islice(cycle(commands), KILLS_EACH_WAY):
            # A command that ends before its kill does not count, and is run again with less time.
            delay = rng.uniform(0, 0.02 if aimed else write.seconds)
            while (status := _killed(write, folder, delay, aimed)) == 0 and delay > 1e-4:
                delay /= 2
            write.judge(trial, folder / STORE, status, "")
            if status >= 0:
                trial.faults.append(f"{write.line}: ended by itself with status {status}")
        yield trial


def _killed(write: Write, folder: Path, delay: float, aimed: bool) -> int:
    reset(folder / STORE, write.start)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(synth(*write.line.split()), cwd=folder, start_new_session=True, **quiet) as process:
        while aimed and process.poll() is None and not (folder / f"{STORE}.wal").exists():
            time.sleep(0.0002)
        time.sleep(delay)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    return process.returncode
