"""An extraction file to its sheets' rows: choosing the sheets, and explaining one that is not understood."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evisynth.errors import SynthError
from evisynth.synthesis.extraction.columns import Columns
from evisynth.synthesis.extraction.layout import Sheet, find_table
from evisynth.synthesis.extraction.mapping import Mapping
from evisynth.synthesis.extraction.propose import Pairs, choose_mapping
from evisynth.synthesis.extraction.read import Extraction, extract
from evisynth.synthesis.extraction.suggest import suggestions
from evisynth.synthesis.extraction.words import is_known_header
from evisynth.tabular.files import FilePath
from evisynth.tabular.table import read_grids
from evisynth.tabular.text import header_key


def read_extractions(
    path: FilePath,
    *,
    sheets: Sequence[str] = (),
    saved: Mapping | None = None,
    maps: Pairs = (),
    sets: Pairs = (),
    fill_down: bool = False,
) -> tuple[list[Extraction], str]:
    """What the named sheets hold, or else the one sheet of results and the one of ratings; and the file's hash."""
    file = Path(path).name
    wanted = {header_key(name) for name in (*(saved.used() if saved else ()), *(column for _, column in maps))} - {""}

    def recognise(text: str) -> bool:
        return len(text) < 500 and (is_known_header(text) or (bool(wanted) and header_key(text) in wanted))

    grids, sha256 = read_grids(path, sheet=sheets[0] if len(sheets) == 1 else None, recognise=recognise)
    if len(sheets) > 1:
        grids = [read_grids(path, sheet=sheet)[0][0] for sheet in dict.fromkeys(sheets)]
    elif saved and not sheets:
        grids = [grid for grid in grids if grid.sheet == saved.sheet] or grids

    usable, failures = [], []
    for grid in grids:
        try:
            sheet = find_table(grid, file, recognise)
            extraction = _read_sheet(sheet, saved, maps, sets, fill_down)
            if extraction.kept.empty and len(grids) > 1 and not sheets:
                raise SynthError(f"{sheet.title} has no readable result.")
            usable.append(extraction)
        except SynthError as error:
            if sheets or len(grids) == 1:
                raise
            failures.append(str(error).split("\n")[0][:200])
    if not usable:
        lines = "".join(f"\n  {failure}" for failure in failures)
        raise SynthError(
            f"No sheet of {file} was understood, and nothing was stored.{lines}\nGive --sheet for advice on one."
        )
    kinds = [bool(each.mapping.results) for each in usable]
    read = [each.sheet.name for each in usable]
    if not sheets and len(kinds) > len(set(kinds)):
        options = " ".join(f'--sheet "{name}"' for name in read)
        raise SynthError(f"{file} has several sheets with results or ratings. Name those to read, from: {options}")

    if unread := [grid.sheet for grid in grids if grid.sheet not in read]:
        usable[-1].notes.append(f"Sheets not read: {', '.join(map(str, unread))}.")
    return usable, sha256


def _read_sheet(sheet: Sheet, saved: Mapping | None, maps: Pairs, sets: Pairs, fill_down: bool) -> Extraction:
    if sheet.cells.empty:
        raise SynthError(f"{sheet.title} has no rows under its header. Nothing was stored.")
    columns = Columns(sheet)
    mapping = choose_mapping(columns, saved, maps, sets)
    mapping = replace(mapping, sheet=sheet.name, fill_down=fill_down or mapping.fill_down)
    options = " ".join(suggestions(columns, mapping))
    lacking = [] if mapping.shared.has("study") else ["the study"]
    lacking += [] if mapping.results or mapping.has_ratings() else ["a result"]
    if lacking:
        advice = f"Perhaps: {options}" if options else "Name them with --map study=COLUMN --map auroc=COLUMN."
        raise SynthError(
            f"{sheet.title}: no column was recognised as {' or as '.join(lacking)}, and nothing was stored.\n"
            f"Its columns: {', '.join(sheet.cells.columns)}.\n{advice}"
        )
    extraction = extract(sheet, mapping)
    if options:
        extraction.notes.append(f"Some columns that were kept as typed look like results or counts. Options: {options}")
    return extraction
