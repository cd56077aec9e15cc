"""The audit as one function of arrays, for notebooks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit.result import AuditResult
from evisynth.audit.settings import Settings
from evisynth.errors import SynthError, did_you_mean
from evisynth.workflows.audit import Progress, run, split_options
from evisynth.workflows.cohorts import for_the_record, load_cohort

_READING = ("name", "positive", "drop", "keep", "categorical", "missing", "ignore_repeats")
_ARGUMENT_OF = {"group": "groups", "ignore-repeats": "ignore_repeats=True", "channel": "channels"}


def audit_frontier(
    X: Any,
    y: Any,
    groups: Any = None,
    channels: Mapping[str, Iterable[str | int]] | None = None,
    seed: int = 0,
    *,
    predictions: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> AuditResult:
    """Estimate the best balanced accuracy that any model could reach from `X`, and say what would improve on it.

    Parameters
    ----------
    X : data frame or 2-D array
        Numbers, categories, booleans, dates and missing values, as they are.
    y : array, or the name of a column of X
        Any two values. Rows without one are left out.
    groups : array or column name, optional
        The patient, where one has several rows.
    channels : dict, optional
        Two or more named lists of columns (or, for an array, of column numbers) to compare.
    seed : int
        The same data and seed give the same numbers.
    predictions : array or column name, optional
        Your own model's out-of-sample scores, to measure its gap.
    **options
        `model` (any scikit-learn classifier, to measure its gap), `method`, `panel`, `bootstrap`, `jobs` and
        `scheduler`; and `name`, `positive`, `drop`, `keep`, `categorical`, `missing` and `ignore_repeats`. They mean
        what the options of `synth audit` do.

    Returns
    -------
    AuditResult
        It shows itself in a notebook, and `save_audit(store, result)` stores it.

    Raises
    ------
    SynthError
        Where the data needs an answer from you, such as a column that gives the outcome away.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(2000) < 0.3
    >>> X = rng.normal(size=(2000, 2)) + np.outer(y, [2, 0])  # simulated; the true frontier is 0.841
    >>> result = audit_frontier(X, y)
    >>> bool(abs(result.frontier - 0.841) < 0.03)
    True
    """
    known = [*(each.name for each in fields(Settings)), *_READING]
    for name in options.keys() - known:
        hint = did_you_mean(name, [*known, "groups", "channels", "predictions"])
        raise SynthError(f'audit_frontier has no option "{name}".{hint}')
    if y is None:
        raise SynthError("y must hold the outcome of each row, or name the column of X that does.")
    settings, reading = split_options({**options, "seed": seed})
    frame = _as_frame(X)
    columns = {
        role: _attach(frame, values, argument, isinstance(X, pd.DataFrame))
        for role, argument, values in (
            ("outcome", "y", y),
            ("group", "groups", groups),
            ("predictions", "predictions", predictions),
        )
        if values is not None
    }
    try:
        cohort = load_cohort(frame, channels=channels, **columns, **reading)
    except SynthError as error:
        raise SynthError(re.sub(r"(?<= )--([a-z-]+)( [A-Z]{4,}\b)?", _as_argument, str(error))) from None
    return run(for_the_record(cohort, None), settings, progress)


def _as_argument(flag: re.Match[str]) -> str:
    """The command's `--drop COLUMN` is this function's `drop=`."""
    argument = _ARGUMENT_OF.get(flag[1], flag[1])
    return argument if "=" in argument else f"{argument}="


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.rename(columns=str)
    if hasattr(X, "to_pandas"):  # an Arrow table, or a Polars frame
        return _as_frame(X.to_pandas())
    try:
        return pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X).rename(columns=str)
    except (ValueError, TypeError):
        raise SynthError("X must be a data frame, or an array with one row for each patient.") from None


def _attach(frame: pd.DataFrame, values: Any, argument: str, has_index: bool) -> str:
    """Make `values` a column of the frame, unless it is one, and return that column's name."""
    if isinstance(values, str):
        return values
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data.astype(object))
    if not isinstance(values, pd.Series):
        values = np.asarray(values, dtype=object if isinstance(values, list) else None)
        values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.shape != (len(frame),):
        raise SynthError(
            f"{argument} must have one value for each of the {len(frame):,} rows of X, not {values.shape}."
        )
    name = argument
    if isinstance(values, pd.Series):
        if has_index and not values.index.equals(frame.index) and values.index.isin(frame.index).all():
            raise SynthError(
                f"{argument} has the index of X in another order. Give {argument}.loc[X.index] to match the rows by "
                f"label, or {argument}.to_numpy() to match them by position."
            )
        name = argument if values.name is None else str(values.name)
    column = pd.Series(values.array if isinstance(values, pd.Series) else values, index=frame.index)
    while name in frame:
        if frame[name].equals(column):
            return name
        name += "_"
    frame[name] = column
    return name
