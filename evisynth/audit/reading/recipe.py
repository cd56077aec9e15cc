"""A recipe: which files make a cohort, and which of their columns play which part. It is data, and runs no code."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evisynth.data import DATA
from evisynth.errors import SynthError, did_you_mean
from evisynth.tabular.files import FilePath, read_toml

BOUNDS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}
Values = tuple[object, ...]


@dataclass(frozen=True)
class Condition:
    """A column, and tests that its value must all pass."""

    column: str
    one_of: Values = ()
    none_of: Values = ()
    bounds: Mapping[str, float] = field(default_factory=dict)
    present: bool | None = None

    def __str__(self) -> str:
        tests = [f"{BOUNDS[name]} {limit:g}" for name, limit in self.bounds.items()]
        tests += [f"is {' or '.join(map(str, self.one_of))}"] if self.one_of else []
        tests += [f"is not {', '.join(map(str, self.none_of))}"] if self.none_of else []
        tests += [] if self.present is None else ["is present" if self.present else "is missing"]
        return f"{self.column} {' and '.join(tests)}".strip()

    @property
    def has_tests(self) -> bool:
        return bool(self.one_of or self.none_of or self.bounds) or self.present is not None


@dataclass(frozen=True)
class Part:
    """One table of a recipe. Its files are stacked, and it is left-joined to the tables before it."""

    files: tuple[str, ...]
    sheet: str | None = None
    join: tuple[str, ...] = ()
    filters: tuple[Condition, ...] = ()
    on_demand: tuple[str, ...] = ()  # read only when a column that fits one of these patterns is named


@dataclass(frozen=True)
class Download:
    url: str  # {file} stands for the file's stem
    files: str = "*"
    member: str | None = None  # the file to take from a zip archive
    sha256: str | None = None  # of the file as saved


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str = ""
    credit: str = ""
    category: str | None = None
    folder: Path | None = None  # where the recipe's own file lies; None for a built-in one
    parts: tuple[Part, ...] = ()
    filters: tuple[Condition, ...] = ()
    outcome: Condition | None = None
    group: str | None = None
    predictions: str | None = None
    features: tuple[str, ...] | None = None  # None stands for every column with no other part
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    missing: Mapping[str, Values] = field(default_factory=dict)
    channels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ignore_repeats: bool = False
    expect: Mapping[str, int] = field(default_factory=dict)
    downloads: tuple[Download, ...] = ()


def built_in_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / "recipes").glob("*.toml"))}


def read_recipe(recipe: FilePath) -> Recipe:
    """A built-in recipe by its name, or a TOML file."""
    built_in, path = built_in_recipes(), Path(recipe)
    if known := built_in.get(str(recipe).lower()):
        return parse_recipe(read_toml(known), known.stem, None)
    if not path.is_file():
        raise SynthError(
            f'There is no recipe "{recipe}".{did_you_mean(str(recipe), built_in)} '
            f"Give a TOML file, or one of: {', '.join(built_in)}."
        )
    return parse_recipe(read_toml(path), path.stem, path.parent)


def parse_recipe(content: Mapping[str, Any], name: str, folder: Path | None) -> Recipe:
    top = _Section(content, f"Recipe {name}")
    channels = {key: top.child("channels").names(key) for key in top.child("channels").content}
    features: tuple[str, ...] | None = top.names("features") or None
    if features == ("channels",):
        features = tuple(column for columns in channels.values() for column in columns)
    join = top.names("join")
    recipe = Recipe(
        name=top.text("name") or name,
        title=top.text("title") or "",
        credit=top.text("credit") or "",
        category=top.text("category"),
        folder=folder,
        parts=tuple(_part(section, join) for section in top.children("table")),
        filters=tuple(map(_filter, top.children("filter"))),
        outcome=_outcome(top),
        group=top.text("group"),
        predictions=top.text("predictions"),
        features=features,
        drop=top.names("drop"),
        keep=top.names("keep"),
        forbidden=top.names("forbidden"),
        categorical=top.names("categorical"),
        missing={key: top.child("missing").values(key) for key in top.child("missing").content},
        channels=channels,
        ignore_repeats=bool(top.take("ignore_repeats", bool, "true or false")),
        expect=_expect(top.child("expect")),
        downloads=tuple(map(_download, top.children("download"))),
    )
    top.check_all_used()
    if not recipe.parts:
        raise SynthError(f'Recipe {name} names no file. Add a [[table]] with files = ["NAME"].')
    if not all(part.join for part in recipe.parts[1:]):
        raise SynthError(f'Recipe {name} has several tables. Name the column that joins them, as join = "COLUMN".')
    return recipe


class _Section:
    """One TOML table. A key of the wrong type, or one that nothing asks for, is an error: a typo must not pass."""

    def __init__(self, content: Mapping[str, Any], place: str) -> None:
        self.content, self.place = content, place
        self._asked: set[str] = set()

    def take(self, key: str, kind: Any, described: str) -> Any:
        self._asked.add(key)
        value = self.content.get(key)
        if value is not None and not isinstance(value, kind):
            raise SynthError(f'{self.place}: "{key}" must be {described}.')
        return value

    def text(self, key: str) -> str | None:
        text: str | None = self.take(key, str, "text in quotation marks")
        return text

    def values(self, key: str, kind: Any = str | int | float, described: str = "a value or a list of them") -> Values:
        given = self.take(key, kind | list, described)
        values = () if given is None else tuple(given) if isinstance(given, list) else (given,)
        if not all(isinstance(value, kind) for value in values):
            raise SynthError(f'{self.place}: "{key}" must be {described}.')
        return values

    def names(self, key: str) -> tuple[str, ...]:
        return tuple(map(str, self.values(key, str, "a name or a list of names, in quotation marks")))

    def child(self, key: str) -> "_Section":
        return _Section(self.take(key, dict, f"a table, [{key}]") or {}, f"{self.place}, [{key}]")

    def children(self, key: str) -> list["_Section"]:
        tables: Any = self.values(key, dict, f"a list of tables, [[{key}]]")
        return [_Section(table, f"{self.place}, {key} {number}") for number, table in enumerate(tables, 1)]

    def check_all_used(self, *required: str) -> None:
        for key in self.content:
            if key not in self._asked:
                raise SynthError(
                    f'{self.place}: unknown key "{key}".{did_you_mean(key, self._asked)} '
                    f"The keys here are: {', '.join(sorted(self._asked))}."
                )
        for key in required:
            if not self.content.get(key):
                raise SynthError(f'{self.place}: "{key}" is needed.')


def _condition(section: _Section) -> Condition:
    limits = {name: section.take(name, int | float, "a number, without quotation marks") for name in BOUNDS}
    condition = Condition(
        section.text("column") or "",
        section.values("is"),
        section.values("is_not"),
        {name: float(limit) for name, limit in limits.items() if limit is not None},
        section.take("present", bool, "true or false"),
    )
    section.check_all_used("column")
    if not all(map(math.isfinite, condition.bounds.values())):
        raise SynthError(f"{section.place}: a limit must be a finite number.")
    return condition


def _filter(section: _Section) -> Condition:
    condition = _condition(section)
    if not condition.has_tests:
        raise SynthError(f"{section.place} tests nothing. Add one of: is, is_not, present, {', '.join(BOUNDS)}.")
    return condition


def _outcome(top: _Section) -> Condition | None:
    given = top.take("outcome", str | dict, 'a column, or a table such as { column = "hba1c", at_least = 6.5 }')
    if isinstance(given, dict):
        return _condition(top.child("outcome"))
    return Condition(given) if given else None


def _part(section: _Section, join: tuple[str, ...]) -> Part:
    filters = tuple(map(_filter, section.children("filter")))
    own_join, on_demand = section.names("join"), section.names("on_demand")
    part = Part(section.names("files"), section.text("sheet"), own_join or join, filters, on_demand)
    section.check_all_used("files")
    return part


def _expect(section: _Section) -> dict[str, int]:
    counts = {key: section.take(key, int, "a whole number") for key in ("rows", "events")}
    section.check_all_used()
    return {key: count for key, count in counts.items() if count is not None}


def _download(section: _Section) -> Download:
    url, files = section.text("url") or "", section.text("files") or "*"
    download = Download(url, files, section.text("member"), section.text("sha256"))
    section.check_all_used("url")
    return download
