"""The boxes of the PRISMA 2020 flow diagram, under the names that the PRISMA2020 package's template gives them."""

import csv
from pathlib import Path
from typing import NamedTuple


class Box(NamedTuple):
    node: str
    box: str
    text: str
    in_template: str  # yes; no for a count that the template has no place for; heading or stage for a title


with Path(__file__).with_name("prisma_boxes.csv").open(encoding="utf-8", newline="") as _file:
    BOXES = {name: Box(*rest) for name, *rest in list(csv.reader(_file))[1:]}

# For each count that can be itemised, the name under which its items stand.
ITEMS_OF = {
    "database_results": "database_specific_results",
    "register_results": "register_specific_results",
    "dbr_excluded": "dbr_reasons",
    "other_excluded": "other_reasons",
}
COUNTS = [name for name, box in BOXES.items() if box.in_template in ("yes", "no") and name not in ITEMS_OF.values()]
COLUMNS = ["box", "label", "n", "note"]  # of a flow as a table
NOTE = "note"  # the row that holds a remark on the whole diagram
