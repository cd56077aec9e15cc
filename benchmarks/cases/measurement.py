"""The noise and repeats audits, the closed forms and the controlled experiments, on simulated cohorts."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.case import SHARED, Call, Case, synth
from evisynth.audit.noise.kernel import FLEXIBLE_DEGREES, PENALTIES
from evisynth.audit.noise.protocol import NOISE_LEVELS, SPLITS
from evisynth.audit.simulate.cohorts import interaction_cohort, repeats_cohort
from evisynth.workflows.simulate import EXPERIMENTS

_PEER = """
import numpy as np, pandas as pd
from benchmarks.kernel_ridge import plain_scores
table = pd.read_csv({file!r})
features, outcome = table.filter(like="x").to_numpy(), table["outcome"].to_numpy()
noise = np.random.default_rng(0).normal(size=features.shape)
"""
_READINGS = "reading1,reading2,reading3"


def _noise(folder: Path) -> Iterator[Case]:
    kernels = [(degree, 1) for degree in FLEXIBLE_DEGREES]
    for rows, features in [(1_200, 10), (12_000, 20), (12_000, 200)]:
        file = str(folder / f"noise-{rows}-{features}.csv")
        interaction_cohort(rows, features).frame().to_csv(file, index=False)
        # The peer fits one penalty of one split and noise level; each of the others costs it the same again.
        one_penalty = f"plain_scores(features, outcome, {rows // 12 * 10}, {rows // 12}, noise, [1], {kernels})"
        yield Case(
            "noise",
            f"{rows:,} rows, {features} features",
            synth("noise", file, "--outcome", "outcome"),
            Call("from evisynth import Store, audit_noise", f"audit_noise(Store(), {file!r}, outcomes='outcome')"),
            peers={"KernelRidge (scaled from a slice)": Call(_PEER.format(file=file), one_penalty)},
            peer_scale=len(PENALTIES) * len(NOISE_LEVELS) * SPLITS,
        )


def _repeats(folder: Path) -> Iterator[Case]:
    setup = "from evisynth import Store, audit_repeats"
    for rows in (1_000, 200_000):
        file = str(folder / f"repeats-{rows}.csv")
        others = {f"other{number}": each for number, each in enumerate(np.random.default_rng(1).random((5, rows)))}
        repeats_cohort(rows).frame().assign(**others).to_csv(file, index=False)
        yield Case(
            "repeats",
            f"{rows:,} rows, 3 readings, 5 other columns",
            synth("repeats", file, "--outcome", "outcome", "--repeat", f"score={_READINGS}"),
            Call(setup, f"audit_repeats(Store(), {file!r}, outcome='outcome', repeats={{'score': {_READINGS!r}}})"),
        )
    if (data := SHARED / "data" / "cohorts" / "nhanes").is_dir():
        measures = {"sbp": "BPXSY1,BPXSY2,BPXSY3", "sugar": "DR1TSUGR,DR2TSUGR"}
        options = [f"--repeat={name}={columns}" for name, columns in measures.items()]
        yield Case(
            "repeats",
            "NHANES, 2 measures",
            synth("repeats", "--recipe", "nhanes", "--data", data, *options),
            Call(setup, f"audit_repeats(Store(), recipe='nhanes', data={str(data)!r}, repeats={measures})"),
        )


def cases(folder: Path) -> Iterator[Case]:
    yield from _noise(folder)
    yield from _repeats(folder)
    joint = Call("from evisynth import joint_frontier", "joint_frontier([0.8, 0.9])")
    yield Case("theory complementarity", "2 modalities", synth("theory", "complementarity", 0.8, 0.9), joint, runs=3)
    kernel = "import numpy as np\nkernel = np.random.default_rng(0).dirichlet(np.ones(500), 500)"
    coefficient = Call(f"{kernel}\nfrom evisynth import dobrushin_coefficient", "dobrushin_coefficient(kernel)")
    yield Case("theory dobrushin", "500 by 500", call=coefficient, runs=3)
    for name in EXPERIMENTS:
        call = Call("from evisynth import simulate", f"simulate({name!r}, 'figure.svg')")
        yield Case(f"simulate {name}", "defaults, with figure", synth("simulate", name, "-o", "figure.svg"), call)
