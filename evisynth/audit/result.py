"""What an audit found. It holds aggregates only, so it is safe to store and to share."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from html import escape
from typing import Any

import pandas as pd

_TABLES = {
    "learners": "audit_learner",
    "channels": "audit_channel",
    "contrasts": "audit_contrast",
    "curve": "audit_curve",
    "calibration": "audit_bin",
}
_ORDERED = ("learners", "channels", "contrasts")
_HEADLINE = (
    "name cohort category method seed n prevalence frontier frontier_low frontier_high achieved_ba auroc "
    "model model_ba gap gap_low gap_high floor convergence verdict"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AuditResult:
    """The attributes are the columns of the view `audits`. The five frames are those of the other audit views."""

    name: str
    cohort: str
    category: str | None = None
    source: str
    data_hash: str
    outcome: str
    positive: str | None
    group_column: str | None
    n: int
    events: int
    units: int
    features: int
    method: str
    seed: int
    frontier: float
    frontier_low: float
    frontier_high: float
    bootstrap_low: float | None
    bootstrap_high: float | None
    achieved_ba: float
    auroc: float
    model: str
    floor: float
    rise: float
    rise_low: float
    rise_high: float
    convergence: str
    beaten_by: str | None
    calibration_slope: float | None
    calibration_error: float
    verdict: str
    sentence: str
    settings: dict[str, Any]
    versions: dict[str, str]
    notes: str
    created_at: datetime
    learners: pd.DataFrame
    channels: pd.DataFrame
    contrasts: pd.DataFrame
    curve: pd.DataFrame
    calibration: pd.DataFrame

    @property
    def prevalence(self) -> float:
        return self.events / self.n

    @property
    def model_ba(self) -> float:
        return self._of_model("achieved_ba")

    @property
    def gap(self) -> float:
        return self._of_model("gap")

    @property
    def gap_low(self) -> float:
        return self._of_model("gap_low")

    @property
    def gap_high(self) -> float:
        return self._of_model("gap_high")

    def frame(self) -> pd.DataFrame:
        """The headline figures and the verdict, as one row."""
        return pd.DataFrame([{name: getattr(self, name) for name in [*_HEADLINE.split(), "sentence"]}])

    def tables(self) -> dict[str, pd.DataFrame]:
        """The rows to store, by table name."""
        audit = self._scalars() | {name: json.dumps(getattr(self, name)) for name in ("settings", "versions")}
        tables = {"audit": pd.DataFrame([audit])}
        for attribute, table in _TABLES.items():
            frame = getattr(self, attribute).assign(audit=self.name)
            tables[table] = frame.assign(position=range(len(frame))) if attribute in _ORDERED else frame
        return tables

    def to_json(self) -> str:
        frames = {name: getattr(self, name).astype(object) for name in _TABLES}
        lists = {name: frame.where(frame.notna(), None).to_dict("list") for name, frame in frames.items()}
        return json.dumps(self._scalars() | lists | {"created_at": self.created_at.isoformat()}, indent=1)

    @classmethod
    def from_json(cls, text: str) -> "AuditResult":
        saved = json.loads(text)
        frames = {name: pd.DataFrame(saved[name]) for name in _TABLES}
        frames["learners"] = frames["learners"].astype({"frontier": float, "default_threshold_ba": float})
        return cls(**saved | frames | {"created_at": datetime.fromisoformat(saved["created_at"])})

    def __repr__(self) -> str:
        notes = "".join(f"\n  {note}" for note in self.notes.splitlines())
        return f"<AuditResult {self.name!r}: {self.sentence}{notes}>"

    def _repr_html_(self) -> str:
        shown = {
            "Learners": self.learners,
            "Channels": self.channels.drop(columns=["joint", "columns"]),
            "Contrasts": self.contrasts,
            "Underfit curve": self.curve,
        }
        headline = self.frame().drop(columns=["name", "cohort", "category", "seed", "sentence"])
        parts = [f"<h4>{escape(self.name)}</h4><p><strong>{escape(self.sentence)}</strong></p>", _html(headline)]
        parts += [f"<h5>{title}</h5>{_html(frame)}" for title, frame in shown.items() if len(frame)]
        if self.notes:
            parts += [
                "<h5>How the cohort was read</h5>",
                *(f"<p>{escape(note)}</p>" for note in self.notes.splitlines()),
            ]
        return "".join(parts)

    def _scalars(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name not in _TABLES}

    def _of_model(self, column: str) -> float:
        return float(self.learners.loc[self.learners["learner"] == self.model, column].iloc[0])


def _html(frame: pd.DataFrame) -> str:
    return frame.to_html(index=False, border=0, na_rep="", float_format="{:.3f}".format)
