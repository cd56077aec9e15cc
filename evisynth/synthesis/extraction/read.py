"""A sheet and its mapping to the rows that the store keeps."""

import json
import re
from dataclasses import dataclass, replace

import pandas as pd

from evisynth.errors import Problem, counted
from evisynth.synthesis.extraction import cells, words
from evisynth.synthesis.extraction.fields import FieldReader
from evisynth.synthesis.extraction.labels import unified
from evisynth.synthesis.extraction.layout import Sheet
from evisynth.synthesis.extraction.mapping import Block, Mapping
from evisynth.synthesis.extraction.ratings import read_ratings
from evisynth.synthesis.extraction.results import one_result_a_cell, read_results
from evisynth.synthesis.extraction.slips import find_slips

_STUDY_FIELDS = ("study", "year", "doi", "category")


@dataclass(frozen=True)
class Extraction:
    """What one sheet holds. Rows with a problem are in none of the frames."""

    sheet: Sheet
    mapping: Mapping
    results: pd.DataFrame  # `observation_id` counts from 0
    ratings: pd.DataFrame
    kept: pd.DataFrame  # source_row, and its other cells as JSON in `fields`
    slips: pd.DataFrame
    names: dict[str, str]  # the name that a new study takes from each label
    problems: list[Problem]
    left_out: list[Problem]
    notes: list[str]


def extract(sheet: Sheet, mapping: Mapping) -> Extraction:
    shared = mapping.shared
    if mapping.fill_down:
        sheet = _filled_down(sheet, shared)
    reader = FieldReader(sheet)
    study = reader.text(shared, "study", sheet.cells.index)
    totals = study.index[reader.parsed(study, words.is_total).fillna(False).astype(bool)]
    rows = sheet.cells.index.difference(totals)

    blocks = [
        _observations(reader, mapping, block, typed, is_listed=place > 0)
        for block in mapping.results or [Block({}, {})]
        for place, typed in enumerate(one_result_a_cell(reader, block, rows))
    ]
    results = pd.concat(blocks).rename_axis("source_row").sort_index(kind="stable")
    ratings = read_ratings(reader, shared, rows)
    ratings["model"] = reader.text(shared, "model", ratings.index)
    telling = results.index.unique().union(ratings.index)
    studies = _studies(reader, shared, study[telling])

    invalid = pd.Index([problem.row for problem in reader.problems], dtype="int64")
    stored = telling.difference(invalid)
    results = results[results.index.isin(stored)].join(studies[["label", "year", "doi"]]).rename_axis("source_row")
    results = results.reset_index().assign(observation_id=range(len(results)))
    ratings = ratings[ratings.index.isin(stored)].join(studies.label).rename_axis("source_row").reset_index()
    for name in ("task", "category", "modality"):
        results[name] = unified(results[name])

    silent = rows.difference(invalid).difference(pd.Index(results.source_row) if mapping.results else stored)
    left_out = [*sheet.left_out, *(Problem(row, None, "sums up other rows") for row in totals)]
    left_out += [Problem(row, None, "has no result" if mapping.results else "has no rating") for row in silent]
    unplaced = results.validation_text[results.validation.isna()].dropna()
    if len(unplaced):
        reader.notes.append(
            f"The validation of {counted(len(unplaced), 'result')} is not plainly apparent, internal or external, and "
            f"was left empty: {'; '.join(text[:40] for text in unplaced.unique()[:5])}."
        )
    return Extraction(
        sheet,
        mapping,
        results.drop(columns=["footnote", "unused"]),
        ratings,
        _kept(sheet, mapping, stored, partly_read=set(results.source_column[results.unused])),
        find_slips(results, ratings, studies.spelling[stored]),
        dict(zip(studies.label[stored], studies.name[stored], strict=True)),
        _in_order(sheet, list(reader.problems)),
        _in_order(sheet, left_out),
        reader.notes,
    )


def _in_order(sheet: Sheet, problems: list[Problem]) -> list[Problem]:
    return [sheet.located(problem) for problem in sorted(problems, key=lambda problem: problem.row or 0)]


