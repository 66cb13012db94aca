"""The recorder for pytest 6 and newer. PYTEST_DONT_REWRITE

Details travel as attributes of pytest's reports, so they reach the main process under xdist too.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.assertion import rewrite

from . import stall, warm
from .failures import describe, shorten, watch_connections
from .orders import ORDERS, ROOT, project_path, selection
from .records import Session, defined_in_project, is_nested
from .tracing import paused, tracer

# Options that hide tests, or that would judge a few tests as if they were the whole suite.
_HIDING = {"maxfail": 0, "lf": False, "stepwise": False, "stepwise_skip": False, "usepdb": False}
_LONGER_EXPLANATIONS = {"truncation_limit_lines": 40, "truncation_limit_chars": 2500}
_WHOLE_SUITE_ONLY = {"numprocesses": 0, "dist": "no", "cov_fail_under": 0, "tbstyle": "no"}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    _list_in_pytest_plugins(listed=False)
    is_worker = "PYTEST_XDIST_WORKER" in os.environ and "PYTEST_CURRENT_TEST" not in os.environ
    inside = f"{early_config.invocation_params.dir}/".startswith(ROOT + "/")
    recorder = None
    if inside and not is_nested():
        warm.serve()
    if inside and (is_worker or not is_nested()):
        early_config.pluginmanager.register(Observer(early_config))
        if not is_worker:
            recorder = Recorder(early_config)
            early_config.pluginmanager.register(recorder)
        if selection():
            early_config.known_args_namespace.cov_source = []  # pytest-cov starts in this hook
    outcome = yield
    if recorder and outcome.excinfo:
        recorder.failed_to_start(outcome.excinfo[1])


def _list_in_pytest_plugins(listed: bool) -> None:
    """A pytest that a test starts may be unable to import this module, so it is not told to."""
    others = [p for p in os.environ.pop("PYTEST_PLUGINS", "").split(",") if p not in ("", __name__)]
    if listed or others:
        os.environ["PYTEST_PLUGINS"] = ",".join([__name__] * listed + others)


def _check_id(config: Any, node_id: str) -> str:
    """pytest's ids start at its rootdir. fixit's start at the repository's root."""
    path, separator, rest = node_id.partition("::")
    return (project_path(os.path.join(str(config.rootdir), path)) or path) + separator + rest


def _original(error: BaseException) -> BaseException:
    wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
    return (error.__cause__ or error.__context__ or error) if wrapper else error


def _wrong_example(error: Any) -> str:
    """pytest's account of a doctest starts with the docstring, and not with what went wrong."""
    if not (hasattr(error, "example") and hasattr(error, "got")):
        return ""
    source, got, wanted = (
        " ".join(t.split()) for t in (error.example.source, error.got, error.example.want)
    )
    return f"{source} gave {got or 'nothing'}, not {wanted or 'nothing'}\n"


