"""Rows that are pooled together, and what is said of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evisynth.errors import SynthError
from evisynth.synthesis.meta.effects import SCALES, Scale
from evisynth.synthesis.meta.fit import Fit, TooFew, fit_random_effects, quantile

_NAMES_LISTED = 6
# Each omission is a new fit, so the work grows with the square of the rows.
MOST_ROWS_TO_OMIT = 5_000
# With this many studies, one of them moves the likelihood's peak too little to call for a search among several peaks.
_MANY_STUDIES = 200


@dataclass(frozen=True)
class Model:
    """How rows are pooled. See `fit_random_effects` for `method` and `interval`."""

    independent: bool = False
    method: str = "reml"
    interval: str = "t"


@dataclass(frozen=True)
class Pool:
    """Observations of one metric, and their effects under the same index."""

    observations: pd.DataFrame
    effects: pd.DataFrame
    model: Model
    metric: str
    category: str | None

    @property
    def scale(self) -> Scale:
        return SCALES[self.metric]

    @property
    def key(self) -> dict[str, Any]:
        return {"metric": self.metric, "category": self.category}

    @property
    def name(self) -> str:
        return self.metric if self.category is None else f"{self.metric} in {self.category}"

    def subset(self, keep: Any) -> "Pool":
        return Pool(self.observations.loc[keep], self.effects.loc[keep], self.model, self.metric, self.category)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Effects, variances, and the code of each row's independent unit."""
        studies = pd.factorize(self.observations["study_key"])[0]
        units = np.arange(len(studies)) if self.model.independent else studies
        return self.effects["effect"].to_numpy(), self.effects["variance"].to_numpy(), units

    def fit(self, keep: Any = slice(None), **options: Any) -> Fit:
        effects, variances, units = (each[keep] for each in self._arrays)
        options = {"method": self.model.method, "interval": self.model.interval} | options
        return fit_random_effects(effects, variances, studies=None if self.model.independent else units, **options)

    @cached_property
    def pooled_fit(self) -> Fit | None:
        """The fit without moderators, unless there is only one study."""
        return self._fit_if_several(slice(None))

    def _fit_if_several(self, keep: Any, near: Fit | None = None) -> Fit | None:
        try:
            return self.fit(keep, near=near)
        except TooFew:
            return None

    def summary(self) -> dict[str, Any]:
        """The pool's row of the result."""
        rows, fit = self.observations, self.pooled_fit
        return (
            self.key
            | {"k": len(rows), "studies": rows["study_key"].nunique(), "scale": self.scale.name}
            | self._estimates(fit, slice(None))
            | dict(zip(("tau2_low", "tau2_high"), fit.tau2_limits if fit else (np.nan, np.nan), strict=True))
            | {"models": _tally(rows["model"]), "validations": _tally(rows["validation"])}
        )

    def shares(self) -> np.ndarray:
        if len(self.effects) == 1:
            return np.ones(1)
        return (self.pooled_fit or fit_random_effects(*self._arrays[:2])).shares

    def omissions(self) -> Iterator[dict[str, Any]]:
        """The estimate without each study in turn, or without each row where rows count as independent."""
        units = self._arrays[2]
        _, firsts = np.unique(units, return_index=True)
        if len(units) > MOST_ROWS_TO_OMIT:
            raise SynthError(
                f"Leave-one-out takes up to {MOST_ROWS_TO_OMIT:,} results, and {self.name} has {len(units):,}. "
                "Narrow it with --where."
            )
        studies, rows = self.observations["study"].to_numpy(), self.observations["source_row"].to_numpy()
        near = self.pooled_fit if len(firsts) >= _MANY_STUDIES else None
        for first in firsts if len(firsts) > 1 else ():
            keep = units != units[first]
            omitted = {"omitted": studies[first], "omitted_row": rows[first] if self.model.independent else None}
            fit = self._fit_if_several(keep, near)
            yield self.key | omitted | {"k": int(keep.sum())} | self._estimates(fit, keep)

    def _estimates(self, fit: Fit | None, keep: Any) -> dict[str, Any]:
        if fit is None:
            return self._one_study(keep)
        with np.errstate(over="ignore"):
            values = self.scale.back([fit.estimates[0], *(limit[0] for limit in fit.limits), *fit.prediction_limits])
        result: dict[str, Any] = dict(zip(("estimate", "ci_low", "ci_high", "pi_low", "pi_high"), values, strict=True))
        result |= {
            "effect": fit.estimates[0],
            "se": fit.se[0],
            "df": None if fit.interval == "z" else fit.df[0],
            "tau2": fit.tau2,
            "i2_percent": 100 * fit.tau2 / fit.total_variance,
            "h2": fit.total_variance / (fit.total_variance - fit.tau2),
            "q": fit.fixed.q,
            "q_df": fit.fixed.sample.residual_df,
            "q_p": fit.q_p,
            "model": "nested" if fit.nested else "independent",
            "method": self.model.method,
            "interval": fit.interval,
            "note": _caution(fit, self.model),
        }
        if not fit.nested:
            return result
        for level, variance in (("between", fit.weighted.between), ("within", fit.weighted.within)):
            result |= {f"tau2_{level}": variance, f"i2_{level}_percent": 100 * variance / fit.total_variance}
        return result

    def _one_study(self, keep: Any) -> dict[str, Any]:
        effects, variances, _ = (each[keep] for each in self._arrays)
        if len(effects) > 1:
            effect = fit_random_effects(effects, variances).estimates[0]
            note = "All the results are from one study, so their mean has no interval. --independent gives one."
            return {"estimate": self.scale.back(effect), "effect": effect, "note": note}
        effect, se = effects[0], np.sqrt(variances[0])
        estimate, low, high = self.scale.back(effect + np.array([0, -1, 1]) * quantile(np.inf) * se)
        note = "One result: this is its own value and interval, and nothing was pooled."
        return {"estimate": estimate, "ci_low": low, "ci_high": high, "effect": effect, "se": se, "note": note}


def _caution(fit: Fit, model: Model) -> str | None:
    notes = []
    if fit.df[0] == 1 or fit.fixed.sample.residual_df == 1:
        notes.append("Two studies say almost nothing about the variance between studies.")
    if np.isnan(fit.prediction_limits[0]):
        notes.append("A prediction interval needs three results.")
    if fit.interval == "knapp_hartung" and quantile(fit.df[0]) * fit.se[0] < quantile(np.inf) * np.sqrt(
        fit.fixed.covariance[0, 0]
    ):
        notes.append("The results agree more closely than chance allows, so this interval is narrow; see --interval z.")
    if fit.interval == "t" and (model.interval == "robust" or not fit.nested):
        notes.append("The results are all the same, so the standard error is the model's own.")
    return " ".join(notes) or None


def _tally(values: pd.Series) -> str:
    """The commonest values with their counts.

    >>> _tally(pd.Series(["external", None, "external"]))
    'external (2); not stated (1)'
    """
    counts = values.astype("str").fillna("not stated").value_counts()
    names = [f"{' '.join(str(name).split())} ({count})" for name, count in counts.head(_NAMES_LISTED).items()]
    return "; ".join(names) + (f"; and {len(counts) - len(names):,} more" if len(counts) > len(names) else "")
