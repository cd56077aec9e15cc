"""Differences between results that share a study and task, which no difference of disease or cohort can explain."""

import numpy as np
import pandas as pd

from evisynth.errors import SynthError
from evisynth.synthesis.fields import with_fields
from evisynth.synthesis.left_out import combined, leave_out
from evisynth.synthesis.meta.fit import quantile
from evisynth.synthesis.summaries.groups import in_order

PAIRED_FIELDS = ("model_family", "modality", "validation")
MOST_VALUES = 50


def paired_differences(observations: pd.DataFrame, field: str = "model_family") -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each two values of `field` and each metric, the mean of `field` minus `reference`; and the unpaired rows.

    A pair shares its study, task, category, metric and the other fields of `PAIRED_FIELDS`. Several results on one
    side of a pair are averaged, then a study's pairs, so each study counts once in the mean and its t interval.
    """
    rows, unnamed = leave_out(rows := with_fields(observations, [field]), {f"no {field}": rows[field].isna()})
    shared = ["study_key", "task", "category", "metric", *(name for name in PAIRED_FIELDS if name != field)]
    rows = rows.assign(cell=rows.groupby(shared, dropna=False).ngroup(), side=in_order(rows[field], field))
    sides = rows.groupby("cell")["side"].transform("nunique")
    if (sides > MOST_VALUES).any():
        raise SynthError(f"One study and task has over {MOST_VALUES} values of {field}, too many to compare in pairs.")
    rows, alone = leave_out(rows, {f"no other {field} to compare with, all else in the study being equal": sides == 1})

    rows = rows.assign(metric=in_order(rows["metric"], "metric"))
    means = rows.groupby(["cell", "study_key", "metric", "side"], observed=True)["value"].mean().reset_index()
    pairs = means.merge(means[["cell", "side", "value"]].set_axis(["cell", "reference", "base"], axis=1), on="cell")
    pairs = pairs[pairs["side"] > pairs["reference"]].assign(difference=lambda both: both["value"] - both["base"])

    keys = ["side", "reference", "metric"]
    studies = pairs.groupby([*keys, "study_key"], observed=True)["difference"].agg(["mean", "size"])
    groups = studies.assign(higher=studies["mean"].round(12) > 0).groupby(keys, observed=True)
    differences, count = groups["mean"], groups.size()
    # Differences of rounded values can all be the same, which shows no precision: they get no interval.
    margin = quantile(np.where(count > 1, count - 1, np.nan)) * differences.sem().where(lambda se: se > 1e-12)
    table = pd.DataFrame(
        {
            "studies": count,
            "pairs": groups["size"].sum(),
            "difference": differences.mean(),
            "ci_low": differences.mean() - margin,
            "ci_high": differences.mean() + margin,
            "median": differences.median(),
            "studies_higher": groups["higher"].sum(),
        }
    ).reset_index()
    return table.astype(dict.fromkeys(keys, "str")).rename(columns={"side": field}), combined(unnamed, alone)
