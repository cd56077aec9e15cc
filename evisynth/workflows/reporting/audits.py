"""The audits' part of the report."""

from typing import Any

import pandas as pd

from evisynth.audit.methods import methods_paragraph
from evisynth.db.store import Store
from evisynth.errors import counted
from evisynth.figures.report import Answer, Part, Remarks, Section, Table, Text
from evisynth.workflows.reporting.parts import drawn, section

_VERDICTS = {
    "improve_learner": "Improve the learner",
    "improve_measurement": "Improve the measurement",
    "more_data": "Get more data",
    "no_signal": "No usable signal: measure something else",
}
_CHANNELS = ["channel", "frontier", "frontier_low", "frontier_high", "achieved_ba", "auroc"]
_CONTRASTS = ["base", "added", "risk_gain", "complementarity", "complementarity_low", "complementarity_high"]


def _rows(store: Store, view: str, audit: str, key: str = "audit") -> pd.DataFrame:
    return store.frame(f"from {view} where {key} = ?", [audit]).drop(columns=[key, "position"], errors="ignore")


def _records(store: Store, query: str) -> list[dict[str, Any]]:
    with store.read() as db:
        rows = db.rows(query)
    return [dict(zip(rows.columns, row, strict=True)) for row in rows.values]


def answers(store: Store, reviews: list[str]) -> list[Section]:
    ranges = [each for each in _records(store, "from audits_in_context") if each["review"] in reviews]
    parts: list[Part] = []
    for audit in _records(store, "from audits"):
        context = [_standing(each) for each in ranges if each["audit"] == audit["name"]]
        absent = (
            "The store holds no literature for its category."
            if audit["category"]
            else "It was given no category, so it is not set beside any literature."
        )
        heading = f"{audit['name']}: {audit['outcome']} ({audit['positive']}) in {counted(audit['n'], 'row')}"
        reason = audit["sentence"].partition(": ")[2]  # what comes before it is the verdict again
        parts.append(Answer(heading, _VERDICTS[audit["verdict"]], reason[:1].upper() + reason[1:], context or [absent]))
    return section("The answer", [*parts, *drawn(store, "gap")])


def _standing(row: dict[str, Any]) -> str:
    published = row["literature_metric"] == "mixed"
    span = " to ".join(f"{row[end]:.{2 if published else 3}f}" for end in ("literature_low", "literature_high"))
    return (
        f"Its AUROC of {row['auroc']:.3f} is {row['position']} the {'published' if published else 'reported'} "
        f"range of {span} ({row['category']}; {counted(row['tasks'], 'task')} in review {row['review']})."
    ) + " That range may mix AUROC and accuracy." * published


def frontier_audits(store: Store) -> list[Section]:
    parts = drawn(store, "frontier", "underfit", "calibration", "flips")
    for audit in _records(store, "from audits"):
        name = audit["name"]
        learners = _rows(store, "audit_learners", name)
        inner: list[Part] = [
            Table("What to report", _five_things(audit, learners)),
            Text(methods_paragraph(audit), "Methods"),
            Remarks((audit["notes"] or "").splitlines()),
            *(drawn(store, "learners", request={"names": [name]}) if len(learners) > 1 else []),
            Table("Learners", learners, [each for each in learners.columns if not each.endswith("_spread")]),
            *drawn(store, "channels", request={"names": [name]}),
            Table("Channels", _rows(store, "audit_channels", name).drop(columns="joint"), _CHANNELS),
            Table(
                "What each channel adds",
                _rows(store, "audit_contrasts", name),
                [*_CONTRASTS, "auroc_gain", "flip_rate"],
            ),
        ]
        parts.append(Section(name, inner))
    return section("Frontier audits", parts)


def _five_things(audit: dict[str, Any], learners: pd.DataFrame) -> pd.DataFrame:
    """What Chowdhury et al. ask every study to report."""
    achieved = {"the audit's own posterior": audit["achieved_ba"], **learners.set_index("learner")["achieved_ba"]}
    best = max(achieved, key=achieved.__getitem__)
    model = f"{audit['model'].replace('_', ' ')}, which reaches {audit['model_ba']:.4f}"
    rows = [
        ("Best achieved balanced accuracy", achieved[best], None, None, f"by {best.replace('_', ' ')}"),
        (
            "Cross-fitted frontier",
            audit["frontier"],
            audit["frontier_low"],
            audit["frontier_high"],
            f"{audit['method']} estimator",
        ),
        ("Learner gap", audit["gap"], audit["gap_low"], audit["gap_high"], f"to {model}"),
        ("Permutation floor", audit["floor"], None, None, "frontier with shuffled outcomes, less 0.5"),
        (
            "Last rise of the underfit curve",
            audit["rise"],
            audit["rise_low"],
            audit["rise_high"],
            audit["convergence"].replace("_", " "),
        ),
    ]
    return pd.DataFrame(rows, columns=["quantity", "value", "95% low", "95% high", "note"])


def measurement_audits(store: Store) -> list[Section]:
    noise_audits = _records(store, "from noise_audits")
    parts = drawn(store, "decay") if len(noise_audits) > 1 else []
    for audit in noise_audits:
        name = audit["name"]
        shown = [
            "n",
            "linear_score",
            "flexible_score",
            "gap",
            "gap_se",
            "informative",
            "decay_ratio",
            "decay_ratio_low",
            "decay_ratio_high",
        ]
        inner: list[Part] = [
            Text(audit["sentence"]),
            *drawn(store, "noise", request={"names": [name]}),
            Table("Variance explained with no noise added", _rows(store, "noise_audits", name, "name"), shown),
            Table("Tests of an informative task", _rows(store, "noise_checks", name)),
            Table("Extrapolation to cleaner measurement", _rows(store, "noise_extrapolations", name)),
            Remarks((audit["notes"] or "").splitlines()),
        ]
        parts.append(Section(f"Added noise: {name}", inner))
    for audit in _records(
        store, "select distinct name, sentence, notes, created_at from repeat_audits order by created_at"
    ):
        name = audit["name"]
        shown = [
            "measure",
            "available",
            "n",
            "reliability",
            "reliability_low",
            "reliability_high",
            "limit_frontier",
            "gain",
            "gain_with_others",
        ]
        inner = [
            Text(audit["sentence"]),
            *drawn(store, "repeats", "repeat-gains", request={"names": [name]}),
            Table("What one more reading would buy", _rows(store, "repeat_measures", name), shown),
            Table("Checks of the model", _rows(store, "repeat_checks", name)),
            Remarks((audit["notes"] or "").splitlines()),
        ]
        parts.append(Section(f"Repeated readings: {name}", inner))
    return section("Measurement audits", parts)
