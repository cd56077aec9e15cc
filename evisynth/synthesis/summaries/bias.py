"""Risk of bias: the reviewers' PROBAST ratings, and three criteria that are computed from the sheet.

Chowdhury et al. name the three criteria and give no rule for them. The rules here are this package's own.
"""

import numpy as np
import pandas as pd

from evisynth.schema.vocabulary import APPLICABILITY_DOMAINS, BIAS_DOMAINS, RATINGS
from evisynth.synthesis.fields import with_fields

CRITERIA = ("sample_adequacy", "reporting_completeness", "validation_approach")
PROBAST = (*BIAS_DOMAINS, "overall", *(f"applicability_{domain}" for domain in APPLICABILITY_DOMAINS), "applicability")
FEWEST_PATIENTS = 500
FEWEST_IN_A_CLASS = 100


def computed_criteria(observations: pd.DataFrame) -> pd.DataFrame:
    """Each observation's risk (low, unclear or high) on the three criteria."""
    rows = with_fields(observations)
    n, events = rows["n"].astype(float), rows["events"].astype(float)
    small = (n < FEWEST_PATIENTS) | (events < FEWEST_IN_A_CLASS) | (n - events < FEWEST_IN_A_CLASS)
    no_precision = rows["se"].isna() & (rows["ci_low"].isna() | rows["ci_high"].isna())
    omitted = rows[["n", "events", "model", "validation"]].isna().sum(axis="columns") + no_precision
    high_and_low = [
        (small, n.notna() & events.notna()),
        (omitted > 1, omitted == 0),
        (rows["validation"] == "apparent", rows["validation"] == "external"),
    ]
    ratings = [np.select(conditions, ["high", "low"], "unclear") for conditions in high_and_low]
    return pd.DataFrame(dict(zip(CRITERIA, ratings, strict=True)), index=rows.index, dtype="str")


def assessments(observations: pd.DataFrame, probast: pd.DataFrame) -> pd.DataFrame:
    """A row for each PROBAST assessment (`basis` reported), and for each study's three criteria (`basis` computed).

    A study takes its worst result's rating, except for validation: one external test is not undone by an apparent one.
    """
    rows = with_fields(observations)
    ranks = computed_criteria(rows).astype(pd.CategoricalDtype(list(RATINGS), ordered=True))
    rules = dict(zip(CRITERIA, ("max", "max", "min"), strict=True))
    computed = ranks.groupby([rows["study"], rows["study_key"]]).agg(rules).astype("str").reset_index()
    both = pd.concat([probast.assign(basis="reported"), computed.assign(basis="computed")], ignore_index=True)
    return both.reindex(columns=["study", "model", "basis", *PROBAST, *CRITERIA]).astype("str")


def count_ratings(assessed: pd.DataFrame) -> pd.DataFrame:
    """How many assessments have each rating, a row for each domain that was rated at all."""
    rows = []
    for basis, domains in (("reported", PROBAST), ("computed", CRITERIA)):
        part = assessed[assessed["basis"] == basis]
        for domain in (name for name in domains if part[name].notna().any()):
            counts = {rating: int((part[domain] == rating).sum()) for rating in RATINGS}
            sizes = {"assessments": len(part), "studies": part["study"].nunique()}
            rows.append(
                {"domain": domain, "basis": basis, **sizes, **counts, "unrated": len(part) - sum(counts.values())}
            )
    return pd.DataFrame(rows)
