"""The one routine that fits every pooled estimate, regression and small-study test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from evisynth.errors import SynthError, did_you_mean
from evisynth.synthesis.meta.heterogeneity import ESTIMATORS, climb, q_profile
from evisynth.synthesis.meta.likelihood import Array, Sample, Weighted

LEVEL = 0.95
INTERVALS = ("t", "z", "robust")
# Residuals this small, for the sampling error, mean that the effects are the same but for rounding.
_NO_SCATTER = 1e-12


@dataclass(frozen=True)
class Fit:
    """A fitted model, on the scale of the effects that it was given. The first coefficient is the intercept."""

    weighted: Weighted
    fixed: Weighted
    covariance: Array
    df: Array
    interval: str
    """How the standard errors were made: `knapp_hartung`, `t`, `z` or `robust`."""

    @property
    def nested(self) -> bool:
        return self.weighted.sample.studies is not None

    @property
    def estimates(self) -> Array:
        return self.weighted.coefficients

    @property
    def se(self) -> Array:
        return np.sqrt(self.covariance.diagonal())

    @property
    def limits(self) -> tuple[Array, Array]:
        margin = quantile(self.df) * self.se
        return self.estimates - margin, self.estimates + margin

    @property
    def p(self) -> Array:
        return 2 * stdtr(self.df, -np.abs(self.estimates / self.se))

    @property
    def tau2(self) -> float:
        """The variance of true effects: in the nested model, between plus within studies."""
        return self.weighted.within + self.weighted.between

    @property
    def tau2_limits(self) -> tuple[float, float]:
        return (np.nan, np.nan) if self.nested else q_profile(self.fixed, LEVEL)

    @cached_property
    def total_variance(self) -> float:
        """The denominator of I2: tau2 plus the typical sampling variance."""
        return self.tau2 + self.fixed.typical_variance()

    @property
    def q_p(self) -> float:
        return float(chdtrc(self.fixed.sample.residual_df, self.fixed.q))

    @property
    def prediction_limits(self) -> tuple[float, float]:
        """Where the true effect of a new study is expected. Two independent rows leave no degree of freedom."""
        sample = self.weighted.sample
        df = len(self.weighted.study_weights) - 1 if self.nested else sample.residual_df - 1
        margin = float(quantile(df) * np.sqrt(self.tau2 + self.covariance[0, 0])) if df > 0 else np.nan
        return self.estimates[0] - margin, self.estimates[0] + margin

    @property
    def shares(self) -> Array:
        """Each row's share of the pooled estimate."""
        return self.weighted.weighted_design[:, 0] / self.weighted.weighted_design[:, 0].sum()

    def moderator_test(self) -> tuple[float, float]:
        """The F statistic for all coefficients but the intercept, and its p-value."""
        se, df = self.se[1:], self.df[1:].min()
        slopes, correlation = self.estimates[1:] / se, self.covariance[1:, 1:] / np.outer(se, se)
        # The sandwich sees no variance in a contrast of subgroups that have one study each.
        if not se.all() or np.linalg.matrix_rank(correlation, rtol=1e-12) < len(slopes):
            return np.nan, np.nan
        wald = float(slopes @ np.linalg.solve(correlation, slopes))
        statistic = wald / len(slopes)
        return statistic, float(chdtrc(len(slopes), wald) if np.isinf(df) else fdtrc(len(slopes), df, statistic))


def quantile(df: ArrayLike) -> Array:
    """The multiplier of a standard error, from t. Infinite degrees of freedom give the normal one."""
    return stdtrit(df, (1 + LEVEL) / 2)


