"""One cell to a result, a count or a year. What fits no form is refused, never guessed at."""

import re
from dataclasses import dataclass, replace

from evisynth.synthesis.extraction.words import is_missing, metric_of, metric_within
from evisynth.tabular.numbers import parse_number, tidy_number

_LONGEST = 120
_LARGEST_COUNT = 10**12
_NUMBER = r"-?(?:\d++(?:[.,]\d++)?|[.,]\d++)(?:[eE][+-]?\d{1,2})?"
_PLAIN = re.compile(r"\d{1,3}\.\d{1,20}")
_MARKS = r"[*†‡§¶#]"
_LEVEL = r"(?:(?P<level>\d\d) ?% ?)?(?:CI|C\.I\.|confidence interval) ?[:=,]? ?"
_RESULT = re.compile(
    rf"(?:(?P<label>[a-z][a-z /:_-]*?1?) ?[=: ] ?)?(?P<value>{_NUMBER}) ?(?P<percent>%)?"
    rf"(?P<footnote>,{_MARKS})?{_MARKS}* ?(?P<rest>.*?) ?{_MARKS}*",
    re.IGNORECASE,
)
_INTERVAL = re.compile(
    rf"[,;]? ?[(\[]? ?(?:{_LEVEL})?[(\[]? ?"
    rf"(?P<low>{_NUMBER}) ?%? ?(?:to|[-—‐~;]|, ) ?(?P<high>{_NUMBER}) ?%? ?[)\]]{{0,2}}",
    re.IGNORECASE,
)
_SPREAD = re.compile(
    rf"(?:[(\[] ?|[,;] ?|(?=±|\+/?-|S[ED]))(?:±|\+/?-|(?P<kind>S[ED]) ?[:=]?)? ?(?P<size>{_NUMBER}) ?%? ?[)\]]?",
    re.IGNORECASE,
)
_BETWEEN_RESULTS = re.compile(r"[;,\n]\s*(?!(?:ci|s[ed])\b)(?=[a-z][a-z /_-]{0,30}1?\s?[=: ]\s?\.?\d)", re.IGNORECASE)
_DIGITS = r"\d[\d ,.'’]*(?:[eE]\+?\d{1,2})?"
_COUNT = re.compile(
    rf"(?:n ?= ?)?(?P<count>{_DIGITS}) ?(?:patients|participants|subjects|events|cases)? ?"
    rf"(?:\( ?[\d.,]+ ?%? ?\))?{_MARKS}*",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?<![\d.])(?P<year>19[4-9]\d|20[0-4]\d)(?!\d)(?: ?\(?(?P<letter>[a-zA-Z])\)?(?![\w-]))?")


class BadCell(ValueError):
    """Its message continues a sentence that starts with the cell."""


@dataclass(frozen=True)
class Result:
    value: float
    percent: bool = False  # whether it carries a percent sign
    metric: str | None = None  # from a label such as `ACC=`
    low: float | None = None
    high: float | None = None
    se: float | None = None
    unused: bool = False  # whether part of the cell is no field, such as a standard deviation
    footnote: bool = False  # whether a numbered footnote may have run into the digits


def _tidy(text: str) -> str:
    # Superscripts are footnote marks. Normalising would turn them into digits of the number.
    text = re.sub("[\u00aa\u00b2\u00b3\u00b9\u02b0-\u02e4\u1d2c-\u1dbf\u2070-\u207f]", "*", text)
    text = re.sub(r"(?<=[)\]])[a-e]$", "*", " ".join(tidy_number(text).split()))
    if len(text) > _LONGEST:
        raise BadCell("is prose")
    return re.sub(r"(\.\d+),(?=\d*\.\d)", r"\1, ", text)  # in 0.82,0.93 the comma is no decimal mark


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def parse_result(text: str, header: str = "") -> Result | None:
    """A result, or None where the cell says that there is none. The header may say what the brackets hold.

    >>> result = parse_result("0.88 (0.82 to 0.93)")
    >>> result.value, result.low, result.high
    (0.88, 0.82, 0.93)
    """
    if _PLAIN.fullmatch(text):
        return Result(float(text))
    if is_missing(text) or is_missing(re.sub(r"(?<=\w) ?\(\D*\)$", "", text)) or text.casefold() in ("no", "none"):
        return None
    match = _RESULT.fullmatch(_tidy(text))
    metric = metric_of(match["label"]) if match and match["label"] else None
    if not match or (match["label"] and not metric):
        raise BadCell("is not a result")
    result = Result(_number(match["value"]), bool(match["percent"]), metric, footnote=bool(match["footnote"]))
    rest = match["rest"]
    if rest.endswith((")%", "]%")):
        result, rest = replace(result, percent=True), rest[:-1]
    if not rest or (re.fullmatch(r"[(\[].*[)\]]", rest) and is_missing(rest[1:-1])):
        return result
    interval = _INTERVAL.fullmatch(rest)
    announced = re.search(r"(?i)(?<![a-z])ci\b|confidence", header) and re.match(r"[\d.]", rest) and " " in text
    if interval and (announced or re.search(r"(?i)[(\[]|c\.?i|confidence", rest)):
        if interval["level"] not in (None, "95") or re.search(r"(?i)iqr|range|min.{1,4}max|(?!95)\d\d ?%", header):
            return replace(result, unused=True)
        return replace(result, low=_number(interval["low"]), high=_number(interval["high"]))
    if (spread := _SPREAD.fullmatch(rest)) and (spread["kind"] or rest[0] not in ",;"):
        if re.search(r"(?i)\bse\b|error", spread["kind"] or header):
            return replace(result, se=_number(spread["size"]))
        return replace(result, unused=True)
    raise BadCell("is not one result" if re.search(r"\d", rest) else "is not a result")


