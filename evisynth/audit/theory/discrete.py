"""Frontiers of class laws on finitely many values, and what a channel or an added modality does to them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evisynth.audit.theory.domain import class_laws, law, numbers, within
from evisynth.errors import SynthError

# Two weighted probabilities this close, relative to their size, are a tie that rounding has broken.
_TIE = 1e-12


def total_variation(controls: ArrayLike, cases: ArrayLike) -> float:
    """The separability of two discrete class laws.

    >>> round(total_variation([0.7, 0.3], [0.2, 0.8]), 4)
    0.5
    """
    first, second = class_laws(controls, cases)
    return min(1.0, float(np.abs(second - first).sum() / 2))


def discrete_frontier(controls: ArrayLike, cases: ArrayLike) -> float:
    """The best balanced accuracy that any rule reaches on two discrete class laws.

    >>> round(discrete_frontier([0.7, 0.3], [0.2, 0.8]), 4)
    0.75
    """
    return (1 + total_variation(controls, cases)) / 2


def bayes_risk(controls: ArrayLike, cases: ArrayLike, prevalence: float) -> float:
    """The least share of wrong decisions when `prevalence` of people are cases.

    >>> round(bayes_risk([0.7, 0.3], [0.2, 0.8], 0.1), 4)
    0.1
    """
    within("The prevalence", prevalence, 0, 1, ends="()")
    first, second = class_laws(controls, cases)
    return float(np.minimum((1 - prevalence) * first, prevalence * second).sum())


def equal_prior_posterior(posterior: float, prevalence: float) -> float:
    """A predicted risk as it would be if cases and controls were equally common.

    >>> round(equal_prior_posterior(0.1, 0.1), 4)
    0.5
    """
    within("The posterior", posterior, 0, 1)
    within("The prevalence", prevalence, 0, 1, ends="()")
    for_case = (1 - prevalence) * posterior
    return for_case / (for_case + prevalence * (1 - posterior))


def dobrushin_coefficient(kernel: ArrayLike) -> float:
    """The largest share of separability that survives a channel. Row u is the law of the report given u.

    >>> round(dobrushin_coefficient([[0.9, 0.1], [0.2, 0.8]]), 4)
    0.7
    """
    rows = _channel(kernel)
    return min(1.0, max(float(np.abs(rows - row).sum(axis=1).max()) for row in rows) / 2)


def dobrushin_bound(kernel: ArrayLike, latent_separability: float = 1.0) -> float:
    """No rule on the channel's reports has a higher balanced accuracy than this.

    >>> round(dobrushin_bound([[0.9, 0.1], [0.2, 0.8]], 0.5), 4)
    0.675
    """
    within("The latent separability", latent_separability, 0, 1)
    return (1 + dobrushin_coefficient(kernel) * latent_separability) / 2


def reported_law(latent: ArrayLike, kernel: ArrayLike) -> NDArray[np.float64]:
    """The law of the report, given the law of what is reported on."""
    rows, before = _channel(kernel), law("The latent law", latent)
    if before.shape != (len(rows),):
        raise SynthError(f"The kernel has {len(rows)} rows, so a law needs {len(rows)} values, not {before.size}.")
    return before @ rows


@dataclass(frozen=True)
class AddedModality:
    """What a second modality Z adds to X. Risks and decisions are those at the prevalence that was given."""

    frontier_before: float
    frontier_after: float
    risk_before: float
    risk_after: float
    informative: bool
    """Whether Z says anything about the outcome once X is known."""
    changes_decision: bool
    flip_rate: float
    """The least share of people whose best decision changes."""


def added_modality(controls: ArrayLike, cases: ArrayLike, prevalence: float = 0.5) -> AddedModality:
    """Whether Z changes any decision. Each law is a table with a row for each X and a column for each Z.

    Here Z sharpens every risk, yet moves none across one half:

    >>> added = added_modality([[0.5, 0.3], [0.15, 0.05]], [[0.05, 0.15], [0.3, 0.5]])
    >>> added.informative, added.changes_decision
    (True, False)
    """
    within("The prevalence", prevalence, 0, 1, ends="()")
    first, second = class_laws(controls, cases)
    if first.ndim != 2:
        raise SynthError("A joint law is a table, with a row for each value of X and a column for each value of Z.")
    people = prevalence * second + (1 - prevalence) * first
    lead = prevalence * second - (1 - prevalence) * first
    lead[np.abs(lead) <= _TIE * people] = 0
    called_case, called_control = (people * (lead > 0)).sum(axis=1), (people * (lead < 0)).sum(axis=1)
    lead_before = lead.sum(axis=1)
    # Where X alone is a tie, either decision is best, so the one that flips fewer people is counted.
    flipped = np.where(
        np.abs(lead_before) <= _TIE * people.sum(axis=1),
        np.minimum(called_case, called_control),
        np.where(lead_before > 0, called_control, called_case),
    )
    first_alone, second_alone = first.sum(axis=1), second.sum(axis=1)
    return AddedModality(
        frontier_before=discrete_frontier(first_alone, second_alone),
        frontier_after=discrete_frontier(first, second),
        risk_before=bayes_risk(first_alone, second_alone, prevalence),
        risk_after=bayes_risk(first, second, prevalence),
        informative=not np.allclose(second * first_alone[:, None], first * second_alone[:, None], rtol=_TIE, atol=0),
        changes_decision=bool(flipped.sum() > 0),
        flip_rate=float(flipped.sum()),
    )


def _channel(kernel: ArrayLike) -> NDArray[np.float64]:
    rows = numbers("The kernel", kernel)
    if rows.ndim != 2:
        raise SynthError("The kernel is a table, with a row of report probabilities for each latent value.")
    return np.array([law(f"Row {number} of the kernel", row) for number, row in enumerate(rows, start=1)])
