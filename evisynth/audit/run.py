"""A whole audit of one cohort."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit import channels, diagnostics, panel, verdict
from evisynth.audit.cohort import Cohort
from evisynth.audit.design import Layout
from evisynth.audit.encoding import Column
from evisynth.audit.estimate import FRACTIONS, Estimate, Request
from evisynth.audit.folds import FOLDS
from evisynth.audit.frontier import ESTIMATORS, bootstrap, prepare
from evisynth.audit.provenance import provenance
from evisynth.audit.result import AuditResult
from evisynth.audit.settings import Settings
from evisynth.audit.tasks import Progress, Workers


def run_audit(cohort: Cohort, settings: Settings | None = None, progress: Progress = None) -> AuditResult:
    """The frontier with its interval, diagnostics, learner gaps, channels and verdict."""
    settings = settings or Settings()
    workers = Workers(settings.jobs, settings.scheduler, progress)
    workers.expect(FOLDS * (len(_panel_members(settings)) + (settings.model is not None)) + settings.bootstrap)
    layout, columns = prepare(cohort.features, cohort.outcome, cohort.groups, settings)
    estimate, floor, by_channel = _estimates(cohort, layout, columns, settings, workers)
    model, learners = _learners(cohort, layout, columns, estimate, settings, workers)
    draws = bootstrap(cohort.features, cohort.outcome, cohort.groups, settings, workers)

    gaps = {name: diagnostics.gap(estimate, learner.scored) for name, learner in learners.items()}
    better = {
        name: each.scored.achieved_ba for name, each in learners.items() if diagnostics.beats(each.scored, estimate)
    }
    evidence = verdict.Evidence(
        frontier=estimate.frontier,
        model=model,
        model_ba=learners[model].scored.achieved_ba,
        gap=gaps[model],
        rise=diagnostics.last_rise(estimate),
        rarer=layout.sample.rarer_units,
        searched=estimate.searched,
        beaten_by=max(better, key=better.__getitem__, default=None),
        beaten_at=max(better.values(), default=0.0),
    )
    decision, sentence = verdict.decide(evidence)
    gap_table = pd.DataFrame(map(asdict, gaps.values())).set_axis(["gap", "gap_low", "gap_high"], axis=1)
    calibration = diagnostics.calibration_table(estimate.posterior)
    bootstrap_low, bootstrap_high = np.percentile(draws, [2.5, 97.5]).tolist() if draws else (None, None)
    with workers.one_thread():
        slope = diagnostics.calibration_slope(estimate.posterior)
    return AuditResult(
        **_record(cohort, layout, len(columns), settings),
        frontier=estimate.frontier.value,
        frontier_low=estimate.frontier.low,
        frontier_high=estimate.frontier.high,
        bootstrap_low=bootstrap_low,
        bootstrap_high=bootstrap_high,
        achieved_ba=estimate.posterior.achieved_ba,
        auroc=estimate.posterior.auroc,
        model=model,
        floor=floor.frontier.value - 0.5,
        rise=evidence.rise.value,
        rise_low=evidence.rise.low,
        rise_high=evidence.rise.high,
        convergence=evidence.convergence,
        beaten_by=evidence.beaten_by,
        calibration_slope=slope,
        calibration_error=float(
            (calibration.pop("weight") * (calibration["predicted"] - calibration["observed"]).abs()).sum()
        ),
        verdict=decision,
        sentence=sentence,
        learners=panel.learner_table(learners).join(gap_table),
        channels=channels.channel_table(cohort.channels, by_channel),
        contrasts=channels.contrast_table(cohort.channels, by_channel),
        curve=diagnostics.curve_table(estimate),
        calibration=calibration,
    )


def _estimates(
    cohort: Cohort, layout: Layout, columns: dict[str, Column], settings: Settings, workers: Workers
) -> tuple[Estimate, Estimate, dict[str, Estimate]]:
    """For all the columns, for shuffled outcomes, and for each channel. The same columns are fitted only once."""
    everything = list(columns.values())
    unions = {name: members.intersection(columns) for name, members in channels.unions(cohort.channels).items()}
    requests = {frozenset(columns): Request(everything, layout, main=True)}
    for members in unions.values():
        requests.setdefault(
            members, Request([columns[name] for name in columns if name in members], layout, light=True)
        )
    shuffled = Request(everything, layout.shuffled(settings.seed), light=True, working_only=True)
    *estimates, floor = ESTIMATORS[settings.method].estimate_all([*requests.values(), shuffled], workers, settings.seed)
    by_members = dict(zip(requests, estimates, strict=True))
    return estimates[0], floor, {name: by_members[members] for name, members in unions.items()}


def _panel_members(settings: Settings) -> list[str]:
    """The panel's learners that the method does not fit anyway."""
    return [name for name in panel.PANEL if settings.panel and name != ESTIMATORS[settings.method].REFERENCE]


def _learners(
    cohort: Cohort, layout: Layout, columns: dict[str, Column], estimate: Estimate, settings: Settings, workers: Workers
) -> tuple[str, dict[str, panel.Learner]]:
    """The name of the model that the verdict is about, and every learner by name."""
    assert estimate.reference is not None
    model = ESTIMATORS[settings.method].REFERENCE
    fitted = panel.fit_panel(_panel_members(settings), list(columns.values()), layout, workers, settings.seed)
    fitted[model] = panel.from_posterior(estimate.reference)
    learners = {name: fitted[name] for name in panel.PANEL if name in fitted}

    def unused(name: str) -> str:
        return f"{name} (yours)" if name in (*panel.PANEL, *learners) else name

    if cohort.predictions is not None:
        model = unused(cohort.predictions_name or "predictions")
        learners[model] = panel.from_scores(layout, np.asarray(cohort.predictions, dtype=float)[layout.rows])
    if settings.model is not None:
        model = unused(type(settings.model).__name__)
        learners[model] = panel.fit_classifier(
            settings.model, cohort.features, list(columns.values()), layout, workers, settings.seed
        )
    return model, learners


def _record(cohort: Cohort, layout: Layout, columns: int, settings: Settings) -> dict[str, Any]:
    """Where the numbers came from, with every setting that shaped them."""
    used_scikit_learn = settings.panel or settings.model is not None
    return provenance(cohort, settings.seed, ["lightgbm", *(["scikit-learn"] if used_scikit_learn else [])]) | {
        "events": cohort.events,
        "method": settings.method,
        "settings": {
            "method": settings.method,
            "seed": int(settings.seed),
            "folds": FOLDS,
            "training_rows": int(layout.working.sum()),
            "boosting": ESTIMATORS[settings.method].boosting_settings(layout, columns),
            "fractions": list(FRACTIONS),
            "panel": bool(settings.panel),
            "bootstrap": int(settings.bootstrap),
            "classifier": None if settings.model is None else " ".join(repr(settings.model).split()),
            "predictions": cohort.predictions_name,
            "gap_margin": verdict.GAP_MARGIN,
            "rise_margin": verdict.RISE_MARGIN,
            "no_signal_below": verdict.NO_SIGNAL_BELOW,
            "channels": list(cohort.channels),
            "columns": sorted(map(str, cohort.features.columns)),
        },
    }
