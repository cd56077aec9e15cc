"""The spread of reported values in each group, one metric at a time."""

import numpy as np
import pandas as pd

from evisynth.schema.vocabulary import METRICS, MODEL_FAMILIES, RATINGS, VALIDATIONS
from evisynth.synthesis.conversion import BAND
from evisynth.synthesis.fields import with_fields
from evisynth.tabular.numbers import parse_number

# The first edge is the smallest primary study that the published synthesis admits.
SIZE_EDGES = (0, 500, 1_000, 10_000, 100_000, np.inf)
SIZES = ("under 500", "500 to 999", "1,000 to 9,999", "10,000 to 99,999", "100,000 or more")
ORDERS = {
    "metric": METRICS,
    "model_family": MODEL_FAMILIES,
    "validation": VALIDATIONS,
    "risk_of_bias": RATINGS,
    "size": SIZES,
}


def size_class(n: pd.Series) -> pd.Series:
    return pd.cut(n.astype(float), SIZE_EDGES, right=False, labels=SIZES).astype("str")


def in_order(column: pd.Series, field: str) -> pd.Series:
    """The column as categories: in their vocabulary's order where they have one, else numbers first, then words."""
    known = ORDERS.get(field, ())
    others = sorted(set(column.dropna().unique()) - set(known), key=_natural)
    return column.astype(pd.CategoricalDtype([*known, *others], ordered=True))


def _natural(value: object) -> tuple[float, str, str]:
    number = parse_number(str(value).removesuffix("%"))
    return np.inf if number is None else number, str(value).casefold(), str(value)


def summarise_by(observations: pd.DataFrame, field: str) -> pd.DataFrame:
    """A row for each value of `field` (a column, or `size`) and each metric. Missing values are a group of their own.

    `position` places the median AUROC against the band; other metrics have none.
    """
    rows = with_fields(observations, [] if field == "size" else [field])
    column = size_class(rows["n"]) if field == "size" else rows[field]
    keys = [in_order(column, field).rename("group"), in_order(rows["metric"], "metric")]
    rows = rows.assign(task_key=rows.groupby(["study_key", "task"], dropna=False).ngroup())
    groups = rows.groupby(keys, dropna=False, observed=True)
    values = groups["value"]
    table = pd.DataFrame(
        {
            "tasks": groups["task_key"].nunique(),
            "studies": groups["study_key"].nunique(),
            "observations": values.size(),
            "low": values.min(),
            "q1": values.quantile(0.25),
            "median": values.median(),
            "q3": values.quantile(0.75),
            "high": values.max(),
        }
    ).reset_index()
    if field != "model_family":
        table["frequent_family"] = _most_frequent(groups.ngroup(), rows["model_family"])
    median = table["median"].round(12)  # the mean of two middle values can miss an edge by rounding
    position = np.select([median < BAND[0], median > BAND[1]], ["below", "above"], "within")
    table["position"] = pd.Series(position, dtype="str").where(table["metric"] == "auroc")
    table = table.astype({"group": "str", "metric": "str"})
    # A field may share its name with a column of the table, as metric or a kept "position" does.
    return (
        table.drop(columns="group")
        if field == "metric"
        else table.rename(columns={"group": field} if field not in table else {})
    )


def _most_frequent(group: pd.Series, family: pd.Series) -> pd.Series:
    """Each group's commonest family; families that tie are all named."""
    counts = pd.DataFrame({"group": group, "family": family}).value_counts().sort_index()
    commonest = counts[counts == counts.groupby("group").transform("max")].reset_index()
    return commonest.groupby("group")["family"].agg("/".join).astype("str")
