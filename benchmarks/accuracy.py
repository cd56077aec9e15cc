"""Error, coverage and verdicts of the default audit on simulated cohorts whose frontier is known.

    python -m benchmarks.accuracy [--worlds shared|extra|small] [--seeds 20] [--first-seed 2001] [--cache FOLDER]

The published estimator is the main cross-fit of ../shared/bench/paper_recipe.py, on the same cohorts. Its results
never change, so --cache keeps them between runs. Prints the tables of docs/audit-method.md.
"""

import argparse
import sys
import zlib

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from benchmarks import audit_worlds
from benchmarks.case import SHARED
from evisynth.audit.cohort import Cohort
from evisynth.audit.run import run_audit
from evisynth.audit.settings import Settings

BENCH = SHARED / "bench"
SHARED_WORLDS = ("null", "weak", "linear", "additive", "interacting", "mixed")
CELLS = {
    "shared": [(world, n) for n in (2_000, 10_000) for world in SHARED_WORLDS],
    "extra": [(world, n) for world, (_, sizes) in audit_worlds.WORLDS.items() for n in sizes],
    "small": [(world, 300) for world in [*SHARED_WORLDS, *audit_worlds.WORLDS] if world != "rare"],
}


def from_bench(name):
    if str(BENCH) not in sys.path:
        sys.path.append(str(BENCH))
    return __import__(name)


def simulate(world, n, seed):
    # Worlds that shared a seed would share their columns and noise, and so their errors.
    seed = zlib.crc32(f"{world} {n} {seed}".encode())
    if world not in SHARED_WORLDS:
        return audit_worlds.cohort(world, n, seed)
    features, truth = from_bench("known_frontiers").cohort(world, n, seed)
    outcome = features.pop("y").to_numpy(np.int8)
    return features, outcome, None, truth


def published_estimate(features, outcome, groups):
    recipe = from_bench("paper_recipe")
    features = recipe.with_categories(features)
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    folds = list(splitter(5, shuffle=True, random_state=0).split(features, outcome, groups))
    return recipe.ceiling(recipe.cross_fit(recipe.boosting, features, outcome, folds), outcome)


def score(world, n, seed, published):
    features, outcome, groups, truth = simulate(world, n, seed)
    result = run_audit(Cohort(world, features, outcome, groups), Settings(jobs=1))
    return {
        "world": world,
        "n": n,
        "truth": truth,
        "bias": result.frontier - truth,
        "error": abs(result.frontier - truth),
        "published": abs(published(features, outcome, groups) - truth) if published else np.nan,
        "coverage": result.frontier_low - 1e-9 <= truth <= result.frontier_high,
        "width": result.frontier_high - result.frontier_low,
        **{name: getattr(result, name) for name in ("floor", "verdict", "model_ba", "gap_low", "gap_high")},
    }


def markdown(table):
    table = table.reset_index()
    rows = [[f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row] for row in table.to_numpy(object)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [list(table), ["---"] * table.shape[1], *rows]) + "\n"


def report(scores):
    cell = [scores["world"], scores["n"]]
    # The model's true balanced accuracy is taken to be its mean over the seeds.
    gap = scores["truth"] - scores["model_ba"].groupby(cell).transform("mean")
    scores = scores.assign(gap_coverage=gap.between(scores["gap_low"], scores["gap_high"]))
    measures = ["bias", "error", "published", "coverage", "width"]
    verdicts = pd.crosstab(cell, scores["verdict"]).astype(str)
    print(markdown(scores.groupby(cell, sort=False)[["truth", *measures]].mean().join(verdicts)))
    pooled = pd.concat([scores, scores.assign(n="all")]).groupby("n", sort=False)
    pooled = pooled[[*measures, "gap_coverage", "floor"]].mean()
    print(markdown(pooled.assign(ratio=pooled["error"] / pooled["published"])))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worlds", choices=CELLS, default="shared")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=2001)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cache")
    arguments = parser.parse_args()
    if not BENCH.is_dir():
        sys.exit("../shared is absent")
    published = None if arguments.worlds == "small" else Memory(arguments.cache, verbose=0).cache(published_estimate)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    runs = (delayed(score)(world, n, seed, published) for world, n in CELLS[arguments.worlds] for seed in seeds)
    scores = pd.DataFrame(Parallel(arguments.jobs)(runs))

    report(scores)


if __name__ == "__main__":
    main()
