"""How a sheet is read: its shared fields, and one block for each column of results."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from evisynth.errors import SynthError, did_you_mean
from evisynth.schema.vocabulary import APPLICABILITY_DOMAINS, BIAS_DOMAINS, METRICS, VALIDATIONS
from evisynth.tabular.text import header_key

UNCERTAINTY = ("se", "ci_low", "ci_high", "ci")
COUNTS = ("n", "events")
DESCRIPTIONS = ("task", "category", "model", "model_family", "validation", "modality", "note")
RATING_FIELDS = (
    *(f"rob_{domain}" for domain in BIAS_DOMAINS),
    "risk_of_bias",
    *(f"app_{domain}" for domain in APPLICABILITY_DOMAINS),
    "applicability",
)
SHARED_FIELDS = ("study", "year", "doi", *DESCRIPTIONS, "metric", *COUNTS, *RATING_FIELDS)
RESULT_FIELDS = ("value", "metric", *UNCERTAINTY, *COUNTS, *DESCRIPTIONS)


@dataclass
class Block:
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)  # several columns of counts are added up
    values: dict[str, str] = field(default_factory=dict)  # the same in every row

    def has(self, name: str) -> bool:
        return name in self.columns or name in self.values

    def drop(self, name: str) -> None:
        self.columns.pop(name, None)
        self.values.pop(name, None)

    def header(self, name: str = "value") -> str:
        return " + ".join(self.columns.get(name, ()))


@dataclass
class Mapping:
    shared: Block = field(default_factory=Block)
    results: list[Block] = field(default_factory=list)
    sheet: str | None = None
    fill_down: bool = False

    def used(self) -> set[str]:
        return {name for block in (self.shared, *self.results) for names in block.columns.values() for name in names}

    def has_ratings(self) -> bool:
        return any(map(self.shared.has, RATING_FIELDS))

    def block_for(self, name: str, result: Block) -> Block:
        """The block that gives a result's field. Patients and events always come from the same one."""
        own = any(map(result.has, COUNTS)) if name == "events" else result.has(name)
        return result if own else self.shared

    def account(self, columns: Iterable[str]) -> list[tuple[str, str]]:
        """Each column, and what it was read as."""
        uses: dict[str, list[str]] = {name: [] for name in columns}
        for block in (self.shared, *self.results):
            about = ", ".join(block.values.values())
            for name, headers in block.columns.items():
                if name == "value":
                    use = about if "metric" in block.values else f"value ({about})".removesuffix(" ()")
                else:
                    use = name if block is self.shared else f"{name} of {block.header()}"
                for header in headers:
                    uses[header].append(f"part of {use}" if len(headers) > 1 else use)
        return [(name, "; ".join(use) or "kept as typed") for name, use in uses.items()]

    def to_toml(self) -> str:
        lines = [f"sheet = {_quoted(self.sheet)}"] if self.sheet else []
        lines += ["fill_down = true"] if self.fill_down else []
        for block in (self.shared, *self.results):
            lines += [] if block is self.shared else ["", "[[result]]"]
            for name, headers in sorted(block.columns.items(), key=lambda pair: _ORDER.index(pair[0])):
                lines.append(f"{name} = {_quoted(headers if len(headers) > 1 else headers[0])}")
            lines += [f"set.{name} = {_quoted(value)}" for name, value in sorted(block.values.items())]
        return "\n".join(lines) + "\n"


_ORDER = ("value", *SHARED_FIELDS, *UNCERTAINTY)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def field_name(typed: str, allowed: Collection[str], place: str) -> str:
    """The field that a user means, whatever its case and spacing."""
    for name in allowed:
        if header_key(name) == header_key(typed):
            return name
    raise SynthError(
        f'{place}: there is no field "{typed}".{did_you_mean(typed, allowed)} Fields: {", ".join(allowed)}.'
    )


def mapping_from_toml(document: dict[str, Any], file: str) -> Mapping:
    """The mapping of a parsed TOML file. Its column names are still as typed."""
    shared = dict(document)
    sheet, fill_down, results = shared.pop("sheet", None), shared.pop("fill_down", False), shared.pop("result", [])
    if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
        raise SynthError(f"{file}: each result is a [[result]] block, with double brackets.")
    if not isinstance(sheet, str | None) or not isinstance(fill_down, bool):
        raise SynthError(f"{file}: sheet is a name in quotation marks, and fill_down is true or false.")
    blocks = [_block(result, RESULT_FIELDS, file) for result in results]
    if not all("value" in block.columns for block in blocks):
        raise SynthError(f'{file}: each [[result]] needs value = "COLUMN".')
    return Mapping(_block(shared, SHARED_FIELDS, file), blocks, sheet, fill_down)


def _block(table: dict[str, Any], allowed: Collection[str], file: str) -> Block:
    block = Block()
    for typed, given in table.items():
        if typed == "set" and isinstance(given, dict):
            settable = [name for name in allowed if name != "value"]
            block.values |= {field_name(name, settable, file): str(value) for name, value in given.items()}
            continue
        name = field_name("value" if typed == "column" else typed, allowed, file)
        headers = given if isinstance(given, list) and name in COUNTS else [given]
        if not headers or not all(isinstance(header, str) for header in headers):
            raise SynthError(
                f'{file}: {typed} takes a column name in quotation marks. A fixed value is set.{typed} = "…".'
            )
        if given in {"metric": METRICS, "validation": VALIDATIONS}.get(name, ()):
            block.values[name] = given
        else:
            block.columns[name] = tuple(headers)
    return block
