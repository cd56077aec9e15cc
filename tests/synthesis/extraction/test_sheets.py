"""Layouts and mappings, on made-up sheets."""

import tomllib

import pytest
import xlsxwriter
from hypothesis import given, settings, strategies as st

from evisynth import SynthError
from evisynth.synthesis.extraction.mapping import mapping_from_toml
from evisynth.synthesis.extraction.workbook import read_extractions


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return read_extractions(tmp_path / "sheet.csv", **options)[0][0]

    return read


def values(extraction, *columns):
    chosen = extraction.results[list(columns)].astype(object)
    return [tuple(row) for row in chosen.where(chosen.notna(), None).values]


def problems(extraction):
    return [str(problem) for problem in extraction.problems]


def test_long_and_wide_sheets_give_the_same_results(read):
    long = read("Study,Metric,Value\nA,AUC,0.8\nA,Balanced accuracy,0.7\n")
    wide = read(" STUDY ,C-Statistic,balanced_accuracy\nA,0.8,0.7\n")
    assert (
        values(long, "metric", "value")
        == values(wide, "metric", "value")
        == [("auroc", 0.8), ("balanced_accuracy", 0.7)]
    )


def test_a_column_wholly_in_percent_is_read_as_percent_and_said_to_be(read):
    sheet = read("study,auc,se\nA,81 (77-85),2.1\nB,100,0.5\n")
    assert values(sheet, "value", "ci_low", "se") == [(0.81, 0.77, 0.021), (1.0, None, 0.005)]
    assert "read as percent" in sheet.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("study,auc\nA,0.8\nB,81\nC,0.7\n", 'row 3, "auc": 81 is above 1'),
        ("study,auc\nA,0.8\nB,81\n", 'row 3, "auc": 81 is above 1'),
        ("study,auc\nA,1.83\n", 'row 2, "auc": 1.83 is above 1'),
        ("study,metric,value\nA,auc,0.8\nB,auc,0.7\nC,accuracy,81\n", 'row 4, "value": 81 is above 1'),
        ("study,auc\nA,80\nB,81\nC,0.7\n", 'row 4, "auc": 0.7 stands among percentages'),
        ("study,auc\nA,80\nB,810\nC,70\n", 'row 3, "auc": 810 is above 100%'),
        ("study,auc,n,events\nA,0.8,10,11\n", 'row 2, "events": 11 events are more than the patients'),
        ("study,auc\nA,0.8 (0.9-0.7)\n", 'row 2, "auc": 0.9 is above the interval\'s upper end'),
        ("study,auc,se\nA,0.8,-0.1\n", 'row 2, "se": -0.1 is below 0'),
        ("study,metric,value\nA,aurok,0.8\n", 'Did you mean "auroc"'),
        ("study,auc\nA,0.8\n,0.7\n", 'row 3, "study": names no study'),
        ("study,auc,risk of bias\nA,0.8,low\nB,0.8,high\nC,0.7,fair\n", '"fair" is not low, high or unclear'),
    ],
)
def test_an_impossible_or_ambiguous_cell_is_a_problem(read, text, expected):
    [problem] = problems(read(text))
    assert expected in problem


def test_each_result_takes_its_own_interval_and_counts(read):
    sheet = read(
        "Study,N,Events,Internal AUC,95% CI,External AUC,95% CI,N external,Sens,Spec,SE\n"
        "A,500,50,0.8,0.7-0.9,0.7,0.6-0.8,200,0.6,0.5,0.01\n"
    )
    assert values(sheet, "metric", "validation", "ci_low", "se", "n", "events") == [
        ("auroc", "internal", 0.7, None, 500, 50),
        ("auroc", "external", 0.6, None, 200, None),
        ("sensitivity", None, None, None, 500, 50),
        ("specificity", None, None, None, 500, 50),
    ]


