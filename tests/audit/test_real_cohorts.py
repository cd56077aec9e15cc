"""NHANES against the paper's tables. `python -m benchmarks.paper_tables` does the same for the larger cohorts."""

import pytest

from evisynth.audit.run import run_audit
from evisynth.audit.settings import Settings
from evisynth.workflows.cohorts import load_cohort


@pytest.fixture(scope="module")
def nhanes(shared):
    return load_cohort(recipe="nhanes", data=shared / "data" / "cohorts" / "nhanes")


def test_the_default_ranks_as_well_as_the_paper_and_finds_the_channels_complementary(nhanes):
    result = run_audit(nhanes, Settings(jobs=1))
    assert result.auroc >= 0.841
    assert result.frontier >= result.achieved_ba
    assert (result.contrasts["complementarity_low"] > 0).all()


def test_the_plug_in_method_is_near_table_1(nhanes):
    assert run_audit(nhanes, Settings(method="plugin", jobs=1)).frontier == pytest.approx(0.7623, abs=0.02)
