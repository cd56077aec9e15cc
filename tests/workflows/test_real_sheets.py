"""Real reviews' sheets. The expected values were read from the files and their README."""

import pytest

from evisynth import ingest, merge_studies


@pytest.fixture
def load(store, shared):
    def load(name, **options):
        ingest(store, shared / "data" / "extractions" / name, **options)
        return store.frame("from observations")

    return load


def row(results, number, *columns, metric=None):
    chosen = results[(results.source_row == number) & ((results.metric == metric) | (metric is None))]
    return chosen[list(columns)].values.tolist()


def test_euroscore(load):
    results = load("euroscore2.csv", maps={"auroc": "c.index"})
    assert (len(results), set(results.metric), results.n.count(), results.events.count()) == (23, {"auroc"}, 23, 23)
    assert row(results, 2, "study", "value", "n", "events", "ci_low", "ci_high") == [
        ["Nashef", 0.8095, 5553, 232, 0.782, 0.836]
    ]
    assert row(results, 5, "se") == [[0.01]]


def test_framingham(load):
    results = load("framingham.csv")
    assert len(results) == 21
    assert row(results, 3, "year", "value", "se", "events") == [[2007, 0.679281, 0.023, 137]]


def test_paired_results_before_and_after_a_predictor(load):
    results = load("framingham_added_value_tzoulaki.csv", maps=[("auroc", "AUC.orig"), ("auroc", "AUC.modif")])
    assert (results.source_row.nunique(), results.study.nunique()) == (100, 27)
    assert row(results, 2, "source_column", "value", "n") == [["AUC.orig", 0.744, 3370], ["AUC.modif", 0.752, 3370]]


def test_diagnostic_questionnaires(load):
    results = load("tmd_screening_rivera.csv", maps={"events": "n1"})
    assert results.metric.value_counts().to_dict() == {"sensitivity": 10, "specificity": 10, "auroc": 6}
    assert row(results, 3, "study", "value", "n", "events", metric="specificity") == [["Lovgren 2018", 0.34, 449, 247]]


def test_bacteremia_needs_one_map_and_shows_its_slips(load, store):
    results = load("bacteremia_models.xlsx", maps={"events": "Number of patients with true bacteremia"})
    assert (results.metric == "auroc").sum() == 172
    assert row(results, 3, "model_family", "value", "ci_low", "events", "risk_of_bias") == [
        ["random_forest", 0.79, 0.71, 40, "high"]
    ]
    slips = set(store.frame("select source_row, kind from slips").itertuples(index=False, name=None))
    assert {(81, "entered_twice"), (100, "rating_contradicted"), (168, "outside_interval")} <= slips
    merge_studies(store, every_proposal=True)
    usable = store.frame("from observations where metric = 'auroc' and (ci_low is not null or events is not null)")
    assert (len(usable), usable.label.nunique(), usable.study.nunique()) == (160, 80, 67)


def test_percentages_and_a_sum_of_counts(load):
    results = load("mci_progression_ansart.csv", maps={"n": "nb pMCI+nb sMCI", "events": "nb pMCI"})
    assert (results.metric == "auroc").sum() == 181
    assert row(results, 2, "value", "n", "events", "model_family", "validation", metric="auroc") == [
        [0.94, 194, 90, "svm", "internal"]
    ]


def test_stacked_blocks_with_labelled_cells(load):
    results = load("alzheimer_cnn_wen.xlsx", sets={"metric": "accuracy"})
    assert results.source_row.nunique() == 33
    assert row(results, 25, "task", "metric", "value") == [
        ["AD vs CN", "balanced_accuracy", 0.99],
        ["sMCI vs pMCI", "balanced_accuracy", 0.75],
    ]


def test_three_sheets_with_differently_spelt_labels(load, store):
    results = load("dialysis_xu.xlsx", sheets=["meta_mortality", "meta_nonsurv", "risk_assess"])
    assert results.source_sheet.value_counts().to_dict() == {"meta_mortality": 59, "meta_nonsurv": 16}
    assert len(store.frame("from risk_of_bias")) == 44
    assert row(results, 2, "study", "metric", "value", "risk_of_bias")[0] == [
        "Akbilgic 2019",
        "c_index",
        0.7361,
        "high",
    ]


def test_results_side_by_side_and_ratings_as_symbols(load, store):
    load("frailty_kim.xlsx")
    load("frailty_kim_probast.xlsx")
    merge_studies(store, every_proposal=True)
    results, ratings = store.frame("from observations"), store.frame("from risk_of_bias")
    assert results.validation.value_counts().to_dict() == {"internal": 12, "external": 8}
    assert row(results, 5, "study", "value", "validation") == [
        ["Liu 2023", 0.701, "internal"],
        ["Liu 2023", 0.612, "external"],
    ]
    assert (len(ratings), results.risk_of_bias.count()) == (14, 20)
    assert ratings.loc[0, ["participants", "analysis", "applicability"]].tolist() == ["low", "high", "unclear"]


def test_the_reviewers_numeric_sheet_is_chosen_over_their_prose(load):
    results = load("treatment_response_meinke.xlsx")
    assert (len(results), set(results.source_sheet)) == (13, {"RQ1_acc"})
    assert row(results, 2, "metric", "value", "n") == [["accuracy", 0.783, 124]]


def test_the_charms_template(load):
    results = load("endocarditis_charms_probast.xlsx", sheets=["CHARMS", "PROBAST"])
    assert (len(results), results.risk_of_bias.count()) == (11, 11)
    assert row(results, 9, "study", "value", "ci_low", "ci_high", "n", "events", "applicability") == [
        ["De Feo 2012", 0.88, 0.82, 0.93, 440, 40, "high"]
    ]
