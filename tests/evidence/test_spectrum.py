import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixit.evidence.spectrum import Spectrum, numbers

RUNS = st.lists(st.integers(0, 63), max_size=20)


@given(RUNS, RUNS)
def test_bands_agree_with_counting_line_by_line(red, green):
    spectrum = Spectrum([{"m": lines} for lines in red], [{"m": lines} for lines in green])
    found = [(n, band) for band in spectrum.bands.get("m", []) for n in numbers(band.lines)]
    assert sorted(n for n, _ in found) == [n for n in range(6) if any(r >> n & 1 for r in red)]
    for line, band in found:
        failing, passing = (sum(lines >> line & 1 for lines in runs) for runs in (red, green))
        assert (band.failing, band.passing) == (failing, passing)
        assert band.score == pytest.approx(failing / (len(red) * (failing + passing)) ** 0.5)
