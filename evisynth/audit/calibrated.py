"""The default estimator: a nested stack of three learners, with allowances for what a finite sample hides."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from evisynth.audit.allowance import allow
from evisynth.audit.boosting import cautious_settings
from evisynth.audit.design import Layout, gather
from evisynth.audit.estimate import Estimate, Point, Request, Scored
from evisynth.audit.folds import FOLDS
from evisynth.audit.metrics import Sample, confidence, tune_threshold
from evisynth.audit.nesting import Fit, Folds, all_but, fit_all, following
from evisynth.audit.stacking import fit_stack
from evisynth.audit.survey import MOST_FOR_TRIPLES
from evisynth.audit.tasks import Workers

REFERENCE = "logistic_regression"


def boosting_settings(layout: Layout, columns: int) -> dict[str, float]:
    return cautious_settings(int(layout.sample.counts.min()), columns)


def estimate_all(requests: Sequence[Request], workers: Workers, seed: int) -> list[Estimate]:
    fits = fit_all(requests, workers, seed)
    return workers.local().run([partial(summarise, *each) for each in zip(requests, fits, strict=True)])


def summarise(request: Request, fits: dict[Folds, Fit]) -> Estimate:
    layout = request.layout
    sample = layout.sample.take(layout.working) if request.working_only else layout.sample
    log_odds, plain, plain_decisions, uncertainties = [], [], [], []
    for fold in range(FOLDS):
        held_out, outcome = _held_out(layout, fits, fold)
        stack, outer = fit_stack(held_out, outcome), fits[all_but(fold)]
        own = outer.log_odds[fold]
        log_odds.append(stack(own))
        uncertainties.append(np.average(outer.uncertainty, weights=stack.weights[:2] + 0.01))
        if request.main:
            plain.append(own[0])
            plain_decisions.append(own[0] > _threshold(held_out[0], outcome))
    posterior = _decided(sample, np.concatenate(log_odds))
    points = [_stacked(layout, fits, count) for count in (range(1, FOLDS) if request.main else (1, FOLDS - 1))]
    heights = [point.sample.mean(confidence(point.scores)) for point in points]
    allowed = allow(posterior, float(np.mean(uncertainties)), heights[-1] - heights[0])
    # The points share their method and rows, so they give the curve's shape. The nested fit gives its height.
    curve = [
        Point(
            max(0.5, allowed.level + height - heights[-1]), point, _smooth_contributions(point, points[-1], heights[-1])
        )
        for point, height in zip(points, heights, strict=True)
        if request.main
    ]
    return Estimate(
        allowed.frontier,
        posterior,
        posterior.correct,
        allowance=allowed.frontier.value - allowed.level,
        unseen=allowed.unseen,
        curve=curve,
        reference=Scored(sample, np.concatenate(plain), np.concatenate(plain_decisions)) if request.main else None,
        searched=sum(len(column.factors) for column in request.columns) <= MOST_FOR_TRIPLES,
    )


def _threshold(log_odds: np.ndarray, outcome: np.ndarray) -> float:
    """Zero is the best cut of a calibrated model, so the noisier tuned one must clearly beat it on these rows."""
    sample, tuned = Sample(outcome), tune_threshold(log_odds, outcome)
    gains = sample.correct(log_odds > tuned) - sample.correct(log_odds > 0)
    return tuned if sample.mean(gains) > 2 * sample.error(gains) else 0.0


def _decided(sample: Sample, log_odds: np.ndarray) -> Scored:
    """The stack's intercept was fitted on training rows, so the tuned threshold is zero."""
    return Scored(sample, log_odds, log_odds > 0)


def _held_out(layout: Layout, fits: dict[Folds, Fit], fold: int) -> tuple[np.ndarray, np.ndarray]:
    """Predictions of other folds' working rows, from fits that saw neither them nor `fold`, and their outcomes.

    A light request has no such fits, and takes the other folds' outer ones.
    """
    inner = {other: fits[all_but(fold, other)] for other in all_but(fold) if all_but(fold, other) in fits}
    sources = inner or {other: fits[all_but(other)] for other in all_but(fold)}
    log_odds = np.hstack([_working(layout, fit, other) for other, fit in sources.items()])
    return log_odds, gather(layout.sample.outcome, layout.parts(sources))


def _working(layout: Layout, fit: Fit, fold: int) -> np.ndarray:
    run = layout.part(fold)
    return fit.log_odds[fold][:, : run.stop - run.start]


def _stacked(layout: Layout, fits: dict[Folds, Fit], count: int) -> Scored:
    """The posterior of the working rows, from the fits on `count` folds."""
    sample = layout.sample.take(layout.working)
    log_odds = np.hstack([_working(layout, fits[following(fold, count)], fold) for fold in range(FOLDS)])
    return _decided(sample, fit_stack(log_odds, sample.outcome)(log_odds))


def _smooth_contributions(point: Scored, last: Scored, height: float) -> np.ndarray:
    """Each row's part in a recalibrated plug-in, whose excess over 0.5 goes with the root of the Brier skill."""
    margins, signs = np.tanh(point.scores / 2), 2.0 * point.sample.outcome - 1
    skill = max(last.sample.mean(np.tanh(last.scores / 2) ** 2), 1e-4)
    return (2 * signs * margins - margins**2) * (height - 0.5) / (2 * skill)
