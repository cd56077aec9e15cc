"""The published estimator (Chowdhury et al. 2026, Algorithm 1), with the paper's settings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from evisynth.audit.boosting import PUBLISHED, PUBLISHED_ROUNDS, Trees
from evisynth.audit.design import Layout
from evisynth.audit.estimate import Estimate, Interval, Point, Request, Scored, paired
from evisynth.audit.folds import FOLDS
from evisynth.audit.metrics import confidence, cross_fitted_decisions
from evisynth.audit.nesting import following
from evisynth.audit.tasks import Workers

REFERENCE = "gradient_boosting"


def boosting_settings(layout: Layout, columns: int) -> dict[str, float]:
    return PUBLISHED | {"rounds": PUBLISHED_ROUNDS}


def estimate_all(requests: Sequence[Request], workers: Workers, seed: int) -> list[Estimate]:
    counts = [range(1 if request.main else FOLDS - 1, FOLDS) for request in requests]
    tasks = []
    for request, sizes in zip(requests, counts, strict=True):
        layout, trees = request.layout, Trees(request.columns, request.layout.working)
        tasks += [
            partial(Trees.published, trees, layout, following(fold, count), [layout.whole(fold)], seed=seed)
            for count in sizes
            for fold in range(FOLDS)
        ]
    workers.expect(len(tasks))
    done = iter(workers.run(tasks))
    estimates = []
    for request, sizes in zip(requests, counts, strict=True):
        fits = [_summarise(request.layout, np.concatenate([next(done) for _ in range(FOLDS)])) for _ in sizes]
        curve = [Point(fit.frontier.value, fit.posterior, fit.contributions) for fit in fits if request.main]
        estimates.append(replace(fits[-1], curve=curve, reference=fits[-1].posterior))
    return estimates


def _summarise(layout: Layout, log_odds: np.ndarray) -> Estimate:
    """The interval is the paper's as printed: that of resampling units with their predictions held fixed."""
    sample, confidences = layout.sample, confidence(log_odds)
    frontier = paired(sample, sample.mean(confidences), confidences)
    posterior = Scored(sample, log_odds, cross_fitted_decisions(log_odds, sample.outcome, layout.folds))
    return Estimate(Interval(frontier.value, max(0.5, frontier.low), min(1.0, frontier.high)), posterior, confidences)
