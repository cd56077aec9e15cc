"""Tries to break the store, and prints a Markdown table. Exits with 1 if anything broke. Linux only.

python -m benchmarks.stress [kills|disk|crowd|limits]...
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path


def main() -> None:
    print("| Trial | Runs | What happened | Faults |\n| --- | ---: | --- | ---: |")
    broken = False
    for name in sys.argv[1:] or ["kills", "disk", "crowd", "limits"]:
        with tempfile.TemporaryDirectory() as folder:
            for trial in import_module(f"benchmarks.stress.{name}").trials(Path(folder)):
                print(f"| {trial.name} | {trial.runs} | {trial.outcome} | {len(trial.faults)} |", flush=True)
                for fault in trial.faults:
                    print(fault, file=sys.stderr)
                    broken = True
    sys.exit(broken)


main()
