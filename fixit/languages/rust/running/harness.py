"""Rust's part in running a command."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from fixit.core.checks import PROGRAM, Failure
from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.languages.folders import folders_with, text_of
from fixit.languages.project import Project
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
from fixit.languages.rust.running.building import build_failure
from fixit.languages.rust.running.doctests import DOC, doctest_choices, doctest_session
from fixit.languages.rust.running.lending import lend
from fixit.languages.rust.running.results import Program
from fixit.sandbox.base import Completed, Sandbox

_SCRIPTS = {"cargo": "cargo.sh", "rustdoc": "rustdoc.sh", "fixit-rust": "launcher.sh"}
_ID = re.compile(r"(?!/|.*\.\./)(.+?\.rs)::(.*)")
_NAMES_TARGETS = re.compile(r"--(lib|doc|all-targets|bins?|tests?|examples?|bench(es)?)\b")
_NOT_DOWNLOADED = re.compile(r"(?:failed to download|no matching package named) `([\w-]+)")
# Cargo copies programs up from deps/ and never removes them, and tests keep files in tmp/.
_CLEAR = (
    'for t; do [ ! -d "$t" ] || { rm -rf "$t/tmp"; find "$t" -maxdepth 2 -type f -delete; }; done'
)


@dataclass(frozen=True)
class RustHarness(Harness):
    project: Project
    command: Command
    cargo: Path | None  # None when an image supplies it

    @cached_property
    def loan(self) -> Loan:
        return lend(self.project, self.command, self.cargo)

    def attach(self, sandbox: Sandbox, tree: Tree, orders: Orders) -> dict[str, str]:
        if orders.cold:
            targets = [f"./{folder}/target" for folder in folders_with(tree, "Cargo.toml")]
            sandbox.run(["sh", "-c", _CLEAR, "sh", *targets], timeout=orders.timeout)
        selection = orders.selection or Selection()
        sandbox.put({f"rust/{folder}/_": b"" for folder in ("builds", "tests", "docs")})
        sandbox.put(dict(_lists("rust/chosen", selection.ids)))
        sandbox.put(dict(_lists("rust/excused", orders.excused)))
        sandbox.put(dict(doctest_choices(tree, map(runner_id, selection.ids))))
        return install(sandbox, orders, __package__, _SCRIPTS) | {
            # It is in the hash of the project's own crates alone, so the proof builds those anew.
            "CARGO_INCREMENTAL": "0" if orders.cold else "1",
            "FIXIT_CARGO_TARGETS": " ".join(self._targets(tree, selection)),
            "NEXTEST_RETRIES": "0",
            **({"NEXTEST_NO_TESTS": "pass"} if orders.selection else {}),
        }

    def sessions(
        self, sandbox: Sandbox, tree: Tree, orders: Orders, completed: Completed
    ) -> list[Session]:
        sessions = [Session()] if orders.listing else []  # its tests are not listed
        for launch in (builds := read_launches(sandbox, "rust/builds")):
            if failure := build_failure(launch, tree, sandbox.root):
                sessions.append(Session.of_build([failure]))
        for launch in read_launches(sandbox, "rust/tests"):
            sessions.append(Program(tree, sandbox.root, launch).session())
        for launch in read_launches(sandbox, "rust/docs"):
            sessions.append(doctest_session(launch, sandbox.root))
        return unmasked(sessions, completed, "cargo", failed_builds(builds))

    def probe(self, sandbox: Sandbox, tree: Tree, code: str, timeout: float) -> Completed:
        """As an example of the library that it names, or else of the first."""
        libraries = [f for f in folders_with(tree, "Cargo.toml") if text_of(tree, f, "src/lib.rs")]
        named = (f for f in libraries if f"{posixpath.basename(f).replace('-', '_')}::" in code)
        folder = next(chain(named, libraries), self.command.directory)
        argv = ["cargo", "run", "--quiet", "--example", "fixit_probe"]
        return run_probe(sandbox, folder, "examples/fixit_probe.rs", code, argv, timeout)

    def missing_dependency(self, failure: Failure) -> str | None:
        """A name that a lock file lacks may be a slip in Cargo.toml."""
        if not (missing := _NOT_DOWNLOADED.search(failure.message)):
            return None
        tree = self.project.tree
        locks = [text_of(tree, folder, "Cargo.lock") for folder in folders_with(tree, "Cargo.lock")]
        return missing[1] if not locks or any(f'"{missing[1]}"' in lock for lock in locks) else None

    def _targets(self, tree: Tree, selection: Selection) -> list[str]:
        """Options that keep Cargo from building other tests, where those are sure to be valid."""
        if self.command.argv[:2] != ("cargo", "test") or _NAMES_TARGETS.search(str(self.command)):
            return []
        if selection.ids and all(DOC in check for check in selection.ids):
            return ["--doc"]
        options = {
            _option(tree, check) for check in selection.ids if _ID.match(check) or DOC in check
        }
        return [] if "" in options else sorted(options)


def _option(tree: Tree, check: str) -> str:
    """The one that builds this test's target, or "" if its path does not tell."""
    usual = re.match(r"(.*/|)(?:src/(lib|main)|tests/([\w-]+))\.rs::(?!doc::)", check)
    if not (usual and (manifest := text_of(tree, usual[1] or ".", "Cargo.toml"))):
        return ""
    if usual[2]:
        return "--lib" if usual[2] == "lib" else "--bins"
    return "" if f"tests/{usual[3]}.rs" in manifest else f"--test={usual[3]}"  # it may be renamed


def _lists(folder: str, checks: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """A file for each target, with the names of its tests. An empty one stands for all."""
    tests: defaultdict[str, list[str]] = defaultdict(list)
    for check in checks:
        if DOC not in check and (parts := _ID.fullmatch(runner_id(check))):
            tests[parts[1]].append(parts[2])
    for target, names in tests.items():
        yield posixpath.join(folder, target), as_lines([] if PROGRAM in names else names)
