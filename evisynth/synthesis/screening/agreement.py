"""How far screeners agree."""

from itertools import combinations

import pandas as pd

_COLUMNS = ["stage", "screener", "other_screener", "records", "agreement", "kappa"]


def cohen_kappa(first: pd.Series, second: pd.Series) -> float:
    """Agreement beyond chance. It is undefined where both gave one and the same answer throughout.

    >>> cohen_kappa(pd.Series(list("yyyn")), pd.Series(list("yynn")))
    0.5
    """
    observed = (first == second).mean()
    by_chance = (first.value_counts(normalize=True) * second.value_counts(normalize=True)).sum()
    return float((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else float("nan")


def agreement(votes: pd.DataFrame) -> pd.DataFrame:
    """For each stage and pair of screeners, on the records that both decided. "Maybe" is an answer of its own.

    `votes` has stage, screener, cluster_id and decision. A screener who gave two duplicates different answers has given
    the report none.
    """
    key = ["stage", "screener", "cluster_id"]
    votes = votes.drop_duplicates([*key, "decision"]).drop_duplicates(key, keep=False)
    rows = []
    for stage, at_stage in votes.groupby("stage", sort=False):
        answers = at_stage.pivot(index="cluster_id", columns="screener", values="decision")
        for one, other in combinations(answers.columns, 2):
            if len(both := answers[[one, other]].dropna()):
                share = (both[one] == both[other]).mean()
                rows.append((stage, one, other, len(both), share, cohen_kappa(both[one], both[other])))
    return pd.DataFrame(rows, columns=_COLUMNS)
