"""RIS, MEDLINE and BibTeX text to entries, of which none is ever dropped.

RIS and MEDLINE are split here because the usual libraries lose, without a word, a record that lacks its end tag or
the blank line after it.
"""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evisynth.errors import Problem, ProblemsError

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_STARTS = {
    "RIS": re.compile(r"(?:^|\r)[ \t]*TY[ \t]{0,3}-[ \t]*[A-Za-z]+[ \t]*(?:\r|$)|(?:^|\r)TY  -", re.MULTILINE),
    "MEDLINE": re.compile(r"(?:^|\r)[ \t]*PMID ?- ?\d", re.MULTILINE),
    "BibTeX": re.compile(r"(?:^|\r)[ \t]*@[A-Za-z]+[ \t]*[{(]", re.MULTILINE),
}
_MEDLINE_TAG = re.compile(r"\s{0,3}([A-Z][A-Z0-9]{1,3})\s{0,3}[-–—](?:\s|$)")
_BETWEEN_RECORDS = re.compile(r"\d+\.|Record #\d+ of \d+|Provider: .*|Content: text/.*|```\w*")
_RIS_LISTS = {"AU", "A1", "KW", "DB", "SN", "UR", "N1", "AD"}  # an untagged line under these is another value


class Entry(NamedTuple):
    line: int
    tags: dict[str, list[str]]


def tagged_format(data: bytes) -> str | None:
    """RIS, MEDLINE or BibTeX, whichever starts a record first. A file's suffix is often wrong."""
    text = data[:400_000].decode("ascii", "ignore").replace("\0", "")  # tags are ASCII in every encoding
    starts = {name: found.start() for name, start in _STARTS.items() if (found := start.search(text))}
    return min(starts, key=starts.__getitem__, default=None)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    # Files joined end to end have a byte-order mark, and sometimes no line break, where they meet.
    text = text.replace("\ufeff", "").replace("ER  - TY  - ", "TY  - ").replace("ER  -TY  - ", "TY  - ")
    return enumerate((line[1] for line in _LINE.finditer(text)), start=1)


def read_ris(text: str) -> Iterator[Entry]:
    """
    >>> [entry.tags for entry in read_ris("TY  - JOUR\\nTI  - A long\\n  title\\nTY  - BOOK")]
    [{'TY': ['JOUR'], 'TI': ['A long title']}, {'TY': ['BOOK']}]
    """
    # Where tags have their proper two spaces, "CT - scan" at the start of a line is part of an abstract.
    gap = r"\s{2,3}" if not re.search(r"TY\s-\s", text) else r"\s{1,3}"
    tag_line = re.compile(rf"\s*(?:([A-Z][A-Z0-9]){gap}[-–—](?:\s|$)|(ER)\s*[-–—]?\s*$)")
    entry, tag = None, ""
    for number, line in _lines(text):
        if found := tag_line.match(line):
            tag = found[1] or found[2]
            if entry and (tag == "ER" or (tag == "TY" and tag in entry.tags)):
                yield from _if_record(entry)
                entry = None
            if tag != "ER":
                entry = entry or Entry(number, {})
                entry.tags.setdefault(tag, []).append(line[found.end() :].strip())
        elif entry and (line := line.strip()) and not _BETWEEN_RECORDS.fullmatch(line):
            if tag in _RIS_LISTS:
                entry.tags[tag].append(line)
            else:
                entry.tags[tag][-1] += f" {line}"
    if entry:
        yield from _if_record(entry)


def _if_record(entry: Entry) -> Iterator[Entry]:
    """Some exports open with a few tags about the file itself."""
    if not entry.tags.keys().isdisjoint({"TY", "TI", "T1", "AU", "A1", "DO"}):
        yield entry


def read_medline(text: str) -> Iterator[Entry]:
    entry, tag = None, ""
    for number, line in _lines(text):
        if found := _MEDLINE_TAG.match(line):
            tag = found[1]
            if entry and tag == "PMID" and tag in entry.tags:
                yield entry
                entry = None
            entry = entry or Entry(number, {})
            entry.tags.setdefault(tag, []).append(line[found.end() :].strip())
        elif entry and (line := line.strip()) and not _BETWEEN_RECORDS.fullmatch(line):
            entry.tags[tag][-1] += f" {line}"
    if entry:
        yield entry


def read_bibtex(text: str, file: str) -> Iterator[Entry]:
    import bibtexparser
    from bibtexparser import model

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # what it would log is refused below
    library = bibtexparser.parse_string("\n".join(line for _, line in _lines(text)), parse_stack=[])
    strings = {block.key.casefold(): block.value for block in library.strings}
    problems = []
    for parsed in library.blocks:
        # A repeated key or field, both common in Scopus exports, leaves a good entry inside a failed block.
        block: Any = parsed
        while getattr(block, "ignore_error_block", None):
            block = block.ignore_error_block
        line = (parsed.start_line or 0) + 1
        if isinstance(block, model.Entry):
            tags = {"entry type": [block.entry_type], "key": [block.key]}
            for field in block.fields:
                value = strings.get(field.value.casefold(), field.value)
                value = value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value
                tags.setdefault(field.key.casefold(), []).append(" ".join(value.split()))
            yield Entry(line, tags)
        elif isinstance(block, model.ParsingFailedBlock):
            problems.append(Problem(None, None, f"line {line}: the entry has an unmatched brace or a missing comma"))
    if problems:
        raise ProblemsError(file, problems, "Correct the entries, or export the search as RIS.")


def without_latex(text: str) -> str:
    r"""
    >>> without_latex(r"M{\"u}ller's {DNA} test \& 5% more")
    "Müller's DNA test & 5% more"
    """
    if "\\" not in text:
        return text.replace("{", "").replace("}", "")
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        return str(LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text)))
    except (RecursionError, IndexError, KeyError, TypeError, ValueError, AttributeError):
        return text  # broken LaTeX is still the record's text
