"""How a sheet's rows differ from stored ones."""

from dataclasses import dataclass, field

import pandas as pd

from evisynth.synthesis.extraction.labels import spelling_key

_PLACE = ["source_row", "source_column"]
_IDENTITY = ["label", "task", "model", "metric", "validation"]
_DETAILS = 20


@dataclass(frozen=True)
class Changes:
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    details: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


def compare(old: pd.DataFrame, new: pd.DataFrame) -> Changes:
    """Pair rows by content, then by what they are about, then by place. A row that only moved is unchanged."""
    if old.empty:
        return Changes(added=len(new))
    content = [name for name in new if name not in _PLACE]
    old, new = _as_text(old[new.columns]), _as_text(new)
    pairs = []
    for names in (content, _IDENTITY, _PLACE):
        keys = [name for name in names if name in new]
        sides = [side[keys].assign(turn=side.groupby(keys).cumcount(), place=side.index) for side in (old, new)]
        matched = sides[0].merge(sides[1], on=[*keys, "turn"])
        pairs.append((old.loc[matched.place_x], new.loc[matched.place_y]))
        old, new = old.drop(matched.place_x), new.drop(matched.place_y)
    before, after = (pd.concat(side) for side in zip(*pairs[1:], strict=True))

    details = []
    for was, now in zip(before.head(_DETAILS).to_dict("records"), after.head(_DETAILS).to_dict("records"), strict=True):
        edits = [
            "other columns" if name == "fields" else f"{name} {was[name] or 'empty'} → {now[name] or 'empty'}"
            for name in content
            if was[name] != now[name]
        ]
        details.append(f"changed row {now['source_row']} ({now['label']}): {', '.join(edits)}")
    for verb, rows in {"removed former": old, "added": new}.items():
        details += [f"{verb} row {row.source_row} ({row.label})" for row in rows.head(_DETAILS).itertuples()]
    return Changes(len(new), len(after), len(old), len(pairs[0][0]), details)


def _as_text(rows: pd.DataFrame) -> pd.DataFrame:
    numbers = rows.select_dtypes("number").astype(float).astype("str")
    text = rows.assign(**{str(name): numbers[name].str.removesuffix(".0") for name in numbers})
    return text.astype("str").fillna("").reset_index(drop=True)


def overlap(old: pd.DataFrame, new: pd.DataFrame, about: list[str]) -> float:
    """The share of the shorter sheet that the other repeats, by study and the columns `about`."""
    keys = {label: spelling_key(label) for label in pd.concat([old.label, new.label]).unique()}
    sides = [_as_text(side[about].assign(label=side.label.map(keys))).drop_duplicates() for side in (old, new)]
    return len(sides[0].merge(sides[1])) / max(1, min(map(len, sides)))
