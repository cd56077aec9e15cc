"""Simulated cohorts with a known frontier, of the kinds that a smooth Gaussian world does not test.

A world is a function of a random generator and a size. It returns the columns, each row's true risk given those
columns, and for clustered rows the outcome and groups too. The true frontier follows from the risks of many rows.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS_FOR_TRUTH = 400_000  # an error below 0.001


def fixed(seed, size):
    """Effects that belong to the world, not to one cohort."""
    return np.random.default_rng(seed).normal(size=size)


def correlated(random, n, columns):
    return np.sqrt(0.75) * random.normal(size=(n, columns)) + 0.5 * random.normal(size=(n, 1))


def table(values):
    return pd.DataFrame(values).add_prefix("x")


def categorical(random, n):
    sizes = [2, 3, 4, 6, 10, 25, 60, 5, 12]
    codes = [random.choice(size, n, p=(shares := 1 / np.arange(2, size + 2)) / shares.sum()) for size in sizes]
    x = correlated(random, n, 3)
    score = 0.4 * x[:, 0] + sum(0.45 * fixed(size, size)[code] for size, code in zip(sizes[:7], codes, strict=False))
    levels = {f"c{index}": pd.Categorical(code) for index, code in enumerate(codes)}
    return table(x).assign(**levels), expit(score + 0.7 * (codes[0] == 1) * (codes[1] == 0) - 1.3)


def skewed(random, n):
    z = correlated(random, n, 12)
    x = np.exp(z)
    x[:, 8:] = np.floor(x[:, 8:]) * (random.random((n, 4)) < 0.5)
    return table(x), expit(0.6 * z[:, 0] - 0.5 * z[:, 1] + 0.3 * x[:, 2] + 0.7 * np.log1p(x[:, 8]) - 2.3)


def missing(random, n):
    x = correlated(random, n, 15)
    absent = random.random((n, 15)) < np.linspace(0.4, 0.05, 15)
    score = np.where(absent, 0, x) @ (0.3 * fixed(3, 15) / 1.4) + 0.8 * absent[:, 0] - 0.6 * absent[:, 3]
    return table(np.where(absent, np.nan, x)), expit(score - 1.6)


def clustered(random, n):
    """Patients with about four visits, half the columns fixed for a patient, and a patient effect that none shows."""
    groups = np.repeat(np.arange(n), random.geometric(0.25, n))[:n]
    patients = groups[-1] + 1
    x = np.hstack([correlated(random, patients, 6)[groups], correlated(random, n, 6)])
    score = x @ (0.35 * fixed(4, 12)) + 0.4 * x[:, 0] * x[:, 6] - 2
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    risk = expit(score[:, None] + 1.5 * nodes) @ (weights / weights.sum())
    outcome = random.random(n) < expit(score + 1.5 * random.normal(size=patients)[groups])
    return table(x), risk, outcome, groups


def one_outcome_a_patient(random, n):
    """Five visits that share an outcome and are noisy readings of the same values, so rows overstate the evidence."""
    groups = np.arange(n) // 5
    outcome = random.random(groups[-1] + 1) < 0.3
    shift = 0.4 * fixed(13, 8)
    x = 0.9 * random.normal(size=(len(outcome), 8))[groups] + np.sqrt(0.19) * random.normal(size=(n, 8))
    x += np.outer(outcome[groups], shift)
    return table(x), expit(x @ shift - shift @ shift / 2 + np.log(0.3 / 0.7)), outcome[groups], groups


def many_codes(random, n):
    """A code with 300 levels, most of them rare, as diagnoses are."""
    code = random.choice(300, n, p=(shares := 1 / np.arange(3, 303)) / shares.sum())
    x = correlated(random, n, 6)
    score = x @ (0.3 * fixed(14, 6)) + 0.7 * fixed(15, 300)[code]
    return table(x).assign(code=pd.Categorical(code)), expit(score - 1.6)


def rare(random, n):
    x = correlated(random, n, 15)
    return table(x), expit(x @ (0.3 * fixed(5, 15)) + 0.3 * x[:, 0] ** 2 - 4.2)


def small(random, n):
    x = correlated(random, n, 10)
    return table(x), expit(x @ (0.4 * fixed(6, 10)) + 0.6 * (x[:, 0] > 0.5) - 1.1)


def useless_columns(random, n):
    x = random.normal(size=(n, 150))
    return table(x), expit(x[:, :5] @ [0.7, -0.5, 0.4, 0.3, -0.2] + 0.5 * x[:, 0] * x[:, 5] - 1.7)


def sharp_box(random, n):
    x = correlated(random, n, 10)
    inside = (x[:, 0] > 0.2) & (x[:, 1] < 0.6) | (x[:, 2] > 1.3)
    return table(x), np.where(inside, 0.75, 0.06)


def sharp_plane(random, n):
    x = correlated(random, n, 10)
    return table(x), np.where(x[:, :6] @ fixed(7, 6) > 1, 0.85, 0.1)


def radial(random, n, alpha=0.3):
    """A ball and the space around it, where a share `alpha` of the rows say nothing: the frontier is 1 - alpha / 2."""
    x = random.normal(size=(n, 10))
    return table(x), np.where((x[:, :4] ** 2).sum(axis=1) < 3.3567, 1 - alpha / 2, alpha / 2)


def ring(random, n):
    """Events on a ring in two columns, with others inside and outside it."""
    x = random.normal(size=(n, 2))
    return table(x), np.where(np.abs(np.hypot(*x.T) - 1.2) < 0.45, 0.85, 0.15)


def chequerboard(random, n):
    """An interaction that rises and falls, with no trace in either column alone or in their product."""
    x = random.normal(size=(n, 10))
    return table(x), expit(2 * np.cos(2.5 * x[:, 0]) * np.sin(2.5 * x[:, 1]) + 0.4 * x[:, 2] - 1.3)


def three_way_signs(random, n):
    x = random.normal(size=(n, 15))
    return table(x), expit(1.3 * np.sign(x[:, 0] * x[:, 1] * x[:, 2]) + 0.4 * x[:, 3] - 1.5)


def three_way_flags(random, n):
    """The parity of three yes-or-no columns among twenty."""
    x = (random.random((n, 20)) < 0.5).astype(float)
    return table(x), expit(2 * (x[:, :3].sum(axis=1) % 2) + 0.5 * x[:, 3] - 2.8)


def three_way_product(random, n):
    x = correlated(random, n, 20)
    return table(x), expit(x[:, 0] * x[:, 1] * x[:, 2] + 0.4 * x[:, 3] - 1.8)


def tree(random, n):
    """Rules four levels deep, with no smooth form."""
    x = correlated(random, n, 15)
    node = np.zeros(n, dtype=int)
    for _ in range(4):
        node = 2 * node + 1 + (x[np.arange(n), node % 9] > 0.4 * fixed(8, 15)[node])
    return table(x), expit(1.3 * fixed(9, 16)[node - 15] - 1.3)


def network(random, n):
    """A small random neural network: many weak interactions, none of which stands out."""
    x = correlated(random, n, 10)
    hidden = np.tanh(x @ (0.45 * fixed(10, (10, 6))) + fixed(11, 6))
    return table(x), expit(hidden @ fixed(12, 6) - 1.2)


# Each world, with the sizes at which it is scored.
WORLDS = {
    "categorical": (categorical, (500, 2_000, 10_000)),
    "skewed": (skewed, (2_000, 10_000)),
    "missing": (missing, (2_000, 10_000)),
    "clustered": (clustered, (2_000, 10_000)),
    "one_outcome_a_patient": (one_outcome_a_patient, (2_000,)),
    "many_codes": (many_codes, (2_000, 10_000)),
    "rare": (rare, (2_000, 10_000)),
    "small": (small, (500,)),
    "useless_columns": (useless_columns, (500, 2_000)),
    "sharp_box": (sharp_box, (2_000, 10_000)),
    "sharp_plane": (sharp_plane, (2_000, 10_000)),
    "radial": (radial, (2_000, 10_000)),
    "ring": (ring, (2_000, 10_000)),
    "chequerboard": (chequerboard, (2_000, 10_000)),
    "three_way_signs": (three_way_signs, (2_000, 10_000)),
    "three_way_flags": (three_way_flags, (2_000,)),
    "three_way_product": (three_way_product, (2_000, 10_000)),
    "tree": (tree, (2_000, 10_000)),
    "network": (network, (2_000, 10_000)),
}


@cache
def true_frontier(world):
    risk = WORLDS[world][0](np.random.default_rng(987_654), ROWS_FOR_TRUTH)[1]
    return 0.5 + np.abs(risk / risk.mean() - (1 - risk) / (1 - risk.mean())).mean() / 4


def cohort(world, n, seed):
    """Columns, outcome, groups (or None) and the true frontier."""
    random = np.random.default_rng([seed, n])
    features, risk, *drawn = WORLDS[world][0](random, n)
    outcome, groups = drawn or (random.random(n) < risk, None)
    return features, outcome.astype(np.int8), groups, true_frontier(world)