def fit_random_effects(
    effects: ArrayLike,
    variances: ArrayLike,
    *,
    studies: ArrayLike | None = None,
    moderators: ArrayLike | None = None,
    method: str = "reml",
    interval: str = "t",
    near: Fit | None = None,
) -> Fit:
    """Fit a random-effects model to effects with known sampling variances (not standard errors).

    Where `studies` gives some study several rows, the model has three levels. `moderators` has a row for each effect
    and no intercept. `method` is `reml`, `dl`, `pm` or `fixed`. `interval` is `t` (with Knapp and Hartung's standard
    error for independent rows), `z`, or `robust` (the sandwich by study). REML searches from `near`, a fit to
    nearly the same rows, if one is given.

    >>> fit = fit_random_effects([1.0, 2.0, 3.0], [0.25, 0.25, 0.25])
    >>> round(float(fit.estimates[0]), 6), round(fit.tau2, 6)
    (2.0, 0.75)
    """
    check_options(method, interval)
    sample = _sample(effects, variances, studies, moderators)
    if sample.studies is not None and method != "reml":
        raise SynthError(f"The nested model is fitted by REML only. For --method {method}, add --independent.")
    fixed = Weighted(sample)
    if near and method == "reml" and near.nested == (sample.studies is not None):
        weighted = climb(Weighted(sample, near.weighted.within, near.weighted.between))
    else:
        weighted = ESTIMATORS[method](fixed)

    rows, terms = sample.design.shape
    clusters = len(sample.by_study(sample.effects))
    df = np.full(terms, np.inf if interval == "z" else float(clusters - terms))
    covariance = weighted.covariance
    # With no scatter both of the empirical standard errors are zero, and the model's own is the only honest one.
    scatter = weighted.q > _NO_SCATTER
    if interval == "robust" and scatter:
        scores = sample.by_study(sample.design * weighted.weighted_residuals[:, None]) @ covariance
        return Fit(weighted, fixed, scores.T @ scores * clusters / (clusters - terms), df, "robust")
    if interval == "z":
        return Fit(weighted, fixed, covariance, df, "z")
    if sample.studies is not None:
        df[_varies_within_studies(sample.design, sample.studies)] = rows - terms
    elif scatter:
        return Fit(weighted, fixed, covariance * weighted.q / sample.residual_df, df, "knapp_hartung")
    return Fit(weighted, fixed, covariance, df, "t")


def check_options(method: str, interval: str) -> None:
    for name, value, choices in (("method", method, tuple(ESTIMATORS)), ("interval", interval, INTERVALS)):
        if value not in choices:
            raise SynthError(f'The {name} is one of {", ".join(choices)}, not "{value}".{did_you_mean(value, choices)}')


class TooFew(SynthError):
    """The rows cannot tell the model's terms apart."""


def _sample(
    effects: ArrayLike, variances: ArrayLike, studies: ArrayLike | None, moderators: ArrayLike | None
) -> Sample:
    effects, variances = np.asarray(effects, dtype=float), np.asarray(variances, dtype=float)
    columns = [np.asarray(each) for each in (variances, studies, moderators) if each is not None]
    if effects.ndim != 1 or variances.ndim != 1 or any(each.shape[:1] != effects.shape for each in columns):
        raise SynthError("Effects, variances, studies and moderators need one entry for each row.")
    design = np.ones((len(effects), 1))
    if moderators is not None:
        design = np.column_stack([design, np.asarray(moderators, dtype=float)])
    if not (
        np.isfinite(effects).all() and np.isfinite(design).all() and (np.isfinite(variances) & (variances > 0)).all()
    ):
        raise SynthError("Effects and moderators must be finite numbers, and variances finite and above zero.")

    rows, terms = design.shape
    codes, units, noun = None, rows, "rows"
    if studies is not None:
        codes, names = pd.factorize(np.asarray(studies))
        if (codes < 0).any():
            raise SynthError("Every row needs a study.")
        codes, units, noun = (codes if len(names) < rows else None), len(names), "studies"
    if units <= terms:
        raise TooFew(f"The model needs at least {terms + 1} {noun}, and there are {units}.".replace("are 1.", "is 1."))
    if terms > 1:
        centred = design[:, 1:] - design[:, 1:].mean(axis=0)
        if (
            not np.ptp(design[:, 1:], axis=0).all()
            or np.linalg.matrix_rank(centred / centred.std(axis=0), rtol=1e-7) < terms - 1
        ):
            raise TooFew("A moderator is the same in every row, or follows from the others.")
    return Sample(effects, variances, design, codes)


def _varies_within_studies(design: Array, studies: np.ndarray) -> np.ndarray:
    one_row_of_each = np.empty((studies.max() + 1, design.shape[1]))
    one_row_of_each[studies] = design
    return (design != one_row_of_each[studies]).any(axis=0)
