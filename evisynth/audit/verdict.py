"""The rule that turns an audit's numbers into one sentence. Too little data is never evidence."""

from dataclasses import dataclass

from evisynth.audit.estimate import Interval

NO_SIGNAL_BELOW = 0.55
GAP_MARGIN = 0.02  # balanced accuracy; a smaller gap is of no practical size
RISE_MARGIN = 0.01
CLEAR_RISE = 0.002  # a smaller one does not count, however precise
FEWEST_FOR_MEASUREMENT = 200  # units of the rarer class; with fewer, the search for interactions has no power

_IN_WORDS = {
    "logistic_regression": "logistic regression",
    "random_forest": "a random forest",
    "gradient_boosting": "gradient boosting",
    "mlp": "a neural network",
}


@dataclass(frozen=True)
class Evidence:
    frontier: Interval
    model: str
    model_ba: float
    gap: Interval
    rise: Interval
    rarer: int
    searched: bool = True
    beaten_by: str | None = None
    beaten_at: float = 0.0  # that model's balanced accuracy

    @property
    def convergence(self) -> str:
        rising = self.rise.value >= (CLEAR_RISE if self.rise.low > 0 else RISE_MARGIN / 2)
        return "lower_bound" if rising or self.beaten_by else "converged"


def decide(evidence: Evidence) -> tuple[str, str]:
    """The verdict and its sentence."""
    frontier, gap, model = evidence.frontier, evidence.gap, in_words(evidence.model)
    span = f"{frontier.value:.3f} (95% interval {frontier.low:.3f} to {frontier.high:.3f})"
    reaches = f"{model} reaches a balanced accuracy of {evidence.model_ba:.3f}"
    beaten = ""
    if evidence.beaten_by:
        winner = f"{in_words(evidence.beaten_by)} beats the estimated frontier, at {evidence.beaten_at:.3f}"
        beaten = f"{winner}, so that is only a lower bound"

    if frontier.high < NO_SIGNAL_BELOW and not beaten and evidence.rarer >= FEWEST_FOR_MEASUREMENT:
        return (
            "no_signal",
            f"No usable signal was found in these columns: the frontier is {span}, where 0.5 is chance, and {reaches}.",
        )
    if gap.low > 0 and gap.value >= GAP_MARGIN and frontier.low > 0.5:
        allows = f"these columns allow {'at least ' if evidence.convergence == 'lower_bound' else ''}{span}"
        return "improve_learner", f"Improve the learner: {reaches}, but {allows}{'; ' + beaten if beaten else ''}."
    doubt = beaten or _doubt(evidence)
    if doubt:
        return "more_data", f"More data is needed to tell: {reaches} against a frontier of {span}, but {doubt}."
    return "improve_measurement", (
        f"Improve the measurement: {reaches}, within {GAP_MARGIN} of the frontier of {span}, "
        "so a better model of these columns has little to gain."
    )


def _doubt(evidence: Evidence) -> str:
    """Why the audit cannot say that the columns are exhausted, or nothing where it can."""
    if evidence.rarer < FEWEST_FOR_MEASUREMENT:
        return f"{evidence.rarer:,} independent cases of the rarer outcome are too few to rule out a better model"
    if evidence.frontier.low <= 0.5:
        return "it is not yet clear whether these columns hold any signal"
    if evidence.gap.high >= GAP_MARGIN:
        return f"the gap could be anything from {max(0.0, evidence.gap.low):.3f} to {evidence.gap.high:.3f}"
    if evidence.rise.high >= RISE_MARGIN:
        return f"the frontier may still be rising with more rows, by up to {evidence.rise.high:.3f} in the last step"
    if not evidence.searched:
        return "there are too many columns to rule out three-way interactions"
    return ""


def in_words(model: str) -> str:
    return _IN_WORDS.get(model, f'your model "{model}"')
