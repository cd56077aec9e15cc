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

    jobs = {
        "meta": ("meta", ""),
        "meta --moderator log_n --by validation": ("meta", "moderators='log_n', by='validation'"),
        "summary categories": ("summarise", "'category'"),
        "summary families --paired": ("summarise", "'model_family', paired=True"),
        "summary bias": ("summarise_bias", ""),
        "saturation check": ("check_saturation", ""),
        "saturation fit": ("fit_saturation", ""),
    }
    for rows in (300, 100_000):
        sheet, store = folder / f"review-{rows}.csv", folder / f"review-{rows}.store"
        _write_sheet(sheet, rows)
        # Ingesting is the slow part, and the same sheet a second time changes nothing.
        before = [synth("ingest", sheet, "--db", store)]
        for job, (function, arguments) in jobs.items():
            call = Call(f"from evisynth import Store, {function}", f"{function}(Store({str(store)!r}), {arguments})")
            yield Case(job, f"{rows:,} results", synth(*job.split(), "--db", store), call, before)
        for name in ("categories", "forest") if rows < 1_000 else ("categories",):
            call = Call("from evisynth import Store, figure", f"figure(Store({str(store)!r}), {name!r}, 'figure.svg')")
            command = synth("figure", name, "-o", "figure.svg", "--db", store)
            yield Case(f"figure {name}", f"{rows:,} results", command, call, before)

    yield Case("convert", "4 values", synth("convert", 0.78, 0.80, 0.85, 0.88), runs=3)
    yield Case("saturation predict", "6 families", synth("saturation", "predict", "--n", 227_087), runs=3)
    published = Call("from evisynth import Store, ingest_published", "ingest_published(Store())")
    yield Case("ingest --published", "new store", synth("ingest", "--published"), published)
