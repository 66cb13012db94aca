"""Makes sure that an edit to the suspect code would reach the tests, before a model is paid."""

from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.errors import FixitError
from fixit.core.findings import Evidence
from fixit.core.trees import Tree
from fixit.repair.bench import Bench, selecting
from fixit.symbols.index import is_test

_MOST_SUSPECTS = 3
_MOST_TESTS = 20


def require_reach(bench: Bench, tree: Tree, failures: Sequence[Failure], found: Evidence) -> None:
    """A suspect that the tests never load is only a bad guess. One with a stand-in is a trap."""
    files = [suspect.file for suspect in found.suspects if not is_test(suspect.file)]
    seen = {frame.file for failure in failures for frame in failure.frames}
    seen.update(*bench.known_coverage(tree).failing.values())
    if not (unseen := sorted(set(files[:_MOST_SUSPECTS]) - seen)):
        return
    orders = bench.patience.orders(selecting(failures[:_MOST_TESTS]))
    with bench.pool.any() as sandbox:
        stand_ins = bench.runner.stand_ins(sandbox, tree, orders, unseen)
    for path, stand_in in stand_ins.items():
        raise FixitError(
            f"The tests load {stand_in} in the place of {path}, so no edit would reach them.",
            "Install this checkout in the tests' environment, in editable mode.",
        )
