"""Frames of observations, whether they come from a store or from a user's own code."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evisynth.errors import SynthError, did_you_mean
from evisynth.synthesis.extraction.labels import spelling_key
from evisynth.synthesis.extraction.words import family_of, is_missing, metric_of, rating_of, validation_of
from evisynth.tabular.numbers import parse_numbers
from evisynth.tabular.text import header_key

_REQUIRED = ("study", "metric", "value")
_TEXT = (
    "task",
    "category",
    "model",
    "model_family",
    "validation",
    "modality",
    "risk_of_bias",
    "source_file",
    "source_sheet",
)
_NUMBERS = ("se", "ci_low", "ci_high", "n", "events")
# 45%, 61.5 (12.1), 61.5 ± 12.1 and 61 [55-70] give their first number. Words, such as units, are never guessed at.
_SUMMARY = r"^([^%±(\[]+?)\s*(%?)\s*(?:(?:±|\+/-)[\d.,\s%]+|[(\[](?:SD|IQR|±)?(?:[\d.,;\s%–−-]|to)+[)\]])?$"
_READERS: dict[str, Callable[[str], str | None]] = {
    "metric": metric_of,
    "model_family": family_of,
    "validation": validation_of,
    "risk_of_bias": rating_of,
    "applicability": rating_of,
}


def with_fields(observations: pd.DataFrame, named: Sequence[str] = ()) -> pd.DataFrame:
    """The frame with every optional column of the view `observations` that computations read, and a unique index."""
    if not observations.index.is_unique:
        observations = observations.reset_index(drop=True)
    for name in _REQUIRED:
        _require(observations, name)
    if observations["study"].isna().any():
        raise SynthError("Every observation needs a study.")
    defaults: dict[str, Any] = {
        **dict.fromkeys(_TEXT, pd.Series(None, index=observations.index, dtype="str")),
        **dict.fromkeys(_NUMBERS, np.nan),
        "study_key": observations["study"],
        "label": observations["study"],
        "source_row": np.arange(1, len(observations) + 1),
    }
    observations = observations.assign(**{name: value for name, value in defaults.items() if name not in observations})
    for name in named:
        _require(observations, name)
    return observations


def _require(observations: pd.DataFrame, name: str) -> None:
    if name not in observations:
        raise SynthError(f'The observations have no column "{name}".{did_you_mean(name, map(str, observations))}')


def numbers_in(column: pd.Series) -> pd.Series:
    """A column as float64, with NaN wherever it holds no number.

    >>> numbers_in(pd.Series(["45%", "61,5 ± 9,1", "55 (12)", "over 80", "6 months"])).tolist()
    [45.0, 61.5, 55.0, nan, nan]
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    numbers, percent = _first_numbers(column)
    if percent.any() and numbers[~percent].between(0, 1, inclusive="neither").any():
        raise SynthError(f'Column "{column.name}" has percentages beside numbers under 1. Write them all in one way.')
    return numbers


def _first_numbers(column: pd.Series, decimal: str | None = None) -> tuple[pd.Series, pd.Series]:
    """Each cell's number, and whether a percent sign follows it."""
    texts = pd.Series(column.dropna().astype("str").unique(), dtype="str")
    parts = texts[texts.str.len() < 80].pipe(lambda short: short.set_axis(short).str.extract(_SUMMARY))
    typed, sign = (column.astype("str").map(parts[place]).astype("str") for place in (0, 1))
    numbers = parse_numbers(typed, decimal=decimal)
    return numbers, (sign == "%") & numbers.notna()


def plain_numbers(column: pd.Series, decimal: str | None) -> pd.Series:
    """One sheet's cells, with those numbers rewritten whose reading depends on the sheet's `decimal` mark.

    >>> plain_numbers(pd.Series(["1.200", "61,50%", "007", "a, b"]), ",").tolist()
    ['1200', '61.5%', '007', 'a, b']
    """
    marked = column.str.contains("[.,]" if decimal == "," else ",")
    if not marked.any():
        return column
    numbers, percent = _first_numbers(column, decimal)
    rewritten = numbers[marked].dropna().map("{:.15g}".format).astype("str")
    return (rewritten + percent[rewritten.index].map({True: "%", False: ""}).astype("str")).combine_first(column)


def says_nothing(text: str) -> bool:
    """Whether a cell says `NA`, `NR` or the like. "Unclear" is a judgement, and so says something."""
    return is_missing(text) and header_key(text) != "unclear"


def comparable(text: str) -> str:
    """Equal for words that differ only in case, spacing or punctuation. Numbers and symbols stay as they are."""
    return spelling_key(text) if any(map(str.isalpha, text)) else text.strip()


def tidied(column: pd.Series) -> pd.Series:
    """Free text with one spelling for each value, and nothing where a cell says `NA`, `NR` or the like.

    >>> tidied(pd.Series(["Yes", "yes ", "NR", "Yes", ".5", "5"])).tolist()
    ['Yes', 'Yes', nan, 'Yes', '.5', '5']
    """
    commonest: dict[str, str] = {}
    texts = (str(text) for text in column.value_counts().index)
    spellings = {text: commonest.setdefault(comparable(text), text.strip()) for text in texts if not says_nothing(text)}
    return column.map(spellings).astype("str")


def canonical(field: str, text: str) -> str | None:
    """The vocabulary's value that a user means by `text`, where the field has a vocabulary.

    >>> canonical("metric", "AUC"), canonical("model_family", "XGBoost"), canonical("model_family", "boots")
    ('auroc', 'gradient_boosting', None)
    """
    meaning = _READERS[field](text) if field in _READERS else None
    return None if meaning == "other" else meaning
