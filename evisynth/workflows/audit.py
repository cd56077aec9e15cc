"""Auditing a cohort, and keeping the result."""

import csv
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from evisynth.audit.cohort import Cohort
from evisynth.audit.result import AuditResult
from evisynth.audit.settings import Settings
from evisynth.data import DATA
from evisynth.db.store import Store
from evisynth.errors import SynthError, did_you_mean
from evisynth.tabular.files import FilePath, read_text
from evisynth.tabular.text import header_key
from evisynth.workflows.cohorts import for_the_record, load_cohort
from evisynth.workflows.naming import check_name, unique_name

Progress = Callable[[int, int], None]


class NotStored(SynthError):
    """The audit ran, but the store could not take it. `result` is whole, and `file` holds it if any folder could."""

    def __init__(self, message: str, result: AuditResult, file: Path | None) -> None:
        super().__init__(message)
        self.result, self.file = result, file


def audit_cohort(
    store: Store,
    source: FilePath | pd.DataFrame | None = None,
    *,
    name: str | None = None,
    category: str | None = None,
    progress: Progress | None = None,
    on_read: Callable[[Cohort], None] | None = None,
    **options: Any,
) -> AuditResult:
    """Read a cohort, audit it and save the result, as `synth audit` does.

    The options are those of `Settings` and of `load_cohort`. All that could refuse the result is checked first.
    """
    settings, reading = split_options(options)
    store.check_writable()
    check_name(store, "audit", name)
    category = known_category(store, category)
    cohort = load_cohort(source, **reading)
    category = category or known_category(store, cohort.category)
    cohort = for_the_record(cohort, store, on_read)
    result = replace(run(cohort, settings, progress), name=name or cohort.name, category=category)
    try:
        return _insert(store, result)
    except (SynthError, OSError) as error:
        raise _rescued(result, error) from error


def split_options(options: dict[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """The audit's settings, and the remaining options, which say how to read the cohort."""
    names = {each.name for each in fields(Settings)}
    settings = Settings(**{name: value for name, value in options.items() if name in names})
    return settings, {name: value for name, value in options.items() if name not in names}


def run(cohort: Cohort, settings: Settings, progress: Progress | None = None) -> AuditResult:
    from evisynth.audit.run import run_audit  # the learners take a while to import, and a refusal should not wait

    return run_audit(cohort, settings, progress=progress)


def save_audit(
    store: Store, result: AuditResult | FilePath, *, name: str | None = None, category: str | None = None
) -> AuditResult:
    """Store a result, or the file that holds one, and return it under the name that it got."""
    if not isinstance(result, AuditResult):
        text = read_text(result)
        try:
            return save_audit(store, AuditResult.from_json(text), name=name, category=category)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, duckdb.DatabaseError) as error:
            raise SynthError(f"{result} is not an audit as `synth audit` saved it, so nothing was stored.") from error
    check_name(store, "audit", name)
    category = known_category(store, category) or result.category
    return _insert(store, replace(result, name=name or result.name, category=category))


def known_category(store: Store, typed: str | None) -> str | None:
    """The category as the literature spells it: one of the published ones, or one of the store's observations."""
    if typed is None:
        return None
    with (DATA / "published" / "range.csv").open(encoding="utf-8") as file:
        known = [row["category"] for row in csv.DictReader(file) if row["category"]]
    if store.exists():
        with store.read() as db:
            known += db.column("select distinct category from observation where category is not null order by 1")
    for same in (str, header_key):
        for category in known:
            if same(category) == same(typed):
                return category
    hint = did_you_mean(typed, known) or f" The categories are: {'; '.join(dict.fromkeys(known))}."
    raise SynthError(f'There is no category "{typed}".{hint} To use a new one, first ingest a sheet that has it.')


def audit_context(store: Store, name: str) -> pd.DataFrame:
    """The rows of `audits_in_context` for one audit."""
    return store.frame("from audits_in_context where audit = ?", [name])


def _insert(store: Store, result: AuditResult) -> AuditResult:
    with store.write() as db:
        result = replace(result, name=unique_name(db, "audit", result.name))
        db.save(result.tables())
    return result


def _rescued(result: AuditResult, error: Exception) -> NotStored:
    for folder in (Path(), None):
        with suppress(OSError):
            file = _write_new(result, folder or Path(tempfile.gettempdir()))
            advice = f'The audit is saved in {file}. Store it later with: synth audit --load "{file}"'
            return NotStored(f"{error}\n{advice}", result, file)
    return NotStored(f"{error}\nNo file could be written either, so the audit was not saved.", result, None)


def _write_new(result: AuditResult, folder: Path) -> Path:
    stem = re.sub(r"[^\w-]+", "_", result.name)[:80].strip("-")
    files = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.audit.json" for number in count(1))
    file = next(file for file in files if not file.exists())
    stream = file.open("x", encoding="utf-8")
    try:
        with stream:
            stream.write(result.to_json())
    except OSError:
        file.unlink()
        raise
    return file
