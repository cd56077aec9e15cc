"""Each writing command on a disk that is full or nearly so, and in a read-only folder."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.stress.project import STORE, Trial, reset, run, writes

_FREE_BYTES = [0, 20_000, 300_000, 1_000_000]
# Root may write anywhere, unless it gives up that right.
_AS_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@contextmanager
def _small_disk(folder: Path) -> Iterator[int]:
    """Mount a 64 MB file system that only one new process sees, and give that process's number."""
    folder.mkdir()
    script = 'mount -t tmpfs -o size=64m tmpfs "$0" && echo && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--mount", "--map-root-user", "sh", "-c", script, folder], **pipes) as holder:
        if not holder.stdout.readline():
            sys.exit("Filling a disk needs `unshare --mount`.")
        yield holder.pid


def trials(folder: Path) -> Iterator[Trial]:
    commands, store = writes(folder), folder / STORE
    trial = Trial("Disk with 0 to 1 MB free")
    with _small_disk(folder / "disk") as pid:
        disk = Path(f"/proc/{pid}/root{folder}/disk")
        inside = ["nsenter", f"--target={pid}", "--mount", "--user", "--preserve-credentials"]
        inside += ["env", f"--chdir={folder}/disk"]
        for file in folder.glob("*.csv"):
            shutil.copy(file, disk)
        for write in commands:
            for free in _FREE_BYTES:
                reset(disk / STORE, write.start)
                (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - free))
                done = run(write.line, folder, through=inside)
                (disk / "filler").unlink()
                reset(store, None)
                for file in disk.glob(f"{STORE}*"):
                    shutil.copy(file, folder)
                write.judge(trial, store, done.returncode, done.stderr)
    yield trial

    trial = Trial("Read-only folder")
    for write in commands:
        reset(store, write.start)
        folder.chmod(0o555)
        done, read = (run(line, folder, through=_AS_USER) for line in (write.line, "tables"))
        folder.chmod(0o755)
        write.judge(trial, store, done.returncode, done.stderr)
        if write.start and read.returncode:
            trial.faults.append(f"The store cannot be read: {read.stderr}")
    yield trial
