"""Values that are possible, and so are stored, but that look like slips."""

import pandas as pd

from evisynth.synthesis.extraction.labels import spelling_key

ENTERED_TWICE = "entered_twice"
_COLUMNS = ["source_row", "observation_id", "kind", "message"]


def _slips(rows: pd.DataFrame, kind: str, message: str) -> pd.DataFrame:
    messages = [message.format_map(row) for row in rows.to_dict("records")]
    return rows.assign(kind=kind, message=messages).reindex(columns=["source_id", *_COLUMNS])


def find_slips(results: pd.DataFrame, ratings: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """The slips that one sheet shows by itself. `labels` are the study cells of its stored rows, as typed."""
    spellings = labels.drop_duplicates().rename("typed").rename_axis("source_row").reset_index()
    spellings["first"] = spellings.groupby(spellings.typed.map(spelling_key)).typed.transform("first")
    dois = results.dropna(subset="doi").drop_duplicates(["label", "doi"])
    found = [
        _slips(
            results[(results.value < results.ci_low) | (results.value > results.ci_high)],
            "outside_interval",
            "{metric} {value:g} lies outside its own interval, {ci_low:g} to {ci_high:g}",
        ),
        _slips(
            results[results.metric.isin(["auroc", "c_index"]) & (results.value < 0.5)],
            "below_chance",
            "{metric} {value:g} is below 0.5",
        ),
        _slips(results[results.footnote], "footnote_in_number", "the last digit of {value:g} may be a footnote mark"),
        _slips(dois[dois.duplicated("label")], "two_dois", '"{label}" has a second DOI, and may be two studies'),
        _slips(
            spellings[spellings.typed != spellings["first"]],
            "label_spelling",
            '"{typed}" differs from "{first}" only by spacing, case or punctuation, and was read as that study',
        ),
    ]
    for name, about in {"overall": "risk of bias", "applicability": "applicability"}.items():
        reported = ratings[f"reported_{name}"]
        message = f"overall {about} is rated {{reported_{name}}}, but its domains make it {{{name}}}"
        found.append(_slips(ratings[reported.notna() & (reported != ratings[name])], "rating_contradicted", message))
    slips = pd.concat(found, ignore_index=True)[_COLUMNS]
    return slips.astype({"kind": "str", "message": "str", "observation_id": float})


def entered_twice(results: pd.DataFrame) -> pd.DataFrame:
    """Slips for the repeated results of a whole review.

    Within a study, everything that describes the result must agree. Between studies, the numbers alone are enough
    where they are too many to agree by chance.
    """
    numbers = ["metric", "value", "se", "ci_low", "ci_high", "n", "events"]
    telling = results[results[numbers[2:]].notna().sum(axis="columns") >= 3]
    within = results.groupby([*numbers, "study_key", "task", "model", "validation", "modality"], dropna=False)
    between = telling.groupby(numbers, dropna=False)
    twin = within.observation_id.transform("first")
    other_study = telling.study_key != between.study_key.transform("first")
    twin.update(between.observation_id.transform("first")[other_study])
    repeats = results.assign(twin=twin)[twin != results.observation_id]
    pairs = repeats.merge(results, left_on="twin", right_on="observation_id", suffixes=("", "_twin"))
    same_sheet = pairs.source_id == pairs.source_id_twin
    pairs["where"] = (" of " + pairs.source_file_twin).mask(same_sheet, "")
    message = '{metric} {value:g} repeats the result in row {source_row_twin}{where} ("{label_twin}")'
    return _slips(pairs, ENTERED_TWICE, message)
