"""Checks that a value lies where a formula holds."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evisynth.errors import SynthError

# Probabilities typed to two or three decimals, such as thirds, miss 1 by this much.
_ROUNDING = 0.0101


def within(name: str, value: float, low: float, high: float = math.inf, *, ends: str = "[]") -> None:
    """Refuse a value outside an interval. `ends` is written as in mathematics: "(]" leaves out the lower end."""
    above = value >= low if ends[0] == "[" else value > low
    below = value <= high if ends[1] == "]" else value < high
    if above and below and math.isfinite(value):
        return
    limits = [f"at least {low:,}" if ends[0] == "[" else f"above {low:,}"] if math.isfinite(low) else []
    limits += [f"at most {high:,.10g}" if ends[1] == "]" else f"below {high:,}"] if math.isfinite(high) else []
    raise SynthError(f"{name} must be {' and '.join(limits) or 'a finite number'}, not {value:.10g}.")


def whole(name: str, value: float, low: int = 1, high: float = math.inf) -> None:
    """Refuse what is not a count."""
    within(name, value, low, high)
    if value != int(value):
        raise SynthError(f"{name} must be a whole number, not {value:g}.")


def numbers(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """A regular array of finite numbers."""
    try:
        array = np.asarray(values, dtype=float)
    except ValueError:
        raise SynthError(f"{name} must be numbers, in rows of equal length.") from None
    if array.size == 0 or not np.isfinite(array).all():
        raise SynthError(f"{name} must be one or more finite numbers.")
    return array


def distinct(name: str, values: ArrayLike) -> list[float]:
    """One number or several, in rising order and each once."""
    return list(np.unique(numbers(name, values)).tolist())


def law(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Probabilities that sum to 1."""
    array = numbers(name, values)
    if (array < 0).any():
        raise SynthError(f"{name} has a negative probability, {array.min():g}.")
    if abs(array.sum() - 1) > _ROUNDING:
        raise SynthError(f"{name} must sum to 1, not {array.sum():g}. Divide counts by their total.")
    return array / array.sum()


def class_laws(controls: ArrayLike, cases: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The two classes' probabilities over the same values."""
    first, second = law("The controls' law", controls), law("The cases' law", cases)
    if first.shape != second.shape:
        sizes = [" by ".join(map(str, np.atleast_1d(one).shape)) for one in (first, second)]
        raise SynthError(f"Both laws must cover the same values: the controls' has {sizes[0]}, the cases' {sizes[1]}.")
    return first, second
