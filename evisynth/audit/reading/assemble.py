"""Finding a recipe's files, stacking them and joining them into one table."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from evisynth.audit.reading.cells import tidy
from evisynth.audit.reading.conditions import kept_by
from evisynth.audit.reading.recipe import Part, Recipe
from evisynth.audit.reading.source import Source, fits, read_source
from evisynth.audit.reading.words import UNRECORDED
from evisynth.errors import SynthError, counted
from evisynth.tabular.files import FilePath
from evisynth.tabular.text import header_key
from evisynth.tabular.typed import TYPED_SUFFIXES

# Where a stem is there in several formats, the first of these is read.
_TEXT, _WORKBOOKS = (".csv", ".csv.gz", ".tsv", ".tsv.gz"), (".xlsx", ".xls", ".ods")
SUFFIXES = (*TYPED_SUFFIXES, *_TEXT, ".xpt.gz", *_WORKBOOKS, ".txt", ".txt.gz")


def data_folder(recipe: Recipe, data: FilePath | None) -> Path:
    """`data`, else the folder of the recipe's file, else the place where `synth cohort fetch` saves."""
    if data is not None:
        return Path(data).expanduser()
    if recipe.folder is not None:
        return recipe.folder
    from platformdirs import user_cache_path

    return Path(os.environ.get("SYNTH_DATA") or user_cache_path("evisynth")) / recipe.name


def find_file(stem: str, folder: Path, recipe: Recipe) -> Path | None:
    """A recipe's file, in any supported format and letter case, in the folder or its subfolder for this recipe."""
    for place in (folder / stem, folder / recipe.name / stem):
        files = {path.name.lower(): path for path in place.parent.glob("*") if path.is_file()}
        for suffix in ("", *SUFFIXES):
            if found := files.get(place.name.lower() + suffix):
                return found
    return None


def assemble(recipe: Recipe, data: FilePath | None, named: Sequence[str]) -> Source:
    """The recipe's tables as one. `named` are the columns that will be asked for."""
    folder = data_folder(recipe, data)
    parts = [part for place, part in enumerate(recipe.parts) if not place or _is_needed(part, named)]
    paths = {stem: find_file(stem, folder, recipe) for part in parts for stem in part.files}
    if absent := [stem for stem, path in paths.items() if path is None]:
        fetch = f", or download them with `synth cohort fetch {recipe.name}`" if recipe.downloads else ""
        raise SynthError(
            f"Recipe {recipe.name} needs files that {folder} does not hold: {', '.join(absent)}. "
            f"Give their folder with --data{fetch}."
        )

    expected = [*named, *(key for part in parts for key in part.join)]
    tables = []
    for part in parts:
        files = [read_source(str(paths[stem]), sheet=part.sheet, expected=expected) for stem in part.files]
        wanted = [*expected, *(condition.column for condition in part.filters)]
        tables.append(_filtered(_stack([_narrowed(file, wanted, recipe) for file in files]), part))
    whole, keys = tables[0], dict[tuple[str, ...], pd.Series]()
    for table, part in zip(tables[1:], parts[1:], strict=True):
        if part.join not in keys:  # a join leaves the rows as they are
            keys[part.join] = _row_keys(whole, part.join)
        whole = _join(whole, keys[part.join], table, part.join)
    return replace(whole, name=f"Recipe {recipe.name}") if len(paths) > 1 else whole


def _is_needed(part: Part, named: Sequence[str]) -> bool:
    return not part.on_demand or any(fits(name, pattern) for name in named for pattern in part.on_demand)


def _narrowed(source: Source, wanted: Sequence[str], recipe: Recipe) -> Source:
    """Only the columns that are asked for, where the recipe lists its features."""
    if recipe.features is None:
        return source
    keys, patterns = set(map(header_key, wanted)), [name for name in wanted if "*" in name]
    kept = [
        name for name in source.frame.columns if header_key(name) in keys or any(fits(name, each) for each in patterns)
    ]
    return replace(source, frame=source.frame[kept])


