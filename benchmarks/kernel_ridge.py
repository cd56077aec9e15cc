"""One split and noise level of the noise protocol in plain scikit-learn: the peer for speed, and for the scores."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler


def plain_scores(
    features: np.ndarray,
    outcome: np.ndarray,
    training: int,
    validation: int,
    noise: np.ndarray | float,
    penalties: Sequence[float],
    kernels: Iterable[tuple[float, float]],
) -> tuple[float, float]:
    """Ridge's and kernel ridge's variance explained on the last rows.

    `noise` is added to the standardised rows. Ridge tries `penalties`, and kernel ridge each (degree, penalty) pair.
    """
    noisy = StandardScaler().fit(features[:training]).transform(features) + noise
    noisy = StandardScaler().fit(noisy[:training]).transform(noisy)
    centred, count = outcome - outcome[:training].mean(), features.shape[1]
    linear = [Ridge(alpha=penalty * count) for penalty in penalties]
    flexible = [KernelRidge(alpha=alpha, kernel="poly", degree=degree) for degree, alpha in kernels]

    def tuned(models: list[Ridge] | list[KernelRidge]) -> float:
        fits = (model.fit(noisy[:training], centred[:training]) for model in models)
        squares = [(fit.predict(noisy[training:]) - centred[training:]) ** 2 for fit in fits]
        best = min(squares, key=lambda each: each[:validation].sum())
        return float(1 - best[validation:].sum() / (centred[training + validation :] ** 2).sum())

    return tuned(linear), tuned(flexible)
