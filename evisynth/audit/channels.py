"""Named sets of columns: the frontier of each, and what each adds to all the others."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from evisynth.audit.estimate import Estimate, Interval, paired
from evisynth.errors import SynthError

Channels = Mapping[str, Sequence[str]]

_MEASURES = ("risk_gain", "complementarity", "auroc_gain", "flip_rate")
CHANNEL_COLUMNS = ["channel", "frontier", "frontier_low", "frontier_high", "achieved_ba", "auroc", "joint", "columns"]
CONTRAST_COLUMNS = ["base", "added", *(measure + end for measure in _MEASURES for end in ("", "_low", "_high"))]


def unions(channels: Channels) -> dict[str, frozenset[str]]:
    """The columns to fit, by name: each channel, all but each one, and last of all the joint channel."""
    members = [[name] for name in channels]
    if len(channels) > 1:
        members += [_others(channels, name) for name in reversed(list(channels)) if len(channels) > 2] + [
            list(channels)
        ]
    found = {"+".join(names): frozenset(column for name in names for column in channels[name]) for names in members}
    if len(found) < len(members):
        raise SynthError('A channel has the name of a union of others. Leave "+" out of the names of channels.')
    return found


def channel_table(channels: Channels, estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    rows = []
    for name, columns in unions(channels).items():
        frontier, posterior = estimates[name].frontier, estimates[name].posterior
        joint, listed = name == "+".join(channels), json.dumps(sorted(map(str, columns)), ensure_ascii=False)
        rows.append([name, *asdict(frontier).values(), posterior.achieved_ba, posterior.auroc, joint, listed])
    return pd.DataFrame(rows, columns=CHANNEL_COLUMNS)


def contrast_table(channels: Channels, estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """The last channel comes first, so that two channels read "A, then B added" as in the paper."""
    rows = []
    for added in reversed(list(channels)) if len(channels) > 1 else []:
        base = "+".join(_others(channels, added))
        measures = _contrast(estimates[base], estimates[added], estimates["+".join(channels)])
        rows.append([base, added, *(number for measure in measures for number in asdict(measure).values())])
    return pd.DataFrame(rows, columns=CONTRAST_COLUMNS)


def _others(channels: Channels, name: str) -> list[str]:
    return [other for other in channels if other != name]


def _contrast(base: Estimate, added: Estimate, joint: Estimate) -> list[Interval]:
    sample = joint.posterior.sample
    gains = [_gain(part, joint) for part in (base, added)]
    # The smaller of two gains, end by end: it is clear of zero only where the joint channel beats both parts.
    complementarity = Interval(*(min(ends) for ends in zip(*(asdict(gain).values() for gain in gains), strict=True)))
    ranking = joint.posterior.placements - base.posterior.placements
    flipped = (joint.posterior.scores > 0) != (base.posterior.scores > 0)
    rate = float(flipped.mean())
    reach = sample.critical * sample.error_of_sum((flipped - rate) / len(flipped))
    flips = Interval(rate, max(0.0, rate - reach), min(1.0, rate + reach))
    return [gains[0], complementarity, paired(sample, sample.mean(ranking), 2 * ranking), flips]


def _gain(part: Estimate, joint: Estimate) -> Interval:
    """Rows show how the two fits differ on this sample. The allowances are as uncertain as they are different."""
    slack = float(np.abs(joint.allowance - part.allowance))
    return paired(
        joint.posterior.sample,
        joint.frontier.value - part.frontier.value,
        joint.contributions - part.contributions,
        slack,
    )
