"""Which labels name one study."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from evisynth.synthesis.extraction.cells import YEAR
from evisynth.tabular.text import header_key

_ET_AL = re.compile(r"\bet\.? ?al\b\.?|\band colleagues\b")
_PUNCTUATION = re.compile(r"(?<!\d)[\s.,;:()\[\]*†_]+|[\s.,;:()\[\]*†_]+(?!\d)")
_CO_AUTHORS = re.compile(r",|\(|\[|&|\bet\b|\band\b", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^\W*(?:\d{1,3}(?: - |[.)] ))?")
_TYPOGRAPHY = str.maketrans("‘’‐–—", "''---")


def spelling_key(text: str) -> str:
    """Equal for texts that differ only by case, spacing, punctuation or "et al."; such labels are one study.

    >>> spelling_key("Akbilgic et al. (2019)") == spelling_key("akbilgic2019")
    True
    """
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    return re.sub(r"[\s(\[,]+", " ", _PUNCTUATION.sub("", _ET_AL.sub("", plain))) or text


def author_and_year(label: str) -> tuple[str, str]:
    """The first author, and the year with its letter if it has them.

    >>> author_and_year("Chang 2023 ANH cohort"), author_and_year("Choi et al., 2023 b")
    (('chang', '2023'), ('choi', '2023b'))
    """
    label = _LIST_NUMBER.sub("", label)
    year = YEAR.search(label)
    name = (label[: year.start()] or label[year.end() :]) if year else label
    author = header_key(_CO_AUTHORS.split(name, maxsplit=1)[0]) if re.search(r"[^\W\d]", name) else ""
    if not author or re.search(r"\d\W+\d", name):  # not a name but a code, which only its spelling identifies
        return spelling_key(label), ""
    return author, (year["year"] + (year["letter"] or "").lower() if year else "")


def likenesses(labels: Iterable[str]) -> dict[str, str]:
    """A key for each label. Labels with one key are proposed as one study.

    A label without a year takes that of its author's only study.
    """
    parts = {label: author_and_year(label) for label in labels}
    years = defaultdict(set)
    for author, year in parts.values():
        if year:
            years[author].add(year)
    return {
        label: f"{author} {year or (next(iter(years[author])) if len(years[author]) == 1 else '')}"
        for label, (author, year) in parts.items()
    }


def unified(texts: pd.Series, stored: Iterable[str] = ()) -> pd.Series:
    """Texts that differ only in spelling, as they are `stored`, else in their commonest form."""
    spellings: dict[str, str] = {}
    counts = texts.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    keys = {text: spelling_key(text) for text in [*stored, *counts.index]}
    for text, key in keys.items():
        spellings.setdefault(key, text)
    return texts.map({text: spellings[key] for text, key in keys.items()}).astype("str")
