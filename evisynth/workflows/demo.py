"""The demo's folder and input files."""

import shutil
from pathlib import Path

from evisynth.data import DATA
from evisynth.db.store import Store
from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath
from evisynth.tabular.write import write_table

_ABOUT = "about-this-demo.txt"
_FILES = {
    "evidence.duckdb": "The store",
    "extraction.csv": "The study-level values that Chowdhury et al. (2026) print, as an extraction sheet",
    "wisconsin.csv": "Breast Cancer Wisconsin (Diagnostic), by Wolberg, Mangasarian and Street, from scikit-learn",
    "simulated.csv": "A simulated cohort whose true frontier is known",
    "prisma.svg": "The published review's flow of records",
    "categories.svg": "Published ranges by disease category, with the Wisconsin audit marked",
    "report.html": "All of the above, in one page",
}


def prepare_demo(folder: FilePath) -> list[str]:
    """Write the inputs that the folder lacks, and name the audits that an earlier demo left in its store."""
    from sklearn.datasets import load_breast_cancer

    folder = Path(folder)
    if not (folder / _ABOUT).exists() and (taken := [name for name in _FILES if (folder / name).exists()]):
        raise SynthError(f"{folder} holds {taken[0]} already, which the demo would change. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _ABOUT).write_text("".join(f"{name}: {text}\n" for name, text in _FILES.items()), encoding="utf-8")
    if not (folder / "extraction.csv").exists():
        shutil.copyfile(DATA / "published" / "extraction.csv", folder / "extraction.csv")
    if not (folder / "wisconsin.csv").exists():
        wisconsin = load_breast_cancer(as_frame=True)
        cohort = wisconsin.data.assign(diagnosis=wisconsin.target_names[wisconsin.target])
        write_table(cohort, folder / "wisconsin.csv")
    store = Store(folder / "evidence.duckdb")
    earlier = "select name from audits where name in ('demo-wisconsin', 'demo-simulated')"
    return store.frame(earlier)["name"].tolist() if store.exists() else []
