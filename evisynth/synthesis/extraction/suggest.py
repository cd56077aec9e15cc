"""`--map` options to offer for the columns that were not read."""

import re
import shlex

from evisynth.synthesis.extraction import cells, words
from evisynth.synthesis.extraction.columns import Columns, any_count
from evisynth.synthesis.extraction.mapping import UNCERTAINTY, Mapping

_MOSTLY = 0.8
_COUNT_HINTS = {"n": r"\bn\b|size|total|patients$|participants$", "events": r"events|deaths|cases|patients with"}


def suggestions(columns: Columns, mapping: Mapping) -> list[str]:
    """Options for the columns that look like what the mapping lacks, or like further results."""
    used = mapping.used()
    unread = [name for name in columns.names if name not in used and columns.sample[name]]
    numeric = [name for name in unread if columns.share(name, cells.parse_result) >= _MOSTLY]

    studies = []
    if not mapping.shared.has("study"):
        varied = [name for name in unread if name not in numeric and len(set(columns.sample[name])) > 2]
        studies = [("study", name) for name in sorted(varied, key=lambda name: -columns.share(name, cells.parse_year))]

    results, uncertainty = [], []
    for name in numeric:
        heading, metric = words.heading_of(name), words.metric_within(name)
        has_role = any(each and each.role for each in map(words.heading_of, words.words_of(name).split()))
        if heading and heading.role in UNCERTAINTY:
            uncertainty.append((heading.role, name))
        elif metric and not has_role:
            results.append((metric, name))
    if not (results or mapping.results or mapping.has_ratings()):
        results = [("auroc", name) for name in numeric if columns.share(name, _like_an_auroc) >= _MOSTLY][:3]

    counts = []
    for field, hint in _COUNT_HINTS.items():
        if not any(block.has(field) for block in (mapping.shared, *mapping.results)):
            hinted = [name for name in unread if re.search(hint, words.words_of(name))]
            counts += [(field, name) for name in hinted if columns.share(name, any_count) >= _MOSTLY][:1]
    return [f"--map {shlex.quote(f'{field}={name}')}" for field, name in studies[:1] + results + uncertainty + counts]


def _like_an_auroc(text: str) -> bool:
    result = cells.parse_result(text)
    return result is not None and 0.5 <= result.value / (100 if result.percent else 1) < 1
