"""How strongly each line goes with failure: run by the failing tests, and by few others."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixit.core.coverage import Footprint, Lines


class Band(NamedTuple):
    """The lines of one file that the same numbers of failing and passing tests ran."""

    score: float  # Ochiai's coefficient, from 0 to 1
    failing: int
    passing: int
    lines: Lines


class Spectrum:
    def __init__(self, failing: Sequence[Footprint], passing: Iterable[Footprint]) -> None:
        self.failing = len(failing)
        red, green = _by_file(failing), _by_file(passing)
        self.bands = {path: self._bands(runs, green[path]) for path, runs in red.items()}
        self.ran = {path: sum(band.lines for band in bands) for path, bands in self.bands.items()}

    def _bands(self, red: Counter[Lines], green: Counter[Lines]) -> list[Band]:
        green_digits = _count(green)
        red_digits = _count(red)
        everything = (1 << max(red).bit_length()) - 1
        bands = (
            Band(failing / math.sqrt(self.failing * (failing + passing)), failing, passing, lines)
            for failing, ran in _split(everything, red_digits)
            if failing
            for passing, lines in _split(ran, green_digits)
        )
        return sorted(bands, reverse=True)


def numbers(lines: Lines) -> list[int]:
    return [digit.start() for digit in re.finditer("1", f"{lines:b}"[::-1])]


def _by_file(footprints: Iterable[Footprint]) -> defaultdict[str, Counter[Lines]]:
    runs: defaultdict[str, Counter[Lines]] = defaultdict(Counter)
    for footprint in footprints:
        for path, lines in footprint.items():
            runs[path][lines] += 1
    return runs


def _count(runs: Counter[Lines]) -> list[Lines]:
    """How often each line ran, for all lines at once: item n holds binary digit n of each count."""
    digits = [0] * runs.total().bit_length()
    for lines, times in runs.items():
        for start in range(times.bit_length()):
            place, carry = start, lines if times >> start & 1 else 0
            while carry:
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
                place += 1
    return digits


def _split(lines: Lines, digits: Sequence[Lines]) -> list[tuple[int, Lines]]:
    """The lines in groups that have one count each."""
    groups = [(0, lines)]
    for place, digit in enumerate(digits):
        groups = [
            (count + (bit << place), part)
            for count, group in groups
            for bit, part in enumerate((group & ~digit, group & digit))
            if part
        ]
    return groups