def test_se_beside_sp_is_sensitivity(read):
    assert values(read("Study,AUC,Se,Sp\nA,0.8,0.4,0.9\n"), "metric", "se")[:2] == [
        ("auroc", None),
        ("sensitivity", None),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Study,Internal,,External,\n,AUC,N,AUC,N",
        ",Internal validation,,External validation,\nStudy,AUC,N,AUC,N",
        "Table 1\n\nStudy,Internal AUC,Internal N,External AUC,External N\n,(0-1),,(0-1),",
    ],
)
def test_two_header_rows_are_read_as_one(read, header):
    sheet = read(f"{header}\nA,0.8,500,0.7,200\n")
    assert values(sheet, "validation", "value", "n") == [("internal", 0.8, 500), ("external", 0.7, 200)]
    assert not sheet.problems


def test_models_in_columns_are_read_as_rows(read):
    sheet = read("Item,Model 1,Model 2\nStudy,A 2020,B 2021\nSample size,100,200\nAUC,0.8,high\n")
    assert values(sheet, "label", "n", "value", "source_row") == [("A 2020", 100, 0.8, 2)]
    assert problems(sheet) == ['"AUC": "high" is not a result (column C)']


def test_a_merged_cell_describes_each_of_its_rows_but_a_merged_result_counts_once(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Study", "AUC", "Sensitivity"])
        sheet.merge_range("A2:A3", "A 2020")
        sheet.merge_range("B2:B3", "0.8")
        sheet.write_column("C2", [0.6, 0.7])
    [extraction], _ = read_extractions(tmp_path / "merged.xlsx")
    assert values(extraction, "label", "value") == [("A 2020", 0.8), ("A 2020", 0.6), ("A 2020", 0.7)]


def test_blank_studies_are_filled_down_on_request(read):
    sheet = read("Author,Year,AUC\nA,2020,0.8\n,,0.7\nB,,0.6\n", fill_down=True)
    assert values(sheet, "label", "year") == [("A 2020", 2020), ("A 2020", 2020), ("B", None)]


def test_one_author_in_two_years_is_two_studies(read):
    assert set(read("Study,Year,AUC\nA,2020,0.8\nA,2021,0.7\nB,2021,0.7\n").names.values()) == {"A 2020", "A 2021", "B"}


def test_totals_and_rows_without_a_result_are_reported_and_block_nothing(read):
    sheet = read("Study,N,AUC\nA,10,0.8\nB,see text,NR\nTotal,10,0.8\n")
    assert [str(each) for each in sheet.left_out] == ["row 3: has no result", "row 4: sums up other rows"]
    assert (len(sheet.results), sheet.problems) == (1, [])


def test_a_second_table_with_another_metric_is_not_read_under_the_first_header(read):
    with pytest.raises(SynthError, match="row 3 starts a table with other columns"):
        read("Study,N,AUC\nA,10,0.8\nStudy,N,Accuracy\nB,10,0.7\n")


def test_counts_come_from_a_sum_or_from_one_cell(read):
    assert values(read("Study,ill,well,AUC\nA,10,1 830,0.8\n", maps=[("n", "ill + well")]), "n") == [(1840,)]
    assert values(read("Study,Events/N,AUC\nA,40/440,0.8\n"), "n", "events") == [(440, 40)]
    assert values(read("Study,N (events),AUC\nA,440 (40),0.8\n"), "n", "events") == [(440, 40)]


def test_an_unrecognised_sheet_proposes_its_maps(read):
    with pytest.raises(SynthError, match="Perhaps: --map study=Who --map 'auroc=How good'"):
        read("Who,Age,How good\nA 2020,61,0.8\nB 2021,64,0.7\nC 2019,70,0.9\n")


def test_a_saved_mapping_reads_the_sheet_as_before(read):
    text = 'Who,a,b,"c ""x""",err\nA,1,2,0.8,0.01\n'
    first = read(text, maps=[("study", "who"), ("n", "a+b"), ("auc", 'c "x"'), ("se", "err")], sets=[("task", "T")])
    second = read(text, saved=mapping_from_toml(tomllib.loads(first.mapping.to_toml()), "mapping.toml"))
    assert values(second, "label", "n", "metric", "se", "task") == [("A", 3, "auroc", 0.01, "T")]


@pytest.mark.parametrize(
    ("ratings", "overall"),
    [
        ("low,Low,LOW,low risk,", "low"),
        ("low,unclear,low,high,low", "high"),
        ("+,?,+,+,", "unclear"),
        ("+,+,+,−,", "high"),
        ("low,low,low,-,", None),
        ("low,low,,,high", "high"),
    ],
)
def test_overall_risk_of_bias_is_that_of_the_worst_domain(read, ratings, overall):
    sheet = read(f"Study,Participants,Predictors,Outcome,Analysis,Overall\nA,{ratings}\n")
    assert sheet.ratings.overall.fillna("").tolist() == [overall or ""]


def test_slips_are_stored_and_named(read):
    sheet = read("Study,AUC,DOI\nA 2020,0.45,10.1/a\nA2020,0.9 (0.7-0.8),10.1/b\n")
    assert set(sheet.slips.kind) == {"below_chance", "outside_interval", "label_spelling", "two_dois"}
    assert values(sheet, "label") == [("A 2020",), ("A 2020",)]


WORDS = ["", "Study", "AUC", "N", "year", "SE", "metric", "value", "External", "Outcome", "A", "0.8", "81", "NR", "low"]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=3, max_size=3), max_size=4), st.booleans())
def test_any_sheet_gives_possible_results_or_a_plain_error(tmp_path_factory, rows, headed):
    path = tmp_path_factory.mktemp("fuzz") / "sheet.csv"
    path.write_text("Study,AUC,N\n" * headed + "\n".join(map(",".join, rows)))
    try:
        [sheet], _ = read_extractions(path)
    except SynthError:
        return
    assert sheet.results.value.between(0, 1).all()
    assert sheet.results.label.notna().all()


