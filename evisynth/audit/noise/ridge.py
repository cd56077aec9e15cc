"""Ridge solutions for many penalties from one factorisation."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_banded

Vector = NDArray[np.floating]

_STEPS_BETWEEN_CHECKS = 8
_MOST_STEPS = 2000


def ridge_path(
    times: Callable[[Vector], Vector], target: Vector, penalties: Sequence[float], tolerance: float
) -> Iterator[NDArray[np.float64]]:
    """Solve (matrix + penalty I) x = target for each penalty in turn, in the precision of `target`.

    `times` multiplies a vector by the matrix, which is positive semi-definite. A Lanczos factorisation does not depend
    on the penalty, so all share one. It is extended only until the current penalty's residual is below `tolerance`
    times the target: give the strongest first, and stop asking once weaker ones are of no use.
    """
    size = float(np.linalg.norm(target))
    if size == 0:
        yield from (np.zeros(len(target)) for _ in penalties)
        return
    limit = min(len(target), _MOST_STEPS)
    basis = np.empty((limit + 1, len(target)), dtype=target.dtype)
    basis[0] = target / size
    diagonal, beside = np.zeros(limit), np.zeros(limit)
    steps = 0
    for penalty in penalties:
        while True:
            if steps:
                bands = np.array([np.roll(beside[:steps], 1), diagonal[:steps] + penalty, beside[:steps]])
                weights = solve_banded((1, 1), bands, np.eye(1, steps)[0], check_finite=False)
                if steps == limit or abs(beside[steps - 1] * weights[-1]) < tolerance:
                    break
            for _ in range(min(_STEPS_BETWEEN_CHECKS, limit - steps)):
                diagonal[steps], beside[steps] = _extend(times, basis, steps)
                steps += 1
                if beside[steps - 1] == 0:
                    break
        yield size * (weights.astype(basis.dtype) @ basis[:steps]).astype(float)


def _extend(times: Callable[[Vector], Vector], basis: NDArray[np.floating], step: int) -> tuple[float, float]:
    """Add one vector to the basis, and give the two new entries of the tridiagonal matrix."""
    known = basis[: step + 1]
    vector = times(basis[step])
    scale = float(np.linalg.norm(vector))
    diagonal = float(basis[step] @ vector)
    vector -= (known[-2:] @ vector) @ known[-2:]
    # In exact arithmetic the last two vectors are enough; rounding lets the others creep back.
    vector -= (known @ vector) @ known
    length = float(np.linalg.norm(vector))
    if length <= 10 * np.finfo(basis.dtype).eps * scale:
        return diagonal, 0.0
    basis[step + 1] = vector / length
    return diagonal, length
