"""What a user can choose about an audit."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from evisynth.errors import SynthError, did_you_mean

METHODS = ("calibrated", "plugin")
FEWEST_DRAWS, MOST_DRAWS = 20, 10_000
_LARGEST_SEED = 2**31 - 1  # LightGBM's seeds are 32-bit


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`bootstrap` is the number of times to repeat the estimate on resampled units, and `model` any scikit-learn
    classifier to measure the gap for. `jobs` (None for all cores) and a Dask `scheduler` change no number."""

    method: str = "calibrated"
    seed: int = 0
    panel: bool = False
    bootstrap: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    model: Any = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SynthError(
                f'The method is calibrated or plugin, not "{self.method}".{did_you_mean(str(self.method), METHODS)}'
            )
        if not _whole(self.seed, 0, _LARGEST_SEED):
            raise SynthError(f"The seed is a whole number from 0 to {_LARGEST_SEED:,}, not {self.seed}.")
        if self.bootstrap != 0 and not _whole(self.bootstrap, FEWEST_DRAWS, MOST_DRAWS):
            raise SynthError(f"The bootstrap takes {FEWEST_DRAWS} to {MOST_DRAWS:,} draws, not {self.bootstrap}.")
        if self.jobs not in (None, -1) and not _whole(self.jobs, 1, _LARGEST_SEED):
            raise SynthError(f"The number of jobs is 1 or more, or -1 for all cores, not {self.jobs}.")
        can_score = hasattr(self.model, "predict_proba") or hasattr(self.model, "decision_function")
        if self.model is not None and (isinstance(self.model, type) or not can_score):
            raise SynthError("The model must be a scikit-learn classifier with predict_proba or decision_function.")


def _whole(value: Any, lowest: int, highest: int) -> bool:
    return isinstance(value, Integral) and lowest <= int(value) <= highest
