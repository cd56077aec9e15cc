"""One project with something of every kind in it, all named in text that could be taken for code."""

import base64
import contextlib
import csv
import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from evisynth.cli import synth as group
from evisynth.tabular.table import read_table
from evisynth.tabular.write import write_table
from evisynth.workflows.figure import figures

TEXT = "=1+1 </script><script>console.error(7)</script><img src=x> '; drop table audit; [red]{{7*7}} \x1b[2J é&"
SHOWN = TEXT.replace("\x1b", "\\x1b")
COLUMN = "@<b>[red]\x1b[2J'\".x"
# The tests of one project must share one process, or each would build it again.
pytestmark = pytest.mark.xdist_group("whole")


def run(*arguments, status=0):
    result = CliRunner().invoke(group, ["--db", "evidence.duckdb", *arguments], catch_exceptions=False, color=True)
    assert result.exit_code == status, result.output
    assert "\x1b[2J" not in result.output
    return result


def write_inputs():
    rng = np.random.default_rng(0)
    sheet = pd.read_csv(Path(__file__).parents[1] / "docs/examples/extraction.csv", dtype="str")
    sheet = sheet.assign(Category=TEXT, Task=TEXT, Study=TEXT + sheet.Study, **{COLUMN: TEXT})
    write_table(sheet.assign(Modality=TEXT + sheet.Modality, Model=TEXT + " " + sheet.Model), "sheet.csv")
    write_table(pd.DataFrame({"title": [TEXT, "Another"], "year": 2020, "journal": TEXT}), "search.csv")
    score, other = rng.normal(size=(2, 400))
    readings = {f"reading{each}": score + rng.normal(size=400) for each in (1, 2)}
    outcome = np.where(score + other + rng.normal(size=400) > 0, TEXT, "no")
    write_table(pd.DataFrame({COLUMN: other, **readings, "outcome": outcome}), "cohort.csv")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with contextlib.chdir(folder):
        write_inputs()
        run("ingest", "--published")
        run("ingest", "sheet.csv")
        run("screen", "import", "search.csv", "--source", TEXT)
        run("screen", "dedupe")
        run("screen", "decide", "include", "1", "2", "--screener", TEXT)
        run("screen", "decide", "exclude", "1", "--stage", "full_text", "--reason", TEXT, "--screener", TEXT)
        cohort = ["cohort.csv", "--outcome", "outcome", "--positive", TEXT, "--name", TEXT]
        channels = ["--channel", f"<i>[red]={COLUMN}", "--channel", "b&b=reading*"]
        run("audit", *cohort, "--category", TEXT, *channels)
        run("noise", *cohort)
        run("repeats", *cohort, "--repeat", "<i>[red]=reading1,reading2")
        run("report", "-o", "report.html", "--title", TEXT)
    return folder


@pytest.fixture
def project(built, monkeypatch):
    monkeypatch.chdir(built)
    return built


