"""How right the experiments and the noise and repeats audits are on simulated cohorts: the tables of their docs.

    python -m benchmarks.measurement_accuracy [experiments|decay|ties|kernel|repeats]...

It exits with 1 if a row misses its target.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.kernel_ridge import plain_scores
from evisynth.audit.cohort import Cohort
from evisynth.audit.noise.kernel import FLEXIBLE_DEGREES, PENALTIES
from evisynth.audit.noise.protocol import compare_models, make_splits, noisy_columns
from evisynth.audit.noise.run import NoiseResult, run_noise
from evisynth.audit.repeats.checks import model_checks
from evisynth.audit.repeats.measure import predicted
from evisynth.audit.repeats.moments import class_moments, interval
from evisynth.audit.simulate.cohorts import interaction_cohort, repeats_cohort
from evisynth.audit.simulate.frontiers import contamination, recovery
from evisynth.audit.theory.gaussian import gaussian_separation, repeated_frontier

FIRST_SEED = 100
# Rows, degree, features, the features' shape or a binary outcome, and how many cohorts.
DECAY_COHORTS = [
    (12_000, 2, 5, "gaussian", 30),
    (12_000, 3, 5, "gaussian", 30),
    (12_000, 2, 10, "gaussian", 5),
    (12_000, 3, 10, "gaussian", 5),
    (12_000, 2, 20, "gaussian", 1),
    (12_000, 3, 20, "gaussian", 1),
    (1_200, 2, 5, "gaussian", 30),
    (1_200, 3, 5, "gaussian", 30),
    (12_000, 2, 5, "binary", 10),
    (12_000, 2, 5, "skewed", 5),
    (12_000, 2, 5, "zero-inflated", 5),
]
Rows = Iterator[dict[str, Any]]


def experiments(seeds: int = 5) -> Rows:
    """10,000 rows. Target: the audit within 0.015 on every seed, and logistic regression within 0.03 of 0.5."""
    audits = pd.concat(recovery(seed=seed) for seed in range(seeds))
    learners = contamination().pivot(index="alpha", columns="learner", values="achieved_ba")
    for alpha, rows in audits.groupby("alpha"):
        errors, panel = rows["frontier"] - rows["exact"], learners.loc[alpha]
        yield {
            "alpha": alpha,
            "exact": rows["exact"].iloc[0],
            "seed_0": rows["frontier"].iloc[0],
            "worst_error": errors.iloc[errors.abs().argmax()],
            "covered": f"{rows['exact'].between(rows['frontier_low'], rows['frontier_high']).sum()}/{seeds}",
            **panel,
            "met": errors.abs().max() <= 0.015 and abs(panel["logistic_regression"] - 0.5) <= 0.03,
        }


def _noise_audits(cohorts: int, **options: Any) -> list[NoiseResult]:
    made = {seed: interaction_cohort(seed=seed, **options) for seed in range(FIRST_SEED, FIRST_SEED + cohorts)}
    return [run_noise(Cohort("simulated", each.features, each.outcome), seed=seed) for seed, each in made.items()]


def decay() -> Rows:
    """A linear part and an interaction that each explain 0.4. Target at 12,000 rows: within 0.4 of 2, or 0.7 of 3."""
    for rows, degree, features, kind, cohorts in DECAY_COHORTS:
        other = {"binary": True} if kind == "binary" else {"shape": kind}
        audits = _noise_audits(cohorts, rows=rows, degree=degree, features=features, **other)
        ratios = pd.concat(each.frame() for each in audits).filter(like="decay").astype(float)
        row = {"kind": kind, "rows": rows, "degree": degree, "features": features}
        errors = (ratios["decay_ratio"] - degree).abs()
        yield row | {
            "with_ratio": f"{errors.count()}/{cohorts}",
            **ratios["decay_ratio"].agg(["mean", "min", "max"]),
            "covered": ((ratios["decay_ratio_low"] <= degree) & (degree <= ratios["decay_ratio_high"])).sum(),
            "uncorrected": pd.Series([each.uncorrected_decay_ratio for each in audits], dtype=float).mean(),
            "met": None if kind != "gaussian" or rows < 12_000 else (errors <= {2: 0.4, 3: 0.7}[degree]).all(),
        }


def ties(cohorts: int = 10) -> Rows:
    """What is said of cohorts with no interaction, and of one whose interaction needs more rows."""
    for rows, features, binary, nonlinear, degree in [
        (300, 5, False, 0, 2),
        (300, 5, True, 0, 2),
        (12_000, 5, False, 0, 2),
        (12_000, 5, True, 0, 2),
        (600, 10, False, 0.25, 3),
    ]:
        options = {"rows": rows, "features": features, "binary": binary, "nonlinear": nonlinear, "degree": degree}
        audits = _noise_audits(cohorts, linear=0.4 if nonlinear else 0.7, **options)
        informative, conditions = sum(each.informative for each in audits), Counter(each.condition for each in audits)
        found = {"informative": f"{informative}/{cohorts}", "conditions": dict(conditions)}
        yield options | found | {"met": None if nonlinear else informative == 0}


def kernel() -> Rows:
    """One split's scores, less scikit-learn's. On 12,000 rows it fits only the degree and penalty chosen here."""
    for rows, features, noise in [(2400, 20, 0), (2400, 20, 1), (2400, 200, 0), (12_000, 20, 1), (12_000, 200, 0)]:
        cohort = interaction_cohort(rows, features, seed=FIRST_SEED)
        columns, split = cohort.features.to_numpy(), make_splits(cohort.outcome, None, 0)[0]
        parts = cohort.outcome[split.rows], split.training, split.validation
        ours = compare_models(noisy_columns(columns, split, noise, [0]), *parts)
        grid = product(FLEXIBLE_DEGREES, PENALTIES) if rows < 12_000 else [(ours["degree"], ours["penalty"])]
        draw = np.sqrt(noise) * np.random.default_rng([0]).standard_normal((len(split.rows), features))
        linear, flexible = plain_scores(columns[split.rows], *parts, draw, PENALTIES, grid)
        apart = 1 - ours["linear"] / ours["floor"] - linear, 1 - ours["flexible"] / ours["floor"] - flexible
        row = {"rows": rows, "features": features, "noise": noise, "flexible_score": flexible}
        yield row | {"linear": f"{apart[0]:.0e}", "flexible": f"{apart[1]:.0e}", "met": max(map(abs, apart)) <= 0.005}


def repeats(cohorts: int = 400) -> Rows:
    """How often the intervals hold the truth, and how often three readings that follow the model fail a check."""
    for rows, reliability in [(120, 0.3), (120, 0.9), (5000, 0.3), (5000, 0.9)]:
        law = [repeated_frontier(gaussian_separation(0.8), reliability, readings) for readings in (3, 4)]
        truth = {"reliability_covered": reliability, "frontier": law[0], "limit": 0.8, "gain": law[1] - law[0]}
        found = []
        for seed in range(FIRST_SEED, FIRST_SEED + cohorts):
            cohort = repeats_cohort(rows, reliability, 3, 0.8, seed=seed)
            moments = class_moments(cohort.features.to_numpy(), cohort.outcome, None, seed=seed)
            three, four, limit = (predicted(moments, readings) for readings in (3, 4, None))
            ends = map(interval, (moments.reliability, three, limit, four - three))
            covered = {name: low <= true <= high for (name, true), (low, high) in zip(truth.items(), ends, strict=True)}
            checks = model_checks(moments, list(cohort.features), cohort.features.to_numpy(), cohort.outcome)
            found.append(covered | {"false_alarm": not all(check.passed for check in checks)})
        yield {"rows": rows, "reliability": reliability} | pd.DataFrame(found).mean().to_dict()


def main() -> int:
    tables = {table.__name__: table for table in (experiments, decay, ties, kernel, repeats)}
    if unknown := set(sys.argv[1:]) - set(tables):
        sys.exit(f"There is no table {min(unknown)}.\n{__doc__}")
    missed = False
    for name in sys.argv[1:] or tables:
        rows = list(tables[name]())
        print(f"\n{tables[name].__doc__}\n{pd.DataFrame(rows).round(4).to_string(index=False)}", flush=True)
        missed |= any(row.get("met") is not None and not row["met"] for row in rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
