"""The manual's examples run, and it leaves nothing out."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

import evisynth
from evisynth.cli import synth as group
from evisynth.schema.view import load_views
from evisynth.workflows.figure import figures

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python|sql)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands_in(block):
    """The arguments of each `$ synth` line. One may go on after a backslash, or inside quotes."""
    lines = iter(block.replace("\\\n", " ").splitlines())
    for line in lines:
        if line.startswith("$ "):
            while line.count('"') % 2:
                line += "\n" + next(lines)
            program, *arguments = shlex.split(line[2:], comments=True)
            assert program == "synth", line
            yield arguments


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_the_examples_of_a_page_run_in_order(page, synth, tmp_path):
    shutil.copytree(DOCS / "examples", tmp_path, dirs_exist_ok=True)
    names = {}
    for language, block in blocks(page):
        if language == "python":
            exec(block, names)
        elif language == "sql":
            assert synth.rows("sql", block), f"No rows from:\n{block}"
        else:
            for arguments in commands_in(block):
                synth(*arguments)


def command_lines(command, path=()):
    if not isinstance(command, click.Group):
        yield " ".join(path)
        return
    context = click.Context(command)
    for name in command.list_commands(context):
        yield from command_lines(command.get_command(context, name), (*path, name))


def unmentioned(names, *pages):
    text = "".join((DOCS / f"{page}.md").read_text("utf-8") for page in pages)
    return [name for name in names if not re.search(rf"(`|synth |evisynth\.){re.escape(name)}(?![\w-])", text)]


def test_every_command_and_figure_is_documented():
    assert unmentioned(command_lines(group), "commands", "theory") == []
    assert unmentioned(figures(), "commands") == []


def test_every_view_is_documented():
    assert unmentioned([view.name for view in load_views()], "views") == []


def test_every_public_name_is_documented():
    assert unmentioned(evisynth.__all__, "python", "theory") == []
    assert all(getattr(evisynth, name).__doc__ for name in evisynth.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
