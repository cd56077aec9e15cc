"""What a sheet's columns look like, judged from a sample of their cells."""

import re
from collections.abc import Callable

from evisynth.errors import SynthError, did_you_mean
from evisynth.synthesis.extraction import cells, words
from evisynth.synthesis.extraction.layout import Sheet
from evisynth.synthesis.extraction.mapping import COUNTS
from evisynth.synthesis.extraction.words import Heading
from evisynth.tabular.text import header_key

_SAMPLE = 300
_SHORTEST_PREFIX = 12


def any_count(text: str) -> int | None:
    """A count under either decimal mark."""
    return cells.parse_count(text, ",")


class Columns:
    def __init__(self, sheet: Sheet) -> None:
        self.title = sheet.title
        self.names: list[str] = list(sheet.cells.columns)
        self.filled: dict[str, list[str]] = {}
        for name in self.names:
            texts = sheet.cells[name][sheet.cells[name] != ""]
            self.filled[name] = texts.iloc[:: max(1, len(texts) // _SAMPLE)].tolist()
        self.sample = {name: [text for text in self.filled[name] if not words.is_missing(text)] for name in self.names}
        self._keys = {name: header_key(name) for name in self.names}

    def share(self, name: str, parse: Callable[[str], object]) -> float:
        """The share of a column's values that `parse` reads."""
        read = 0
        for text in self.sample[name]:
            try:
                read += (found := parse(text)) is not None and found is not False
            except cells.BadCell:
                continue
        return read / max(1, len(self.sample[name]))

    def is_prose(self, name: str, parse: Callable[[str], object]) -> bool:
        return len(self.sample[name]) >= 3 and not self.share(name, parse)

    def heading(self, name: str) -> Heading | None:
        """The header's meaning, with the cells deciding between `AUC (95% CI)` and `AUC 95% CI`."""
        if self._keys[name] == "se" and "sp" in self._keys.values():
            return Heading("sensitivity")
        heading = words.heading_of(name)
        if heading and heading.metric and heading.role in ("ci", "se", "spread"):
            compound = any(re.search(r"\d.*[(\[±]", text) for text in self.sample[name])
            results = self.share(name, lambda text: cells.parse_result(text, name))
            if results > 0.5 and (compound or heading.role == "ci"):
                return Heading(heading.metric, None, heading.stage)
        return heading

    def stage(self, name: str) -> str | None:
        return (self.heading(name) or Heading()).stage

    def named(self, field: str, typed: str) -> tuple[str, ...]:
        """The columns that a user gave for a field: none, one or, for a count, several joined by `+`."""
        adds = field in COUNTS and header_key(typed) not in self._keys.values()
        return tuple(self._find(part.strip()) for part in (typed.split("+") if adds else [typed]) if typed)

    def _find(self, typed: str) -> str:
        """A column by its name in any case and spacing, or by a long start that no other has."""
        key = header_key(typed)
        for matches in (
            [name for name in self.names if name == typed],
            [name for name in self.names if key and self._keys[name] == key],
            [name for name in self.names if len(key) >= _SHORTEST_PREFIX and self._keys[name].startswith(key)],
        ):
            if len(matches) == 1:
                return matches[0]
        raise SynthError(
            f'{self.title} has no column "{typed}".{did_you_mean(typed, self.names)} '
            f"Its columns: {', '.join(self.names)}."
        )
