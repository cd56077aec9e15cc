"""The audit beside ../shared/bench/paper_recipe.py, as whole processes that do the same work, and how it scales."""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import audit_worlds
from benchmarks.case import SHARED, Call, Case, synth

COHORTS = SHARED / "data" / "cohorts"
ROWS = {"nhanes": 10_219, "uci": 99_343, "brfss": 253_680}


def published(*arguments: str) -> dict[str, list[str]]:
    recipe = [sys.executable, str(SHARED / "bench" / "paper_recipe.py"), *arguments]
    return {
        f"paper_recipe.py, {name}": ["env", f"OMP_NUM_THREADS={threads}", f"OPENBLAS_NUM_THREADS={threads}", *recipe]
        for threads, name in [(1, "one thread"), (2, "two threads")]
    }


def call(arguments: str) -> Call:
    return Call("from evisynth import Store, audit_cohort", f"audit_cohort(Store(), {arguments})")


def cases(folder: Path) -> Iterator[Case]:
    features, outcome, _, _ = audit_worlds.cohort("small", 500, 1)
    features.assign(y=outcome).to_csv(folder / "small.csv", index=False)
    small = ["small.csv", "--outcome", "y"]
    peers = published(*small) if COHORTS.is_dir() else {}
    yield Case("`audit`", "500 simulated rows", synth("audit", *small), call("'small.csv', outcome='y'"), peers=peers)
    yield Case("`audit --bootstrap 100`", "500 simulated rows", synth("audit", *small, "--bootstrap", 100))
    if not COHORTS.is_dir():
        return

    for flags in ([], ["--panel"], ["--method", "plugin"]):
        job = f"`{' '.join(['audit', *flags])}`"
        for name, rows in ROWS.items():
            data = str(COHORTS / name)
            yield Case(
                job,
                f"{name.upper()}, {rows:,} rows",
                synth("audit", "--recipe", name, "--data", data, *flags),
                None if flags else call(f"recipe={name!r}, data={data!r}"),
                peers={} if "plugin" in flags else published(name, *flags),
            )

    # Copies are of use for time and memory alone: they put one person in several folds.
    (source,) = (COHORTS / "brfss").glob("*.csv.gz")
    (folder / "tenfold").mkdir()
    pd.concat([pd.read_csv(source)] * 10).to_csv(folder / "tenfold" / source.stem, index=False)
    tenfold = synth("audit", "--recipe", "brfss", "--data", "tenfold")
    yield Case("`audit`", f"BRFSS ten times, {10 * ROWS['brfss']:,} rows", tenfold)
