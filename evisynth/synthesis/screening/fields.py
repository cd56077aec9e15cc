"""A record's fields, and how each is got out of the text that databases put it in."""

import html
import re
import tomllib
from datetime import date, timedelta
from urllib.parse import unquote

from evisynth.data import DATA

NAMES = tomllib.loads((DATA / "screening_fields.toml").read_text(encoding="utf-8"))
FIELDS = [
    "source_id",
    "title",
    "authors",
    "year",
    "journal",
    "volume",
    "issue",
    "pages",
    "doi",
    "pmid",
    "abstract",
    "keywords",
    "publication_type",
    "url",
]

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]+")
_AFTER_DOI_IN_LINK = re.compile(r"(?:/(?:full|abstract|e?pdf|html|meta|fulltext\.html)|\.pdf|#\w[\w-]*|/)$")
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)|^(?:19|20)\d\d(?=[01]\d[0-3]\d$)")
_SERIAL_DATE = re.compile(r"[1-5]\d{4}")  # a date as a spreadsheet counts it
_PMID = re.compile(r"\s*(?:pmid:?\s*)?(\d{1,9})(?:\.0)?(?:\s|$)", re.IGNORECASE)
_PMID_ELSEWHERE = re.compile(
    r"(?:pubmed[ :/]|pubmed\.ncbi\.nlm\.nih\.gov/|medline:|pmid:? ?)(\d{1,9})\b", re.IGNORECASE
)
_PUBMED_AUTHOR = re.compile(r"[^,]+ [A-Z]{1,3}, [^,]+ [A-Z]{1,3}\b")
_PLACEHOLDERS = {
    "na",
    "n/a",
    "nan",
    "null",
    "[no abstract available]",
    "[no author name available]",
    "[no title available]",
}

# "Ear Hear. 2019 Jul/Aug;40(4):918-926. doi: ..."
_PUBMED_CITATION = re.compile(
    r"(?P<journal>.+?)\. (?P<year>\d{4})[^;:.]*(?:;(?P<volume>[^(:.]*)(?:\((?P<issue>[^)]*)\))?[^:.]*)?"
    r"(?::(?P<pages>[^ ]+?))?(?:[.;,] |\.?$)"
)
# "Radiology. 229(3) (pp 651-658), 2003. Date of Publication: ..."
_OVID_SOURCE = re.compile(
    r"(?P<journal>.+?)\. (?:Vol\.)?(?P<volume>\d[^(.]*)?(?:\((?!pp |no pag)(?P<issue>[^)]*)\) ?)?"
    r"(?:\((?:pp (?P<pages>[^)]*)|no pagination)\))?, (?P<year>\d{4})\b(?:\. Article Number: (?P<number>[^. ]+))?"
)
# "Radiology. 229(3):651-8, 2003 Dec."
_OVID_MEDLINE_SOURCE = re.compile(
    r"(?P<journal>.+?)\. (?P<volume>\d[^(:.]*)(?:\((?P<issue>[^)]*)\))?:(?P<pages>[^, ]+), (?P<year>\d{4})\b"
)


def find_doi(text: str) -> str:
    """The DOI in a field or a link, in lower case.

    >>> find_doi("https://dx.doi.org/10.1000/ABC.1."), find_doi("https://example.org/?DO=10.1000%2fx&page=2")
    ('10.1000/abc.1', '10.1000/x')
    """
    if "?" in text and "=" in text:
        text = text.replace("&", " ").replace("?", " ")
    # Ovid encodes a DOI twice on its way into a link.
    found = _DOI.search(html.unescape(unquote(unquote(text))).replace("\\_", "_"))
    doi = found[0].rstrip(".,;").lower() if found else ""
    for opening, closing in ("()", "[]", "{}", "<>"):
        if doi.count(closing) > doi.count(opening):
            doi = doi.removesuffix(closing).rstrip(".,;")
    return _AFTER_DOI_IN_LINK.sub("", doi) if "://" in text else doi


def find_year(text: str) -> str:
    """
    >>> find_year("2021//"), find_year("20190314"), find_year("43904")
    ('2021', '2019', '2020')
    """
    if _SERIAL_DATE.fullmatch(text):
        return str((date(1899, 12, 30) + timedelta(days=int(text))).year)
    found = _YEAR.search(text)
    return found[0] if found else ""


def split_citation(text: str) -> dict[str, str]:
    """Journal, year, volume, issue and pages from the one-line citations of PubMed and Ovid.

    >>> split_citation("Example J. 2019 Jul;40(4):918-26. doi: 10.1000/x.")["pages"]
    '918-26'
    """
    text = text[:1000]
    found = _OVID_SOURCE.match(text) or _OVID_MEDLINE_SOURCE.match(text) or _PUBMED_CITATION.match(text)
    if not found:
        return {"journal": text.partition(". ")[0], "year": find_year(text.rpartition("Date of Publication")[2])}
    parts = {name: value.strip() for name, value in found.groupdict("").items()}
    parts["journal"], meeting, _ = parts["journal"].partition(". Conference: ")
    parts["pages"] = parts.pop("number", "") or parts["pages"]
    return parts | ({"publication_type": "Conference abstract"} if meeting else {})


def _separate_authors(authors: str) -> str:
    """
    >>> _separate_authors("Li W, van Dijk AB."), _separate_authors("Li, W. and Dijk, A.")
    ('Li W; van Dijk AB', 'Li, W.; Dijk, A.')
    """
    if "\n" in authors:
        return "; ".join(filter(None, (line.strip(" ;") for line in authors.splitlines())))
    if ";" in authors or ", " not in authors:
        return authors
    if _PUBMED_AUTHOR.match(authors):
        return authors.rstrip(".").replace(", ", "; ")
    return authors.replace(", and ", "; ").replace(" and ", "; ") if authors.count(",") > 1 else authors


def complete(given: dict[str, str]) -> dict[str, str]:
    """A record's fields from what a file gives: some fields, and the parts from which others are put together."""
    given = {name: text for name, value in given.items() if (text := value.strip()).lower() not in _PLACEHOLDERS}
    # A column of numbers with a gap comes back from a data frame as 12.0.
    given |= {name: text[:-2] for name, text in given.items() if text.endswith(".0") and text[:-2].isdigit()}
    cited = split_citation(given["citation"]) if given.get("citation") else {}
    record = {name: given.get(name) or cited.get(name, "") for name in FIELDS}
    record["authors"] = _separate_authors(record["authors"])
    for name, text in record.items():
        if "  " in text or not text.isprintable():
            lines = (" ".join(line.split()) for line in text.splitlines())
            record[name] = {"abstract": "\n", "keywords": "; "}.get(name, " ").join(filter(None, lines))
    record["year"] = find_year(record["year"]) or find_year(given.get("date", "")) or cited.get("year", "")
    first, last = record["pages"] or given.get("first_page", ""), given.get("last_page", "")
    pages = f"{first}-{last}" if first and last and "-" not in first else first
    record["pages"] = pages.rstrip("-") or given.get("article_number", "")
    links = [*given.get("links", "").split(), *record["url"].split()]
    places = [record["doi"], *(link for link in links if "/central/" not in link), given.get("citation", "")]
    record["doi"] = next((doi for place in places if "10." in place and (doi := find_doi(place))), "")
    pmid = _PMID.match(record["pmid"]) or _PMID_ELSEWHERE.search(" ".join([given.get("accession", ""), *links]))
    record["pmid"] = pmid[1].lstrip("0") if pmid else ""
    record["source_id"] = record["source_id"] or given.get("accession", "") or record["pmid"]
    return record
