"""What the results of the noise and repeats audits share."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from html import escape
from typing import Any, ClassVar

import pandas as pd

_DECIMALS = "{:.4f}".format


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MeasurementResult:
    """Aggregates only. Each frame is a table of the store, and the other attributes are a row of `TABLE`."""

    TABLE: ClassVar[str]
    FRAMES: ClassVar[dict[str, str]]  # from attribute to table

    name: str
    cohort: str
    source: str
    data_hash: str
    outcome: str
    positive: str | None
    group_column: str | None
    n: int
    units: int
    features: int
    seed: int
    sentence: str
    settings: dict[str, Any]
    versions: dict[str, str]
    notes: str
    created_at: datetime

    def frame(self) -> pd.DataFrame:
        """The headline figures."""
        raise NotImplementedError

    def tables(self) -> dict[str, pd.DataFrame]:
        """The rows to store, by table name."""
        row = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in self.FRAMES}
        row |= {"settings": json.dumps(self.settings), "versions": json.dumps(self.versions)}
        frames = {table: getattr(self, name).assign(audit=self.name) for name, table in self.FRAMES.items()}
        return {self.TABLE: pd.DataFrame([row]), **frames}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}: {self.sentence}>"

    def _repr_html_(self) -> str:
        tables = [
            f"<h5>{name.capitalize()}</h5>" + frame.to_html(index=False, border=0, na_rep="", float_format=_DECIMALS)
            for name in self.FRAMES
            if len(frame := getattr(self, name))
        ]
        return f"<h4>{escape(self.name)}</h4><p><strong>{escape(self.sentence)}</strong></p>{''.join(tables)}"
