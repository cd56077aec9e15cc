"""Flow counts to and from the CSV template of the PRISMA2020 package."""

import re

import pandas as pd

from evisynth.errors import Problem, ProblemsError, SynthError, did_you_mean
from evisynth.schema.prisma import BOXES, COUNTS, ITEMS_OF, NOTE
from evisynth.synthesis.screening.flow import Flow
from evisynth.tabular.files import FilePath
from evisynth.tabular.table import Table, read_table
from evisynth.tabular.text import header_key

_TOTAL_OF = {items: box for box, items in ITEMS_OF.items()}
_NAMES = {header_key(name): name for name in (*BOXES, *_TOTAL_OF, NOTE)}
_NUMBER = r"\d{1,3}(?:[,.'’ \xa0\u202f]\d{3}){1,3}|\d{1,12}"
_COUNT = re.compile(rf"(?:n ?= ?)?({_NUMBER})(?:[.,]00?)?", re.IGNORECASE)
# A label may itself hold commas and semicolons, so an item ends only where a count does.
_ITEM = re.compile(rf"\s*(\S.{{0,999}}?)\s*(?:[,:] *|\( ?n ?= ?)({_NUMBER}|xxx)\)?\s*(?:[;\n]|$)", re.IGNORECASE)


def read_counts(path: FilePath, *, shared_reports: bool = False) -> Flow:
    """Typed counts, refused unless they add up. The file is the template, or has the columns of `Flow.frame`."""
    table = read_table(path, recognise=lambda text: header_key(text) in ("data", "node", "box", "boxtext", "n"))
    flow = _typed(table)
    counts = flow.counts
    for box, items in flow.items.items():
        if counts.get(box) is None:
            counts[box] = sum(n for _, n in items)

    def count(box: str) -> int:
        return counts.get(box) or 0

    # The diagram of a new review shows one box of included studies, and people fill either pair of rows for it.
    if not count("previous_studies") and not count("previous_reports"):
        for unit in ("studies", "reports"):
            new, total = count(f"new_{unit}"), count(f"total_{unit}")
            counts |= {f"new_{unit}": new or total, f"total_{unit}": total or new}
    # The template has no box for what other methods found and nobody sought.
    found = count("website_results") + count("organisation_results") + count("citations_results")
    left = found - count("other_sought_reports") - count("other_repeated") - count("other_records_pending")
    if left > 0 and counts.get("other_not_sought") is None:
        counts["other_not_sought"], flow.notes["other_not_sought"] = left, "derived"
    counts |= {box: count(box) for box in COUNTS if BOXES[box].in_template == "yes"}
    if not count("total_studies_ma") and not count("total_reports_ma"):  # the one box that PRISMA leaves optional
        del counts["total_studies_ma"], counts["total_reports_ma"]
    if imbalances := flow.imbalances(shared_reports=shared_reports):
        advice = "Correct the counts."
        if not flow.imbalances(shared_reports=True):
            advice += " If a report describes several studies, add --shared-reports."
        raise SynthError("\n  ".join([f"{table.file}: the counts do not add up", *imbalances]) + f"\n{advice}")
    return flow


def _typed(table: Table) -> Flow:
    columns = {header_key(column): column for column in table.cells.columns}
    if "n" not in columns or not columns.keys() & {"data", "box"}:
        raise SynthError(f'{table.file} needs the columns "data" and "n" of the PRISMA2020 template.')
    flow, problems, seen = Flow({}), [], set()
    for row, cells in zip(table.cells.index, table.cells.rename(columns=header_key).to_dict("records"), strict=True):
        typed, text, label = cells["data" if "data" in cells else "box"], cells["n"], cells.get("label")
        name = _NAMES.get(header_key(typed), "")
        if header_key(typed) in ("", "na") or (name in BOXES and BOXES[name].in_template in ("heading", "stage")):
            continue
        box, number = _TOTAL_OF.get(name, name), _COUNT.fullmatch(text)
        if not name:
            problems.append(
                Problem(row, None, f'"{typed[:40]}" is not a box.{did_you_mean(typed, COUNTS)}'.rstrip("."))
            )
        elif name in seen and not label:
            problems.append(Problem(row, None, f"{name} is given twice"))
        elif name == NOTE or header_key(text) in ("", "na", "xxx"):
            flow.notes.update({NOTE: cells["note"]} if name == NOTE and cells.get("note") else {})
        elif number and name not in _TOTAL_OF:
            flow.counts[box] = _whole(number[1])
        elif number and (label or not _whole(number[1])):
            flow.items.setdefault(box, []).extend([(label, _whole(number[1]))] if label else [])
        elif box in ITEMS_OF and (items := _items(text)) is not None:
            flow.items[box] = items
        else:
            expected = 'a list such as "First, 12; Second, 3"' if box in ITEMS_OF else "a count"
            problems.append(Problem(row, columns["n"], f'"{text[:40]}" is not {expected}'))
        seen.add(name)
    if problems:
        raise ProblemsError(table.file, problems)
    if not seen:
        raise SynthError(f"{table.file} names none of the boxes of the PRISMA2020 template.")
    return flow


def _whole(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def _items(text: str) -> list[tuple[str, int]] | None:
    """
    >>> _items("Not adults, or unclear, 1,200; Wrong design, 3; Reason3, xxx")
    [('Not adults, or unclear', 1200), ('Wrong design', 3)]
    """
    items, place = [], 0
    while text[place:].strip():
        if not (item := _ITEM.match(text, place)):
            return None
        items += [] if item[2].lower() == "xxx" else [(item[1], _whole(item[2]))]
        place = item.end()
    return items


def _listed(items: list[tuple[str, int]]) -> str:
    """A semicolon ends an item, so none may stand in a label."""
    return "; ".join(f"{' '.join(label.split()).replace(';', ',')}, {count}" for label, count in items)


def to_template(flow: Flow) -> pd.DataFrame:
    """The template's rows, and after them any count that it has no box for, such as the pending records."""
    rows = []
    for name, box in sorted(BOXES.items(), key=lambda pair: pair[1].in_template == "no"):
        n = flow.counts.get(name, None if name in COUNTS and not name.endswith("_ma") else 0)
        if box.in_template == "no" and not n:
            continue
        listed = flow.items.get(_TOTAL_OF.get(name, name)) if name in _TOTAL_OF or name.endswith("_excluded") else None
        text = _listed(listed) if listed else "NA" if n is None else str(n)
        data = "NA" if box.in_template == "heading" else name
        tooltip = "NA" if box.node == "NA" else box.text
        rows.append((data, box.node, box.box, box.text, box.text, tooltip, "NA", text))
    return pd.DataFrame(rows, columns=["data", "node", "box", "description", "boxtext", "tooltips", "url", "n"])
