"""A sheet's mapping: proposed from its headers, or given in a file, and then amended by `--map` and `--set`."""

import re
import shlex
from collections.abc import Callable, Sequence
from copy import deepcopy

from evisynth.errors import SynthError
from evisynth.schema.vocabulary import METRICS, VALIDATIONS
from evisynth.synthesis.extraction import cells, words
from evisynth.synthesis.extraction.layout import Sheet
from evisynth.synthesis.extraction.mapping import (
    COUNTS,
    RESULT_FIELDS,
    SHARED_FIELDS,
    UNCERTAINTY,
    Block,
    Mapping,
    field_name,
    find_column,
)
from evisynth.synthesis.extraction.words import Heading
from evisynth.tabular.text import header_key

Pairs = Sequence[tuple[str, str]]

_SAMPLE = 300
_BOTH_COUNTS = re.compile(
    r"(?i)(n|sample size|patients) ?\((n )?events\)|(n )?events ?/ ?(n|total|patients|sample size)"
)
_COUNT_HINTS = {"n": r"\bn\b|size|total|patients$|participants$", "events": r"events|deaths|cases|patients with"}
_PARSERS: dict[str, Callable[[str], object]] = {
    "year": cells.parse_year,
    "n": lambda text: cells.parse_count(text, ","),
    "events": lambda text: cells.parse_count(text, ","),
}


def choose_mapping(sheet: Sheet, saved: Mapping | None, maps: Pairs, sets: Pairs) -> Mapping:
    """The saved mapping, else the one that the headers suggest, with the user's amendments."""
    reader = _Proposer(sheet)
    given = [(_field(name, "--map"), reader.columns_for(_field(name, "--map"), typed)) for name, typed in maps]
    mapping = reader.resolved(saved) if saved else reader.proposed(given)
    reader.amend(mapping, given, with_companions=not saved)
    for typed, value in sets:
        name = field_name(typed, SHARED_FIELDS, "--set")
        mapping.shared.drop(name)
        mapping.shared.values[name] = value
    mapping.sheet = sheet.name
    return mapping


def _field(typed: str, place: str) -> str:
    return words.metric_of(typed) or field_name(
        typed, list(dict.fromkeys([*SHARED_FIELDS, *RESULT_FIELDS, *METRICS])), place
    )


def suggestions(sheet: Sheet, mapping: Mapping) -> list[str]:
    """`--map` options for the unread columns that look like what the mapping lacks, or like further results."""
    reader, used = _Proposer(sheet), mapping.used()
    unread = [name for name in sheet.cells if name not in used and reader.sample(name)]
    numeric = [name for name in unread if reader.share(name, cells.parse_result) >= 0.8]
    options = []
    if not mapping.shared.has("study"):
        texts = [name for name in unread if name not in numeric] or unread
        options += [
            ("study", name) for name in sorted(texts, key=lambda name: -reader.share(name, cells.parse_year))[:1]
        ]
    for name in numeric:
        role = next(
            filter(
                None, (heading.role for word in words.words_of(name).split() if (heading := words.heading_of(word)))
            ),
            None,
        )
        metric = words.metric_within(name)
        if metric and not role:
            options.append((metric, name))
        elif role in UNCERTAINTY and words.heading_of(name):
            options.append((role, name))
    for field, hint in _COUNT_HINTS.items():
        if not any(block.has(field) for block in (mapping.shared, *mapping.results)):
            counts = [name for name in unread if re.search(hint, words.words_of(name))]
            options += [(field, name) for name in counts if reader.share(name, _PARSERS[field]) >= 0.8][:1]
    if not mapping.results and not mapping.has_ratings() and not any(field in METRICS for field, _ in options):
        options += [("auroc", name) for name in numeric if reader.share(name, _like_an_auroc) >= 0.8][:3]
    return [f"--map {shlex.quote(f'{field}={name}')}" for field, name in options]


def _like_an_auroc(text: str) -> bool:
    result = cells.parse_result(text)
    return result is not None and 0.5 <= result.value / (100 if result.percent else 1) < 1


def _has_label(text: str) -> bool:
    result = cells.parse_result(text)
    return bool(result and result.metric)


