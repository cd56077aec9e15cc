"""The account of rows that a computation could not use."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evisynth.errors import counted, listed

PLACE = ["study", "metric", "source_file", "source_sheet", "source_row"]
_ROWS_NAMED = 40


def first_that_applies(reasons: Mapping[str, Any], index: pd.Index) -> pd.Series:
    """For each row, the first text whose mask is true."""
    reason = pd.Series(None, index=index, dtype="str")
    for text, applies in reversed(list(reasons.items())):
        reason = reason.mask(applies, text)
    return reason


def leave_out(rows: pd.DataFrame, reasons: Mapping[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that no reason applies to, and the places of the others, each with the first reason that does."""
    reason = first_that_applies(reasons, rows.index)
    dropped = reason.notna()
    return rows[~dropped], rows[dropped].reindex(columns=PLACE).assign(reason=reason[dropped])


def combined(*left_out: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(left_out, ignore_index=True) if left_out else pd.DataFrame(columns=[*PLACE, "reason"])


def account(left_out: pd.DataFrame) -> list[str]:
    """A line for each reason and sheet, naming its rows, and its metrics since a row may hold several."""
    lines = []
    groups = left_out.groupby(["reason", "source_file", "source_sheet"], sort=False, dropna=False)
    for (reason, file, sheet), rows in groups:
        place = ": ".join(filter(None, [source_name(file, sheet), row_numbers(rows["source_row"])]))
        metrics = rows["metric"].value_counts()
        which = ", ".join(f"{count:,} {name}" if len(metrics) > 1 else str(name) for name, count in metrics.items())
        what = f"{counted(len(rows), 'result')} ({which})" if which else counted(len(rows), "row")
        lines.append(f"Left out {what}: {reason} ({place})")
    return lines


def source_name(file: object, sheet: object) -> str:
    """A sheet as `synth ingest` names it, or nothing for rows that came from no file."""
    return (file if isinstance(file, str) else "") + (f"[{sheet}]" if isinstance(sheet, str) else "")


def row_numbers(rows: pd.Series) -> str:
    """Row numbers with their runs joined.

    >>> row_numbers(pd.Series([9, 3, 4, 5, 5]))
    'rows 3-5, 9'
    """
    numbers = rows.drop_duplicates().sort_values()
    firsts, lasts = numbers[numbers.diff() != 1], numbers[numbers.diff(-1) != -1]
    runs = [str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)]
    more = f" and {(numbers > lasts.iloc[_ROWS_NAMED - 1]).sum():,} more; see --left-out" if runs[_ROWS_NAMED:] else ""
    return f"row{'s' if len(numbers) > 1 else ''} {', '.join(runs[:_ROWS_NAMED])}{more}"


def shortened(lines: Sequence[object]) -> list[str]:
    """Lines for a message, cut short where nobody would read on."""
    return [line.strip() for line in listed(lines)]
