"""A whole meta-analysis, from a frame of observations to its tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evisynth.errors import NothingToShow, SynthError, counted, listed
from evisynth.synthesis.fields import with_fields
from evisynth.synthesis.left_out import account, combined, shortened, source_name
from evisynth.synthesis.meta.effects import effects_of
from evisynth.synthesis.meta.fit import TooFew, check_options
from evisynth.synthesis.meta.pool import Model, Pool
from evisynth.synthesis.meta.regression import Regression, egger, moderator_field, moderator_values, regress
from evisynth.synthesis.summaries.groups import in_order
from evisynth.tabular.text import header_key

CAVEAT = "A pooled value summarises reported performance. It is not a frontier."
NOT_STATED = "not stated"
MOST_SUBGROUPS = 200

_COUNTS = ("k", "studies", "df", "q_df", "omitted_row")
_ESTIMATES = [
    *("estimate", "ci_low", "ci_high", "pi_low", "pi_high", "i2_percent", "i2_between_percent", "i2_within_percent"),
    *("tau2", "tau2_low", "tau2_high", "tau2_between", "tau2_within", "h2", "q", "q_df", "q_p", "effect", "se", "df"),
    *("model", "method", "interval"),
]
_ROW_FIELDS = ["study", "label", "model", "validation", "n", "events", "source_file", "source_sheet", "source_row"]


@dataclass(frozen=True)
class MetaAnalysis:
    """`pooled` has a row for each metric and category, then for each subgroup; `rows` has the results that went in."""

    pooled: pd.DataFrame
    rows: pd.DataFrame
    left_out: pd.DataFrame
    pools: list[Pool] = field(repr=False)
    regressions: list[Regression] = field(repr=False)
    by: str | None = None
    moderators: Sequence[str] = ()
    notes: Sequence[str] = ()
    slips: pd.DataFrame = field(default_factory=pd.DataFrame)

    def frame(self) -> pd.DataFrame:
        return self.pooled

    def regression(self) -> pd.DataFrame:
        """The coefficients of the moderators, on the logit or log scale."""
        if not self.regressions:
            raise SynthError("No moderator was given.")
        return pd.concat([each.coefficients() for each in self.regressions], ignore_index=True)

    def egger(self) -> pd.DataFrame:
        """Egger's test of whether small studies report other results, and a sounder one on their sample size."""
        columns = ["test", "slope", "se", "ci_low", "ci_high", "t", "df", "p", "intercept", "tau2", "k", "note"]
        return _table([row for pool in self.pools for row in egger(pool)], columns)

    def leave_one_out(self) -> pd.DataFrame:
        """The pooled estimate without each study in turn; for independent rows, without each row."""
        rows = [row for pool in self.pools for row in pool.omissions()]
        return _table(rows, ["omitted", "omitted_row", "k", *_ESTIMATES, "note"]).drop(
            columns=["tau2_low", "tau2_high"]
        )

    @property
    def sentences(self) -> list[str]:
        """Each pooled result in words, with how and from what it was pooled."""
        overall = self.pooled[self.pooled["subgroup"].isna()] if self.by else self.pooled
        return [_sentence(pool, row) for pool, row in zip(self.pools, overall.itertuples(), strict=True)]

    @property
    def remarks(self) -> list[str]:
        """What a reader of the numbers should be told: cautions, slips that were used, and rows left out."""
        cautions = self.pooled.dropna(subset="note")
        names = cautions.filter(["metric", "category", "subgroup"]).itertuples(index=False)
        lines = [
            f"{', '.join(filter(_text, name))}: {note}" for name, note in zip(names, cautions["note"], strict=True)
        ]
        lines += self.notes
        doubtful = self.rows.dropna(subset="note")
        reasons = doubtful["note"] + "; the variance is from " + doubtful["variance_source"]
        used = [
            *_by_sheet("Pooled despite a slip", self.slips),
            *_by_sheet("Pooled, but check", doubtful.assign(message=reasons)),
        ]
        return [*shortened(lines), *used, *account(self.left_out)]

    def _repr_html_(self) -> str:
        return self.pooled.dropna(axis="columns", how="all").to_html(index=False) + f"<p>{CAVEAT}</p>"


def meta_analyse(
    observations: pd.DataFrame,
    *,
    independent: bool = False,
    method: str = "reml",
    interval: str = "t",
    by: str | None = None,
    moderators: Sequence[str] = (),
    across_categories: bool = False,
) -> MetaAnalysis:
    """Pool a frame with the columns of the view `observations`; only study, metric and value are required.

    Each metric is pooled apart, and each category unless `across_categories`. `by` and `moderators` name columns;
    a moderator may also be `log_n` or `log(COLUMN)`.
    """
    method, moderators = method.lower(), [moderators] if isinstance(moderators, str) else list(moderators)
    check_options(method, interval)
    named = [*([by] if by else []), *map(moderator_field, moderators)]
    observations = with_fields(observations, named)
    effects, left_out = effects_of(observations)
    if effects.empty:
        raise NothingToShow("\n".join(["No result can be pooled.", *account(left_out)]))
    observations = observations.loc[effects.index]

    across_categories = across_categories or "category" in map(header_key, named)
    groups = observations.assign(category=None) if across_categories else observations
    model = Model(independent, method, interval)
    pools = [
        Pool(observations.loc[rows.index], effects.loc[rows.index], model, str(metric), _text(category))
        for (metric, category), rows in groups.groupby(["metric", "category"], dropna=False)[["metric"]]
    ]
    subgroups = _subgroups(observations[by], by) if by else None
    notes = _category_notes(pools)
    summaries = [row for pool in pools for row in _summaries(pool, subgroups, notes)]
    regressions = []
    if moderators:
        values, without = moderator_values(observations, moderators)
        left_out = combined(left_out, without)
        regressions = _regressions(pools, values, notes)

    subgroup, test = (["subgroup"], ["subgroup_p"]) if by else ([], [])
    columns = [*subgroup, "k", "studies", *_ESTIMATES[:5], *test, *_ESTIMATES[5:], "scale", "models", "validations"]
    pooled = _table(summaries, [*columns, "note"]).assign(summarises="reported performance")
    return MetaAnalysis(pooled, _rows(pools, subgroups), left_out, pools, regressions, by, moderators, notes)


