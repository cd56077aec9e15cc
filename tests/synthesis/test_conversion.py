import pytest
from hypothesis import given, settings, strategies as st

from evisynth.errors import SynthError
from evisynth.synthesis.conversion import auroc_to_ba, ba_to_auroc


@pytest.mark.parametrize(
    ("auroc", "ba"), [(0.78, 0.7075), (0.80, 0.7241), (0.85, 0.7682), (0.88, 0.7970), (0.5, 0.5), (1, 1), (0, 0)]
)
def test_the_papers_values_convert(auroc, ba):
    assert auroc_to_ba(auroc) == pytest.approx(ba, abs=5e-5)


@settings(derandomize=True, max_examples=50)
@given(st.floats(0, 1))
def test_converting_there_and_back_changes_nothing(auroc):
    assert ba_to_auroc(auroc_to_ba(auroc)) == pytest.approx(auroc, abs=1e-9)


@pytest.mark.parametrize("value", [-0.1, 81, float("nan")])
def test_a_value_off_the_scale_is_refused(value):
    with pytest.raises(SynthError, match="between 0 and 1"):
        auroc_to_ba(value)
