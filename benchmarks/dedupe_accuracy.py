"""Scores deduplication on the gold sets in ../shared, or on other files with a column `duplicate_group`.

    python -m benchmarks.dedupe_accuracy [--seed N] [--errors] [FILE...]

The rows are shuffled and renumbered and the groups are withheld. They then go through import and deduplication.
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.case import SHARED
from evisynth import Store, deduplicate, import_searches
from evisynth.synthesis.screening.duplicates import EVIDENCE
from evisynth.synthesis.screening.reading import read_export

GOLD_SETS = SHARED / "data" / "screening" / "dedupe"


class Score(NamedTuple):
    records: pd.DataFrame  # the gold set, with our cluster_id
    doubtful: pd.DataFrame

    @property
    def duplicates(self) -> int:
        return len(self.records) - self.records["duplicate_group"].nunique()

    @property
    def found(self) -> int:
        """Over our clusters, the records less the gold groups."""
        return len(self.records) - self.records.groupby(["cluster_id", "duplicate_group"]).ngroups

    @property
    def false_merges(self) -> pd.DataFrame:
        return self._mixed("cluster_id", "duplicate_group")

    @property
    def misses(self) -> pd.DataFrame:
        return self._mixed("duplicate_group", "cluster_id")

    def _mixed(self, group: str, other: str) -> pd.DataFrame:
        return self.records[self.records.groupby(group)[other].transform("nunique") > 1].sort_values([group, other])


def shuffled(path: Path, seed: int = 0) -> pd.DataFrame:
    gold = pd.read_csv(path, dtype="str", keep_default_na=False).sample(frac=1, random_state=seed, ignore_index=True)
    return gold.assign(record_id=gold.index + 1)


def identified_set(folder: Path) -> Path:
    """One review's three exports as a further set. A record's DOI is its group, and is withheld with its PMID."""
    files = [GOLD_SETS.parent / "exports" / name for name in ("pubmed.csv", "scopus.csv.gz", "ovid_embase.csv.gz")]
    records = pd.concat([read_export(file).records for file in files]).query("doi != ''")
    kept = records[[name for name in EVIDENCE if name not in ("doi", "pmid")]]
    kept.assign(duplicate_group=records["doi"]).to_csv(path := folder / "hearing.csv", index=False)
    return path


def score(path: Path, seed: int = 0) -> Score:
    gold = shuffled(path, seed)
    with tempfile.TemporaryDirectory() as folder:
        store, file = Store(Path(folder, "gold.duckdb")), Path(folder, "records.csv")
        gold.drop(columns="duplicate_group").to_csv(file, index=False)
        import_searches(store, file)
        doubtful = deduplicate(store).doubtful
        clusters = store.frame("select cluster_id from records order by position")
    return Score(gold.assign(cluster_id=clusters["cluster_id"].to_numpy()), doubtful)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", action="store_true", help="print the false merges and the misses")
    options = parser.parse_args()
    print("| Set | Records | Duplicates | Found | Missed | False merges | Doubtful pairs | True among them |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    folder = tempfile.TemporaryDirectory()
    for path in options.files or [*sorted(GOLD_SETS.glob("*.csv*")), identified_set(Path(folder.name))]:
        result = score(path, options.seed)
        wrong, group = result.false_merges, result.records.set_index("record_id")["duplicate_group"]
        pairs = result.doubtful[["record_id", "other_id"]].map(group.get)
        counts = [
            result.duplicates - result.found,
            wrong.groupby(["cluster_id", "duplicate_group"]).ngroups - wrong["cluster_id"].nunique(),
            len(pairs),
            int((pairs["record_id"] == pairs["other_id"]).sum()),
        ]
        cells = [path.name.partition(".")[0], f"{len(group):,}", f"{result.duplicates:,}"]
        print(f"| {' | '.join([*cells, f'{result.found / result.duplicates:.1%}', *map(str, counts)])} |", flush=True)
        for title, rows in [("False merges", wrong), ("Misses", result.misses)] if options.errors else []:
            print(f"\n{title}\n{rows.drop(columns=['abstract', 'isbn'], errors='ignore').to_csv(index=False)}")


if __name__ == "__main__":
    main()
