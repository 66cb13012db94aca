"""Runs what is not the tests: a model's script, or one of the project's tools."""

from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.command import Command
from fixit.core.events import Executed, Probed
from fixit.core.trees import Tree
from fixit.repair.bench import Bench, step_key
from fixit.repair.written import work_of

_PROBE_SECONDS = 30
_PROBE_OUTPUT = 4000
_TOOL_SECONDS = 900


def probe(bench: Bench, tree: Tree, failures: Sequence[Failure], code: str) -> str:
    """The script is in the language of the failures."""
    like = next(filter(None, (failure.file for failure in failures)), "")

    def run() -> Probed:
        with bench.pool.any(with_grants=False) as sandbox:
            done = bench.runner.probe(sandbox, tree, code, _PROBE_SECONDS, like)
        limit = f"[stopped by the {done.stopped_by} limit]" if done.stopped_by else ""
        ending = limit or (f"[exit status {done.exit_status}]" if done.exit_status else "")
        return Probed(code, done.output[-_PROBE_OUTPUT:] + ending)

    return bench.journal.step(step_key("probe", tree.id, code), run).output


def execute(bench: Bench, command: Command, tree: Tree) -> tuple[Executed, Tree]:
    """Run a tool that may write files. Returns also the tree that it leaves."""

    def run() -> Executed:
        with bench.pool.any() as sandbox:
            done = bench.runner.execute(sandbox, tree, command, _TOOL_SECONDS)
            left = tree.changed(work_of(sandbox, tree))
        output = done.output.replace(f"{sandbox.root}/", "")
        return Executed(str(command), done.exit_status, output, left.id)

    key = step_key("execute", tree.id, command.argv, command.directory)
    executed = bench.journal.step(key, run)
    return executed, tree.other(executed.tree)


def syntax_errors(bench: Bench, tree: Tree, paths: list[str]) -> dict[str, str]:
    with bench.pool.any() as sandbox:
        return bench.runner.syntax_errors(sandbox, tree, [p for p in paths if p in tree.entries])
