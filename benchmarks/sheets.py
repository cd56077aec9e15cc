"""Simulated extraction sheets."""

from pathlib import Path

import numpy as np
import pandas as pd

from evisynth.tabular.write import write_table


def write_sheet(path: Path, rows: int, seed: int = 0) -> Path:
    """One result a row, about three to a study, with intervals in their cells, ratings and four kept columns."""
    rng = np.random.default_rng(seed)
    value, n = rng.uniform(0.6, 0.9, rows), rng.integers(200, 50_000, rows)
    study = rng.integers(rows // 3 + 1, size=rows)
    sheet = {
        "Study": [f"Simulated{each}s{seed} {2000 + each % 25}" for each in study],
        "Category": rng.choice(["Stroke", "Obstetrics", "ICU/sepsis", "Cardiac surgery"], rows),
        "Outcome": rng.choice(["death", "readmission", "complication"], rows),
        "Model": rng.choice(["XGBoost", "LASSO logistic", "Random forest", "SVM", "CNN"], rows),
        "AUC (95% CI)": [f"{each:.4f} ({each - 0.03:.3f} to {each + 0.03:.3f})" for each in value],
        "N": n,
        "Events": n // 10,
        "Validation": rng.choice(["10-fold CV", "external", "apparent"], rows),
        "Modality": rng.choice(["clinical", "multimodal"], rows),
        "Risk of bias": rng.choice(["low", "high", "unclear"], rows),
        "Mean age": rng.normal(60, 8, rows).round(1),
        "Country": rng.choice(["A", "B", "C"], rows),
        "Setting": rng.choice(["hospital", "community"], rows),
        "Remark on the data": [f"simulated row {each}" for each in range(rows)],
    }
    write_table(pd.DataFrame(sheet), path)
    return path
