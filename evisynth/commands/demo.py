from __future__ import annotations

import shlex
from contextlib import chdir
from pathlib import Path

import click

from evisynth.commands._options import FILE
from evisynth.commands._printing import Printer

_STEPS = {
    "The published evidence: 104 tasks, and the values that the paper prints": [
        "ingest --published",
        'sql "select category, tasks, low, high from published_ranges order by tasks desc limit 5"',
    ],
    "Those values again, read as your own extraction sheet would be": ["ingest extraction.csv", "summary families"],
    "A real cohort: what do its columns allow?": [
        'audit wisconsin.csv --outcome diagnosis --positive malignant --category "Breast cancer" --name demo-wisconsin'
    ],
    "A simulated cohort, to hold the audit against its true frontier": [
        "simulate contamination --alpha 0.3 --rows 5000 --cohort simulated.csv",
        "audit simulated.csv --outcome outcome --name demo-simulated",
    ],
    "One query over both sides": [
        'sql "select audit, category, auroc, literature_low, literature_high, position from audits_in_context"'
    ],
    "The figures, and the report": [
        "prisma --review channel-ceiling -o prisma.svg",
        "figure categories --review channel-ceiling -o categories.svg",
        "report --review channel-ceiling -o report.html",
    ],
}


@click.command("demo")
@click.argument("folder", type=FILE, default="demo", metavar="[DIR]")
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Show the whole path, offline, in a folder of its own.

    DIR is `demo` unless given. The demo has its own store there, and touches no other.
    """
    from evisynth.workflows.demo import prepare_demo

    say, synth = Printer().say, context.find_root().command
    earlier = [f"remove {name}" for name in prepare_demo(folder)]
    steps = ({"Clearing the last demo's audits": earlier} if earlier else {}) | _STEPS
    say(f"$ cd {shlex.quote(str(folder))}")
    with chdir(folder):
        for title, lines in steps.items():
            click.secho(f"\n# {title}", bold=True)
            for line in lines:
                click.secho(f"\n$ synth {line}", fg="cyan")
                synth.main(["--db", "evidence.duckdb", *shlex.split(line)], "synth", standalone_mode=False)
    say(f"\nOpen {folder / 'report.html'} in a browser.")
