import numpy as np

MISSING = -999


def cleaned(raw):
    values = np.array(raw, dtype=np.float_)
    values[values == MISSING] = np.NaN
    return values


def lowest(values):
    return np.where(np.isnan(values), np.Inf, values).min()


def as_array(values):
    """An array is passed through, and anything else is converted."""
    return np.array(values, copy=False)
