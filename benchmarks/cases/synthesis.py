"""Meta-analysis, summaries and the saturation formula, on simulated reviews."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.case import Call, Case, synth

_EFFECTS = """
import numpy as np
random = np.random.default_rng(0)
variances = random.uniform(0.002, 0.1, {rows})
studies = random.integers({rows} // 3, size={rows})
effects = 1.3 + random.normal(0, 0.3, {rows})[studies] + random.normal(0, np.sqrt(variances + 0.02))
"""
_OURS = "from evisynth import fit_random_effects"
_PYMARE = """
from pymare.estimators import VarianceBasedLikelihoodEstimator
effects, variances, design = effects[:, None], variances[:, None], np.ones((len(effects), 1))
"""
_FITS = 100  # one fit is too short to time


def _figure(name: str) -> dict[str, str]:
    return {f"figure {name}": f"figure(store, {name!r}, 'figure.svg')"}


# Each command with its Python call. The large input is 100,000 results, or as many as the job's limit allows.
_UNLIMITED = {
    "meta": "meta(store)",
    "meta --moderator log_n --by validation": "meta(store, moderators='log_n', by='validation')",
    "summary categories": "summarise(store, 'category')",
    "summary families --paired": "summarise(store, 'model_family', paired=True)",
    "summary bias": "summarise_bias(store)",
    "saturation check": "check_saturation(store)",
    "saturation fit": "fit_saturation(store)",
    **_figure("categories"),
}
_LIMITED = {"meta --leave-one-out": "meta(store).leave_one_out()", **_figure("size")}
_JOBS_BY_SIZE = {300: _UNLIMITED | _LIMITED | _figure("forest"), 10_000: _LIMITED, 100_000: _UNLIMITED}


def _write_sheet(path: Path, rows: int) -> None:
    random = np.random.default_rng(rows)
    study = random.integers(rows // 3, size=rows)
    n = np.exp(random.uniform(np.log(200), np.log(200_000), rows)).astype(int)[study]
    columns = {
        "study": [f"Simulated-{number}" for number in study],
        "category": np.array(["Stroke", "Sepsis", "Obstetrics"])[study % 3],
        "model": random.choice(["logistic regression", "random forest", "XGBoost", "MLP"], rows),
        "auroc": expit(1.3 + random.normal(0, 0.3, rows)[study] + random.normal(0, 0.15, rows)).round(4),
        "n": n,
        "events": n // 8,
        "validation": random.choice(["internal", "external"], rows),
        "mean age": random.normal(62, 6, rows)[study].round(1),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def cases(folder: Path) -> Iterator[Case]:
    for rows in (100, 1_000, 3_000):
        setup, repeat = _EFFECTS.format(rows=rows), f"for _ in range({_FITS}): "
        peer = Call(
            setup + _PYMARE, repeat + "VarianceBasedLikelihoodEstimator(method='reml').fit(effects, variances, design)"
        )
        ours = Call(setup + _OURS, repeat + "fit_random_effects(effects, variances).limits")
        yield Case(f"{_FITS} REML fits", f"{rows:,} rows", call=ours, peers={"PyMARE": peer}, runs=3)
    for rows in (3_000, 100_000):
        call = Call(
            _EFFECTS.format(rows=rows) + _OURS, "fit_random_effects(effects, variances, studies=studies).limits"
        )
        yield Case("nested REML fit", f"{rows:,} rows", call=call, runs=3)

    for rows, jobs in _JOBS_BY_SIZE.items():
        sheet = folder / f"review-{rows}.csv"
        _write_sheet(sheet, rows)
        before = [synth("ingest", sheet)]
        for job, statement in jobs.items():
            setup = f"from evisynth import Store, {statement.partition('(')[0]}\nstore = Store()"
            output = ["-o", "figure.svg"] if job.startswith("figure") else []
            yield Case(job, f"{rows:,} results", synth(*job.split(), *output), Call(setup, statement), before)

    values = (0.78, 0.80, 0.85, 0.88)
    call = Call("from evisynth import auroc_to_ba", f"list(map(auroc_to_ba, {values}))")
    yield Case("convert", "4 values", synth("convert", *values), call, runs=3)
    call = Call("from evisynth import predict_saturation", "predict_saturation(227_087, 'svm')")
    command = synth("saturation", "predict", "--n", 227_087, "--family", "svm")
    yield Case("saturation predict", "1 value", command, call, runs=3)
    published = Call("from evisynth import Store, ingest_published", "ingest_published(Store())")
    yield Case("ingest --published", "new store", synth("ingest", "--published"), published)
