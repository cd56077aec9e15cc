"""Which screened reports the studies of an extraction sheet come from."""

import re
from collections import defaultdict
from typing import Any

import pandas as pd

from evisynth.synthesis.extraction.labels import author_and_year, spelling_key
from evisynth.synthesis.screening.lookup import rows_of
from evisynth.tabular.text import header_key

_COLUMNS = ["study", "record_id", "status", "observations", "linked_by", "title", "problem"]
_INITIALS = re.compile(r"(?:\s+(?:[A-Z]\.?-?){1,3})+$")
_PROBLEMS = {
    "excluded": "observations from an excluded report",
    "removed": "observations from an excluded report",
    "included": None,
}


def first_author(authors: str) -> str:
    """
    >>> first_author("van Dijk AB; Li W"), first_author("Müller, K. and Li, W."), first_author("Lee et al.")
    ('van Dijk', 'Müller', 'Lee')
    """
    return _INITIALS.sub("", re.split(r"[;,&]| and | et al", authors[:200], maxsplit=1)[0].strip())


def link_studies(records: pd.DataFrame, extracted: pd.DataFrame) -> pd.DataFrame:
    """A row for each included report and each extracted study, with the problem, if there is one.

    `records` are rows of the view of that name. `extracted` has study, label, year, doi and observations.
    """
    rows = rows_of(records.astype(object).where(records.notna(), ""))
    kept = {row["record_id"]: row for row in rows if row["status"] != "duplicate"}
    index: dict[tuple[str, ...], dict[int, dict[Any, Any]]] = defaultdict(dict)
    for row in rows if len(extracted) else ():
        author = header_key(first_author(row["authors"]))
        keys = [
            ("DOI", row["doi"]),
            ("label", spelling_key(row["study"])),
            ("author and year", author, str(row["year"])),
        ]
        for key in filter(all, keys):
            index[key][row["cluster_id"]] = kept[row["cluster_id"]]

    links: list[tuple[Any, ...]] = []
    for study, labels in extracted.fillna({"doi": ""}).groupby("study"):
        how, found = _find_reports(str(study), labels, index)
        count = labels["observations"].sum()
        for report in found:
            problem = _PROBLEMS.get(report["status"], "observations from a report that is not included yet")
            links.append((study, report["record_id"], report["status"], count, how, report["title"], problem))
        if not found:
            links.append((study, None, None, count, None, None, how))
    linked = {link[1] for link in links}
    linked_studies = {kept[record]["study"]: link for link in links if (record := link[1]) and kept[record]["study"]}
    for report in kept.values():
        if report["status"] == "included" and report["record_id"] not in linked:
            label = report["study"] or f"{first_author(report['authors'])} {report['year']}".strip()
            sibling = linked_studies.get(report["study"])
            name, *link = (sibling[0], sibling[3], "another report") if sibling else (label, 0, None)
            problem = None if sibling else "included, but no observation"
            links.append((name, report["record_id"], "included", *link, report["title"], problem))
    return pd.DataFrame(links, columns=_COLUMNS).astype({"record_id": "Int64", "observations": int})


def _find_reports(
    study: str, labels: pd.DataFrame, index: dict[tuple[str, ...], dict[int, dict[Any, Any]]]
) -> tuple[str, list[dict[Any, Any]]]:
    """How a study is linked, and its reports; or why it is not."""

    def having(keys: list[tuple[str, ...]]) -> list[dict[Any, Any]]:
        return list({cluster: report for key in keys for cluster, report in index.get(key, {}).items()}.values())

    if by_doi := having([("DOI", doi) for doi in labels["doi"]]):
        # The abstracts of a supplement share its DOI, and only the included one is meant.
        included = {report["doi"] for report in by_doi if report["status"] == "included"}
        return "DOI", [report for report in by_doi if report["status"] == "included" or report["doi"] not in included]
    if found := having([("label", spelling_key(label)) for label in (study, *labels["label"])]):
        return "label", [report for report in found if report["status"] == "included"] or found
    keys: list[tuple[str, ...]] = []
    for label, year in zip(labels["label"], labels["year"].astype("str").fillna(""), strict=True):
        author, own_year = author_and_year(label)
        keys.append(("author and year", author, own_year[:4] or year))
    found = [report for report in having(keys) if not (report["doi"] and labels["doi"].any())]
    found = [report for report in found if report["status"] == "included"] or found
    if len({report["study"] or report["record_id"] for report in found}) > 1:
        return "observations, but several reports have this author and year", []
    return ("author and year", found) if found else ("observations, but no screened report", [])
