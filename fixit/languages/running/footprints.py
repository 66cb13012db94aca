"""Coverage, from the lines of each test. A recorder writes those in the exchange's `lines`."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.json import Decoder

from fixit.core.checks import CheckId, Report
from fixit.core.coverage import Coverage, Footprint, Lines
from fixit.languages.running.records import decoded, runner_id
from fixit.sandbox.base import Sandbox


class _Lines(Struct):
    id: str
    lines: dict[str, str]  # by path, a mask in hexadecimal


def recorded_coverage(sandbox: Sandbox, report: Report) -> Coverage:
    def footprints(tests: Container[str]) -> Iterator[tuple[str, Footprint]]:
        records = (r for file in sandbox.collect("lines") for r in decoded(file, Decoder(_Lines)))
        for record in (record for record in records if record.id in tests):
            with suppress(ValueError):
                yield record.id, {path: int(mask, 16) for path, mask in record.lines.items()}

    return coverage_of(footprints, report)


def coverage_of(
    footprints: Callable[[Container[str]], Iterable[tuple[str, Footprint]]], report: Report
) -> Coverage:
    """In two passes, so that passing tests' lines can be cut down as they are read."""
    failed = {runner_id(check): check for check in report.failed}
    failing: dict[CheckId, Footprint] = {}
    ran: defaultdict[str, Lines] = defaultdict(int)
    suspect: defaultdict[str, Lines] = defaultdict(int)
    for test, footprint in footprints(set(map(runner_id, report.results))):
        for path, lines in footprint.items():
            ran[path] |= lines
            suspect[path] |= lines if test in failed else 0
        if test in failed:
            failing[failed[test]] = footprint
    passed = {runner_id(check): check for check in report.passed} if failing else {}
    passing = {
        passed[test]: {
            p: shared for p, lines in footprint.items() if (shared := lines & suspect[p])
        }
        for test, footprint in footprints(passed.keys())
    }
    return Coverage(failing, passing, dict(ran))
