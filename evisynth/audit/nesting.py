"""The fits of the calibrated method: which folds each one trains on, and which rows it scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from evisynth.audit.boosting import Trees
from evisynth.audit.design import Design
from evisynth.audit.estimate import Request
from evisynth.audit.folds import FOLDS
from evisynth.audit.regression import fit_regressions
from evisynth.audit.survey import Survey, row_worth, survey_fold
from evisynth.audit.tasks import Workers

_PLENTY = 1000  # rows of the rarer class, from which half the inner fits are enough to weigh three learners

Folds = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    """The learners' equal-prior log-odds (plain regression, richer regression, trees), by the fold scored."""

    log_odds: dict[int, np.ndarray]
    uncertainty: tuple[float, float]


def all_but(*held_out: int) -> Folds:
    return tuple(fold for fold in range(FOLDS) if fold not in held_out)


def following(fold: int, count: int) -> Folds:
    """The next `count` folds, going round."""
    return tuple(sorted((fold + step) % FOLDS for step in range(1, count + 1)))


def plan(request: Request) -> dict[Folds, Folds]:
    """The folds that each fit scores, by the folds that it trains on.

    A fit without two folds is an inner fit for both of them, and also the curve's point at three quarters.
    """
    plenty = request.layout.sample.counts.min() >= _PLENTY
    fits: dict[Folds, Folds] = {all_but(fold): (fold,) for fold in range(FOLDS)}
    if not (plenty and request.light):
        pairs = [(fold, (fold + 1) % FOLDS) for fold in range(FOLDS)] if plenty else combinations(range(FOLDS), 2)
        fits |= {all_but(*pair): pair for pair in pairs}
    counts = (2, 1) if request.main else (1,)
    return fits | {following(fold, count): (fold,) for count in counts for fold in range(FOLDS)}


def fit_all(requests: Sequence[Request], workers: Workers, seed: int) -> list[dict[Folds, Fit]]:
    """Every fit of every request, in two batches, so that workers are seldom idle."""
    designs, plans = [Design(request.columns) for request in requests], [plan(request) for request in requests]
    binned = {id(request.columns): Trees(request.columns, request.layout.working) for request in requests}
    binning: list[partial[Any]] = [] if workers.are_remote else [partial(trees.bin) for trees in binned.values()]
    surveying = [
        partial(survey_fold, design, request.layout, fold)
        for design, request in zip(designs, requests, strict=True)
        for fold in range(FOLDS)
    ]
    workers.expect(len(binning) + len(surveying) + sum(map(len, plans)))
    surveys = workers.run([*binning, *surveying])[len(binning) :]
    tasks = []
    for index, request in enumerate(requests):
        trees = binned[id(request.columns)]
        for training, scored in plans[index].items():
            own = [surveys[index * FOLDS + fold] for fold in training]
            tasks.append(partial(_fit, designs[index], trees, request, own, training, scored, seed))
    done = iter(workers.run(tasks))
    return [{training: next(done) for training in fits} for fits in plans]


def _fit(
    design: Design, trees: Trees, request: Request, surveys: list[Survey], training: Folds, scored: Folds, seed: int
) -> Fit:
    layout, whole = request.layout, len(training) == FOLDS - 1 and not request.working_only
    runs = [layout.whole(fold) for fold in scored] if whole else layout.parts(scored)
    regressions = fit_regressions(design, layout, training, surveys)
    boosted = trees.cautious(
        layout, training, runs, worth=row_worth(surveys), seed=seed + sum(2**fold for fold in training)
    )
    log_odds = np.vstack([regressions.predict(design, runs), boosted], dtype=np.float32)
    ends = np.cumsum([run.stop - run.start for run in runs])
    return Fit(dict(zip(scored, np.split(log_odds, ends[:-1], axis=1), strict=True)), regressions.uncertainty)