def _combined(sources: Sequence[Source], frame: pd.DataFrame, name: str, notes: Sequence[str] = ()) -> Source:
    marks = {source.decimal for source in sources} - {None}
    return Source(
        name,
        frame,
        hashlib.sha256("".join(source.sha256 for source in sources).encode()).hexdigest(),
        marks.pop() if len(marks) == 1 else None,
        {column: labels for source in sources for column, labels in source.labels.items()},
        [column for source in sources for column in source.index],
        [*(note for source in sources for note in source.notes), *notes],
        any(source.typed_commas for source in sources),
        tuple(file for source in sources for file in source.files),
    )


def _stack(files: list[Source]) -> Source:
    if len(files) == 1:
        return files[0]
    spelling = {name.casefold(): name for file in reversed(files) for name in file.frame.columns}
    frames = [file.frame.rename(columns=lambda name: spelling[name.casefold()]) for file in files]
    if any(frame.columns.has_duplicates for frame in frames):
        frames = [file.frame for file in files]  # a file itself tells two columns apart by case
    columns, notes = {}, []
    for name in dict.fromkeys(name for frame in frames for name in frame.columns):
        pieces = {place: frame[name] for place, frame in enumerate(frames) if name in frame}
        if len({piece.dtype.kind in "biuf" for piece in pieces.values()}) > 1:
            pieces = {place: tidy(piece) for place, piece in pieces.items()}
        if lacking := [file.name for place, file in enumerate(files) if place not in pieces]:
            notes.append(f'"{name}" is not in {", ".join(lacking)}, so it is missing in those rows.')
        empty = next(iter(pieces.values())).iloc[:0].reset_index(drop=True)
        filled = [pieces.get(place, empty.reindex(range(len(frame)))) for place, frame in enumerate(frames)]
        columns[name] = pd.concat(filled, ignore_index=True)
    return _combined(files, pd.DataFrame(columns), " + ".join(file.name for file in files), notes)


def _filtered(table: Source, part: Part) -> Source:
    for condition in part.filters:
        kept = kept_by(condition, table.cells(table.column(condition.column, "a filter")))
        note = f"{table.name}: {counted(int((~kept).sum()), 'row')} left out by the filter {condition}."
        table = replace(table, frame=table.frame[kept], notes=[*table.notes, note])
    return table


def _row_keys(table: Source, on: Sequence[str]) -> pd.Series:
    """What identifies each row in a join; missing where a part of it is."""
    cells = [table.cells(table.column(key, "to join on")) for key in on]
    parts = [each.keys.where(~each.keys.isin(UNRECORDED)).array.take(each.codes, allow_fill=True) for each in cells]
    keys = pd.Series(parts[0])
    for part in parts[1:]:
        keys = keys + "\t" + part
    return keys


def _join(left: Source, ours: pd.Series, right: Source, on: Sequence[str]) -> Source:
    """`ours` are the keys of the left table's rows."""
    theirs = _row_keys(right, on).dropna()
    if repeated := int(theirs.duplicated().sum()):
        raise SynthError(
            f"{right.name} has {counted(repeated, 'row')} whose {', '.join(on)} is already there, so a join would copy "
            "rows of the cohort. Filter it to one row for each, or make it the recipe's first table."
        )
    added = right.frame.drop(columns=[right.column(key, "to join on") for key in on])
    added = added.iloc[theirs.index].reset_index(drop=True)
    places = pd.Index(theirs).get_indexer(pd.Index(ours))
    if len(places) and (places < 0).all():
        raise SynthError(f"No {', '.join(on)} of {right.name} is found in {left.name}. Check the recipe's join.")
    stem = right.name.partition(".")[0]
    renamed = {name: f"{name} ({stem})" for name in added.columns if name in left.frame}
    notes = [f'"{old}" is in two tables; that of {right.name} is called "{new}".' for old, new in renamed.items()]
    added = added.rename(columns=renamed).reindex(np.asarray(places)).set_axis(left.frame.index)
    return _combined([left, right], pd.concat([left.frame, added], axis="columns"), left.name, notes)
