"""The two regressions of the calibrated method: plain ridge, and the same with screened terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evisynth.audit.design import Design, Layout, gather, in_batches
from evisynth.audit.logistic import PLAIN, Link, Ridge, fit_ridge, prior_log_odds
from evisynth.audit.sharpening import sharpen
from evisynth.audit.survey import MOST_INPUTS, Survey, row_worth
from evisynth.audit.terms import Basis, Term, nominate, rounded_out, select

_OPEN = 10.0  # a first penalty that leaves the data to decide
_STRONG = 3.0  # standard errors; such inputs are not shrunk along with the useless ones


@dataclass(frozen=True, eq=False)
class Regressions:
    plain: np.ndarray  # a coefficient for each input of the design
    numbers: np.ndarray  # the intercept and numbers that the richer model uses
    terms: list[Term]
    richer: np.ndarray  # coefficients for those numbers, then the terms
    level_scale: float  # what the richer model multiplies the plain one's effects of categories by
    link: Link
    prior: float
    uncertainty: tuple[float, float]

    def predict(self, design: Design, runs: Sequence[slice]) -> np.ndarray:
        """Equal-prior log-odds from the plain model and from the richer one."""
        return np.hstack([self._predict(design, batch) for batch in in_batches(runs)])

    def _predict(self, design: Design, runs: Sequence[slice]) -> np.ndarray:
        numbers, levels = design.number_inputs(runs), design.level_part(self.plain, runs)
        plain = self.plain[: len(numbers)].astype(np.float32) @ numbers + levels
        inputs = Basis(design.factors, runs).after(numbers[self.numbers], self.terms)
        richer = self.richer.astype(np.float32) @ inputs + self.level_scale * levels
        if self.link != PLAIN:
            risk = self.link.risk(richer)
            richer = np.log(risk / (1 - risk))
        return np.array([plain, richer]) - self.prior


def fit_regressions(design: Design, layout: Layout, folds: Sequence[int], surveys: Sequence[Survey]) -> Regressions:
    """Both models on the working rows of `folds`, whose `surveys` these are."""
    runs, worth = layout.parts(folds), row_worth(surveys)
    outcome = gather(layout.sample.outcome, runs).astype(np.float32)
    kept, inputs, ridge = _fit_plain(design, runs, outcome, surveys, worth)
    plain = np.zeros(len(design.blocks))
    plain[kept] = ridge.coefficients

    # The categories' effects stay as the plain model found them, so the richer model is narrow.
    width = int((design.blocks[kept] <= 1).sum())
    inputs, start, penalties = inputs[:width], ridge.coefficients[:width], ridge.penalties[:width]
    levels = design.level_part(plain, runs)
    scores, weights = PLAIN.slopes(start.astype(np.float32) @ inputs + levels, outcome)
    basis = Basis(design.factors, runs)
    nominees = nominate(basis, surveys, scores, weights, worth)
    chosen = select(nominees, basis, inputs, penalties, scores, weights, worth)
    terms, term_blocks = rounded_out(chosen, design.factors)
    inputs = basis.after(inputs, terms)

    # Each input's test against zero, had it not been shrunk.
    variances = np.diag(ridge.covariance)[:width]
    strong = start**2 > _STRONG**2 * variances * (1 - penalties * variances)
    blocks = np.r_[0, 1 + strong[1:], 3 + term_blocks]
    penalties = np.r_[np.where(strong, np.minimum(penalties, _OPEN), penalties), np.full(len(terms), _OPEN)]
    start = np.r_[start, np.zeros(len(terms))]
    richer = fit_ridge(inputs, outcome, blocks, offset=levels, worth=worth, start=start, penalties=penalties)
    # The doubt about the categories' effects carries over with them.
    block_penalties = np.full(design.blocks.max(initial=1) + 1, np.inf)
    block_penalties[design.blocks[kept]] = ridge.penalties
    unlisted = design.unlisted_variance(block_penalties)
    doubt = richer.uncertainty + _level_uncertainty(ridge, width) + unlisted
    coefficients, level_scale, link = richer.coefficients, 1.0, PLAIN
    if sharpened := sharpen(inputs, levels, outcome, blocks, richer, worth):
        coefficients, level_scale, link = sharpened
    uncertainty = ridge.uncertainty + unlisted, doubt
    return Regressions(
        plain, kept[:width], terms, coefficients, level_scale, link, prior_log_odds(outcome), uncertainty
    )


def fit_plain_alone(design: Design, layout: Layout, folds: Sequence[int], scored: Sequence[slice]) -> np.ndarray:
    """Equal-prior log-odds from the plain model, where no survey was made."""
    runs = layout.parts(folds)
    outcome = gather(layout.sample.outcome, runs).astype(np.float32)
    kept, _, ridge = _fit_plain(design, runs, outcome, [], 1.0)
    return ridge.coefficients @ design.inputs(scored)[kept] - prior_log_odds(outcome)


def _level_uncertainty(ridge: Ridge, width: int) -> float:
    freedom = (1 - ridge.penalties * np.diag(ridge.covariance))[width:].sum()
    return max(0.0, float(freedom)) / max(float(ridge.information[0, 0]), 1.0)


def _fit_plain(
    design: Design, runs: Sequence[slice], outcome: np.ndarray, surveys: Sequence[Survey], worth: float
) -> tuple[np.ndarray, np.ndarray, Ridge]:
    """Which inputs the plain model uses, their values, and the model."""
    inputs, kept = design.inputs(runs), np.arange(len(design.blocks))
    ridges = [survey.ridge for survey in surveys if survey.ridge]
    if not ridges:
        strength = np.abs(inputs @ (outcome - outcome.mean())) / (inputs.std(axis=1) + 1e-3)
        strength[0] = np.inf
        # Inputs picked for their strength fool the evidence, so few rows get few of them.
        most = len(kept) if len(kept) <= MOST_INPUTS else min(MOST_INPUTS, max(10, len(outcome) // 20))
        kept = np.sort(np.argsort(-strength, kind="stable")[:most])
        return kept, inputs[kept], fit_ridge(inputs[kept], outcome, design.blocks[kept], worth=worth)
    # The folds' own fits, pooled by their information, start this one a step or two from its end.
    information = worth * np.sum([ridge.information for ridge in ridges], axis=0)
    target = worth * np.sum(
        [ridge.information @ ridge.coefficients + ridge.penalties * ridge.coefficients for ridge in ridges], axis=0
    )
    penalties = np.minimum(np.exp(np.mean([np.log(ridge.penalties) for ridge in ridges], axis=0)), 300)
    start = np.linalg.solve(information + np.diag(penalties), target)
    ridge = fit_ridge(
        inputs, outcome, design.blocks, worth=worth, start=start, penalties=penalties, information=information
    )
    return kept, inputs, ridge
