"""The manual's examples run, and it leaves nothing out."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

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
