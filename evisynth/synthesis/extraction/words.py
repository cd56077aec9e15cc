"""What the words of a sheet mean, by the lists in `data/extraction.toml`."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from evisynth.data import DATA
from evisynth.tabular.text import header_key

_LISTS = tomllib.loads((DATA / "extraction.toml").read_text(encoding="utf-8"))
_MISSING = frozenset(_LISTS["missing"])
_HEADERS = [
    (field, rank, re.compile(pattern))
    for field, patterns in _LISTS["headers"].items()
    for rank, pattern in enumerate(patterns)
]
_MEANINGS = {
    word: (kind, meaning)
    for kind in ("metrics", "roles", "stages", "other")
    for meaning, words in _LISTS[kind].items()
    for word in words
}
_LONGEST_HEADER = 200
_ITEM_NUMBER = re.compile(r"^\d+(?:\.\d+)*[.)]?\s+(?=[^\W\d])")
_DOMAINS = {
    "participants": "participant|patient selection",
    "predictors": "predictor",
    "outcome": "outcome",
    "analysis": "analys",
}


@dataclass(frozen=True)
class Heading:
    """What the header of a result, or of its standard error or interval, says."""

    metric: str | None = None
    role: str | None = None
    stage: str | None = None


def words_of(text: str) -> str:
    """Lower-case words with single spaces between them."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def is_missing(text: str) -> bool:
    """
    >>> [is_missing(text) for text in ("NR", "n/a", "–", "#N/A", "", "0")]
    [True, True, True, True, True, False]
    """
    return not text.strip("-–—−.?/_ ") or (len(text) < 20 and header_key(text) in _MISSING)


def is_total(label: str) -> bool:
    return len(label) < 20 and header_key(label) in _LISTS["totals"]


@lru_cache(maxsize=4096)
def field_of(header: str) -> tuple[str, int] | None:
    """The field that a header names, and the synonym's rank. A remark in brackets may be ignored.

    >>> field_of("5.1 Number of participants")
    ('n', 3)
    """
    header = _ITEM_NUMBER.sub("", header[:_LONGEST_HEADER])
    for penalty, text in ((0, header), (100, re.sub(r"\s*[(\[].*", "", header))):
        key = header_key(text)
        for field, rank, pattern in _HEADERS:
            if pattern.fullmatch(key):
                return field, rank + penalty
    return None


@lru_cache(maxsize=4096)
def _split(key: str) -> tuple[tuple[str, str], ...] | None:
    """The meanings of the known words that spell `key`, longest first, or None."""
    if not key:
        return ()
    for end in range(len(key), 0, -1):
        if key[:end] in _MEANINGS and (rest := _split(key[end:])) is not None:
            return (_MEANINGS[key[:end]], *rest)
    return None


def heading_of(header: str) -> Heading | None:
    """The header's meaning, if it consists of known words alone.

    >>> heading_of("External AUC, lower 95% CI")
    Heading(metric='auroc', role='ci_low', stage='external')
    """
    meanings = _split(header_key(_ITEM_NUMBER.sub("", header))) if len(header) < _LONGEST_HEADER else None
    if meanings is None:
        return None
    metrics, roles, stages = (
        {word for kind, word in meanings if kind == each} for each in ("metrics", "roles", "stages")
    )
    roles = roles - {"ci"} or roles
    stages = stages - {"validation", "test"} or stages - {"validation"} or stages
    if max(len(metrics), len(roles), len(stages)) > 1:
        return None
    return Heading(*(next(iter(found), None) for found in (metrics, roles, stages)))


def metric_of(text: str) -> str | None:
    heading = heading_of(text) or heading_of(re.sub(r"\s*\(.*", "", text))
    return heading.metric if heading and not heading.role and not heading.stage else None


def metric_within(header: str) -> str | None:
    """The metric that a header mentions among other words."""
    words = words_of(header[:_LONGEST_HEADER]).split()
    runs = ("".join(words[start : start + length]) for length in (3, 2, 1) for start in range(len(words)))
    return next((_MEANINGS[run][1] for run in runs if _MEANINGS.get(run, ("",))[0] == "metrics"), None)


def staged_field_of(header: str) -> tuple[str, str] | None:
    """The count and the stage that a header such as "N, external validation" names."""
    words = words_of(header[:_LONGEST_HEADER]).split()
    about_stage = [word for word in words if _MEANINGS.get(word, ("",))[0] == "stages" or word in ("set", "cohort")]
    heading = heading_of(" ".join(about_stage))
    field = field_of(" ".join(word for word in words if word not in about_stage))
    return (field[0], heading.stage) if heading and heading.stage and field and field[0] in ("n", "events") else None


def rating_field_of(header: str) -> str | None:
    """The PROBAST field that a header could name. Its cells decide, since "Outcome" may as well be a task."""
    words = words_of(_ITEM_NUMBER.sub("", header[:_LONGEST_HEADER]))
    if header.endswith("?"):  # a signalling question
        return None
    applicability = re.search(r"\bapp\b|applicab|concern", words)
    domains = [domain for domain, pattern in _DOMAINS.items() if re.search(pattern, words)]
    about_rating = applicability or re.search(r"\brob|bias|probast|domain|^\w+( selection)?$", words)
    if about_rating and len(domains) == 1 and not (applicability and domains == ["analysis"]):
        return f"{'app' if applicability else 'rob'}_{domains[0]}"
    if re.fullmatch(
        "(overall|probast|riskofbias|rob|bias|risk|app|applicability|concerns?|rating|judge?ment)+", header_key(words)
    ):
        return "applicability" if applicability else "risk_of_bias"
    return None


def is_known_header(text: str) -> bool:
    heading = heading_of(text)
    return bool(field_of(text) or (heading and (heading.metric or heading.role)) or rating_field_of(text))


def rating_of(text: str) -> str | None:
    """
    >>> [rating_of(text) for text in ("High RoB", "Low concern", "Uncertain", "+", "−", "good")]
    ['high', 'low', 'unclear', 'low', 'high', None]
    """
    symbol = re.sub("[−–—]", "-", unicodedata.normalize("NFKC", text)).strip("() ")
    word = re.sub("(risk|ofbias|bias|rob|concerns?|applicability)+$", "", header_key(text[:_LONGEST_HEADER]))
    return next((rating for rating, spellings in _LISTS["ratings"].items() if (word or symbol) in spellings), None)


def family_of(model: str) -> str:
    """
    >>> [family_of(name) for name in ("XGBoost", "LASSO logistic", "Deep neural network", "RF + SVM", "Cox LASSO")]
    ['gradient_boosting', 'logistic_regression', 'deep_learning', 'other', 'other']
    """
    found = _mentioned("families", model)
    if "deep_learning" in found:
        found.discard("mlp")
    return found.pop() if len(found) == 1 else "other"


def validation_of(text: str) -> str | None:
    """
    >>> [validation_of(text) for text in ("10-fold CV", "Temporal", "None", "bootstrap + external", "no external")]
    ['internal', 'external', 'apparent', None, None]
    """
    found = _mentioned("validations", re.sub(r"(?i)\b(no|not|without) external(ly)?", " ", text))
    if re.search(r"(?i)internal.external", text):  # cross-validation over clusters, within the development data
        return "internal"
    return found.pop() if len(found) == 1 else None


def _mentioned(kind: str, text: str) -> set[str]:
    words = words_of(text)
    return {name for name, pattern in _LISTS[kind].items() if re.search(pattern, words)}
