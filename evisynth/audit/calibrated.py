"""The default estimator: a nested stack of three learners, with allowances for what a finite sample hides."""

from collections.abc import Sequence

import numpy as np

from evisynth.audit.design import Layout, gather
from evisynth.audit.estimate import Estimate, Interval, Request, Scored
from evisynth.audit.folds import FOLDS
from evisynth.audit.metrics import Sample, confidence, tune_threshold
from evisynth.audit.nesting import Fit, Folds, all_but, fit_all, following
from evisynth.audit.stacking import fit_stack
from evisynth.audit.survey import MOST_FOR_TRIPLES
from evisynth.audit.tasks import Workers

REFERENCE = "logistic_regression"


def estimate_all(requests: Sequence[Request], workers: Workers, seed: int) -> list[Estimate]:
    fits = fit_all(requests, workers, seed)
    with workers.one_thread():
        return [summarise(request, each) for request, each in zip(requests, fits, strict=True)]


def summarise(request: Request, fits: dict[Folds, Fit]) -> Estimate:
    layout = request.layout
    sample = layout.sample.take(layout.working) if request.working_only else layout.sample
    log_odds, plain, plain_decisions = [], [], []
    for fold in range(FOLDS):
        held_out, outcome = _held_out(layout, fits, fold)
        own = fits[all_but(fold)].log_odds[fold]
        log_odds.append(fit_stack(held_out, outcome)(own))
        if request.main:
            plain.append(own[0])
            plain_decisions.append(own[0] > tune_threshold(held_out[0], outcome))
    posterior = _decided(sample, np.concatenate(log_odds))
    value = max(sample.mean(confidence(posterior.scores)), posterior.achieved_ba)
    error = max(sample.error(posterior.correct), np.sqrt(value * (1 - value) * (1 / sample.counts).sum()) / 2)
    return Estimate(
        Interval(value, max(0.5, value - 2 * error), min(1.0, value + 2.5 * error)),
        posterior,
        posterior.correct,
        unseen=error,
        curve=_curve(layout, fits) if request.main else [],
        reference=Scored(sample, np.concatenate(plain), np.concatenate(plain_decisions)) if request.main else None,
        searched=sum(len(column.factors) for column in request.columns) <= MOST_FOR_TRIPLES,
    )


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


def _curve(layout: Layout, fits: dict[Folds, Fit]) -> list[Estimate]:
    """Every point is stacked and scored in the same way on the same rows, so that only the training size differs."""
    sample, points = layout.sample.take(layout.working), []
    for count in range(1, FOLDS):
        log_odds = np.hstack([_working(layout, fits[following(fold, count)], fold) for fold in range(FOLDS)])
        posterior = _decided(sample, fit_stack(log_odds, sample.outcome)(log_odds))
        value = sample.mean(confidence(posterior.scores))
        points.append(Estimate(Interval(value, value, value), posterior, posterior.correct))
    return points
