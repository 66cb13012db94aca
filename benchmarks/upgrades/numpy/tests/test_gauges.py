import numpy as np

from gauges.readings import as_array, cleaned, lowest
from gauges.statistics import brightened, growth, spread


def test_missing_readings_become_nan():
    assert np.isnan(cleaned([1, -999])).tolist() == [False, True]


def test_the_lowest_reading_ignores_gaps():
    assert lowest(cleaned([4, -999, 2])) == 2


def test_an_array_is_not_copied():
    values = np.arange(3)
    assert as_array(values) is values


def test_spread_takes_a_list():
    assert spread([3, 9, 5]) == 6


def test_growth_compounds():
    assert growth([2, 1.5]) == 3


def test_brightening_stops_at_white():
    assert brightened(np.array([0, 200], dtype=np.uint8), 300).tolist() == [255, 255]
