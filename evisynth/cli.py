"""The `synth` command."""

import gc
import io
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from evisynth import __version__, commands
from evisynth.errors import SynthError
from evisynth.tabular.text import printable


class _Commands(click.Group):
    """Finds each command in the module of its name, and turns a user's errors into messages."""

    def list_commands(self, context: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__) if not module.name.startswith("_")]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(context):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{name}").command
        command.short_help = (command.help or "").partition("\n")[0]  # wrapped in `--help`, not cut short
        return command

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly when a pager or `head` has seen enough
        except (SynthError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
        except MemoryError as error:
            raise click.ClickException("There is not enough memory for this input. Nothing was changed.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("--db", metavar="PATH", help="The store. Default: SYNTH_DB, else evidence.duckdb.")
@click.version_option(__version__, prog_name="evisynth")
def synth(db: str | None) -> None:
    """Has prediction stalled because of the model, or because of what was measured?

    Screen and synthesise the literature, audit a cohort, and query both in one store. `synth demo` shows the way.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Searching the imported libraries for garbage, as they load and again at exit, slows every short command.
    gc.set_threshold(100_000)
    try:
        synth(prog_name="synth")
    finally:
        gc.freeze()
