"""A cohort that is ready to audit, with the account of how it was read."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

_NAMES_LISTED = 12


@dataclass(frozen=True)
class ColumnAccount:
    """How one column was read. `read_as` is number, boolean, date, category or "left out"."""

    column: str
    read_as: str
    missing: int = 0
    levels: int | None = None
    note: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Rows to predict, and their outcome.

    `features` has a RangeIndex, and each column is float64 (NaN where missing) or `category`. Columns keep the
    order of the file. A category's levels run from commonest to rarest, ties in order of first appearance, so
    renaming them changes no code.

    `outcome` is int8, 1 for the event; it is float64 only where the caller allowed a continuous one. `groups` holds
    codes from 0, one for each sampling unit. `predictions` are the user's own out-of-sample scores, never a feature.
    """

    name: str
    features: pd.DataFrame
    outcome: np.ndarray
    groups: np.ndarray | None = None
    channels: dict[str, list[str]] = field(default_factory=dict)
    predictions: np.ndarray | None = None
    predictions_name: str | None = None
    data_hash: str = ""
    source: str = ""
    files: tuple[Path, ...] = ()  # those that it was read from
    outcome_name: str = "outcome"
    positive: str | None = None
    group_name: str | None = None
    category: str | None = None  # the disease category that its recipe gives
    columns: tuple[ColumnAccount, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def n(self) -> int:
        return len(self.outcome)

    @property
    def is_binary(self) -> bool:
        return self.outcome.dtype.kind != "f"

    @property
    def events(self) -> int:
        return int(self.outcome.sum())

    @property
    def units(self) -> int:
        """Independent sampling units: groups, or rows where there are none."""
        return self.n if self.groups is None else int(self.groups.max()) + 1

    def account(self) -> pd.DataFrame:
        """One row for each column of the source, saying how it was read."""
        names = list(ColumnAccount.__dataclass_fields__)
        return pd.DataFrame([asdict(column) for column in self.columns], columns=names).astype({"levels": "Int64"})

    def summary(self) -> list[str]:
        """The account in a few lines: the rows used, those left out, and the columns by how they were read."""
        size = f"{self.n:,} rows" + (f" in {self.units:,} groups" if self.groups is not None else "")
        outcome = f'outcome "{self.outcome_name}"'
        if self.is_binary:
            outcome = f"{self.events:,} events ({self.events / self.n:.1%}; {self.outcome_name}: {self.positive})"
        lines = [f"{self.source}: {size}, {outcome}", *self.notes]

        kinds: dict[str, list[str]] = {}
        for column in self.columns:
            kind = f"Left out, {column.note}" if column.read_as == "left out" else f"Read as {column.read_as}"
            levels = f" ({column.levels:,})" if column.levels is not None else ""
            if column.column != self.outcome_name:
                kinds.setdefault(kind, []).append(column.column + levels)
        for kind, names in sorted(kinds.items(), key=lambda pair: pair[0].startswith("Left out")):
            shown = names if "identifier" in kind else names[:_NAMES_LISTED]
            more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
            lines.append(f"{kind}: {', '.join(shown)}{more}")
        used = [column for column in self.columns if column.read_as != "left out"]
        if missing := sum(column.missing for column in used):
            lines.append(f"Missing cells: {missing:,} ({missing / self.n / len(used):.1%}); their rows are used")
        return lines + [f'"{column.column}" ({column.read_as}): {column.note}' for column in used if column.note]

    def __repr__(self) -> str:
        # The default would print patient rows into logs and tracebacks.
        return f"<Cohort {self.name!r}: {self.n:,} rows, {self.features.shape[1]:,} features>"