def test_a_cell_that_lists_metrics_gives_each_and_is_kept(read):
    sheet = read('Study,Results\nA,"AUC: 0.81 (0.7, 0.9); Sens = 70%, PPV 0.4"\nB,"Acc 0.6, AUC 0.9"\nC,F1=0.5\n')
    assert values(sheet, "label", "metric", "value", "ci_high") == [
        ("A", "auroc", 0.81, 0.9),
        ("A", "sensitivity", 0.7, None),
        ("B", "auroc", 0.9, None),
        ("B", "accuracy", 0.6, None),
        ("C", "f1", 0.5, None),
    ]
    assert "PPV 0.4" in sheet.kept.fields[0]


@pytest.mark.parametrize(
    "cell", ["AUC 0.9; AUC 0.8", "Acc 0.7; training AUC 0.9", "AUC 0.9; 0.8", "AUC 0.9, Se 0.4, Sp 0.9"]
)
def test_a_list_whose_results_cannot_be_told_apart_is_a_problem(read, cell):
    assert len(read(f'Study,Performance\nA,"{cell}"\nB,AUC=0.7\n').problems) == 1


def test_a_validation_sample_takes_the_test_count_only_where_they_are_one_sample(read):
    assert values(read("Study,Validation AUC,Test n\nA,0.8,30\n"), "n") == [(30,)]
    assert values(read("Study,Validation AUC,Test AUC,Test n\nA,0.8,0.7,30\n"), "n") == [(None,), (30,)]


def test_an_interval_needs_no_brackets_under_a_header_that_announces_it(read):
    sheet = read("Study,AUC (95% CI)\nA,0.85 0.80-0.90\nB,85.0 (80.0-90.0)%\nC,0.80-0.90\n")
    assert values(sheet, "value", "ci_low", "ci_high") == [(0.85, 0.8, 0.9)] * 2
    assert len(sheet.problems) == 1
