"""A cohort that is ready to audit, with the account of how it was read."""

from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd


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
    outcome_name: str = "outcome"
    positive: str | None = None
    group_name: str | None = None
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

    def __repr__(self) -> str:
        # The default would print patient rows into logs and tracebacks.
        return f"<Cohort {self.name!r}: {self.n:,} rows, {self.features.shape[1]:,} features>"
