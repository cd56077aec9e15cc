"""Tables 1 to 6 of Chowdhury et al. beside both methods' values on the same cohorts, as one Markdown table.

python -m benchmarks.paper_tables [--jobs N]
"""

import argparse
import sys

import pandas as pd

from benchmarks.accuracy import markdown
from benchmarks.case import SHARED
from evisynth.audit.run import run_audit
from evisynth.audit.settings import Settings
from evisynth.data import DATA
from evisynth.workflows.cohorts import load_cohort

COHORTS = SHARED / "data" / "cohorts"
METHODS = ("plugin", "calibrated")
PANEL_TABLES = {"uci": "2, 4", "brfss": "2, 5", "nhanes": "2, 6"}


def printed(name, cohort):
    table = pd.read_csv(DATA / "published" / f"{name}.csv")
    return table[table["cohort"] == cohort]


def shown(row, measures):
    """Several measures in one cell. A tuple is an interval."""
    if row is None:
        return ""
    parts = [[getattr(row, end) for end in (each if isinstance(each, tuple) else [each])] for each in measures]
    return " / ".join(
        " to ".join(each if isinstance(each, str) else "-" if pd.isna(each) else f"{each:.4f}" for each in part)
        for part in parts
    )


def rows_of(name, jobs):
    cohort = load_cohort(recipe=name, data=COHORTS / name)
    # Logistic regression aside, the panel's learners are the same under both methods.
    ours = [run_audit(cohort, Settings(method=each, panel=each == "plugin", jobs=jobs)) for each in METHODS]
    headline = [printed("cohort", name).iloc[0], *ours]
    interval = ("frontier_low", "frontier_high")

    yield "1", "frontier / floor", headline, ["frontier", "floor"]
    yield "1", "achieved BA / AUROC", headline, ["achieved_ba", "auroc"]
    yield "1", "gap / convergence", headline, ["gap", "convergence"]
    yield "3", "interval", headline, [interval]
    channels = printed("channel", name)
    for place, channel in enumerate(channels.head(3).itertuples()):
        in_table = channel.printed_in != "text"
        rows = [channel, *(result.channels.iloc[place] for result in ours)]
        what = f"{channel.channel}: frontier{' / interval' * in_table}"
        yield "3" if in_table else "text", what, rows, ["frontier", interval][: 1 + in_table]
    contrasts = [printed("contrast", name).iloc[0], *(result.contrasts.iloc[0] for result in ours)]
    yield "text", "risk gain / complementarity", contrasts, ["risk_gain", "complementarity"]
    yield "text", "AUROC gain / flip rate", contrasts, ["auroc_gain", "flip_rate"]
    for learner in printed("learner", name).itertuples():
        rows = [learner, *(result.learners.set_index("learner").T.get(learner.learner) for result in ours)]
        what = f"{learner.learner}: BA / AUROC / own frontier / gap"
        yield PANEL_TABLES[name], what, rows, ["achieved_ba", "auroc", "frontier", "gap"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int)
    jobs = parser.parse_args().jobs
    if not COHORTS.is_dir():
        sys.exit("../shared is absent")
    rows = [
        [name.upper(), table, what, *(shown(row, measures) for row in sources)]
        for name in PANEL_TABLES
        for table, what, sources, measures in rows_of(name, jobs)
    ]
    columns = ["Cohort", "Table", "Quantity", "Published", "`plugin`", "`calibrated`"]
    print(markdown(pd.DataFrame(rows, columns=columns).set_index("Cohort")))


if __name__ == "__main__":
    main()
