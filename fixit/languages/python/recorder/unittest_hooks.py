"""The recorder for unittest, and for runners that are built on it, such as Django's."""

from __future__ import annotations

import sys
import unittest
from collections.abc import Iterator
from typing import Any

from . import stall
from .failures import describe, watch_connections
from .orders import project_path, selection
from .records import Session, is_nested
from .tracing import tracer


def install() -> None:
    run: Any = unittest.TextTestRunner.run

    def recorded_run(runner: Any, suite: Any) -> Any:
        if is_nested():
            return run(runner, suite)
        suite = _in_one_process(suite)
        _keep_selected(suite)
        recorder, make_result = Recorder(suite), runner._makeResult
        runner.failfast = False
        runner._makeResult = lambda: recorder.listen_to(make_result())
        result = run(runner, unittest.TestSuite() if recorder.only_lists() else suite)
        recorder.end(result)
        return result

    unittest.TextTestRunner.run = recorded_run  # type: ignore[assignment,method-assign]
    _keep_import_errors(unittest.loader)


def _keep_import_errors(loader: Any) -> None:
    """The loader keeps only their text, and of a module that was named, only the last word."""
    make_stand_in = loader._make_failed_import_test

    def make_and_keep(name: str, suite_class: Any) -> Any:
        suite, message = make_stand_in(name, suite_class)
        module = sys._getframe(1).f_locals.get("module_name", name)
        for test in suite:
            test.fixit_unloaded = module, sys.exc_info()[1]
        return suite, message

    loader._make_failed_import_test = make_and_keep


def _in_one_process(suite: Any) -> Any:
    """Django's workers cannot be told what to run, and without tblib one failure ends them all."""
    if type(suite).__name__ == "ParallelTestSuite" and (selection() or "tblib" not in sys.modules):
        return unittest.TestSuite(suite.subsuites)
    return suite


def _tests(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for member in suite:
            yield from _tests(member)
    elif hasattr(suite, "id"):
        yield suite


def _keep_selected(suite: Any) -> None:
    # A suite that runs its members in a way of its own runs whole.
    if (wanted := selection()) and getattr(type(suite), "run", None) is unittest.TestSuite.run:
        chosen = [test for test in _tests(suite) if _is_unloaded(test) or test.id() in wanted]
        suite._tests = sorted(chosen, key=lambda test: wanted.place(test.id()))


def _is_unloaded(test: Any) -> bool:
    """unittest stands a failing test in for each module that it could not import."""
    return type(test).__name__ == "_FailedTest"


def _is_set_up(test: Any) -> bool:
    """A class's or a module's set-up or tear-down is reported as a test if it fails or skips."""
    return type(test).__name__ == "_ErrorHolder"


def _file_of(test: Any) -> str | None:
    return project_path(getattr(sys.modules.get(type(test).__module__), "__file__", None) or "<>")


class Recorder:
    def __init__(self, suite: Any) -> None:
        self._session = Session()
        self.only_lists = self._session.only_lists
        watch_connections()
        tests = [test for test in _tests(suite) if not _is_unloaded(test)]
        files = [path for path in set(map(_file_of, tests)) if path]
        self._session.write("found", ids=[test.id() for test in tests], files=files)

    def listen_to(self, result: Any) -> Any:
        listeners: dict[str, Any] = {
            "startTest": self._start,
            "stopTest": self._stop,
            "addSuccess": lambda test: self._finish(test, "passed"),
            "addSkip": lambda test, _reason: self._finish(test, "skipped"),
            "addExpectedFailure": lambda test, _error: self._finish(test, "skipped"),
            "addUnexpectedSuccess": lambda test: self._fail(test, AssertionError("it passed")),
            "addFailure": lambda test, error: self._fail(test, error[1]),
            "addError": lambda test, error: self._fail(test, error[1]),
            "addSubTest": lambda test, _sub, error: self._fail(test, error[1]) if error else None,
        }
        for name, listener in listeners.items():
            setattr(result, name, _preceded_by(listener, getattr(result, name)))
        return result

    def end(self, result: Any) -> None:
        if self._session.is_excused:
            result.failures, result.errors = [], []
        self._session.end(complete=not result.shouldStop, hooks=[])

    def _start(self, test: Any) -> None:
        if not _is_unloaded(test):
            self._session.write("started", id=test.id())
        stall.arm()
        if lines := tracer():
            lines.start()

    def _stop(self, test: Any) -> None:
        stall.disarm()
        if lines := tracer():
            self._session.write_lines(test.id(), lines.stop())

    def _finish(self, test: Any, status: str) -> None:
        if _is_set_up(test):
            self._session.write("skipped", prefix=_scope_of(test))
        else:
            check = getattr(test, "test_case", test).id()  # a subtest counts as its test
            self._session.write("result", id=check, status=status)

    def _fail(self, test: Any, error: BaseException) -> None:
        name, error = getattr(test, "fixit_unloaded", (getattr(test, "_testMethodName", ""), error))
        failure = describe(error, _file_of(test), name)
        if _is_unloaded(test):
            self._session.fail(failure, name=name, hides=f"{name}.")
        elif _is_set_up(test):
            self._session.fail(failure, name=test.id(), hides=_scope_of(test))
        else:
            self._session.fail(failure, name=test.id())


def _scope_of(holder: Any) -> str:
    """`setUpClass (tests.test_a.Case)` stands for the tests under `tests.test_a.Case.`."""
    return str(holder.id().partition("(")[2].rstrip(")")) + "."


def _preceded_by(listener: Any, method: Any) -> Any:
    def both(*arguments: Any) -> Any:
        listener(*arguments)
        return method(*arguments)

    return both
