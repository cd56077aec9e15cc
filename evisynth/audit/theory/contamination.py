"""A channel that replaces a share alpha of reports by content that ignores the outcome."""

from evisynth.audit.theory.domain import within


def contamination_ceiling(alpha: float, latent_separability: float = 1.0) -> float:
    """The frontier under replacement contamination.

    >>> round(contamination_ceiling(0.3), 4)
    0.85
    """
    within("Alpha", alpha, 0, 1)
    within("The latent separability", latent_separability, 0, 1)
    return (1 + (1 - alpha) * latent_separability) / 2


def contamination_risk_bound(alpha: float, prevalence: float) -> float:
    """No rule makes a smaller share of wrong decisions than this.

    >>> round(contamination_risk_bound(0.3, 0.2), 4)
    0.06
    """
    within("Alpha", alpha, 0, 1)
    within("The prevalence", prevalence, 0, 1, ends="()")
    return alpha * min(prevalence, 1 - prevalence)


def identified_set(ceiling: float) -> tuple[float, float]:
    """The least and greatest contamination that fit a balanced-accuracy ceiling. It says no more than that.

    >>> [round(alpha, 4) for alpha in identified_set(0.85)]
    [0.0, 0.3]
    """
    within("The ceiling", ceiling, 0.5, 1)
    return 0.0, 2 * (1 - ceiling)
