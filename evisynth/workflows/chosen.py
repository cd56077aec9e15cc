"""The stored audits that a figure was asked to draw."""

from collections.abc import Sequence

import pandas as pd

from evisynth.db.store import Store
from evisynth.errors import NothingToShow, SynthError, did_you_mean
from evisynth.schema.vocabulary import AUDIT_TABLES

_KINDS = {table: (noun, command) for command, (table, noun) in AUDIT_TABLES.items()}


def chosen_rows(store: Store, table: str, names: Sequence[str], query: str, absent: str = "") -> pd.DataFrame:
    """The query's rows for the named audits of `table`, or for all, in the order in which they were named or run.

    The query gives each row's audit as `audit`. `absent` is the message for when those audits have no such rows.
    """
    noun, command = _KINDS[table]
    with store.read() as db:
        stored = db.column(f"select name from {table} order by created_at, name")
        rows = db.frame(query)
    if not stored:
        raise NothingToShow(f"The store holds no {noun} yet. Run `synth {command}`.")
    for name in names:
        if name not in stored:
            raise SynthError(f'There is no {noun} "{name}".{did_you_mean(name, stored)}')
    places = {name: place for place, name in enumerate(names or stored)}
    rows = rows[rows["audit"].isin(places)].sort_values("audit", key=lambda audits: audits.map(places), kind="stable")
    if rows.empty:
        raise NothingToShow(absent)
    return rows