def _category_notes(pools: list[Pool]) -> list[str]:
    notes, categorised = [], {pool.metric for pool in pools if pool.category is not None}
    for pool in pools:
        if (count := pool.observations["category"].nunique(dropna=False)) > 1:
            notes.append(f"{pool.metric} is pooled across {count:,} categories.")
        elif pool.category is None and pool.metric in categorised:
            notes.append(f"Results for {pool.metric} with no category are pooled apart. See --across-categories.")
    return notes


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _table(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["metric", "category", *columns])
    return table.astype({name: "Int64" for name in _COUNTS if name in table})


def _subgroups(column: pd.Series, name: str) -> pd.Series:
    """The column as categories in their natural order, with a last one for missing values."""
    if (count := column.nunique()) > MOST_SUBGROUPS:
        raise SynthError(f"{name} has {count:,} different values, too many for subgroups. Try --moderator.")
    levels = in_order(column, name).cat.categories
    names = {level: f"{level:.10g}" if isinstance(level, float) else str(level) for level in levels}
    labels = column.astype(object).map(names).fillna(NOT_STATED)
    return labels.astype(pd.CategoricalDtype(list(dict.fromkeys([*names.values(), NOT_STATED]))))


def _summaries(pool: Pool, subgroups: pd.Series | None, notes: list[str]) -> list[dict[str, Any]]:
    overall = pool.summary()
    if subgroups is None:
        return [overall]
    labels = subgroups.loc[pool.effects.index]
    try:
        stated = labels[labels != NOT_STATED].astype("str").to_frame()
        overall["subgroup_p"] = regress(pool, stated).fit.moderator_test()[1]
    except TooFew as cause:
        notes.append(f"The subgroups of {pool.name} cannot be compared. {cause}")
    parts = labels.groupby(labels, observed=True)
    return [overall, *(pool.subset(rows.index).summary() | {"subgroup": label} for label, rows in parts)]


def _regressions(pools: list[Pool], values: pd.DataFrame, notes: list[str]) -> list[Regression]:
    regressions, failures = [], []
    for pool in pools:
        try:
            regressions.append(regress(pool, values))
        except TooFew as cause:
            failures.append(f"No regression for {pool.name}. {cause}")
    if not regressions:
        raise NothingToShow("\n".join(shortened(failures)))
    notes += failures
    return regressions


def _rows(pools: list[Pool], subgroups: pd.Series | None) -> pd.DataFrame:
    parts = [
        pd.concat([pool.observations[[*_ROW_FIELDS, "value"]], pool.effects], axis="columns").assign(
            **pool.key, weight_percent=100 * pool.shares()
        )
        for pool in pools
    ]
    rows = pd.concat(parts)
    first = ["metric", "category"]
    if subgroups is not None:
        rows, first = rows.assign(subgroup=subgroups.astype("str")), [*first, "subgroup"]
    return rows[[*first, *rows.columns.drop([*first, "note"]), "note"]]


def _by_sheet(heading: str, rows: pd.DataFrame) -> Iterator[str]:
    """For each sheet, the `message` of each of its rows under one heading."""
    for (file, sheet), part in rows.groupby(["source_file", "source_sheet"], dropna=False) if len(rows) else ():
        source = source_name(file, sheet)
        messages = [f"row {row}: {message}" for row, message in zip(part["source_row"], part["message"], strict=True)]
        yield "\n".join([f"{heading} ({source}):" if source else f"{heading}:", *listed(messages)])


def _sentence(pool: Pool, row: Any) -> str:
    text = f"{pool.name}: {row.estimate:.4f}"
    if pd.notna(row.ci_low):
        text += f" (95% CI {row.ci_low:.4f} to {row.ci_high:.4f})"
    text += f" from {counted(row.k, 'result')} in {counted(row.studies, 'study', 'studies')}."
    if pd.notna(row.pi_low):
        text += f" A new study is expected between {row.pi_low:.4f} and {row.pi_high:.4f}."
    if pd.notna(row.model):
        text += f"\n  {describe_model(row)}."
    return f"{text}\n  Models: {row.models}.\n  Validation: {row.validations}."


def describe_model(row: Any) -> str:
    """How a row of `pooled` was fitted, in words."""
    structure = "Three-level model, results within studies" if row.model == "nested" else "Independent results"
    method = {"reml": "REML", "dl": "DerSimonian-Laird", "pm": "Paule-Mandel", "fixed": "common effect"}[row.method]
    errors = {"knapp_hartung": "Knapp-Hartung, ", "robust": "cluster-robust, "}.get(row.interval, "")
    quantiles = "normal quantiles" if row.interval == "z" else f"t on {row.df} df"
    return f"{structure}; {row.scale} scale, {method}, {errors}{quantiles}"
