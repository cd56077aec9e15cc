"""Which standard error, interval and counts belong to which result."""

import re

from evisynth.errors import SynthError
from evisynth.synthesis.extraction import words
from evisynth.synthesis.extraction.columns import Columns
from evisynth.synthesis.extraction.mapping import COUNTS, UNCERTAINTY, Block, Mapping
from evisynth.tabular.text import header_key

# The metrics that reviewers give an interval for, when they give one for only one of several.
_MAIN_METRICS = ("auroc", "c_index")
_OTHER_WORD = {"validation": "test", "test": "validation"}


def role_for(columns: Columns, name: str, result: Block) -> str | None:
    """What a column is to a result whose header it repeats, as `AUC.orig.CIl` does `AUC.orig`."""
    heading, own = columns.heading(name), columns.heading(result.header())
    if heading and own and (heading.metric or heading.stage):
        return heading.role if (heading.metric, heading.stage) == (own.metric, own.stage) else None
    key, stem = header_key(name), header_key(result.header())
    rest = words.heading_of(key.replace(stem, "", 1)) if stem and stem in key else None
    return rest.role if rest and not rest.metric and not rest.stage else None


def owner_of(columns: Columns, name: str, results: list[Block], mapped_before: Block | None) -> Block:
    """The result that a column given to `--map se=` or the like is meant for."""
    for owners in (
        results,
        [each for each in results if role_for(columns, name, each)],
        [each for each in results if each is mapped_before],
        [each for each in results if each.values.get("metric") in _MAIN_METRICS],
    ):
        if len(owners) == 1:
            return owners[0]
    raise SynthError(
        f'{columns.title}: it is not plain which result "{name}" belongs to. '
        "Put its --map directly after the --map of its result."
    )


def add_uncertainty(columns: Columns, mapping: Mapping, unwanted: set[str]) -> None:
    """Give each result the columns that repeat its header, or that bear no metric's name and directly follow it."""
    results, used = {each.header(): each for each in mapping.results}, mapping.used()
    followed: Block | None = None
    for before, name in zip(["", *columns.names], columns.names, strict=False):
        if name in results:
            # After a run of results, a bare "95% CI" could belong to any of them.
            plain = before not in results or results[name].values.get("metric") in _MAIN_METRICS
            followed = results[name] if plain else None
            continue
        found = [(role, each) for each in results.values() if (role := role_for(columns, name, each))]
        bare = words.heading_of(re.sub(r" \(\d+\)$", "", name))  # without the number that makes a header unique
        near = mapping.results[0] if len(results) == 1 else followed
        if not found and near and bare and bare.role and not bare.metric and not bare.stage:
            found = [(bare.role, near)]
        followed = followed if found else None
        if len(found) == 1 and name not in used and columns.sample[name]:
            [(role, result)] = found
            if role in UNCERTAINTY and role not in unwanted and not result.has(role):
                result.columns[role] = (name,)


def add_counts(columns: Columns, mapping: Mapping, unwanted: set[str]) -> None:
    """Give `auroc_external` the counts of `n_external`, and so on."""
    used = mapping.used()
    staged = {known: name for name in columns.names if name not in used and (known := words.staged_field_of(name))}
    stages = {columns.stage(result.header()) or "" for result in mapping.results}
    for result in mapping.results:
        stage = columns.stage(result.header()) or ""
        if stage == "internal" and ("n", stage) not in staged and ("n", "external") in staged:
            stage = "apparent"  # internal validation reuses the development sample
        # Where only one held-out sample is reported, "validation" and "test" are two words for it.
        if not any(named == stage for _, named in staged) and _OTHER_WORD.get(stage) not in stages:
            stage = _OTHER_WORD.get(stage, stage)
        for field in COUNTS:
            if (field, stage) in staged and field not in unwanted:
                result.columns[field] = (staged[field, stage],)
