"""Go's part in running a command."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from fixit.core.checks import Failure, Report
from fixit.core.command import Command
from fixit.core.coverage import Coverage, Footprint, Lines, span
from fixit.core.trees import Tree
from fixit.languages.folders import folders_with, is_under
from fixit.languages.go.logs.go_test import parents_of
from fixit.languages.go.modules import Modules
from fixit.languages.go.running.building import build_failures
from fixit.languages.go.running.lending import Installation, lend
from fixit.languages.go.running.results import Package
from fixit.languages.project import Project
from fixit.languages.running.footprints import coverage_of
from fixit.languages.running.harness import Harness
from fixit.languages.running.launches import (
    as_lines,
    failed_builds,
    install,
    read_launches,
    run_probe,
)
from fixit.languages.running.loan import Loan
from fixit.languages.running.masking import unmasked
from fixit.languages.running.orders import Orders, Selection
from fixit.languages.running.records import Session, runner_id
from fixit.sandbox.base import Completed, Sandbox

_SCRIPTS = {"go": "go.sh", "fixit-go": "launcher.sh"}
_ID = re.compile(r"([^:]+)::((?:Test|Example|Fuzz)\S*|\(tests\)|)")
_NOT_DOWNLOADED = re.compile(r"/cache/download(?:/(\S+)/@v)?\S*: read-only|by GOPROXY=off")
_BLOCK = re.compile(r"(?m)^(.+):(\d{1,7})\.\d+,(\d{1,7})\.\d+ ")


@dataclass(frozen=True)
class GoHarness(Harness):
    can_trace = True

    project: Project
    command: Command
    installation: Installation | None  # None when an image supplies it

    @cached_property
    def loan(self) -> Loan:
        return lend(self.project, self.command, self.installation)

    def attach(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> dict[str, str]:
        sandbox.put({f"go/{folder}/_": b"" for folder in ("builds", "tests", "traces")})
        sandbox.put(dict(_choices(orders.selection or Selection())))
        for folder, tests in _by_package(orders.excused).items():
            sandbox.put({f"go/excused/{folder}/_names": as_lines({*tests, *parents_of(tests)})})
        env = install(sandbox, orders, __package__, _SCRIPTS)
        # Go puts itself first on PATH for what it runs, so such a wrapper misses the shim.
        env["GOFLAGS"] = f"{self.loan.env.get('GOFLAGS', '')} -count=1 -exec=fixit-go".strip()
        if orders.trace and orders.selection:
            env["FIXIT_GO_COVER"] = ",".join(f"{module}/..." for module in Modules(tree).folders)
        return env | self._against_stale_c(tree, orders.cold)

    def sessions(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, completed: Completed
    ) -> list[Session]:
        sessions = [Session()] if orders.listing else []  # its tests are not listed
        builds = read_launches(sandbox, "go/builds")
        if failures := [f for each in builds for f in build_failures(each, tree, sandbox.root)]:
            unbuilt = Session.of_build({f.message: f for f in failures}.values())
            unbuilt.files = {f.file for f in failures if f.file and f.file.endswith("_test.go")}
            sessions.append(unbuilt)
        for launch in sorted(read_launches(sandbox, "go/tests"), key=lambda each: each["folder"]):
            sessions.append(Package(tree, sandbox.root, launch["folder"]).session(launch))
        return unmasked(sessions, completed, "go test", failed_builds(builds))

    def coverage(self, sandbox: Sandbox, tree: Tree, report: Report) -> Coverage:
        modules = Modules(tree)
        footprints = [
            (f"{launch['folder']}::{attempt.test}", _footprint(attempt.coverage, modules))
            for launch in read_launches(sandbox, "go/traces")
            for attempt in launch.attempts
            if attempt.coverage  # a panic leaves none
        ]
        return coverage_of(lambda tests: (f for f in footprints if f[0] in tests), report)

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        here = self.command.directory
        folder = next((f for f in folders_with(tree, "go.mod") if is_under(f, here)), here)
        argv = ["go", "run", "./fixit_probe"]
        return run_probe(sandbox, folder, "fixit_probe/main.go", code, argv, timeout)

    def missing_dependency(self, failure: Failure) -> str | None:
        missing = _NOT_DOWNLOADED.search(failure.message)
        return missing and (missing[1] or "a Go module")

    def _against_stale_c(self, tree: Tree, cold: bool) -> dict[str, str]:
        """Go's cache goes by content, but does not see a header outside the package's folder."""
        changed = tree.entries if cold else self.project.changed_in(tree)
        if not any(path.endswith((".h", ".hh", ".hpp", ".c", ".inc")) for path in changed):
            return {}
        flags = self.command.env.get("CGO_CPPFLAGS", "")
        return {"CGO_CPPFLAGS": f"{flags} -DFIXIT_TREE_{tree.id}".strip()}


def _by_package(checks: Iterable[str]) -> dict[str, list[str]]:
    tests: defaultdict[str, list[str]] = defaultdict(list)
    for check in checks:
        if (parts := _ID.fullmatch(runner_id(check))) and not re.search(r"^/|(^|/)\.\.", parts[1]):
            tests[parts[1]].append(parts[2])
    return tests


def _choices(selection: Selection) -> Iterator[tuple[str, bytes]]:
    """A subtest runs with its whole test, which may set things up for it. No pattern means all."""
    whole = _by_package(selection.prefixes)
    for folder, tests in (_by_package(selection.ids) | whole).items():
        functions = dict.fromkeys(re.escape(test.partition("/")[0]) for test in tests)
        pattern = "" if folder in whole else f"^({'|'.join(functions)})$"
        yield f"go/chosen/{folder}/_pattern", pattern.encode()
        alone = (f"{test} {_only(test)}" for test in tests if test)
        yield f"go/chosen/{folder}/_traced", as_lines(alone)


def _only(test: str) -> str:
    return "/".join(f"^{re.escape(level)}$" for level in test.split("/"))


def _footprint(profile: str, modules: Modules) -> Footprint:
    by_name: defaultdict[str, Lines] = defaultdict(int)
    for name, start, end in _BLOCK.findall(profile):
        by_name[name] |= span(int(start), max(int(start), int(end)))
    return {path: lines for name, lines in by_name.items() if (path := modules.locate(name))}
