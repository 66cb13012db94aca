"""A failure in a JUnit report that pytest wrote."""

import posixpath
import re

from fixit.core.checks import Failure
from fixit.languages.logs.format import ReportedCase
from fixit.languages.logs.text import (
    first,
)
from fixit.languages.python.logs.pytest_ids import failure_of
from fixit.languages.python.logs.pytest_traceback import error_type_of, read_entry


def read_case(case: ReportedCase) -> Failure | None:
    marked = first(r"( *)E ", case.trace)
    if case.suite != "pytest" and not (marked and ".py:" in case.trace):
        return None
    # Some tools indent a report's text when they merge it with others.
    trace = read_entry(re.sub(r"\n +", "\n", case.trace) if marked and marked[1] else case.trace)
    error_type = trace.error_type or error_type_of(case.message)
    return failure_of(_reported_id(case), trace._replace(error_type=error_type))


def _reported_id(case: ReportedCase) -> str:
    """A report joins folders, module and classes with dots. Only classes have capitals."""
    if not case.classname and case.message != "collection failure":
        return case.name
    names = (case.classname or case.name).split(".")
    depth = max((n for n, name in enumerate(names, 1) if not name[:1].isupper()), default=1)
    file = posixpath.join(*names[:depth]) + ".py"
    return "::".join([file, *names[depth:], case.name]) if case.classname else file
