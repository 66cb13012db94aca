import numpy as np

from gauges.readings import as_array


def spread(values):
    return as_array(values).ptp()


def growth(factors):
    return np.product(factors)


def brightened(pixels, amount):
    """Add to 8-bit pixels, stopping at white."""
    return np.clip(pixels + amount, 0, 255).astype(np.uint8)
