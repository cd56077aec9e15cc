"""A benchmark case. Each module in `cases/` has a generator `cases(folder)` that writes its inputs and yields these."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


def synth(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "evisynth", *map(str, arguments)]


@dataclass(frozen=True)
class Call:
    """Python to time in a new process. `setup`, with the imports, is not timed."""

    setup: str
    statement: str
    python: str = sys.executable


@dataclass(frozen=True)
class Case:
    """Each run starts in `folder` with no store, after the untimed commands of `before`.

    A peer that is a command line is compared with `command`, and one that is a `Call` with `call`. Of several peers,
    the fastest counts. `peer_scale` multiplies the time of a peer that does only a slice of the work.
    """

    job: str
    size: str
    command: Sequence[str] | None = None
    call: Call | None = None
    before: Sequence[Sequence[str]] = ()
    peers: dict[str, Sequence[str] | Call] = field(default_factory=dict)
    peer_scale: float = 1.0
    peers_need_store: bool = False  # whether `before` also runs for them
    runs: int = 1  # the quickest is reported
