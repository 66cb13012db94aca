"""The failures in a JUnit report that is given in place of a log."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from fixit.core.checks import Failure
from fixit.intake.decoration import plain_lines
from fixit.languages.logs.format import LogFormat, ReportedCase
from fixit.languages.logs.junit import read_cases
from fixit.languages.logs.text import Trace

MOST_FAILURES = 20_000


def read_report(blocks: Iterable[str], formats: Sequence[LogFormat]) -> Iterator[Failure]:
    readers = [each.read_case for each in formats if each.read_case]
    for reported in islice(read_cases(blocks, passing=False), MOST_FAILURES):
        case = reported._replace(trace=plain_lines(reported.trace))
        yield next(filter(None, (read(case) for read in readers)), None) or _plain_failure(case)


def _plain_failure(case: ReportedCase) -> Failure:
    name = ".".join(filter(None, (case.classname, case.name))) or case.suite
    error_type = case.error_type if re.fullmatch(r"[\w.$]+", case.error_type) else None
    return Trace(error_type, case.trace.strip() or case.message).failure(name, None, case.file)
