"""What the words in a cohort's cells and headers mean."""

import re
import tomllib
from collections.abc import Iterable

from evisynth.data import DATA
from evisynth.tabular.text import header_key

_WORDS = tomllib.loads((DATA / "cohort_words.toml").read_text(encoding="utf-8"))
_HEADER = {kind: set(words) for kind, words in _WORDS["header"].items()}
_PERSON_NUMBERS = {person + number for person in _HEADER["person"] for number in _HEADER["number"]}
_PERSON_NUMBERS |= {"id" + person for person in _HEADER["person"]}
_RECORD_NUMBERS = {record + number for record in _HEADER["record"] for number in _HEADER["number"]}

MISSING = frozenset(_WORDS["missing"])
UNRECORDED = MISSING | frozenset(_WORDS["unrecorded"])
NOTHING = UNRECORDED | frozenset(_WORDS["nothing"])
TOTALS = frozenset(_WORDS["totals"])
SENTINELS = tuple(_WORDS["sentinels"])


def as_booleans(keys: Iterable[str]) -> dict[str, float] | None:
    """1 or 0 for each key, if they all come from one pair such as yes and no. Keys that mean nothing get no entry.

    >>> as_booleans(["y", "no", "-"]), as_booleans(["m", "f"])
    ({'y': 1.0, 'no': 0.0}, None)
    """
    keys = list(keys)
    for pair in _WORDS["booleans"]:
        truth = {key: float(key in pair["yes"]) for key in keys if key in pair["yes"] or key in pair["no"]}
        if truth.keys() - NOTHING and all(key in truth or key in NOTHING for key in keys):
            return truth
    return None


def _parts(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header.replace("#", " no"))
    return [header_key(part) for part in re.split(r"[\W_]+", spaced) if part] or [""]


def names_a_person(header: str) -> bool:
    """
    >>> [names_a_person(header) for header in ("PatientID", "patient_nbr", "MRN", "patient_age", "admission_type_id")]
    [True, True, True, False, False]
    """
    key, parts = header_key(header), _parts(header)
    if key in _HEADER["person_alone"] or (key in _HEADER["person"] and key != "pt"):  # PT is a clotting time
        return True
    return key in _PERSON_NUMBERS or "".join(parts[-2:]) in _PERSON_NUMBERS


def names_an_identifier(header: str) -> bool:
    parts = _parts(header)
    return bool({parts[0], parts[-1]} & _HEADER["identifier"]) or "".join(parts) in _RECORD_NUMBERS


def names_a_setting(header: str) -> bool:
    """A hospital, a doctor, a diagnosis: something that many patients share."""
    return bool(set(_parts(header)) & _HEADER["setting"])


def names_row_numbers(header: str) -> bool:
    return header_key(header) in _HEADER["row_number"] or header == "column A"


def names_a_code(header: str) -> bool:
    return _parts(header)[-1] in _HEADER["code"]