def _filled_down(sheet: Sheet, shared: Block) -> Sheet:
    """A row with a blank study continues the study above it."""
    spanned = sheet.spanned.copy()
    if "study" in shared.columns:
        run = (spanned[shared.header("study")] != "").cumsum()
        for header in (shared.header(name) for name in _STUDY_FIELDS if name in shared.columns):
            spanned[header] = spanned[header].mask(spanned[header] == "").groupby(run).ffill().fillna("")
    return replace(sheet, spanned=spanned)


def _observations(
    reader: FieldReader, mapping: Mapping, block: Block, typed: pd.Series, *, is_listed: bool
) -> pd.DataFrame:
    found = read_results(reader, mapping, block, typed)
    found["unused"] |= is_listed  # the list may hold other measures, so it is also kept as typed
    rows = found.index
    for name in ("task", "category", "model", "modality", "note"):
        found[name] = reader.text(mapping.block_for(name, block), name, rows)
    method = reader.text(mapping.block_for("model_family", block), "model_family", rows).fillna(found.model)
    found["model_family"] = reader.parsed(method, words.family_of).astype("str")
    found["validation_text"] = reader.text(mapping.block_for("validation", block), "validation", rows)
    found["validation"] = reader.parsed(found.validation_text, words.validation_of).astype("str")
    for name in ("n", "events"):
        found[name] = reader.count(mapping.block_for(name, block), name, rows)
    events = mapping.block_for("events", block).header("events")
    reader.refuse(found.events, found.events > found.n, events, "events are more than the patients")
    reader.refuse(found.n, found.n == 0, mapping.block_for("n", block).header("n"), "patients cannot give a result")
    return found.assign(source_column=block.header())


def _studies(reader: FieldReader, shared: Block, typed: pd.Series) -> pd.DataFrame:
    """Each row's label, which takes in the year where the study's cell lacks one, and its year and DOI."""
    rows, header = typed.index, shared.header("study")
    for row in rows[typed.isna()]:
        reader.report(row, header, "names no study; fill it in, or add --fill-down if it is the study above")
    year_cells = reader.typed(shared, "year", rows)
    year = reader.parsed(year_cells, cells.parse_year).astype(float)
    own_year = reader.parsed(typed, lambda text: match["year"] if (match := cells.YEAR.search(text)) else None)
    letter = year_cells.str.extract(r"^\d{4} ?([a-z])$", expand=False).fillna("")

    plain = unified(typed)
    dated = (year.astype("Int64").astype("str") + letter).where(year.notna() & own_year.isna())
    one_year = dated.groupby(plain).transform("nunique") == 1
    dated = dated.fillna(dated.groupby(plain).transform("first").where(one_year))
    suffix = (" " + dated).fillna("")
    label = unified(plain + suffix)
    # A surname is no name for a study. Anything else that the user typed stays the study's name while it is unique.
    name = plain.where(one_year & ("author" not in header.casefold()), label)
    doi = reader.parsed(reader.text(shared, "doi", rows), _doi).astype("str")
    spelling = reader.typed(shared, "study", rows) + suffix
    return pd.DataFrame(
        {"label": label, "name": name, "year": year.fillna(own_year.astype(float)), "doi": doi, "spelling": spelling}
    )


def _doi(text: str) -> str:
    return re.sub(r"^(?:https?://)?(?:(?:dx\.)?doi\.org/|doi:? ?)", "", text.casefold()).rstrip(".")


def _kept(sheet: Sheet, mapping: Mapping, rows: pd.Index, partly_read: set[str]) -> pd.DataFrame:
    """The cells that no field holds as they were typed."""
    read = mapping.used() - partly_read
    if mapping.shared.header("model_family") != mapping.shared.header("model"):
        read.discard(mapping.shared.header("model_family"))
    headers = [name for name in sheet.cells if name not in read]
    encode = json.JSONEncoder(ensure_ascii=False).encode
    fields = [
        encode({name: cell for name, cell in zip(headers, row, strict=True) if cell})
        for row in sheet.spanned.loc[rows, headers].to_numpy().tolist()
    ]
    return pd.DataFrame({"source_row": rows, "fields": pd.array(fields, dtype="str")})
