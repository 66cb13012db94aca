"""Sorts failures by likely cause. Each group costs model calls, so doubt keeps them together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache

from fixit.core.checks import Failure, family
from fixit.core.coverage import Coverage, Footprint, Lines
from fixit.evidence.clues import raised
from fixit.evidence.spectrum import numbers
from fixit.symbols.index import is_test

Link = tuple[int, int]  # two failures, by their positions
_is_test = cache(is_test)  # thousands of failures may have run the same files


def group(failures: Iterable[Failure], coverage: Coverage) -> list[list[Failure]]:
    """Load errors come first, since they hide other failures, and then the largest groups."""
    ordered = sorted(failures, key=lambda failure: failure.name)
    loading = [failure for failure in ordered if failure.hides is not None]
    running = [failure for failure in ordered if failure.hides is None]
    return [*_grouped(loading, coverage), *_grouped(running, coverage)]


def source_run_by(failure: Failure, coverage: Coverage) -> Footprint:
    ran = coverage.failing.get(failure.name, {})
    return {path: lines for path, lines in ran.items() if not _is_test(path)}


def _grouped(failures: Sequence[Failure], coverage: Coverage) -> list[list[Failure]]:
    footprints = [source_run_by(failure, coverage) for failure in failures]
    leaders = list(range(len(failures)))

    def leader(member: int) -> int:
        while leaders[member] != member:
            leaders[member] = leaders[leaders[member]]
            member = leaders[member]
        return member

    for links in (_by_symptom(failures, footprints), _by_shared_line(footprints)):
        for one, other in links:
            leaders[leader(one)] = leader(other)
    groups = defaultdict(list)
    for member, failure in enumerate(failures):
        groups[leader(member)].append(failure)
    return sorted(groups.values(), key=len, reverse=True)


def _by_symptom(failures: Sequence[Failure], footprints: Sequence[Footprint]) -> Iterator[Link]:
    first: dict[Hashable, int] = {}
    for member, failure in enumerate(failures):
        for symptom in _symptoms(failure, traced=bool(footprints[member])):
            yield member, first.setdefault(symptom, member)


def _symptoms(failure: Failure, traced: bool) -> Iterator[Hashable]:
    """What a failure may share with another that has the same cause."""
    yield family(failure.name)
    if failure.frames:
        yield failure.frames[-1].file, failure.frames[-1].line
    if raised(failure):
        yield failure.error_type, failure.message
    if not traced:
        own = [f.file for f in failure.frames if not f.file.startswith("/") and not is_test(f.file)]
        yield "untraced", *own[-1:]


def _by_shared_line(footprints: Sequence[Footprint]) -> Iterator[Link]:
    """Tests that ran no line in common cannot have tripped over the same one."""
    seen: defaultdict[str, Lines] = defaultdict(int)
    first: dict[tuple[str, int], int] = {}
    for member, footprint in enumerate(footprints):
        for path, lines in footprint.items():
            shared = lines & seen[path]
            first |= {(path, line): member for line in numbers(lines ^ shared)}
            seen[path] |= lines
            while shared:
                other = first[path, shared.bit_length() - 1]
                yield member, other
                shared &= ~footprints[other][path]
