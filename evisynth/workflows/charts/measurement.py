"""Figures of the stored noise and repeats audits."""

from evisynth.db.store import Store
from evisynth.figures import measurement as draw
from evisynth.figures.theme import Chart
from evisynth.workflows.chosen import chosen_rows
from evisynth.workflows.figure import FigureRequest


def noise(store: Store, request: FigureRequest) -> Chart:
    """Each noise audit's two curves, their decay, and any extrapolation to cleaner measurement."""
    query = """select noise_curves.*, positive, informative, condition, reliability, columns('^decay_')
               from noise_curves join noise_audits on name = audit order by noise"""
    curves = chosen_rows(store, "noise_audit", request.names, query)
    return draw.noise_chart(curves, store.frame("from noise_extrapolations"))


def decay(store: Store, request: FigureRequest) -> Chart:
    """The decay ratios of the noise audits, side by side."""
    query = "select name as audit, informative, columns('^decay_(ratio|corrected)'), condition from noise_audits"
    return draw.decay_chart(chosen_rows(store, "noise_audit", request.names, query))


def repeats(store: Store, request: FigureRequest) -> Chart:
    """Each repeated measure's predicted frontier by number of readings, beside the cross-fitted one."""
    query = """select audit, measure, readings, repeat_measures.n, repeat_measures.reliability, limit_frontier,
                   columns('^(predicted|observed)_(frontier|low|high)')
               from (select *, name as audit from repeat_audits) join repeat_measures using (audit, measure)
               order by rank, measure, readings"""
    return draw.repeats_chart(chosen_rows(store, "repeat_audit", request.names, query))


def gains(store: Store, request: FigureRequest) -> Chart:
    """Repeated measures ranked by what one more reading would buy, alone and on top of the other columns."""
    query = (
        "select audit, measure, available, reliability, columns('^gain') from repeat_measures order by rank, measure"
    )
    return draw.gains_chart(chosen_rows(store, "repeat_audit", request.names, query))


FIGURES = {"noise": noise, "decay": decay, "repeats": repeats, "repeat-gains": gains}
