"""Tells apart the faults behind one group of failures, so that one prompt can show them all.

Ranked together, failures with two causes point at the entry point that they share, and at neither
fault. Splitting too much only makes a prompt longer, while splitting too little costs a call.
"""

from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.coverage import Coverage
from fixit.evidence.spectrum import Spectrum
from fixit.symbols.index import is_test

_MOST_CAUSES = 4


def causes(failures: Sequence[Failure], coverage: Coverage) -> list[list[Failure]]:
    """Those that ran the most telling line, then the same among the rest, in the order given."""
    cause_of: dict[str, int] = {}
    rest = [failure.name for failure in failures if failure.name in coverage.failing]
    for cause in range(_MOST_CAUSES):
        cause_of |= dict.fromkeys(_explained(rest, coverage) if rest[1:] else rest, cause)
        rest = [name for name in rest if name not in cause_of]
    found: dict[int, list[Failure]] = {}
    for failure in failures:
        found.setdefault(cause_of.get(failure.name, 0), []).append(failure)
    return list(found.values()) or [[]]


def _explained(tests: Sequence[str], coverage: Coverage) -> list[str]:
    spectrum = Spectrum([coverage.failing[test] for test in tests], coverage.passing.values())
    in_source = (path for path in spectrum.bands if not is_test(path))
    bands = [(band.score, path, band.lines) for path in in_source for band in spectrum.bands[path]]
    if not bands:
        return []
    _, path, lines = max(bands)
    line = lines.bit_length() - 1
    return [test for test in tests if coverage.failing[test].get(path, 0) >> line & 1]
