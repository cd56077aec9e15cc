"""The saturation formula against Table 8 and a review's observations."""

from dataclasses import replace

import pandas as pd

from evisynth.data import DATA
from evisynth.db.store import Store
from evisynth.errors import NothingToShow
from evisynth.synthesis.conditions import Where
from evisynth.synthesis.left_out import combined, leave_out
from evisynth.synthesis.saturation.fit import SaturationFit, compare, fit_formula, usable_cases
from evisynth.synthesis.saturation.formula import CLOSE
from evisynth.workflows.selection import Selection, select
from evisynth.workflows.summary import Summary

_ORIGINS = {"table_8": "Table 8", "stored": "Stored results"}
_COLUMNS = [
    *("origin", "study", "task", "model", "n", "n_is", "complexity"),
    *("reported", "predicted", "error", "close", "printed_prediction", "source_row"),
]


def check_saturation(store: Store, *, review: str | None = None, where: Where = ()) -> Summary:
    """The formula beside each case of Table 8 (`origin` table_8) and each stored AUROC (`origin` stored)."""
    cases = pd.read_csv(DATA / "published" / "saturation_case.csv").assign(origin="table_8")
    left_out = combined()
    if selection := _selection(store, review, where):
        stored, unusable = usable_cases(selection.observations)
        stored = stored.assign(origin="stored", reported=stored["value"])
        keys = ["study", "n", "reported"]
        repeated = pd.MultiIndex.from_frame(stored[keys]).isin(pd.MultiIndex.from_frame(cases[keys]))
        stored, repeats = leave_out(stored, {"it is shown as a case of Table 8": repeated})
        cases, left_out = pd.concat([cases, stored], ignore_index=True), combined(selection.left_out, unusable, repeats)
    table = compare(cases).reindex(columns=_COLUMNS).astype({"source_row": "Int64"})
    notes = [
        f"{_ORIGINS[str(origin)]}: {part['close'].sum():,} of {len(part):,} lie within "
        f"{CLOSE} of the formula; the mean absolute error is {part['error'].abs().mean():.4f}."
        for origin, part in table.groupby("origin", sort=False)
    ]
    if not selection:
        notes.append(
            f"{store.path.name} holds no results to set beside it."
            if store.exists()
            else f"There is no store at {store.path.name}, so no stored result is shown."
        )
    notes.append("The predictions printed in Table 8 do not follow from the formula, and are shown beside it.")
    return Summary(table, left_out, notes)


def _selection(store: Store, review: str | None, where: Where) -> Selection | None:
    """Table 8 needs no store, so having no observations matters only where some were asked for."""
    if review or where:
        return select(store, review, where)
    try:
        return select(store) if store.exists() else None
    except NothingToShow:
        return None


def fit_saturation(store: Store, *, review: str | None = None, where: Where = (), seed: int = 0) -> SaturationFit:
    """The formula fitted to the review's AUROCs, with its error on left-out studies beside that of a constant."""
    selection = select(store, review, where)
    fit = fit_formula(selection.observations, seed=seed)
    notes = [*selection.notes, *fit.notes]
    return replace(fit, left_out=combined(selection.left_out, fit.left_out), notes=notes)
