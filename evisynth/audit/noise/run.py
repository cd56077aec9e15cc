"""A whole noise audit of one outcome."""

from dataclasses import dataclass

import pandas as pd

from evisynth.audit.cohort import Cohort
from evisynth.audit.measurement import MeasurementResult
from evisynth.audit.noise import protocol
from evisynth.audit.noise.columns import numeric_columns
from evisynth.audit.noise.kernel import FLEXIBLE_DEGREES, PENALTIES
from evisynth.audit.noise.reading import Evidence, decide, extrapolate
from evisynth.audit.noise.scores import Scores
from evisynth.audit.provenance import provenance
from evisynth.audit.settings import Settings
from evisynth.audit.tasks import Progress
from evisynth.audit.theory.domain import within
from evisynth.errors import SynthError, counted

FEWEST_ROWS = 120


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NoiseResult(MeasurementResult):
    """The attributes are columns of the view `noise_audits`, and the frames are those of the other noise views."""

    TABLE = "noise_audit"
    FRAMES = {"curve": "noise_audit_level", "checks": "noise_audit_check", "extrapolation": "noise_audit_extrapolation"}  # noqa: RUF012

    encoded_features: int
    training_rows: int
    test_rows: int
    reliability: float | None
    informative: bool
    logistic_score: float | None
    decay_ratio: float | None = None
    decay_ratio_low: float | None = None
    decay_ratio_high: float | None = None
    uncorrected_decay_ratio: float | None = None
    decay_corrected: bool | None = None
    decay_levels: int | None = None
    condition: str
    curve: pd.DataFrame
    checks: pd.DataFrame
    extrapolation: pd.DataFrame

    def frame(self) -> pd.DataFrame:
        """The scores with no noise added, the decay ratio and the reading, as one row."""
        first = self.curve.iloc[0][["linear_score", "flexible_score", "gap", "gap_se"]].to_dict()
        found = ("informative", "decay_ratio", "decay_ratio_low", "decay_ratio_high", "condition", "sentence")
        row = {"name": self.name, "outcome": self.outcome, "n": self.n, **first}
        return pd.DataFrame([row | {name: getattr(self, name) for name in found}])


def check_size(cohort: Cohort) -> None:
    """Refuse a cohort that is too small to split."""
    for count, unit, needed in ((cohort.n, "row", FEWEST_ROWS), (cohort.units, "group", protocol.FOLDS)):
        if count < needed:
            raise SynthError(
                f'"{cohort.outcome_name}" is known in {counted(count, unit)}, and a noise audit needs {needed}.'
            )


def run_noise(
    cohort: Cohort,
    *,
    reliability: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> NoiseResult:
    """Add noise to the features, and see how a flexible model's advantage over a linear one decays.

    `reliability` is that of the features as measured, known from elsewhere. `jobs` changes no number.
    """
    Settings(seed=seed, jobs=jobs)
    if reliability is not None:
        within("The reliability", reliability, 0.01, 1)
    check_size(cohort)
    splits = protocol.make_splits(cohort.outcome, cohort.groups, seed)
    columns = numeric_columns(cohort.features)
    errors = protocol.run_protocol(columns, cohort.outcome, splits, seed=seed, jobs=jobs, progress=progress)

    training_rows = round(sum(split.training for split in splits) / len(splits))
    scores = Scores(errors, columns.shape[1], training_rows)
    checks = scores.checks()
    informative = bool(checks["passed"].all())
    decay = scores.decay() if informative else None
    evidence = Evidence(scores, decay, reliability, columns.shape[1], training_rows)
    condition, sentence = decide(evidence)
    return NoiseResult(
        **provenance(cohort, seed),
        **(decay.columns() if decay else {}),
        encoded_features=columns.shape[1],
        training_rows=training_rows,
        test_rows=round(errors["tested"].mean()),
        reliability=reliability,
        informative=informative,
        logistic_score=float(scores.lead("logistic")[0][0]) if cohort.is_binary else None,
        condition=condition,
        sentence=sentence,
        settings={
            "seed": int(seed),
            "noise_levels": list(protocol.NOISE_LEVELS),
            "splits": protocol.SPLITS,
            "degrees": list(FLEXIBLE_DEGREES),
            "penalties": list(PENALTIES),
            "reliability": reliability,
            "columns": sorted(map(str, cohort.features.columns)),
        },
        curve=scores.curve(),
        checks=checks,
        extrapolation=extrapolate(evidence),
    )
