"""Which of the three conditions the evidence points to, and what cleaner measurement might give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evisynth.audit.noise.kernel import FLEXIBLE_DEGREES, term_count
from evisynth.audit.noise.scores import RELATIVE_GAP, Decay, Scores
from evisynth.audit.theory.attenuation import attenuation

_CLEAN = 0.95  # a reliability, or a linear score, above which next to nothing is left to gain
_LEAST_SHARE_REALISED = 0.5
_CLEANER = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_NO_FINDING = "This is no finding about biology"


@dataclass(frozen=True)
class Evidence:
    scores: Scores
    decay: Decay | None
    reliability: float | None
    columns: int
    training_rows: int


def decide(evidence: Evidence) -> tuple[str, str]:
    """The condition that holds the flexible model back, and the same in words."""
    first = evidence.scores.curve().iloc[0]
    passed = evidence.scores.checks().set_index("test")["passed"]
    both = (
        f"kernel ridge explains {first['flexible_score']:z.3f} of the variance and ridge {first['linear_score']:z.3f}"
    )
    if passed.all():
        return _with_advantage(evidence, first, both)
    if not passed["headroom"]:
        return "cannot_tell", f"Cannot tell: {both}, which is too little to compare them. {_NO_FINDING}."
    if passed.drop("margin").all():
        return "cannot_tell", (
            f"Cannot tell: {both}. The flexible model wins, but there is no linear signal to set its decay against."
        )
    if not passed.get("beyond_logistic", True) and first["gap"] > 0:
        both += f", and logistic regression {evidence.scores.lead('logistic')[0][0]:.3f}"
    return _without_advantage(evidence, first, both)


def _with_advantage(evidence: Evidence, first: pd.Series, both: str) -> tuple[str, str]:
    decay, large = evidence.decay, first["large_sample_gap"]
    if np.isnan(large):
        return "sample_size", (
            f"Sample size: {both}, but the polynomial has more terms than the {evidence.training_rows:,} training "
            "rows can fix. More rows, or fewer columns, should widen the gap."
        )
    if first["gap"] < _LEAST_SHARE_REALISED * large:
        return "sample_size", _more_rows(evidence, both, large)
    if evidence.reliability is not None and evidence.reliability >= _CLEAN:
        return "none", (
            f"All three conditions are met: {both}, and at a reliability of {evidence.reliability:g} little more is "
            "hidden. Use a flexible model."
        )
    if decay is None:
        return "cannot_tell", f"Cannot tell: {both}, but the gap is too slight to follow as noise is added."
    rate = f"{decay.ratio:.1f} times as fast as the linear score (95% interval {decay.low:.1f} to {decay.high:.1f})"
    if decay.low <= 1:
        return "cannot_tell", f"Cannot tell: {both}, and noise erodes the gap {rate}, which is not clearly faster."
    return "reliability", (
        f"Reliability: {both}, and noise erodes the gap {rate}. So far as the features hold error, cleaner "
        "measurement should widen it."
    )


def _without_advantage(evidence: Evidence, first: pd.Series, both: str) -> tuple[str, str]:
    scores, linear = evidence.scores, first["linear_score"]
    if linear - scores.multiplier * first["linear_se"] >= _CLEAN:
        return "representation", f"Representation: {both}. These features give the outcome linearly, with little left."
    large, reach = first["large_sample_gap"], scores.multiplier * first["large_sample_gap_se"]
    beyond_link = large - (max(0.0, scores.lead("logistic", "linear")[0][0]) if scores.is_binary else 0.0)
    if beyond_link - reach >= RELATIVE_GAP * max(linear, first["flexible_score"]):
        return "sample_size", _more_rows(evidence, both, large)

    tie = f"Cannot tell: {both}, so the flexible model has no clear advantage. {_NO_FINDING}"
    degree = max(FLEXIBLE_DEGREES)
    # With fewer rows than terms, an interaction leaves no trace, and an upper limit on it would mean nothing.
    if np.isnan(large) or term_count(evidence.columns, degree) > evidence.training_rows:
        return (
            "cannot_tell",
            f"{tie}: {evidence.training_rows:,} training rows are few for {evidence.columns:,} columns.",
        )
    if evidence.reliability is None:
        return "cannot_tell", f"{tie}: noisy features give the same tie. With their reliability, more can be said."
    hidden = (max(beyond_link, 0) + reach) / attenuation(evidence.reliability, degree)
    at = f"at a reliability of {evidence.reliability:g}"
    if hidden < RELATIVE_GAP * linear / evidence.reliability:
        return "representation", (
            f"Representation: {both}, and {at} noise could hide no more than {hidden:.3f} in terms up to degree "
            f"{degree}. These features carry their signal linearly, whatever the biology behind them."
        )
    return "cannot_tell", f"{tie}: {at}, noise could hide interactions that explain {min(hidden, 1 - linear):.3f}."


def _more_rows(evidence: Evidence, both: str, large: float) -> str:
    return (
        f"Sample size: with {evidence.training_rows:,} training rows {both}, but their training errors put the gap "
        f"at about {large:.3f} with rows to spare."
    )


def extrapolate(evidence: Evidence) -> pd.DataFrame:
    """The measured power laws, carried on to cleaner measurement than was observed. A tie gives no gap to carry."""
    scores, decay, now = evidence.scores, evidence.decay, evidence.reliability
    slope = decay.linear_slope if decay else scores.slope("linear", "floor", scores.clear_levels("linear"))
    if now is None or np.isnan(slope):
        return pd.DataFrame(columns=["reliability", "linear_score", "flexible_score", "gap", "capped"])
    first = scores.curve().iloc[0]
    cleaner = np.array([value for value in _CLEANER if value > now])
    linear = first["linear_score"] * (cleaner / now) ** slope
    flexible = linear + (first["gap"] * (cleaner / now) ** decay.gap_slope if decay else np.nan)
    frame = pd.DataFrame({"reliability": cleaner, "linear_score": linear, "flexible_score": flexible}).clip(upper=1)
    return frame.assign(gap=frame["flexible_score"] - frame["linear_score"], capped=np.fmax(linear, flexible) > 1)
