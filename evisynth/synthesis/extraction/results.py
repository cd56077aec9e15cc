"""One column of results to numbers on their metric's scale, with their standard errors and intervals."""

import pandas as pd

from evisynth.errors import did_you_mean
from evisynth.schema.vocabulary import METRICS
from evisynth.synthesis.extraction import cells
from evisynth.synthesis.extraction.fields import FieldReader
from evisynth.synthesis.extraction.mapping import UNCERTAINTY, Block, Mapping
from evisynth.synthesis.extraction.words import is_missing, metric_of

_SMALLEST_PERCENT = 10  # a column of numbers below this is mistyped, not in percent
_LARGEST_SE = 0.5  # of anything that lies on 0 to 1
_LARGEST_FRACTION_SE = 0.1  # beside results in percent, a column of errors this small is itself not in percent


def one_result_a_cell(reader: FieldReader, block: Block, rows: pd.Index) -> list[pd.Series]:
    """The block's column of results, and after it a column for each metric that its cells list among others."""
    typed = reader.typed(block, "value", rows)
    if any(map(block.has, UNCERTAINTY)):  # nothing would say which result of a list they belong to
        return [typed]
    lists = reader.parsed(typed[typed.str.match("[A-Za-z]")], lambda text: cells.listed_results(text) or None).dropna()
    parts = pd.DataFrame(lists.tolist(), index=lists.index, dtype="str")
    return [typed.drop(lists.index), *(part.dropna().rename(block.header()) for _, part in parts.items())]


def read_results(reader: FieldReader, mapping: Mapping, block: Block, typed: pd.Series) -> pd.DataFrame:
    """The rows that hold a result: metric, value, se, ci_low and ci_high, and the flags `unused` and `footnote`."""
    header = block.header()
    parsed = reader.parsed(typed, lambda text: cells.parse_result(text, header)).dropna()
    fields = list(cells.Result.__dataclass_fields__)
    found = pd.DataFrame([vars(result) for result in parsed], index=parsed.index, columns=fields)
    found = found.astype({"value": float, "low": float, "high": float, "se": float, "metric": "str"})
    found = found.astype(dict.fromkeys(["percent", "unused", "footnote"], bool))
    found = found.rename(columns={"low": "ci_low", "high": "ci_high"})

    unlabelled = found.index[found.metric.isna()]
    if (giver := mapping.block_for("metric", block)).has("metric"):
        named = reader.parsed(reader.typed(giver, "metric", unlabelled), _metric)
        found["metric"] = found.metric.fillna(named.astype("str"))
    else:
        reader.refuse(found.value, found.metric.isna(), header, "names no metric; add --set metric=NAME for such cells")
    found = found[found.metric.notna()].copy()

    if "ci" in block.columns:
        limits = reader.parsed(reader.typed(block, "ci", found.index), cells.parse_interval)
        for place, name in enumerate(("ci_low", "ci_high")):
            found[name] = limits.dropna().map(lambda pair, at=place: pair[at]).astype(float).combine_first(found[name])
    for name in ("se", "ci_low", "ci_high"):
        if name in block.columns:
            own = reader.parsed(reader.typed(block, name, found.index), cells.parse_decimal).astype(float)
            found[name] = own.fillna(found[name])

    _rescale(reader, found, header)
    _check(reader, found, block)
    if found.footnote.any():
        # Where one cell shows a numbered footnote, those with as many decimals may end in one too.
        decimals = typed[found.index].str.extract(r"\.(\d+)", expand=False).str.len()
        found["footnote"] = decimals >= decimals[found.footnote].min()
    if found.unused.any():
        reader.notes.append(f'"{header}": a spread that is not said to be an SE or a 95% interval was kept as typed.')
    return found.drop(columns="percent")


def _metric(text: str) -> str:
    if is_missing(text):
        raise cells.BadCell("names no metric")
    if metric := metric_of(text):
        return metric
    raise cells.BadCell(f"is not a metric.{did_you_mean(text, METRICS) or ' Use one of ' + ', '.join(METRICS)}")


def _rescale(reader: FieldReader, found: pd.DataFrame, header: str) -> None:
    """Turn percentages into fractions. Without a sign, only a column or metric that is wholly in percent is."""
    percent = found.percent.copy()
    bounded = found[found.metric != "oe_ratio"]
    for metric, results in bounded.groupby("metric"):
        unsigned = results.value[~results.percent]
        large, small = unsigned > 1, (unsigned > 0) & (unsigned <= 1)
        peers = results if len(results) > 1 else bounded  # one result alone is judged by the rest of its column
        in_percent = (peers.value > 1).sum() > ((peers.value > 0) & (peers.value <= 1)).sum()
        if large.any() and in_percent and peers.value.median() >= _SMALLEST_PERCENT:
            reader.refuse(unsigned, small, header, "stands among percentages; write it as one, with its % sign")
            percent[unsigned.index] = True
            reader.notes.append(f'"{header}": {metric} is wholly above 1, and was read as percent.')
    over = percent & (found.metric != "oe_ratio") & (found.value > 100)
    reader.refuse(found.value, over, header, "is above 100%")
    found.loc[over, "value"] = float("nan")

    limits_too = percent & (found[["ci_low", "ci_high"]].max(axis="columns") > 1)
    errors_too = percent & bool(found.se[percent].max() > _LARGEST_FRACTION_SE)
    for name, rows in {"value": percent, "ci_low": limits_too, "ci_high": limits_too, "se": errors_too}.items():
        found[name] = found[name].mask(rows, (found[name] / 100).round(12))


def _check(reader: FieldReader, found: pd.DataFrame, block: Block) -> None:
    bounded = found.metric != "oe_ratio"
    place = {name: block.header(name) or block.header() for name in ("value", "se")}
    place |= {name: block.header(name) or block.header("ci") or block.header() for name in ("ci_low", "ci_high")}
    for name in place:
        reader.refuse(found[name], found[name] < 0, place[name], "is below 0")
        if name != "se":
            reader.refuse(found[name], bounded & (found[name] > 1), place[name], "is above 1")
    reader.refuse(found.se, bounded & (found.se > _LARGEST_SE), place["se"], "is too large for a standard error")
    reader.refuse(found.ci_low, found.ci_low > found.ci_high, place["ci_low"], "is above the interval's upper end")
