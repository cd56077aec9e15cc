import shutil
from pathlib import Path

import pandas as pd
import pytest

from evisynth import Store, decide, decide_from, deduplicate, import_searches, rule_duplicates

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"


@pytest.fixture(scope="session")
def _stages(tmp_path_factory):
    """The made-up review of the tutorial, as it stands after deduplication and after the last decision."""
    folder = tmp_path_factory.mktemp("review")
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    store = Store(folder / "evidence.duckdb")
    import_searches(store, *(folder / name for name in ("pubmed.nbib", "scopus.csv", "embase.ris")))
    import_searches(store, folder / "cited.bib", arm="citation")
    deduplicate(store)
    shutil.copy(store.path, folder / "searched.duckdb")
    rule_duplicates(store, [5, 22], same=True)
    decide_from(store, folder / "title_abstract.csv")
    decide(store, "include", ["10.5555/example.o"], final=True)
    decide(store, "not retrieved", ["10.5555/example.n"])
    decide_from(store, folder / "full_text.csv", stage="full text")
    return folder


@pytest.fixture
def screened(_stages, store):
    shutil.copytree(_stages, store.path.parent, dirs_exist_ok=True)
    return store


@pytest.fixture
def searched(screened):
    shutil.copy("searched.duckdb", screened.path)
    return screened


@pytest.fixture
def status(store):
    """The status of each record, by its id."""
    return lambda: dict(store.frame("select record_id, status from records").to_numpy().tolist())


@pytest.fixture
def sheet(store):
    def write(name, **columns):
        pd.DataFrame(columns).to_csv(name, index=False)
        return name

    return write
