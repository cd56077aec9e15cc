"""Charts to files."""

import json
import math
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import altair as alt

from evisynth.errors import SynthError
from evisynth.figures.theme import CONFIG, Chart
from evisynth.tabular.files import FilePath, check_output, replacing
from evisynth.tabular.text import printable

SUFFIXES = (".svg", ".png", ".pdf", ".html", ".json")


def specification(chart: Chart) -> dict[str, Any]:
    """The chart as Vega-Lite, in the theme, with no control character left to break an SVG."""
    with alt.data_transformers.disable_max_rows():
        spec: dict[str, Any] = _cleaned(chart.to_dict(validate=False))
    return spec | {"config": CONFIG}


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _cleaned(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(part) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None  # JSON has no NaN
    return printable(value) if isinstance(value, str) else value


def script_json(value: Any) -> str:
    """JSON that can stand inside an HTML script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


@contextmanager
def vega_script() -> Iterator[Callable[[], str]]:
    """A function that gives the JavaScript of `vegaEmbed`.

    Bundling it takes over a second and holds the interpreter's lock, so another process does that in the meantime.
    """
    code = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
    with ThreadPoolExecutor(1) as waiter:
        bundle = waiter.submit(subprocess.check_output, [sys.executable, "-P", "-c", code])
        yield lambda: bundle.result().decode()


def check_figure_path(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Call this before long work whose result is a figure."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise SynthError(f"Cannot tell the format of {path}. End its name in one of {', '.join(SUFFIXES)}.")
    check_output(path, inputs)


def save_figure(chart: Chart, path: FilePath, *, inputs: Iterable[FilePath] = ()) -> None:
    """Write SVG, PNG, PDF, HTML that opens offline, or Vega-Lite JSON, as the suffix says."""
    check_figure_path(path, inputs)
    content = _render(specification(chart), Path(path).suffix.lower())
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def _render(spec: dict[str, Any], suffix: str) -> str | bytes:
    import vl_convert

    match suffix:
        case ".svg":
            return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        case ".png":
            return vl_convert.vegalite_to_png(spec, ppi=200, allowed_base_urls=[])
        case ".pdf":
            return vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])
        case ".html":
            return (
                '<!doctype html><meta charset="utf-8"><title>Figure</title><link rel="icon" href="data:,">'
                f'<div id="figure"></div><script>{vl_convert.javascript_bundle()}</script>'  # type: ignore[call-arg]
                f'<script>vegaEmbed("#figure", {script_json(spec)}, {{renderer: "svg", actions: false}})</script>'
            )
    return json.dumps(spec, indent=1)
