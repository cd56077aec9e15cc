"""Rules that keep a user's text the same text wherever it goes."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_HARMLESS = re.compile(r"[+-]+|[+-]\d*\.?\d+(?:[eE][+-]?\d+)?")

# Undoes `spreadsheet_safe`: group 1 is the original start of the text.
ESCAPED_FORMULA = r"^'('*[=+\-@\t\r])"


def header_key(text: str) -> str:
    """Text without its case, accents, spacing and punctuation, for comparing names.

    >>> header_key(" C-Statistic "), header_key("Año")
    ('cstatistic', 'ano')
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def printable(text: str) -> str:
    r"""Text with its control characters spelled out, so that no terminal or XML parser acts on them.

    >>> print(printable("\x1b[31mred"))
    \x1b[31mred
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def spreadsheet_safe(value: Any) -> Any:
    """A cell that no spreadsheet will run as a formula. Reading a CSV takes the apostrophe off again.

    >>> spreadsheet_safe("=1+1"), spreadsheet_safe("-0.5")
    ("'=1+1", '-0.5')
    """
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return "'" + value
    return value


def plain_rows(frame: "pd.DataFrame") -> Iterator[tuple[Any, ...]]:
    """A frame's rows as Python values, with None for every kind of missing one."""
    return map(tuple, frame.astype(object).where(frame.notna(), None).to_numpy())


def write_csv(stream: IO[str], columns: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    writer = csv.writer(stream, delimiter=delimiter)
    writer.writerow(map(spreadsheet_safe, columns))
    writer.writerows(map(spreadsheet_safe, row) for row in rows)
