"""Figures of the stored frontier audits."""

import pandas as pd

from evisynth.db.store import Store
from evisynth.errors import TooMuchToShow
from evisynth.figures import audit as draw
from evisynth.figures.theme import Chart
from evisynth.synthesis.conversion import BAND, auroc_to_ba
from evisynth.workflows.chosen import chosen_rows
from evisynth.workflows.figure import FigureRequest

_MOST_AUDITS = 60
_FRONTIER = "frontier, frontier_low, frontier_high"
_NO_CHANNELS = "No audit has channels. Give `synth audit` two or more --channel NAME=a,b."


def _rows(store: Store, request: FigureRequest, query: str, absent: str = "") -> pd.DataFrame:
    rows = chosen_rows(store, "audit", request.names, query, absent)
    if (audits := rows["audit"].nunique()) > _MOST_AUDITS:
        raise TooMuchToShow(f"The figure would have {audits:,} audits, and takes {_MOST_AUDITS}. Choose with --audit.")
    return rows


def _audits(store: Store, request: FigureRequest, columns: str) -> pd.DataFrame:
    return _rows(store, request, f"select name as audit, method, convergence, {_FRONTIER}, {columns} from audits")


def frontier(store: Store, request: FigureRequest) -> Chart:
    """Each audit's frontier beside its achieved balanced accuracy, with the literature's band converted."""
    audits = _audits(store, request, "achieved_ba, auroc, model, model_ba, verdict")
    return draw.frontier_chart(audits, (auroc_to_ba(BAND[0]), auroc_to_ba(BAND[1])), BAND)


def gap(store: Store, request: FigureRequest) -> Chart:
    """What each audit's model reaches, what a better learner could add, and what needs better measurement."""
    return draw.gap_chart(_audits(store, request, "model, model_ba, gap, gap_low, gap_high"))


def underfit(store: Store, request: FigureRequest) -> Chart:
    """Each audit's frontier as its training rows grow."""
    query = "select audit_curves.*, convergence, rise from audit_curves join audits on name = audit order by fraction"
    return draw.underfit_chart(_rows(store, request, query))


def channels(store: Store, request: FigureRequest) -> Chart:
    """The frontier of each channel, and of the channels together."""
    query = f"select audit, channel, {_FRONTIER}, achieved_ba, auroc from audit_channels order by position"
    return draw.channels_chart(_rows(store, request, query, _NO_CHANNELS))


def flips(store: Store, request: FigureRequest) -> Chart:
    """An added channel's AUROC gain against the share of decisions that it changes."""
    query = """select audit, base, added, columns('^(auroc_gain|flip_rate)'), risk_gain
               from audit_contrasts order by position"""
    return draw.flips_chart(_rows(store, request, query, _NO_CHANNELS))


def learners(store: Store, request: FigureRequest) -> Chart:
    """Each learner's balanced accuracy against the audit's frontier; fullest after `audit --panel`."""
    query = """select audit, learner, achieved_ba, default_threshold_ba, frontier, auroc, gap, gap_low, gap_high
               from audit_learners order by position"""
    return draw.learners_chart(_rows(store, request, query), _audits(store, request, "verdict"))


def calibration(store: Store, request: FigureRequest) -> Chart:
    """Predicted against observed risk for each audit's posterior."""
    query = """select audit_calibration.*, calibration_slope
               from audit_calibration join audits on name = audit order by bin"""
    return draw.calibration_chart(_rows(store, request, query, "No audit has a calibration table."))


FIGURES = {each.__name__: each for each in (frontier, gap, underfit, channels, flips, learners, calibration)}
