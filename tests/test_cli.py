import os
import re
import subprocess
import sys
from pathlib import Path

import evisynth


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | environment)


def test_help_and_sql_load_no_heavy_library(synth):
    synth("ingest", "--published")
    for arguments in (["--help"], ["sql", "select count(*) from observations"]):
        imported = run("-X", "importtime", "-m", "evisynth", *arguments).stderr
        assert not re.findall(r"\| +(pandas|scipy|sqlalchemy|altair|sklearn)$", imported, re.MULTILINE)
        assert re.search(r"\| +click$", imported, re.MULTILINE)


def test_the_shell_completes_subcommands():
    words = {"_SYNTH_COMPLETE": "bash_complete", "COMP_WORDS": "synth screen de", "COMP_CWORD": "2"}
    assert run("-m", "evisynth", **words).stdout.split() == ["plain,decide", "plain,dedupe"]


def test_one_version_is_given_everywhere(synth):
    root = Path(__file__).parents[1]
    assert synth("--version").stdout.split()[-1] == evisynth.__version__
    assert f"\nversion: {evisynth.__version__}\n" in (root / "CITATION.cff").read_text()
    assert f"\n## {evisynth.__version__}\n" in (root / "CHANGELOG.md").read_text()


def test_the_demo_finds_the_true_frontier_in_a_store_of_its_own(synth, monkeypatch):
    monkeypatch.setenv("SYNTH_DB", "mine.duckdb")
    said = synth("demo").stdout
    assert "$ synth ingest --published" in said
    assert "0.8500" in said
    assert os.listdir() == ["demo"]
    assert all(Path("demo", name).stat().st_size for name in ("prisma.svg", "categories.svg", "report.html"))
    [audit] = synth.rows("sql", "from audits where name = 'demo-simulated'", "--db", "demo/evidence.duckdb")
    assert audit["frontier_low"] < 1 - 0.3 / 2 < audit["frontier_high"]


def test_the_demo_keeps_out_of_a_project(synth):
    Path("extraction.csv").write_text("mine")
    assert "Name another folder" in synth("demo", ".", status=1).stderr
    assert os.listdir() == ["extraction.csv"]
