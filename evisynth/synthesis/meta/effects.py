"""Reported results as effects with variances, on the scale where they are pooled. The rules are those of valmeta."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from evisynth.synthesis.left_out import first_that_applies, leave_out
from evisynth.synthesis.meta.fit import quantile

_Z = float(quantile(np.inf))
# A reported standard error this many times off what the counts imply is more likely a variance or a slip.
_DOUBTFUL_RATIO = 5.0


@dataclass(frozen=True)
class Scale:
    name: str
    back: Callable


SCALES = {
    "auroc": Scale("logit", expit),
    "c_index": Scale("logit", expit),
    "oe_ratio": Scale("log", np.exp),
}


def newcombe_variance(c: np.ndarray, n: np.ndarray, events: np.ndarray) -> np.ndarray:
    """The variance of the logit of a c-statistic, by Newcombe's method 4."""
    spread = 1 + (n / 2 - 1) * ((1 - c) / (2 - c) + c / (1 + c))
    return spread / (events * (n - events) * c * (1 - c))


def effects_of(observations: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The effect, variance and 95% limits of each row that has them, under its own index, and the rows left out."""
    columns = observations.reindex(columns=["value", "se", "ci_low", "ci_high", "n", "events"]).astype(float)
    value, se, low, high, n, events = columns.to_numpy().T
    ratio = (observations["metric"] == "oe_ratio").to_numpy()

    def scaled(values: np.ndarray) -> np.ndarray:
        return np.where(ratio, np.log(values), logit(values))

    with np.errstate(all="ignore"):
        effect, lower, upper = scaled(value), scaled(low), scaled(high)
        both_limits = np.isfinite(lower) & np.isfinite(upper)
        errors = {
            "reported_se": se / np.where(ratio, value, value * (1 - value)),
            "reported_ci": (upper - lower) / (2 * _Z),
            "newcombe_4": np.where(ratio, np.nan, np.sqrt(newcombe_variance(value, n, events))),
            "events": np.where(ratio, np.sqrt(1 / events - np.where(n > 0, 1 / n, 0)), np.nan),
            "one_limit": np.where(
                both_limits, np.nan, np.where(np.isfinite(lower), effect - lower, upper - effect) / _Z
            ),
        }
        usable = [np.isfinite(error**2) & (error > 1e-10) for error in errors.values()]
        error = np.select(usable, list(errors.values()), np.nan)
        off = np.abs(np.log(error / np.fmin(errors["newcombe_4"], errors["events"])))
        limits = [np.where(ratio, np.exp(limit), expit(limit)) for limit in (effect - _Z * error, effect + _Z * error)]

    source = np.select(usable, list(errors), "")
    has_interval = ~np.isnan(low) | ~np.isnan(high)
    doubts = {
        f"its standard error is over {_DOUBTFUL_RATIO:g} times off what n and events imply": (
            np.isfinite(off) & (off > np.log(_DOUBTFUL_RATIO))
        ),
        "its interval has no width, lacks a limit or reaches the end of the scale": (
            has_interval & ~usable[0] & ~usable[1]
        ),
        "its standard error is 0": se == 0,
    }
    kept, left_out = leave_out(
        observations,
        {
            "only AUROC, C-index and the O:E ratio are pooled": ~observations["metric"].isin(list(SCALES)),
            "no value": np.isnan(value),
            "an O:E ratio of 0 has no logarithm": ratio & ~np.isfinite(effect),
            "a value of 0 or 1 has no logit": ~np.isfinite(effect),
            "its standard error or interval gives a variance of 0, and n and events give none": (
                np.isnan(error) & ((se == 0) | has_interval)
            ),
            "no standard error or interval, and no patient in one of the two classes": (
                np.isnan(error) & ((events == 0) | (events == n))
            ),
            "no standard error, no interval, and not both n and events": np.isnan(error),
        },
    )
    effects = pd.DataFrame(
        {
            "low": limits[0],
            "high": limits[1],
            "effect": effect,
            "variance": error**2,
            "variance_source": source,
            "note": first_that_applies(doubts, observations.index),
        },
        index=observations.index,
    )
    return effects.loc[kept.index], left_out
