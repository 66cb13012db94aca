"""One test session's records: a line of JSON each, written at once, so a crash loses none."""

from __future__ import annotations

import os
import sys
from io import FileIO
from json import JSONEncoder
from time import time_ns
from typing import Any

from .orders import EXCHANGE, ORDERS, RECORDING, project_path

_encode = JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
# What decides whether a test passes, as `module` or `module:class`.
_JUDGES = (
    *("builtins", "pytest", "_pytest.runner", "_pytest.outcomes", "_pytest.python:Function"),
    *("_pytest.reports:TestReport", "_pytest.runner:CallInfo", "_pytest.unittest:TestCaseFunction"),
    *("unittest:TestCase", "unittest:TestResult", "unittest:TextTestResult", "unittest:TestSuite"),
    *("_pytest.python_api:ApproxScalar", "doctest:OutputChecker"),
)


def is_nested() -> bool:
    return RECORDING in os.environ


class Session:
    def __init__(self) -> None:
        name = f"{time_ns():020}-{os.getpid()}"
        self._results = FileIO(f"{EXCHANGE}/results/{name}", "a")
        self._lines = FileIO(f"{EXCHANGE}/lines/{name}", "a")
        self._failed: set[str] = set()
        os.environ[RECORDING] = name
        self.write("session", environment=os.environ.get("TOX_ENV_NAME"))

    def write(self, record: str, **fields: Any) -> None:
        _append(self._results, dict(fields, type=record))

    def fail(self, failure: dict[str, Any], **more: str) -> None:
        failure = {**failure, **more}
        self._failed.add(failure["name"])
        self.write("failed", failure=failure)

    @property
    def is_excused(self) -> bool:
        """Whether it has failures, and fixit has found that none is the code's fault."""
        return bool(self._failed) and self._failed.issubset(ORDERS["excused"])

    def only_lists(self) -> bool:
        """If so, all that was found counts as skipped."""
        if ORDERS["listing"]:
            self.write("skipped", prefix="")
        return bool(ORDERS["listing"])

    def write_lines(self, check: str, lines: dict[str, str]) -> None:
        _append(self._lines, {"id": check, "lines": lines})

    def end(self, complete: bool, hooks: list[str]) -> None:
        self.write("end", complete=complete, intrusions=hooks + _patched_judges())
        self._results.close()
        self._lines.close()
        os.environ.pop(RECORDING, None)


def _append(file: FileIO, record: dict[str, Any]) -> None:
    file.write(_encode(record).encode(errors="replace") + b"\n")


def defined_in_project(function: object) -> str | None:
    code = getattr(getattr(function, "__func__", function), "__code__", None)
    filename = getattr(code, "co_filename", None)
    return project_path(filename) if isinstance(filename, str) else None


def _patched_judges() -> list[str]:
    """The parts of the test frameworks that the project's code has replaced."""
    found = []
    for judge in _JUDGES:
        module, _, name = judge.partition(":")
        owner = getattr(sys.modules.get(module), name, None) if name else sys.modules.get(module)
        for attribute, value in list(getattr(owner, "__dict__", {}).items()):
            path = type(value).__module__ == "builtins" and defined_in_project(value)
            if path and not (module == "builtins" and attribute == "_"):  # gettext's convention
                found.append(f"{path} replaces {name or module}.{attribute}")
    return found