class Observer:
    """Runs wherever the tests do: chooses them, and notes what each one did."""

    def __init__(self, config: Any) -> None:
        self._config = config
        watch_connections()
        # A failed `assert` prints its operands with this, and no hook surrounds it.
        if hasattr(rewrite, "_saferepr"):
            rewrite._saferepr = paused()(rewrite._saferepr)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        vars(config.option).update(_HIDING, continue_on_collection_errors=True)
        if selection():
            vars(config.option).update(_WHOLE_SUITE_ONLY, maxfail=int(ORDERS["stop_early"]))
        getattr(config, "_inicache", {}).update(_LONGER_EXPLANATIONS)
        yield

    def _is_unwanted(self, path: Any) -> bool | None:
        relative, wanted = project_path(str(path)), selection()
        if wanted is None or relative is None or relative.endswith("__init__.py"):
            return None
        return None if wanted.reaches_into(relative) else True

    if hasattr(pytest, "version_tuple"):  # new in pytest 7, which renamed the argument

        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            return self._is_unwanted(collection_path)

    else:

        def pytest_ignore_collect(self, path: Any) -> bool | None:  # type: ignore[misc]
            return self._is_unwanted(path)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, Any, None]:
        yield
        if wanted := selection():
            checks = {item: _check_id(self._config, item.nodeid) for item in items}
            chosen = [item for item in items if checks[item] in wanted]
            items[:] = sorted(chosen, key=lambda item: wanted.place(checks[item]))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, None]:
        if lines := tracer():
            lines.start()
        stall.arm()
        yield
        stall.disarm()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        with paused():
            report = (yield).get_result()
        if report.failed and call.excinfo:
            name = getattr(item, "originalname", None) or item.name
            captured = f"{report.caplog}\n{report.capstderr}"
            report.fixit_failure = describe(call.excinfo.value, self._file(item), name, captured)
            # These exceptions say nothing by themselves.
            is_doctest = type(item).__name__ == "DoctestItem"
            if is_doctest or call.excinfo.typename == "FixtureLookupError":
                told = _wrong_example(call.excinfo.value) + report.longreprtext
                report.fixit_failure["message"] = shorten(told)
        if call.when == "teardown" and (lines := tracer()):
            report.fixit_lines = lines.stop()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_assertrepr_compare(self) -> Generator[None, Any, None]:
        with paused():
            yield

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect":
            report.fixit_failure = describe(_original(call.excinfo.value), self._file(node))

    def _file(self, node: Any) -> str:
        return _check_id(self._config, node.nodeid).partition("::")[0]


class Recorder:
    """Runs in the main process, and writes the records."""

    def __init__(self, config: Any) -> None:
        self._config = config
        self._session = Session()
        self._exit_status: int | None = None

    def failed_to_start(self, error: BaseException) -> None:
        conftest = project_path(str(getattr(error, "path", "<none>")))
        if conftest:
            failure = describe(_original(error), conftest)
            folder = conftest[: conftest.rfind("/") + 1]
            self._session.fail(failure, name=conftest, hides=folder)
        self._session.end(complete=False, hooks=[])

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            check = _check_id(self._config, report.nodeid) or "."
            is_folder = os.path.isdir(os.path.join(ROOT, check))
            hides = "" if check == "." else check + ("/" if is_folder else "::")
            self._session.fail(self._failure(report), name=check, hides=hides)

    def pytest_collection_finish(self, session: Any) -> None:
        self.pytest_xdist_node_collection_finished([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        checks = [_check_id(self._config, node_id) for node_id in ids]
        self._session.write("found", ids=checks, files=list({c.partition("::")[0] for c in checks}))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool | None:
        return self._session.only_lists() or None

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._session.write("started", id=_check_id(self._config, nodeid))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        check = _check_id(self._config, report.nodeid)
        if report.failed:
            self._session.fail(self._failure(report), name=check)
        elif report.skipped or (report.passed and report.when == "call"):
            self._session.write("result", id=check, status=report.outcome)
        if lines := vars(report).pop("fixit_lines", None):
            self._session.write_lines(check, lines)

    def _failure(self, report: Any) -> dict[str, Any]:
        """A strict xfail that passes, and a crashed worker, fail with no exception."""
        file = _check_id(self._config, report.nodeid).partition("::")[0]
        described: dict[str, Any] | None = vars(report).pop("fixit_failure", None)
        return described or {"file": file, "message": shorten(report.longreprtext)}

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        # A wrapper with several sessions must go on past one that holds no chosen test.
        if selection() and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK
        if session.exitstatus == pytest.ExitCode.TESTS_FAILED and self._session.is_excused:
            session.exitstatus = pytest.ExitCode.OK
        self._exit_status = session.exitstatus
        if selection():  # pytest's last collections can take as long as a few tests
            gc.freeze()

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        hooks = [
            f"{path} implements {name}"
            for name, caller in vars(self._config.hook).items()
            for hook in getattr(caller, "get_hookimpls", list)()
            if (path := defined_in_project(hook.function))
        ]
        cut_short = (None, pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR)
        self._session.end(self._exit_status not in cut_short, hooks)
        _list_in_pytest_plugins(listed=True)
        warm.finish(self._exit_status)
