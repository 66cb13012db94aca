"""`init`: adds fixit's step to the job that runs the tests."""

import json
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distribution

from yaml import Node

from fixit.app.ci import JobTests, tests_in_ci
from fixit.app.project import open_repository
from fixit.core.errors import UsageError
from fixit.core.files import write_atomically
from fixit.github.workflow_text import Workflow, entries, is_block, items, text_of
from fixit.workspace.location import Location

_UNKNOWN_ACTION = "OWNER/fixit@main"
_GRANTS = {"contents": "write", "pull-requests": "write"}
_KEYS = {name: f"${{{{ secrets.{name} }}}}" for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")}
_BY_HAND = "Add the step by hand, as docs/github.md shows."


def add_to_workflow(location: Location, action: str | None, report_only: bool) -> list[str]:
    """What was done, and what is left for the user to do."""
    with open_repository(location) as repository:
        found = tests_in_ci(repository.project(repository.snapshot()), location.directory, None)
    if not found:
        raise UsageError("No GitHub workflow here runs tests that fixit knows on Linux.", _BY_HAND)
    name, _, file = found[0].job.name.removesuffix(")").partition(" (")
    path = location.root / ".github/workflows" / file
    job = _Job(Workflow(path.read_bytes().decode()), name, found[0])
    if any(
        "fixit" in text_of(entries(step).get(key)) for step in job.steps for key in ("uses", "name")
    ):
        return [f"The job {name} in {file} already has fixit's step."]
    uses = action or _own_address()
    write_atomically(
        path, job.edited(uses, report_only).text.encode(), stat.S_IMODE(path.stat().st_mode)
    )
    return [f"Added fixit to the job {name} in {file}.", *job.advice(uses, report_only)]


def _own_address() -> str:
    """Known when fixit was installed from GitHub."""
    source = json.loads(distribution("fixit-ci").read_text("direct_url.json") or "{}")
    named = re.search(r"github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", source.get("url", ""))
    commit = source.get("vcs_info", {}).get("commit_id")
    return f"{named[1]}@{commit}" if named and commit else _UNKNOWN_ACTION


@dataclass(frozen=True)
class _Job:
    workflow: Workflow
    name: str
    test: JobTests

    @property
    def steps(self) -> list[Node]:
        return items(self._node("steps"))

    def edited(self, uses: str, report_only: bool) -> Workflow:
        """Each edit moves the lines below it, so the next one finds its place anew."""
        at = ("jobs", self.name, "steps", self._position)
        step_id = text_of(entries(self._step).get("id"))
        step = self._fixit_step(uses, step_id or "fixit-tests", report_only)
        workflow = self.workflow.with_step(self._step, step)
        if not step_id:
            workflow = workflow.with_key(_block(workflow, *at), "id", "fixit-tests")
        if self._node("strategy", "matrix"):
            strategy = _block(workflow, "jobs", self.name, "strategy")
            workflow = workflow.with_key(strategy, "fail-fast", False, before="matrix")
        return workflow if report_only else self._with_grants(workflow)

    def advice(self, uses: str, report_only: bool) -> Iterator[str]:
        if uses == _UNKNOWN_ACTION:
            yield f"Replace {uses} with the repository that holds your copy of fixit."
        yield "Add ANTHROPIC_API_KEY or OPENAI_API_KEY to the repository's Actions secrets."
        if not report_only:
            yield (
                "The job may now write contents and pull requests, and has only the permissions"
                ' that it names. Turn on "Allow GitHub Actions to create and approve pull'
                ' requests" under Settings > Actions > General.'
            )
        if self._node("strategy", "matrix"):
            yield "fail-fast is now off, or one red job would cancel the one that is repairing."
        if self._node("container"):
            yield "No sandbox starts inside a job's container. See `sandbox` in docs/github.md."
        if secret := [name for name, value in self._variables.items() if _is_secret(value)]:
            yield f"The sandbox gets no secrets. If the tests need {secret[0]}, add it to pass-env."

    def _fixit_step(self, uses: str, step_id: str, report_only: bool) -> dict[str, object]:
        own, command = entries(self._step), self.test.step.command
        script, env = text_of(own.get("run")).strip(), entries(own.get("env"))
        is_all_of_it = not re.search(r"[\n|&;]", re.sub(r"\$\{\{.*?\}\}", "", script))
        # In fixit's step those three hold the real keys, even if the tests had dummies.
        plain = [name for name, value in self._variables.items() if not _is_secret(value)]
        inputs = {
            "mode": "report" if report_only else "",
            "command": script if is_all_of_it else str(command),
            "working-directory": "" if command.directory == "." else command.directory,
            "pass-env": ",".join(name for name in plain if name not in (*_KEYS, "GITHUB_TOKEN")),
            "ports": ",".join(self._ports()),
        }
        return {
            "name": "Repair with fixit",
            "if": f"failure() && steps.{step_id}.outcome == 'failure'",
            "uses": uses,
            "timeout-minutes": 20,
            "with": {name: value for name, value in inputs.items() if value},
            "env": {k: text_of(v) for k, v in env.items() if not _is_secret(v)} | _KEYS,
        }

    def _with_grants(self, workflow: Workflow) -> Workflow:
        at = ("jobs", self.name)
        if is_block(self._node("permissions")):
            for name, level in _GRANTS.items():
                workflow = workflow.with_key(_block(workflow, *at, "permissions"), name, level)
            return workflow
        # A job's permissions replace the workflow's, so those are carried over.
        old = self._node("permissions") or self.workflow.node("permissions")
        if text_of(old) == "write-all":
            return workflow
        grants = {name: text_of(level) for name, level in entries(old).items()} | _GRANTS
        return workflow.with_key(_block(workflow, *at), "permissions", grants, before="steps")

    def _ports(self) -> Iterator[str]:
        for name, service in entries(self._node("services")).items():
            for port in map(text_of, items(entries(service).get("ports"))):
                *host, inner = port.partition("/")[0].split(":")
                yield host[-1] if host else f"${{{{ job.services.{name}.ports['{inner}'] }}}}"

    @property
    def _variables(self) -> dict[str, Node]:
        tables = (self.workflow.node("env"), self._node("env"), entries(self._step).get("env"))
        return {name: value for table in tables for name, value in entries(table).items()}

    @property
    def _position(self) -> int:
        """Of the step whose script is most like the test command."""
        words = set(self.test.step.command.words)
        scripts = [set(text_of(entries(step).get("run")).split()) for step in self.steps]
        likeness = [(len(words & each), "install" not in each) for each in scripts]
        return likeness.index(max(likeness))

    @property
    def _step(self) -> Node:
        _block(self.workflow, "jobs", self.name, "steps")
        return _block(self.workflow, "jobs", self.name, "steps", self._position)

    def _node(self, *path: str) -> Node | None:
        return self.workflow.node("jobs", self.name, *path)


def _is_secret(value: Node) -> bool:
    return bool(re.search(r"\bsecrets\b|github\.token|outputs\.[\w-]*token", text_of(value)))


def _block(workflow: Workflow, *path: str | int) -> Node:
    if not (node := workflow.node(*path)) or not is_block(node):
        raise UsageError(f"{'.'.join(map(str, path))} is not written as a block.", _BY_HAND)
    return node
