import numpy as np
import pytest
from hypothesis import given, strategies as st

from evisynth.audit.design import lay_out
from evisynth.audit.folds import make_folds, resample_units, shuffle_outcome
from evisynth.errors import SynthError

seeds = st.integers(0, 2**31 - 1)


def visits(seed, patients=200):
    """Patients with one to five visits, which share an outcome."""
    random = np.random.default_rng(seed)
    groups = random.permutation(np.repeat(np.arange(patients), random.integers(1, 6, patients)))
    return (random.random(patients) < 0.3).astype(np.int8)[groups], groups


@given(seeds)
def test_folds_keep_a_patient_whole_and_share_out_the_events(seed):
    outcome, groups = visits(seed)
    folds = make_folds(outcome, groups, seed=seed)
    assert len(set(zip(groups, folds, strict=True))) == 200
    assert np.ptp(np.bincount(folds, weights=outcome)) <= 5


@given(seeds)
def test_a_bootstrap_draw_takes_whole_patients_and_keeps_their_copies_in_one_fold(seed):
    outcome, groups = visits(seed)
    rows, units = resample_units(outcome, groups, seed=seed, draw=3)
    copies = np.bincount(rows, minlength=len(groups))
    by_patient = dict(zip(groups, copies, strict=True))
    assert (copies == [by_patient[each] for each in groups]).all()
    assert sum(by_patient.values()) == 200
    assert len(set(zip(groups[rows], make_folds(outcome[rows], units), strict=True))) == len(set(groups[rows]))


def test_a_shuffle_keeps_each_folds_events_and_the_likeness_of_visits_but_no_signal():
    outcome, groups = visits(0, patients=4000)
    folds = make_folds(outcome, groups)
    shuffled = shuffle_outcome(outcome, groups, folds)
    assert (np.bincount(folds, weights=shuffled) == np.bincount(folds, weights=outcome)).all()
    assert abs(np.corrcoef(outcome, shuffled)[0, 1]) < 0.05
    first, second = np.argsort(groups)[:-1], np.argsort(groups)[1:]
    same = groups[first] == groups[second]
    assert np.corrcoef(shuffled[first][same], shuffled[second][same])[0, 1] > 0.3


def test_thinning_keeps_every_event_and_every_row_is_still_scored():
    outcome = (np.arange(40_000) % 20 == 0).astype(np.int8)
    layout = lay_out(outcome, None, seed=0)
    assert layout.working[layout.sample.outcome == 1].all()
    assert layout.working.sum() < 20_000
    assert (np.sort(layout.rows) == np.arange(40_000)).all()


@pytest.mark.parametrize("size", [25, 10])
def test_too_few_groups_with_an_event_are_refused(size):
    with pytest.raises(SynthError, match="groups"):
        lay_out(np.arange(100) < 20, np.arange(100) // size, seed=0)