def listed_results(text: str) -> dict[str, str]:
    """The part for each metric of a cell that lists several by name, else nothing. Other measures are passed over.

    >>> listed_results("AUC: 0.81 (0.7, 0.9); Sens = 70%, PPV 0.4")
    {'auroc': 'AUC: 0.81 (0.7, 0.9)', 'sensitivity': 'Sens = 70%'}
    """
    parts = _BETWEEN_RESULTS.split(text) if len(text) < 10 * _LONGEST else []
    labels = [match["label"] if (match := _RESULT.match(part)) else None for part in parts]
    # "Training AUC" is no other measure, but a result that would be lost.
    if len(parts) < 2 or not all(label and (metric_of(label) or not metric_within(label)) for label in labels):
        return {}
    named = [(metric, part) for label, part in zip(labels, parts, strict=True) if (metric := metric_of(label or ""))]
    if "specificity" in dict(named) and re.search(r"(?i)\bse\b", text):  # sensitivity, or a standard error?
        return {}
    return dict(named) if len(dict(named)) == len(named) else {}


def first_result(text: str, header: str = "") -> Result | None:
    return parse_result(next(iter(listed_results(text).values()), text), header)


def parse_interval(text: str) -> tuple[float, float] | None:
    if is_missing(text):
        return None
    if not (match := _INTERVAL.fullmatch(_tidy(text))) or match["level"] not in (None, "95"):
        raise BadCell("is not a 95% interval")
    return _number(match["low"]), _number(match["high"])


def parse_decimal(text: str) -> float | None:
    """A limit or a standard error. Its scale follows the result's, so a percent sign adds nothing."""
    if _PLAIN.fullmatch(text):
        return float(text)
    if is_missing(text):
        return None
    if not (match := re.fullmatch(rf"({_NUMBER}) ?%?{_MARKS}*", _tidy(text))):
        raise BadCell("is not a number")
    return _number(match[1])


def parse_count(text: str, decimal: str | None = ".") -> int | None:
    """
    >>> parse_count("1 830"), parse_count("1117 (8.2)"), parse_count("1.830", decimal=",")
    (1830, 1117, 1830)
    """
    if is_missing(text):
        return None
    digits = match["count"].strip() if (match := _COUNT.fullmatch(_tidy(text))) else ""
    pointed = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits)
    if pointed and decimal != ",":
        raise BadCell("could be a decimal or a number of thousands; write it without the point")
    number = parse_number(digits, "," if pointed else ".")
    if number is None or not number.is_integer() or number > _LARGEST_COUNT:
        raise BadCell("is not a count")
    return int(number)


def parse_two_counts(text: str, decimal: str | None = ".") -> tuple[int, int] | None:
    """Events and patients from one cell, `40/440` or `440 (40)`."""
    if is_missing(text):
        return None
    if match := re.fullmatch(rf"(?P<events>{_DIGITS})/ ?(?P<n>[^/]+)", _tidy(text)) or re.fullmatch(
        rf"(?P<n>{_DIGITS})\((?P<events>{_DIGITS})\)", _tidy(text)
    ):
        events, n = parse_count(match["events"], decimal), parse_count(match["n"], decimal)
        if events is not None and n is not None:
            return events, n
    raise BadCell("is not events/patients or patients (events)")


def parse_year(text: str) -> int | None:
    if is_missing(text):
        return None
    years = {match["year"] for match in YEAR.finditer(re.sub(r"(?<=\d\d)\.(?=\d{4})", " ", _tidy(text)))}
    if len(years) == 1:
        return int(years.pop())
    number = parse_number(text, "," if re.fullmatch(r"\d\.\d{3}", text) else ".")  # a year formatted as 2,020
    if number in range(1900, 2100):
        return int(number or 0)
    raise BadCell("is not a year")
