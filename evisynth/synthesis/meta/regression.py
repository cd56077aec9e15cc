"""Meta-regression, and the tests that are built on it: of subgroups, and Egger's of small-study effects."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evisynth.synthesis.fields import numbers_in
from evisynth.synthesis.left_out import leave_out
from evisynth.synthesis.meta.fit import Fit, TooFew, quantile
from evisynth.synthesis.meta.pool import Pool

MOST_TERMS = 50
_FEWEST_FOR_EGGER = 10
BY_SIZE = "sample_size"
EGGER_CAVEAT = "Egger's test rejects too often: a logit's standard error grows with the estimate."


def moderator_field(moderator: str) -> str:
    """The field that a moderator reads.

    >>> [moderator_field(text) for text in ("log_n", "log(mean.age)", "year")]
    ['n', 'mean.age', 'year']
    """
    logged = re.fullmatch(r"log[_ ](n|events)|log\((.+)\)", moderator.strip(), flags=re.IGNORECASE)
    return (logged[1] or logged[2]).strip() if logged else moderator


@dataclass(frozen=True)
class Regression:
    """A fitted meta-regression. `terms` holds the moderators' columns for the rows of `pool`."""

    pool: Pool
    terms: pd.DataFrame
    fit: Fit

    def coefficients(self) -> pd.DataFrame:
        """A row for each term, on the logit or log scale, with the whole model's statistics beside it."""
        fit, without = self.fit, self.pool.fit().tau2
        statistic, p = fit.moderator_test()
        columns = self.pool.key | {"term": ["intercept", *self.terms.columns]} | _coefficients(fit)
        return pd.DataFrame(
            columns
            | {
                "k": len(self.terms),
                "studies": self.pool.observations["study_key"].nunique(),
                "tau2": fit.tau2,
                "tau2_between": fit.weighted.between if fit.nested else np.nan,
                "tau2_within": fit.weighted.within if fit.nested else np.nan,
                "i2_percent": 100 * fit.tau2 / fit.total_variance,
                "r2_percent": 100 * max(0.0, 1 - fit.tau2 / without) if without > 0 else np.nan,
                "q": fit.fixed.q,
                "q_p": fit.q_p,
                "f": statistic,
                "f_p": p,
                "scale": self.pool.scale.name,
                "model": "nested" if fit.nested else "independent",
            }
        )

    def trend(self, points: int = 60) -> pd.DataFrame:
        """The fitted value and its interval along the first term, with the others at their means."""
        terms = self.terms.to_numpy()
        design = np.tile(np.r_[1, terms.mean(axis=0)], (points, 1))
        design[:, 1] = np.linspace(terms[:, 0].min(), terms[:, 0].max(), points)
        fitted = design @ self.fit.estimates
        margin = quantile(self.fit.df.min()) * np.sqrt(((design @ self.fit.covariance) * design).sum(axis=1))
        with np.errstate(over="ignore"):
            estimate, low, high = self.pool.scale.back([fitted, fitted - margin, fitted + margin])
        return pd.DataFrame({"term": design[:, 1], "estimate": estimate, "ci_low": low, "ci_high": high})


def moderator_values(observations: pd.DataFrame, moderators: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each moderator as numbers, or as text where most of it is text, for the rows that have all; and the others."""
    values, reasons = {}, {}
    for moderator in moderators:
        field = moderator_field(moderator)
        column = observations[field]
        numbers = numbers_in(column)
        reasons[f"no {field}, so not in the regression"] = column.isna()
        if field == moderator and numbers.count() <= column.count() / 2:
            values[moderator] = column.astype("str")
            continue
        reasons[f"{field} is not a number, so not in the regression"] = numbers.isna()
        if field != moderator:
            reasons[f"{field} has no logarithm, so not in the regression"] = numbers <= 0
            numbers = numbers.where(numbers > 0).apply(np.log)
        values[moderator] = numbers
    kept, left_out = leave_out(observations, reasons)
    return pd.DataFrame(values).loc[kept.index], left_out


def regress(pool: Pool, values: pd.DataFrame) -> Regression:
    """Regress the pool's effects on `values`. Text becomes a term for each value but its commonest."""
    pool = pool.subset(pool.effects.index.isin(values.index))
    if pool.effects.empty:
        raise TooFew("No result has a value for every moderator.")
    terms: dict[str, pd.Series] = {}
    for name, column in values.loc[pool.effects.index].items():
        if pd.api.types.is_numeric_dtype(column):
            terms[str(name)] = column
            continue
        reference, *others = column.value_counts().index
        if not others:
            raise TooFew(f'Every result has "{reference}" for {name}.')
        if len(others) > MOST_TERMS:
            raise TooFew(f"{name} has {len(others) + 1:,} different values, and a model takes {MOST_TERMS} terms.")
        terms |= {f"{name}: {level} vs {reference}": column == level for level in sorted(others)}
    design = pd.DataFrame(terms, dtype=float)
    try:
        return Regression(pool, design, pool.fit(moderators=design.to_numpy()))
    except TooFew as cause:
        text = values.select_dtypes(exclude="number").columns
        raise TooFew(str(cause) + "".join(f" Each value of {name} is a group." for name in text)) from None


def egger(pool: Pool) -> list[dict[str, Any]]:
    """Tests of small-study effects: the slope of the effect on its standard error, in the pool's own model and, for
    independent rows, as first published; then the slope on the class sizes, for the rows that give them."""
    errors = np.sqrt(pool.effects["variance"].to_numpy())
    try:
        mixed = pool.fit(moderators=errors)
    except TooFew:
        return [pool.key | {"note": "The test needs three studies, and standard errors that differ."}]
    fits = {"nested" if mixed.nested else "mixed_effects": mixed}
    if not mixed.nested:
        fits["classical"] = pool.fit(moderators=errors, method="fixed", interval="t")
    smallness = class_size_error(pool.observations["n"], pool.observations["events"])
    counted = np.isfinite(smallness)
    with suppress(TooFew):
        fits[BY_SIZE] = pool.fit(counted, moderators=smallness[counted])

    rows = []
    for test, fit in fits.items():
        slope = {name: column[1] for name, column in _coefficients(fit).items()}
        sample = fit.fixed.sample
        notes = [EGGER_CAVEAT] if test != BY_SIZE and pool.scale.name == "logit" else []
        if len(sample.by_study(sample.effects)) < _FEWEST_FOR_EGGER:
            notes.append(f"With under {_FEWEST_FOR_EGGER} studies the test has little power.")
        rows.append(
            pool.key
            | {"test": test, "slope": slope.pop("estimate")}
            | slope
            | {
                "intercept": fit.estimates[0],
                "tau2": fit.tau2,
                "k": len(sample.effects),
                "note": " ".join(notes) or None,
            }
        )
    return rows


def class_size_error(n: pd.Series, events: pd.Series) -> np.ndarray:
    """A stand-in for the standard error that, unlike it, does not follow from the estimate."""
    return ((1 / events.astype(float) + 1 / (n.astype(float) - events.astype(float))) ** 0.5).to_numpy()


def _coefficients(fit: Fit) -> dict[str, Any]:
    low, high = fit.limits
    t, df = fit.estimates / fit.se, pd.array(np.where(np.isinf(fit.df), np.nan, fit.df), dtype="Int64")
    return {"estimate": fit.estimates, "se": fit.se, "ci_low": low, "ci_high": high, "t": t, "df": df, "p": fit.p}
