"""All the studies here are made up."""

import pandas as pd
import pytest
from scipy import stats

from evisynth.synthesis.summaries.bias import assessments, computed_criteria, count_ratings
from evisynth.synthesis.summaries.groups import summarise_by
from evisynth.synthesis.summaries.paired import paired_differences

LINEAR, BOOSTED = "logistic_regression", "gradient_boosting"
ROWS = pd.DataFrame(
    [
        ("A", "death", "Stroke", LINEAR, "auroc", 0.70, "internal", 499),
        ("A", "death", "Stroke", BOOSTED, "auroc", 0.74, "internal", 499),
        ("A", "relapse", "Stroke", LINEAR, "auroc", 0.80, "internal", 500),
        ("A", "relapse", "Stroke", BOOSTED, "auroc", 0.82, "internal", 500),
        ("B", "death", "Stroke", LINEAR, "auroc", 0.90, "internal", 1000),
        ("B", "death", "Stroke", BOOSTED, "auroc", 0.89, "internal", 1000),
        ("B", "death", "Stroke", BOOSTED, "accuracy", 0.99, "internal", 1000),
        ("C", None, None, LINEAR, "auroc", 0.60, "external", None),
        ("C", None, None, BOOSTED, "auroc", 0.95, "apparent", None),
        ("C", None, None, BOOSTED, "auroc", 0.62, "external", None),
        ("C", None, None, BOOSTED, "auroc", 0.68, "external", None),
    ],
    columns=["study", "task", "category", "model_family", "metric", "value", "validation", "n"],
)


def test_a_category_counts_tasks_studies_and_results_apart_for_each_metric():
    auroc, accuracy, unstated = summarise_by(ROWS, "category").to_dict("records")
    counts = {"category": "Stroke", "metric": "auroc", "tasks": 3, "studies": 2, "observations": 6}
    spread = {"low": 0.70, "q1": 0.755, "median": 0.81, "q3": 0.8725, "high": 0.90}
    assert auroc == pytest.approx(counts | spread | {"frequent_family": f"{BOOSTED}/{LINEAR}", "position": "within"})
    assert (accuracy["median"], pd.isna(accuracy["position"])) == (0.99, True)
    assert (unstated["observations"], unstated["position"], unstated["frequent_family"]) == (4, "below", BOOSTED)


def test_sizes_are_in_order_and_500_is_not_under_500():
    table = summarise_by(ROWS[ROWS["metric"] == "auroc"], "size").fillna({"size": "none"})
    assert table[["size", "high"]].to_numpy().tolist() == [
        ["under 500", 0.74],
        ["500 to 999", 0.82],
        ["1,000 to 9,999", 0.90],
        ["none", 0.95],
    ]


def test_pairs_share_their_task_and_validation_and_each_study_counts_once():
    table, left_out = paired_differences(ROWS)
    [row] = table.to_dict("records")
    test = stats.ttest_1samp([0.03, -0.01, 0.05], 0)
    assert (row["model_family"], row["reference"]) == (BOOSTED, LINEAR)
    assert (row["studies"], row["pairs"], row["studies_higher"]) == (3, 4, 2)
    assert [row["difference"], row["ci_low"], row["ci_high"]] == pytest.approx([0.07 / 3, *test.confidence_interval()])
    assert left_out["source_row"].tolist() == [7, 9]


def test_differences_that_are_all_the_same_get_no_interval():
    rows = ROWS.head(4).assign(study=list("AABB"), value=[0.68, 0.70, 0.66, 0.68])
    [row] = paired_differences(rows)[0].to_dict("records")
    assert (row["studies"], row["difference"], pd.isna(row["ci_low"])) == (2, pytest.approx(0.02), True)


def test_optimism_is_the_paired_difference_of_validation_designs():
    [row] = paired_differences(ROWS, "validation")[0].to_dict("records")
    assert (row["validation"], row["reference"], row["difference"]) == ("external", "apparent", pytest.approx(-0.30))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "low low low"),
        ({"n": 499}, "high low low"),
        ({"events": 99}, "high low low"),
        ({"events": 401}, "high low low"),
        ({"events": None}, "unclear unclear low"),
        ({"se": None, "validation": None}, "low high unclear"),
        ({"validation": "internal"}, "low low unclear"),
        ({"validation": "apparent"}, "low low high"),
    ],
)
def test_the_computed_criteria_follow_their_rule(changes, expected):
    row = {"study": "A", "metric": "auroc", "value": 0.8, "n": 500, "events": 100, "se": 0.02, "model": "score"}
    assert " ".join(computed_criteria(pd.DataFrame([row | {"validation": "external"} | changes])).iloc[0]) == expected


def test_a_study_takes_its_worst_sample_and_its_best_validation():
    probast = pd.DataFrame({"study": ["A", "B"], "analysis": ["high", None]})
    assessed = assessments(ROWS, probast)
    computed = assessed[assessed["basis"] == "computed"]
    assert computed["sample_adequacy"].tolist() == ["high", "unclear", "unclear"]
    assert computed["validation_approach"].tolist() == ["unclear", "unclear", "low"]
    first = count_ratings(assessed).iloc[0]
    assert (first.domain, first.basis, first.high, first.unrated) == ("analysis", "reported", 1, 1)
