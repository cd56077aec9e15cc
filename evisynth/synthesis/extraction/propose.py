"""A sheet's mapping: proposed from its headers, or given in a file, and then amended by `--map` and `--set`."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial

from evisynth.errors import SynthError
from evisynth.schema.vocabulary import METRICS, VALIDATIONS
from evisynth.synthesis.extraction import cells, companions, words
from evisynth.synthesis.extraction.columns import Columns, any_count
from evisynth.synthesis.extraction.mapping import (
    COUNTS,
    RESULT_FIELDS,
    SHARED_FIELDS,
    UNCERTAINTY,
    Block,
    Mapping,
    field_name,
)

Pairs = Sequence[tuple[str, str]]
_Given = list[tuple[str, tuple[str, ...]]]  # the fields of `--map`, in order, with their columns

_MAPPABLE = list(dict.fromkeys([*SHARED_FIELDS, *RESULT_FIELDS, *METRICS]))
_BOTH_COUNTS = re.compile(r"(n|sample size|patients) ?\((n )?events\)|(n )?events ?/ ?(n|total|patients|sample size)")
_PARSERS: dict[str, Callable[[str], object]] = {"year": cells.parse_year, "n": any_count, "events": any_count}


def choose_mapping(columns: Columns, saved: Mapping | None, maps: Pairs, sets: Pairs) -> Mapping:
    """The saved mapping, else the one that the headers suggest, with the user's amendments."""
    given: _Given = []
    for typed, column in maps:
        field = words.metric_of(typed) or field_name(typed, _MAPPABLE, "--map")
        if field in SHARED_FIELDS and field in dict(given):
            raise SynthError(
                f"--map {field} is given twice." + f" To add two columns: {field}=A+B." * (field in COUNTS)
            )
        given.append((field, columns.named(field, column)))

    mapping = _resolved(columns, saved) if saved else _proposed(columns, given)
    _amend(columns, mapping, given)
    if not saved:
        _complete(columns, mapping, unwanted={field for field, names in given if not names})
    for typed, value in sets:
        field = field_name(typed, SHARED_FIELDS, "--set")
        mapping.shared.drop(field)
        mapping.shared.values[field] = value
    return mapping


def _resolved(columns: Columns, saved: Mapping) -> Mapping:
    mapping = deepcopy(saved)
    for block in (mapping.shared, *mapping.results):
        for field, headers in block.columns.items():
            block.columns[field] = tuple(name for typed in headers for name in columns.named(field, typed))
    return mapping


def _proposed(columns: Columns, given: _Given) -> Mapping:
    taken = {name for _, names in given for name in names}
    free = [name for name in columns.names if name not in taken and columns.filled[name]]
    mapping = Mapping(_shared_fields(columns, free))
    value = mapping.shared.columns.pop("value", ())
    used = mapping.used()
    for name in (name for name in free if name not in used and columns.sample[name]):
        heading = columns.heading(name)
        if heading and heading.metric and not heading.role:
            mapping.results.append(_result(columns, name, heading.metric))
        elif columns.share(name, _names_its_metric) > 0.5:
            mapping.results.append(Block({"value": (name,)}, {} if name in value else {"task": name}))
    names_metric = mapping.shared.has("metric") or "metric" in dict(given)
    has_results = mapping.results or any(field in METRICS and names for field, names in given)
    if value and value[0] not in mapping.used() and (names_metric or not has_results):
        mapping.results.append(Block({"value": value}))
    readable = [
        each
        for each in mapping.results
        if not columns.is_prose(each.header(), partial(cells.first_result, header=each.header()))
    ]
    mapping.results = readable or mapping.results
    return mapping


def _shared_fields(columns: Columns, free: list[str]) -> Block:
    shared, ranked = Block(), []
    for name in free:
        if (field := words.rating_field_of(name)) and _holds_ratings(columns, name):
            shared.columns.setdefault(field, (name,))
        elif (known := words.field_of(name)) and columns.sample[name] and not words.staged_field_of(name):
            field, rank = known
            if field not in _PARSERS or not columns.is_prose(name, _PARSERS[field]):
                ranked.append((rank, field, name))
    for _, field, name in sorted(ranked, key=lambda each: each[0]):
        shared.columns.setdefault(field, (name,))
    for name in free:
        if _BOTH_COUNTS.fullmatch(name.casefold()) and columns.share(name, cells.parse_two_counts) > 0.5:
            shared.columns |= dict.fromkeys(COUNTS, (name,))
    return shared


def _holds_ratings(columns: Columns, name: str) -> bool:
    # "Unclear" and "–" also stand in other columns, so they count only where the header can mean nothing else.
    texts = columns.sample[name] or ([] if words.field_of(name) else columns.filled[name])
    return sum(bool(words.rating_of(text)) for text in texts) > len(texts) / 2


def _names_its_metric(text: str) -> bool:
    result = cells.first_result(text)
    return bool(result and result.metric)


def _result(columns: Columns, name: str, metric: str | None) -> Block:
    stage = columns.stage(name)
    values = {"metric": metric, "validation": stage if stage in VALIDATIONS else None}
    return Block({"value": (name,)}, {field: value for field, value in values.items() if value})


def _amend(columns: Columns, mapping: Mapping, given: _Given) -> None:
    mapping.results = [each for each in mapping.results if each.values.get("metric", "value") not in dict(given)]
    latest, uncertainty = None, []
    for field, names in given:
        if field in (*METRICS, "value") and names:
            latest = _result(columns, names[0], None if field == "value" else field)
            mapping.results = [*(each for each in mapping.results if each.columns["value"] != names), latest]
        elif field in UNCERTAINTY:
            uncertainty.append((field, names, latest))
        elif field in SHARED_FIELDS:
            mapping.shared.drop(field)
            mapping.shared.columns |= {field: names} if names else {}
    for field, names, mapped_before in uncertainty:
        if names:
            companions.owner_of(columns, names[0], mapping.results, mapped_before).columns[field] = names
        else:
            for result in mapping.results:
                result.drop(field)
    mapping.results.sort(key=lambda each: columns.names.index(each.header()))


def _complete(columns: Columns, mapping: Mapping, unwanted: set[str]) -> None:
    companions.add_uncertainty(columns, mapping, unwanted)
    companions.add_counts(columns, mapping, unwanted)
    shared = mapping.shared
    if all("metric" in each.values for each in mapping.results):
        shared.drop("metric")
    if "model_family" in shared.columns and "model" not in unwanted:
        shared.columns.setdefault("model", shared.columns["model_family"])
