"""From the splits' errors to the two curves, the tests of an informative task, and the decay ratio."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from evisynth.audit.noise.kernel import Matrix, term_count

MARGIN, HEADROOM, RELATIVE_GAP, STANDARD_ERRORS = 0.02, 0.05, 0.05, 2.0
_LEAST_SHARE_OF_FIRST_GAP = 0.1


@dataclass(frozen=True)
class Decay:
    """Slopes are of log(score) on log(reliability), over the first `levels` noise levels."""

    levels: int
    linear_slope: float
    gap_slope: float
    low: float
    high: float
    uncorrected: float
    corrected: bool

    @property
    def ratio(self) -> float:
        return self.gap_slope / self.linear_slope

    def columns(self) -> dict[str, Any]:
        return {
            "decay_ratio": self.ratio,
            "decay_ratio_low": self.low,
            "decay_ratio_high": self.high,
            "uncorrected_decay_ratio": self.uncorrected,
            "decay_corrected": self.corrected,
            "decay_levels": self.levels,
        }


class Scores:
    """Variance explained on the pooled test rows. Standard errors come from leaving out one split at a time."""

    def __init__(self, errors: pd.DataFrame, features: int, training_rows: int) -> None:
        self._errors = {name: errors.pivot(index="noise", columns="split", values=name).to_numpy() for name in errors}
        self._noise = np.unique(errors["noise"])
        self._splits = errors["split"].nunique()
        self.is_binary = "logistic" in errors
        self.multiplier = float(stdtrit(self._splits - 1, 0.975))
        # A fit with more terms than rows can absorb noise and signal alike, so its training error says nothing.
        overfull = np.vectorize(term_count)(features, self._errors["degree"].astype(int)) > training_rows
        for model, trusted in (("linear", features < training_rows), ("flexible", ~overfull)):
            self._errors[f"large_{model}"] = self._large_sample(model, np.broadcast_to(trusted, overfull.shape))

    def _large_sample(self, model: str, trusted: np.ndarray) -> Matrix:
        """Test errors without the cost of estimating the coefficients.

        For least squares and for tuned ridge, test error lies above the population's by the factor by which training
        error lies below it, so the population's is their geometric mean.
        """
        tested = self._errors[model].sum(axis=1) / self._errors["tested"].sum(axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            training = (self._errors[f"{model}_training"] * trusted).sum(axis=1) / trusted.sum(axis=1)
            return self._errors[model] * np.sqrt(training / tested)[:, None]

    def _lead(self, better: str, worse: str, splits: np.ndarray) -> Matrix:
        saved = self._errors[worse] - self._errors[better]
        return saved[:, splits].sum(axis=1) / self._errors["floor"][:, splits].sum(axis=1)

    def _jackknife(self, statistic: Callable[[np.ndarray], Matrix]) -> tuple[Matrix, Matrix]:
        splits = np.arange(self._splits)
        without = np.array([statistic(splits != split) for split in splits])
        return statistic(splits), without.std(axis=0) * np.sqrt(self._splits - 1)

    def lead(self, better: str, worse: str = "floor") -> tuple[Matrix, Matrix]:
        """At each noise level, how much more variance one model explains than another, and its standard error."""
        return self._jackknife(lambda splits: self._lead(better, worse, splits))

    def curve(self) -> pd.DataFrame:
        curve = {"noise": self._noise}
        for name, models in {
            "linear_score": ("linear",),
            "flexible_score": ("flexible",),
            "gap": ("flexible", "linear"),
            "large_sample_gap": ("large_flexible", "large_linear"),
        }.items():
            curve[name], curve[f"{name.removesuffix('_score')}_se"] = self.lead(*models)
        return pd.DataFrame(curve).assign(cubic_splits=(self._errors["degree"] == 3).sum(axis=1))

    def checks(self) -> pd.DataFrame:
        """The paper's four tests with no noise added, and for a binary outcome a fifth."""
        first = self.curve().iloc[0]
        scores = first["linear_score"], first["flexible_score"]
        checks = [
            ("margin", min(scores), MARGIN),
            ("headroom", max(scores), HEADROOM),
            ("relative_gap", _over(abs(first["gap"]), max(scores)), RELATIVE_GAP),
            ("significance", _over(first["gap"], first["gap_se"]), STANDARD_ERRORS),
        ]
        if self.is_binary:
            # A polynomial beats a straight line on any logistic risk, merely by bending toward 0 and 1.
            lead, error = self.lead("flexible", "logistic")
            checks.append(("beyond_logistic", _over(lead[0], error[0]), STANDARD_ERRORS))
        frame = pd.DataFrame(checks, columns=["test", "value", "needed"])
        return frame.assign(passed=frame["value"] >= frame["needed"])

    def clear_levels(self, better: str, worse: str = "floor") -> int:
        """How many noise levels pass before a lead sinks into its own error or below a tenth of its first value."""
        lead, error = self.lead(better, worse)
        return int(np.cumprod((lead > STANDARD_ERRORS * error) & (lead > _LEAST_SHARE_OF_FIRST_GAP * lead[0])).sum())

    def slope(self, better: str, worse: str, levels: int, splits: np.ndarray | None = None) -> float:
        lead = self._lead(better, worse, np.arange(self._splits) if splits is None else splits)[:levels]
        if levels < 2 or not (lead > 0).all():
            return np.nan
        return float(np.polyfit(-np.log1p(self._noise[:levels]), np.log(lead), 1)[0])

    def decay(self) -> Decay | None:
        """None where the gap, or the linear score, is clear of zero at fewer than two levels.

        Noise leaves more variance unexplained, which makes every coefficient dearer to estimate, so the measured gap
        falls faster than the signal behind it. The ratio is taken from the large-sample scores where they are known.
        """
        levels = min(self.clear_levels("flexible", "linear"), self.clear_levels("linear"))
        uncorrected = self.slope("flexible", "linear", levels) / self.slope("linear", "floor", levels)
        for linear, flexible in (("large_linear", "large_flexible"), ("linear", "flexible")):
            if found := self._decay(linear, flexible, levels, uncorrected):
                return found
        return None

    def _decay(self, linear: str, flexible: str, levels: int, uncorrected: float) -> Decay | None:
        def slopes(splits: np.ndarray) -> Matrix:
            of_linear, of_gap = (
                self.slope(linear, "floor", levels, splits),
                self.slope(flexible, linear, levels, splits),
            )
            return np.array([of_linear, of_gap, _over(of_gap, of_linear)])

        values, errors = self._jackknife(slopes)
        (of_linear, of_gap, ratio), error = values.tolist(), float(errors[-1])
        if np.isnan(error):
            return None
        reach = self.multiplier * error
        return Decay(levels, of_linear, of_gap, ratio - reach, ratio + reach, uncorrected, linear != "linear")


def _over(value: float, scale: float) -> float:
    return value / scale if scale > 0 else np.nan