def browse(page, tmp_path):
    """The page as Chromium has drawn it, and its console, where any request also shows: the page forbids them all."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --enable-logging=stderr --virtual-time-budget=30000 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    arguments = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=300, check=True)
    return done.stdout, [line for line in done.stderr.splitlines() if "CONSOLE" in line]


def test_every_chart_of_the_report_draws_with_no_error_and_no_request(project, tmp_path):
    page, console = browse(project / "report.html", tmp_path)
    assert console == []
    drawn = re.findall(r"<figure.*?</figure>", page, re.DOTALL)
    assert len(drawn) == (project / "report.html").read_text("utf-8").count("<figure>") > 20
    assert all('class="mark-' in figure and "role-mark" in figure for figure in drawn)


def test_a_request_would_be_blocked_and_seen(project, tmp_path):
    head = (project / "report.html").read_text("utf-8").partition("<h1>")[0]
    (tmp_path / "page.html").write_text(head + '<img src="picture.png">', "utf-8")
    assert "Content Security Policy" in "".join(browse(tmp_path / "page.html", tmp_path)[1])


def test_the_report_leads_with_the_answer_and_has_every_part(project):
    page = (project / "report.html").read_text("utf-8").partition("<script>")[0]
    headings = [unescape(each) for each in re.findall(r"<h[123]>(.*?)</h", page)]
    assert headings[:2] == [SHOWN, "The answer"]
    assert {"Flow of records", "Meta-analysis", "Risk of bias", "Frontier audits", f"Added noise: {SHOWN}"} < {
        *headings
    }
    assert "<img" not in page
    charts = re.findall(r'<script type="application/json">(.*?)</script>', page)
    assert [chart[:200] for chart in charts if '"tooltip"' not in chart and "Records screened" not in chart] == []


def test_the_reports_table_of_five_things_downloads_with_the_stores_numbers(project):
    link = re.search(r'what-to-report.csv" href="data:text/csv;base64,(.*?)"', Path("report.html").read_text("utf-8"))
    rows = list(csv.DictReader(base64.b64decode(link[1]).decode("utf-8-sig").splitlines()))
    [stored] = json.loads(run("sql", "select frontier, gap, floor, rise from audits", "--format", "json").stdout)
    assert [float(row["value"]) for row in rows[1:]] == list(stored.values())


@pytest.mark.parametrize("name", figures())
def test_a_figure_is_well_formed_svg_with_no_script(project, tmp_path, name):
    run("figure", name, "-o", str(tmp_path / "figure.svg"))
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.parse(tmp_path / "figure.svg").iter()}
    assert "text" in tags
    assert not tags & {"script", "img", "image", "a", "b", "i"}


@pytest.mark.parametrize(
    "line", ["summary categories", "summary bias --each", "meta --rows", "study list", "screen status", "prisma"]
)
def test_the_terminal_shows_text_as_text(project, line):
    assert "[red]" in run(*line.split()).output


def test_every_export_keeps_the_text_and_holds_no_formula(project, tmp_path):
    run("export", "-o", str(tmp_path / "all.xlsx"))
    book = CalamineWorkbook.from_path(tmp_path / "all.xlsx")
    run("export", "-o", str(tmp_path / "all"))
    for view, column in {"audits": "name", "records": "title", "decisions": "screener", "noise_audits": "name"}.items():
        assert any(TEXT in row for row in book.get_sheet_by_name(view, load_merged_cells=False).to_python())
        assert read_table(tmp_path / "all" / f"{view}.csv").cells[column].iloc[0] == TEXT
    for file in (tmp_path / "all").iterdir():
        cells = [cell for row in csv.reader(file.read_text("utf-8-sig").splitlines(True)) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]


@pytest.mark.parametrize("target", ["sheet.csv", "search.csv", "cohort.csv", "evidence.duckdb"])
@pytest.mark.parametrize(
    ("line", "suffix"),
    [
        ("export observations -o", ".csv"),
        ("screen export -o", ".csv"),
        ("prisma -o", ".csv"),
        ("prisma -o", ".svg"),
        ("figure categories -o", ".svg"),
        ("meta -o", ".svg"),
        ("report -o", ".html"),
        ("template", ".csv"),
        ("simulate modalities --rows 200 --cohort", ".csv"),
    ],
)
def test_no_output_overwrites_an_input_or_the_store(project, tmp_path, line, suffix, target):
    before = Path(target).read_bytes()
    (tmp_path / f"link{suffix}").symlink_to(project / target)
    run(*line.split(), str(tmp_path / f"link{suffix}"), status=1)
    assert Path(target).read_bytes() == before


def test_removing_everything_leaves_no_row_behind(project, tmp_path, monkeypatch):
    shutil.copy("evidence.duckdb", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "audit, noise, repeats" in run("remove", TEXT, status=1).stderr
    assert "--kind review" in run("remove", "default", status=1).stderr
    for name, kind in [(TEXT, "audit"), (TEXT, "noise"), (TEXT, "repeats"), ("search.csv", "search")]:
        run("remove", name, "--kind", kind)
    assert json.loads(run("sql", "select count(*) as n from studies", "--format", "json").stdout) == [{"n": 8 + 10}]
    for review in ("default", "channel-ceiling"):
        run("remove", review, "--kind", "review")
    tables = json.loads(run("sql", "select table_name from duckdb_tables()", "--format", "json").stdout)
    counts = " union all ".join(
        f"select distinct '{each['table_name']}' as t from {each['table_name']}" for each in tables
    )
    assert json.loads(run("sql", counts, "--format", "json").stdout) == [{"t": "store_format"}]
