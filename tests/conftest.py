import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from evisynth import Store
from evisynth.cli import synth as group

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The default store of an empty working folder. It does not exist until something is written."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SYNTH_DB", raising=False)
    return Store(tmp_path / "evidence.duckdb")


class Synth:
    """Runs a command in this process, and checks its exit status. A traceback fails the test."""

    def __call__(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(group, [str(each) for each in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def rows(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)


@pytest.fixture
def synth(store):
    return Synth()
