"""What additive noise does to linear and nonlinear signal. Exact for independent Gaussian features."""

from collections.abc import Sequence
from dataclasses import dataclass

from evisynth.audit.theory.domain import numbers, whole, within
from evisynth.errors import SynthError


def attenuation(reliability: float, degree: int) -> float:
    """The share of a degree-k term's variance that noisy features can still explain.

    >>> attenuation(0.5, 3)
    0.125
    """
    within("The reliability", reliability, 0, 1)
    whole("The degree", degree)
    return float(reliability**degree)


def reliability_after_noise(noise: float, reliability: float = 1.0) -> float:
    """The reliability of a standardised feature once noise of this variance is added.

    >>> reliability_after_noise(3.0, 0.8)
    0.2
    """
    within("The noise variance", noise, 0)
    within("The reliability", reliability, 0, 1)
    return reliability / (1 + noise)


@dataclass(frozen=True)
class ExcessRisk:
    """Variance of the outcome, in the units that were given."""

    linear: float
    """What the best linear model explains from the noisy features."""
    flexible: float
    """What the best model of any kind explains from them."""
    advantage: float
    """Their difference, which is the linear model's excess risk."""
    hidden: float
    """What only better measurement can bring back."""


def excess_risk(variances: Sequence[float], reliability: float) -> ExcessRisk:
    """The excess-risk identity. `variances` are those of the signal's Hermite parts of degree 1, 2, and so on.

    >>> excess_risk([0.5, 0.25], 0.5)
    ExcessRisk(linear=0.25, flexible=0.3125, advantage=0.0625, hidden=0.4375)
    """
    parts = numbers("The variances", variances).ravel().tolist()
    if min(parts) < 0:
        raise SynthError(f"A variance cannot be negative, and {min(parts):g} is.")
    kept = [attenuation(reliability, degree) * part for degree, part in enumerate(parts, start=1)]
    return ExcessRisk(linear=kept[0], flexible=sum(kept), advantage=sum(kept[1:]), hidden=sum(parts) - sum(kept))


def sample_size_heuristic(features: int, reliability: float) -> float:
    """A heuristic, not a theorem: the rows needed to find a pairwise interaction grow as D times sigma ** 4.

    Sigma ** 2 is the noise variance of a feature whose true variance is 1. The rule has no constant and is meant for
    noise that dominates the signal, so only a ratio of two results means anything.

    >>> sample_size_heuristic(20, 0.25) / sample_size_heuristic(20, 0.5)
    9.0
    """
    whole("The number of features", features)
    within("The reliability", reliability, 1e-6, 1, ends="[)")
    return features * ((1 - reliability) / reliability) ** 2
