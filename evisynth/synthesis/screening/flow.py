"""The counts of a PRISMA 2020 flow: counted from records, and checked to add up."""

from dataclasses import dataclass, field

import pandas as pd

from evisynth.schema.prisma import BOXES, COLUMNS, COUNTS, ITEMS_OF, NOTE
from evisynth.schema.screening import DATABASE_ARMS
from evisynth.tabular.text import plain_rows

NO_REASON = "No reason recorded"

# Each line reads: the boxes on the left add up to those on the right.
_BALANCES = [
    "database_results register_results manual_results = duplicates excluded_automatic excluded_other records_screened",
    "records_screened = records_excluded records_pending dbr_sought_reports",
    "dbr_sought_reports = dbr_notretrieved_reports dbr_retrieval_pending dbr_assessed",
    "website_results organisation_results citations_results"
    " = other_repeated other_not_sought other_records_pending other_sought_reports",
    "other_sought_reports = other_notretrieved_reports other_retrieval_pending other_assessed",
    "dbr_assessed other_assessed"
    " = dbr_excluded dbr_assessment_pending other_excluded other_assessment_pending new_reports",
    "previous_studies new_studies = total_studies",
    "previous_reports new_reports = total_reports",
]
_AT_MOST = [
    "dbr_excluded dbr_assessment_pending = dbr_assessed",
    "other_excluded other_assessment_pending = other_assessed",
    "total_studies_ma = total_studies",
    "total_reports_ma = total_reports",
]
_STUDIES_AT_MOST = ["new_studies = new_reports", "previous_studies = previous_reports"]


@dataclass(frozen=True)
class Flow:
    """A box that is absent was not counted, and one that is None is unknown."""

    counts: dict[str, int | None]
    items: dict[str, list[tuple[str, int]]] = field(default_factory=dict)  # by the box that holds their total
    notes: dict[str, str] = field(default_factory=dict)

    def frame(self) -> pd.DataFrame:
        """box, label, n and note. Databases and reasons follow their total, under a box name of their own."""
        rows: list[tuple[str, str | None, int | None, str | None]] = []
        for box in filter(self.counts.__contains__, COUNTS):
            rows.append((box, None, self.counts[box], self.notes.get(box)))
            rows += [(ITEMS_OF[box], label, n, None) for label, n in self.items.get(box, ())]
        rows += [(NOTE, None, None, self.notes[NOTE])] if NOTE in self.notes else []
        frame = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
        return frame.astype({"box": "str", "label": "str", "n": "Int64", "note": "str"})

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Flow":
        flow, total_of = cls({}), {items: box for box, items in ITEMS_OF.items()}
        for box, label, n, note in plain_rows(frame[COLUMNS]):
            if box in total_of:
                flow.items.setdefault(total_of[box], []).append((label, int(n)))
            elif box != NOTE:
                flow.counts[box] = None if n is None else int(n)
            if note:
                flow.notes[box] = note
        return flow

    def imbalances(self, *, shared_reports: bool = False) -> list[str]:
        """Each place where the counts do not add up. With `shared_reports`, studies may outnumber reports."""
        found = []
        limits = _AT_MOST + ([] if shared_reports else _STUDIES_AT_MOST)
        for rule in _BALANCES + limits:
            left, right = (side.split() for side in rule.split("="))
            difference = self._sum(left) - self._sum(right)
            if difference > 0 or (difference and rule in _BALANCES):
                verb = "is more than" if difference > 0 else "is less than"
                found.append(f"{self._spell(left)} {verb} {self._spell(right)}, by {abs(difference):,}")
        for box, items in self.items.items():
            if items and (difference := (total := sum(n for _, n in items)) - self._sum([box])):
                found.append(f"{ITEMS_OF[box]} add up to {total:,}, not {self._spell([box])}: {abs(difference):,} out")
        if self.counts.get("new_reports") and not self.counts.get("new_studies"):
            found.append(f"{self._spell(['new_reports'])} belong to no study: new_studies is 0")
        return found

    def _sum(self, boxes: list[str]) -> int:
        return sum(self.counts.get(box) or 0 for box in boxes)

    def _spell(self, boxes: list[str]) -> str:
        shown = [box for box in boxes if self._sum([box]) or BOXES[box].in_template == "yes"]
        terms = " + ".join(f"{box} ({self._sum([box]):,})" for box in shown)
        return f"{terms} = {self._sum(boxes):,}" if len(shown) > 1 else terms


def count_flow(records: pd.DataFrame, previous_studies: int = 0, previous_reports: int = 0) -> Flow:
    """The flow of rows of the `records` view. Each record falls in exactly one last box, so the counts add up."""
    arm, status, stage = (records[name].fillna("") for name in ("arm", "status", "stage"))
    main, waiting = arm.isin(DATABASE_ARMS), status.isin(["pending", "conflict", "awaiting_full_text"])
    excluded, included = status == "excluded", status == "included"
    screening, retrieval, full_text = (stage == name for name in ("title_abstract", "retrieval", "full_text"))
    automatic = (status == "removed") & (records["removal"] == "removed_by_automation")
    chosen = {
        "database_results": arm == "database",
        "register_results": arm == "register",
        "website_results": arm == "website",
        "organisation_results": arm == "organisation",
        "citations_results": arm == "citation",
        "duplicates": main & (status == "duplicate"),
        "excluded_automatic": main & automatic,
        "excluded_other": main & (status == "removed") & ~automatic,
        "records_screened": main & (screening | retrieval | full_text),
        "records_excluded": main & screening & excluded,
        "records_pending": main & screening & waiting,
        "other_repeated": ~main & (status == "duplicate"),
        "other_not_sought": ~main & ((status == "removed") | (screening & excluded)),
        "other_records_pending": ~main & screening & waiting,
        "new_reports": included,
    }
    for prefix, side in (("dbr", main), ("other", ~main)):
        chosen |= {
            f"{prefix}_sought_reports": side & (retrieval | full_text),
            f"{prefix}_notretrieved_reports": side & (status == "not_retrieved"),
            f"{prefix}_retrieval_pending": side & retrieval & waiting,
            f"{prefix}_assessed": side & full_text,
            f"{prefix}_excluded": side & full_text & excluded,
            f"{prefix}_assessment_pending": side & full_text & waiting,
        }
    counts = {box: int(rows.sum()) for box, rows in chosen.items()}
    studies = records.loc[included, "study"]
    counts["new_studies"] = studies.nunique() + int(studies.isna().sum())
    counts |= {"previous_studies": previous_studies, "previous_reports": previous_reports}
    counts["total_studies"] = previous_studies + counts["new_studies"]
    counts["total_reports"] = previous_reports + counts["new_reports"]
    items = {}
    for box in ITEMS_OF:
        labels = records.loc[chosen[box], "reason" if box.endswith("excluded") else "source"].fillna(NO_REASON)
        tally = [(str(label), int(n)) for label, n in labels.value_counts().items()]
        items[box] = sorted(tally, key=lambda item: (item[0] == NO_REASON, -item[1], item[0]))
    return Flow(dict(counts), items)
