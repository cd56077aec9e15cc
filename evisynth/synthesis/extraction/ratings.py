"""PROBAST ratings, and the overall rating that follows from them."""

import pandas as pd

from evisynth.schema.vocabulary import APPLICABILITY_DOMAINS, BIAS_DOMAINS
from evisynth.synthesis.extraction.cells import BadCell
from evisynth.synthesis.extraction.fields import FieldReader
from evisynth.synthesis.extraction.mapping import RATING_FIELDS, Block
from evisynth.synthesis.extraction.words import is_missing, rating_of

_APPLICABILITY = [f"applicability_{domain}" for domain in APPLICABILITY_DOMAINS]
_COLUMNS = [*BIAS_DOMAINS, "reported_overall", *_APPLICABILITY, "reported_applicability"]


def read_ratings(reader: FieldReader, shared: Block, rows: pd.Index) -> pd.DataFrame:
    """The rows that hold a rating, in the columns of the `rating` table."""
    typed = [reader.typed(shared, name, rows) for name in RATING_FIELDS]
    # Among words a dash means "not rated". Only among symbols is it the minus of high risk.
    symbols = not any(rating_of(text) and text[0].isalpha() for column in typed for text in column.unique())

    def parse(text: str) -> str | None:
        rating = rating_of(text)
        if rating and (symbols or text.strip("-−–—")):
            return rating
        if is_missing(text):
            return None
        raise BadCell("is not low, high or unclear")

    ratings = pd.DataFrame({name: reader.parsed(column, parse) for name, column in zip(_COLUMNS, typed, strict=True)})
    ratings = ratings.dropna(how="all").astype("str")
    if symbols and len(ratings):
        reader.notes.append("Ratings were read as PROBAST writes them: + is low, − is high and ? is unclear.")
    ratings["overall"] = overall(ratings[list(BIAS_DOMAINS)], ratings.reported_overall)
    ratings["applicability"] = overall(ratings[_APPLICABILITY], ratings.reported_applicability)
    return ratings


def overall(domains: pd.DataFrame, reported: pd.Series) -> pd.Series:
    """High if any domain is high, else unclear if any is unclear, else low.

    Where a domain is not rated it could be the worst, so the reported rating counts as one more domain.
    """
    complete = domains.notna().all(axis="columns")
    counted = domains.assign(reported=reported.mask(complete))
    rating = pd.Series("low", index=domains.index, dtype="str").where(complete | reported.notna())
    for worse in ("unclear", "high"):
        rating = rating.mask((counted == worse).any(axis="columns"), worse)
    return rating