class _Proposer:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.names: list[str] = list(sheet.cells.columns)
        self._samples: dict[str, list[str]] = {}

    def sample(self, name: str) -> list[str]:
        if name not in self._samples:
            column = self.sheet.cells[name]
            filled = column[column != ""]
            spaced = filled.iloc[:: max(1, len(filled) // _SAMPLE)]
            self._samples[name] = [text for text in spaced if not words.is_missing(text)]
        return self._samples[name]

    def share(self, name: str, parse: Callable[[str], object]) -> float:
        """The share of a column's filled cells that `parse` reads."""
        read = 0
        for text in self.sample(name):
            try:
                read += (found := parse(text)) is not None and found is not False
            except cells.BadCell:
                continue
        return read / max(1, len(self.sample(name)))

    def is_prose(self, name: str, parse: Callable[[str], object]) -> bool:
        return len(self.sample(name)) >= 3 and not self.share(name, parse)

    def columns_for(self, field: str, typed: str) -> tuple[str, ...]:
        whole = field not in COUNTS or header_key(typed) in map(header_key, self.names)
        return tuple(
            find_column(part.strip(), self.names, self.sheet.title)
            for part in ([typed] if whole else typed.split("+"))
            if typed
        )

    def resolved(self, saved: Mapping) -> Mapping:
        mapping = deepcopy(saved)
        for block in (mapping.shared, *mapping.results):
            for field, headers in block.columns.items():
                block.columns[field] = tuple(name for typed in headers for name in self.columns_for(field, typed))
        return mapping

    def heading(self, name: str) -> Heading | None:
        """The header's meaning, with the cells deciding between `AUC (95% CI)` and `AUC 95% CI`."""
        if header_key(name) == "se" and "sp" in map(header_key, self.names):
            return Heading("sensitivity")
        heading = words.heading_of(name)
        if heading and heading.metric and heading.role in ("ci", "se", "spread"):
            compound = any(re.search(r"\d.*[(\[±]", text) for text in self.sample(name))
            if self.share(name, cells.parse_result) > 0.5 and (compound or heading.role == "ci"):
                return Heading(heading.metric, None, heading.stage)
        return heading

    def proposed(self, given: Sequence[tuple[str, tuple[str, ...]]]) -> Mapping:
        taken = {name for _, names in given for name in names}
        free = [name for name in self.names if name not in taken]
        shared = Block()
        for name in free:
            field = words.rating_field_of(name)
            column = self.sheet.cells[name].head(_SAMPLE)
            if field and not shared.has(field) and _are_ratings([text for text in column if text], name):
                shared.columns[field] = (name,)
                taken.add(name)
        ranked = [(known[1], known[0], name) for name in free if name not in taken and (known := words.field_of(name))]
        for _, field, name in sorted(ranked, key=lambda each: each[0]):
            prose = field in _PARSERS and self.is_prose(name, _PARSERS[field])
            if not shared.has(field) and not prose and not words.staged_field_of(name) and self.sample(name):
                shared.columns[field] = (name,)
        for name in free:
            if _BOTH_COUNTS.fullmatch(name) and self.share(name, cells.parse_two_counts) > 0.5:
                shared.columns |= dict.fromkeys(COUNTS, (name,))

        mapping = Mapping(shared)
        value = shared.columns.pop("value", ())
        names_metric = shared.has("metric") or any(field == "metric" for field, _ in given)
        for name in (name for name in free if name not in mapping.used() and self.sample(name)):
            heading = self.heading(name)
            if heading and heading.metric and not heading.role:
                mapping.results.append(self.result(name, heading.metric))
            elif self.share(name, _has_label) > 0.5:
                mapping.results.append(Block({"value": (name,)}, {} if name in value else {"task": name}))
        if value and value[0] not in mapping.used() and (names_metric or not mapping.results):
            mapping.results.append(Block({"value": value}))
        readable = [each for each in mapping.results if not self.is_prose(each.header(), cells.parse_result)]
        mapping.results = readable or mapping.results
        return mapping

    def result(self, name: str, metric: str | None) -> Block:
        stage = (self.heading(name) or Heading()).stage
        values = {"metric": metric, "validation": stage if stage in VALIDATIONS else None}
        return Block({"value": (name,)}, {field: value for field, value in values.items() if value})

    def amend(self, mapping: Mapping, given: Sequence[tuple[str, tuple[str, ...]]], *, with_companions: bool) -> None:
        kinds = {field for field, _ in given}
        mapping.results = [each for each in mapping.results if each.values.get("metric", "value") not in kinds]
        latest, loose = None, []
        for field, names in given:
            if field in (*METRICS, "value"):
                mapping.results = [each for each in mapping.results if each.columns["value"] != names]
                if names:
                    latest = self.result(names[0], None if field == "value" else field)
                    mapping.results.append(latest)
            elif field in UNCERTAINTY:
                loose.append((field, names, latest))
            else:
                for block in (mapping.shared, *(mapping.results if field not in (*COUNTS, "metric") else ())):
                    block.drop(field)
                mapping.shared.columns |= {field: names} if names else {}
        for field, names, after in loose:
            for result in mapping.results if not names else ():
                result.drop(field)
            if names:
                owner = self.owner(names[0], mapping.results) or after or self.main_result(mapping.results, names[0])
                owner.columns[field] = names
        if with_companions:
            self.add_companions(mapping, unwanted={field for field, names in given if not names})
            if all("metric" in each.values for each in mapping.results):
                mapping.shared.drop("metric")
            if not mapping.shared.has("model") and "model" not in kinds and "model_family" in mapping.shared.columns:
                mapping.shared.columns["model"] = mapping.shared.columns["model_family"]
        mapping.results.sort(key=lambda each: self.names.index(each.header()))

    def main_result(self, results: list[Block], name: str) -> Block:
        main = [each for each in results if each.values.get("metric") in ("auroc", "c_index")]
        if len(main) != 1:
            raise SynthError(
                f'{self.sheet.title}: "{name}" could belong to any of several results, or to none. '
                "Put its --map directly after the --map of its result."
            )
        return main[0]

    def role(self, name: str, result: Block) -> str | None:
        """What a column is to a result whose header it repeats, as `AUC.orig.CIl` does `AUC.orig`."""
        key, stem = header_key(name), header_key(result.header())
        heading, own = self.heading(name), self.heading(result.header())
        if heading and own and heading != own and (heading.metric, heading.stage) != (None, None):
            same = heading.stage == own.stage and heading.metric == own.metric
            return heading.role if same else None
        rest = words.heading_of(key.replace(stem, "", 1)) if stem and stem in key else None
        return rest.role if rest and not rest.metric and not rest.stage else None

    def owner(self, name: str, results: list[Block]) -> Block | None:
        owners = results if len(results) == 1 else [each for each in results if self.role(name, each)]
        return owners[0] if len(owners) == 1 else None

    def add_companions(self, mapping: Mapping, unwanted: set[str]) -> None:
        """Give each result the standard error, interval and counts that its header or its place shows to be its own."""
        results = {each.header(): each for each in mapping.results}
        used = mapping.used()
        previous: Block | None = None  # the result that the column at hand directly follows
        for place, name in enumerate(self.names):
            heading = self.heading(re.sub(r" \(\d+\)$", "", name) if name not in results else name)
            if name in results:
                # After a run of results, a bare "95% CI" could belong to any of them.
                previous = None if place and self.names[place - 1] in results else results[name]
                continue
            found = [(role, each) for each in results.values() if (role := self.role(name, each))]
            if not found and heading and heading.role and not heading.metric:
                near = next(iter(results.values())) if len(results) == 1 else previous
                stage = near and (self.heading(near.header()) or Heading()).stage
                found = [(heading.role, near)] if near and heading.stage in (None, stage) else []
            previous = previous if found else None
            for role, result in found if len(found) == 1 and name not in used and self.sample(name) else ():
                if role in UNCERTAINTY and role not in unwanted and not result.has(role):
                    result.columns[role] = (name,)

        staged = {known: name for name in self.names if name not in used and (known := words.staged_field_of(name))}
        for result in results.values():
            stage = (self.heading(result.header()) or Heading()).stage or ""
            if stage == "internal" and ("n", stage) not in staged and ("n", "external") in staged:
                stage = "apparent"  # internal validation reuses the development sample
            for field in COUNTS:
                if (field, stage) in staged and field not in unwanted:
                    result.columns[field] = (staged[field, stage],)


def _are_ratings(texts: list[str], header: str) -> bool:
    # "Unclear" and "–" also stand in other columns, so they count only where the header can mean nothing else.
    telling = [text for text in texts if not words.is_missing(text)] or ([] if words.field_of(header) else texts)
    return sum(bool(words.rating_of(text)) for text in telling) > len(telling) / 2
