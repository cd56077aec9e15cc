"""`meta`, `summary`, `convert`, `saturation` and their figures. The small sheet is made up."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from evisynth import Store, figure, ingest, ingest_published
from evisynth.errors import NothingToShow, TooMuchToShow

SHEET = """\
study,model,auroc,se,n,events,validation,modality,Mean age,Multi centre,risk of bias
Study A 2020,logistic regression,0.70,0.02,800,120,external,clinical,61.5,Yes,low
Study A 2020,XGBoost,0.76,0.02,800,120,external,Clinical,61.5,Yes,low
Study B 2021,logistic regression,0.80,0.01,5000,600,internal,clinical,NR,no,high
Study B 2021,XGBoost,0.82,0.01,5000,600,internal,clinical,NR,no,high
Study C 2019,random forest,0.88,0.03,300,60,internal,multimodal,70,yes,high
<b>Study D</b> 2022,SVM,0.74,0.02,1500,150,external,clinical,55,No,unclear
Study E 2018,random forest,1.0,,40,10,apparent,multimodal,48,,high
"""


@pytest.fixture(scope="module")
def small_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "sheet.csv").write_text(SHEET)
    store = Store(folder / "evidence.duckdb")
    ingest(store, folder / "sheet.csv", sets={"category": "Stroke"})
    ingest_published(store)
    return folder


@pytest.fixture
def small(small_store, store):
    shutil.copytree(small_store, store.path.parent, dirs_exist_ok=True)
    return store


def test_convert_and_predict_give_the_papers_values_without_a_store(synth, store):
    rows = synth.rows("convert", "0.78", "0,80", "85%", "0.88")
    assert [round(row["ba"], 4) for row in rows] == [0.7075, 0.7241, 0.7682, 0.7970]
    assert synth.rows("convert", "0.7241", "--to", "auroc")[0]["auroc"] == pytest.approx(0.8, abs=1e-4)
    [row] = synth.rows("saturation", "predict", "--n", "227,087", "--family", "gradient_boosting")
    assert (round(row["auroc"], 4), row["basis"]) == (0.8462, "heuristic")
    table_8 = synth.rows("saturation", "check")
    expected = [0.8462, 0.8494, 0.7724, 0.7822, 0.7698, 0.8361, 0.8139, 0.7509]
    assert [round(row["predicted"], 4) for row in table_8] == expected
    assert sum(row["close"] for row in table_8) == 3
    assert not store.exists()


def test_check_adds_the_stored_results_and_does_not_repeat_table_8(synth, small):
    assert [row["origin"] for row in synth.rows("saturation", "check")].count("stored") == 5
    assert len(synth.rows("saturation", "check", "--review", "channel-ceiling")) == 8
    assert len(synth.rows("saturation", "fit", "--review", "channel-ceiling")) == 7


def test_euroscore_from_its_sheet_gives_metafors_result(synth, shared):
    synth("ingest", shared / "data/extractions/euroscore2.csv", "--map", "auroc=c.index")
    [row] = synth.rows("meta", "--independent")
    limits = [row[name] for name in ("estimate", "ci_low", "ci_high", "pi_low", "pi_high")]
    assert limits == pytest.approx([0.78886, 0.76488, 0.81100, 0.6793, 0.8683], abs=5e-5)
    assert [row["k"] for row in synth.rows("meta", "--by", "multicentre")] == [23, 13, 10]
    assert [row["term"] for row in synth.rows("meta", "--moderator", "mean.age")] == ["intercept", "mean.age"]


def test_bacteremia_is_pooled_only_once_its_studies_are_settled(synth, shared):
    events = "events=Number of patients with true bacteremia"
    synth("ingest", shared / "data/extractions/bacteremia_models.xlsx", "--map", events)
    assert '"Chang 2023 ANH cohort", "Chang 2023 CMUH cohort"' in synth("meta", status=1).output
    synth("study", "merge", "--all")
    result = synth("meta", "--metric", "auroc", "--format", "json")
    [row] = json.loads(result.stdout)
    numbers = [row[name] for name in ("k", "studies", "estimate", "ci_low", "ci_high")]
    assert numbers == pytest.approx([160, 67, 0.72944, 0.69638, 0.76014], abs=1e-5)
    for mention in ("row 81: auroc 0.932 repeats", "row 100: overall", "row 168: auroc 0.906", "rows 103-108, 154-159"):
        assert mention in result.stderr
    reference = json.loads((shared / "data/extractions/reference/bacteremia.json").read_text())
    left_out = {row["source_row"] for row in synth.rows("meta", "--left-out") if row["metric"] != "oe_ratio"}
    assert left_out == {row["row"] for row in reference["rows_left_out"]}
    slopes = [synth.rows("meta", "--moderator", "log_n", *more)[1]["p"] for more in ([], ["--independent"])]
    assert slopes == pytest.approx([0.47715, 0.00988], abs=1e-5)


@pytest.mark.parametrize(
    ("options", "count"),
    [
        (["--where", "multi_centre=YES"], 3),
        (["--where", "Mean age=61.50"], 2),
        (["--where", "mean.age>=61.5"], 3),
        (["--where", "mean age="], 2),
        (["--where", "n<=800", "--where", "n>=300"], 3),
        (["--where", "model_family=XGBoost", "--where", "model_family=svm"], 3),
        (["--where", "n<800", "--where", "n > 40"], 1),
        (["--where", "mean age=NR"], 2),
        (["--where", "size=under 500"], 2),
        (["--where", "validation!=external"], 4),
        (["--where", "sample_adequacy=low"], 5),
        (["--rating", "low", "--rating", "unclear", "--metric", "AUC"], 3),
    ],
)
def test_where_takes_any_field_or_kept_column_and_reports_the_rest(synth, small, options, count):
    result = synth("summary", "categories", *options, "--format", "json")
    assert [row["observations"] for row in json.loads(result.stdout)] == [count]
    assert sum(int(line.split()[2]) for line in result.stderr.splitlines() if line.startswith("Left out")) == 7 - count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "modalty=clinical"], 'Did you mean "modality"'),
        (["--where", "modality=clincal"], 'Did you mean "clinical"'),
        (["--where", "n>=many"], "give a number"),
        (["--where", "n"], "Write FIELD=VALUE"),
        (["--where", "n=40", "--where", "validation=external"], "together"),
        (["--where", "n=40"], "no logit"),
        (["--by", "x'; drop table observation; --"], "No field or kept column"),
        (["--method", "pm"], "add --independent"),
        (["-o", "sheet.csv"], "Cannot tell the format"),
    ],
)
def test_meta_explains_what_it_cannot_do(synth, small, options, message):
    assert message in synth("meta", *options, status=1).output


def test_each_table_of_meta_is_one_json_array(synth, small):
    [pooled] = synth.rows("meta")
    assert (pooled["k"], pooled["studies"], pooled["model"]) == (6, 4, "nested")
    assert pooled["validations"] == "external (3); internal (3)"
    assert sum(row["weight_percent"] for row in synth.rows("meta", "--rows")) == pytest.approx(100)
    assert [row["source_row"] for row in synth.rows("meta", "--left-out")] == [8]
    assert [row["k"] for row in synth.rows("meta", "--leave-one-out")] == [4, 4, 5, 5]
    tests = [row["test"] for row in synth.rows("meta", "--egger", "--independent")]
    assert tests == ["mixed_effects", "classical", "sample_size"]
    synth("meta", "--rows", "--egger", "--format", "csv", status=2)
    text = synth("meta", "--rows", "--egger", "--left-out", "--leave-one-out", "--by", "multi centre").stdout
    assert "not a frontier" in text
    assert "variance_source" in text


def test_summaries_group_pair_and_count(synth, small):
    assert [(row["modality"], row["observations"]) for row in synth.rows("summary", "modality")] == [
        ("clinical", 5),
        ("multimodal", 2),
    ]
    assert [row["validation"] for row in synth.rows("summary", "validation")] == ["apparent", "internal", "external"]
    assert [row["observations"] for row in synth.rows("summary", "size")] == [2, 2, 3]
    assert synth.rows("summary", "families", "--paired")[0]["difference"] == pytest.approx(0.04)
    assert "no pairs" in synth("summary", "modality", "--paired", status=1).output
    overall = synth.rows("summary", "bias")[0]
    assert [overall[name] for name in ("domain", "low", "unclear", "high")] == ["overall", 2, 1, 4]
    assert synth.rows("summary", "bias", "--where", "model=XGBoost")[0]["assessments"] == 2


def test_kept_columns_are_read_by_their_own_sheets_decimal_mark(synth):
    header = "study;AUC;Algorithm;Beds;Dose;Women;Age;Blinded\n"
    Path("comma.csv").write_text(
        header + "Study A 2020;0,71;SVM;1.200;1,250;45,5%;61,5 ± 9;unclear\nStudy B 2020;0,82;CNN;900;3;60%;NR;NR\n"
    )
    Path("point.csv").write_text(header + "Study C 2021;0.64;SVM;1,200;1.250;38%;55 (12);Yes\n")
    synth("ingest", "comma.csv")
    synth("ingest", "point.csv")

    def groups(field, *options):
        return [(row[field], row["observations"]) for row in synth.rows("summary", "by", field, *options)]

    assert groups("beds") == [("900", 1), ("1200", 2)]
    assert groups("blinded") == [("unclear", 1), ("Yes", 1), (None, 1)]
    assert groups("Algorithm") == [("CNN", 1), ("SVM", 2)]
    assert groups("metric", "--where", "dose=1.25") == [("auroc", 2)]
    assert groups("study", "--where", "women>45%") == [("Study A 2020", 1), ("Study B 2020", 1)]
    left_out = synth.rows("summary", "size", "--where", "age>60", "--left-out")
    assert [(row["study"], row["reason"]) for row in left_out] == [
        ("Study B 2020", "no age, so not age>60"),
        ("Study C 2021", "not age>60"),
    ]


def test_published_ranges_stay_apart_from_computed_ones(synth, small):
    published = ("summary", "categories", "--review", "channel-ceiling", "--where")
    rows = synth.rows(*published, "category=stroke")
    assert [(row["origin"], row["metric"], row["low"]) for row in rows] == [
        ("published", "mixed", 0.80),
        ("computed", "auroc", 0.872),
    ]
    assert [row["tasks"] for row in synth.rows(*published, "category=Medical imaging")] == [5]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("categories", ["Chronic pain/PROM", "4 tasks, published", "7 results, 5 studies"]),
        ("families", ["Gradient boosting", "published", "2 results, 2 studies"]),
        ("modality", ["Multimodal", "5 results, 3 studies"]),
        ("size", ["Sample size", "Random forest"]),
        ("saturation", ["Table 8 of the paper", "Stored results", "Deep learning"]),
        ("bias-bars", ["Share of 7 assessments", "Sample adequacy"]),
        ("bias-traffic-light", ["<b>Study D</b> 2022", "Overall risk of bias"]),
        ("funnel", ["AUROC (logit scale)"]),
        ("bubble", ["Meta-regression of AUROC: Stroke"]),
    ],
)
def test_each_figure_draws_its_content(small, name, shown):
    figure(small, name, "figure.svg")
    assert set(shown) <= set(ElementTree.parse("figure.svg").getroot().itertext())


def test_the_forest_plot_prints_the_numbers_of_the_table(synth, small):
    rows = synth.rows("meta", "--independent", "--by", "Multi centre", "-o", "forest.svg")
    texts = set(ElementTree.parse("forest.svg").getroot().itertext())
    assert {"{estimate:.3f} ({ci_low:.3f} to {ci_high:.3f})".format(**row) for row in rows} <= texts
    assert {"<b>Study D</b> 2022", "Multi centre: Yes"} <= texts


def test_a_figure_too_long_to_read_is_refused(store):
    rows = "".join(f"Made-up {number},0.{7000 + number},0.02\n" for number in range(601))
    Path("long.csv").write_text("study,auroc,se\n" + rows)
    ingest(store, "long.csv")
    with pytest.raises(TooMuchToShow, match="601 lines"):
        figure(store, "forest")


def test_a_figure_with_nothing_to_draw_says_so(store):
    Path("bare.csv").write_text("study,accuracy\nStudy A 2020,0.8\n")
    ingest(store, "bare.csv")
    for name in ("families", "modality", "size", "forest", "funnel", "bubble"):
        with pytest.raises(NothingToShow):
            figure(store, name)
