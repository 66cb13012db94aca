"""From a red build to ranked suspects, and the text that a model needs to repair it."""

from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.findings import Evidence, Suspect
from fixit.core.trees import Tree
from fixit.evidence.clues import Clues
from fixit.evidence.context import write_context, write_update
from fixit.evidence.dependencies import investigate
from fixit.evidence.ranking import rank
from fixit.evidence.scene import Scene
from fixit.evidence.spectrum import numbers
from fixit.languages.grammar import Definition
from fixit.languages.packaging import Probe
from fixit.symbols.graph import Graph
from fixit.symbols.index import SymbolIndex

__all__ = ["Clues", "gather", "retell"]

BUDGET = 7000  # tokens; reached only when suspicion is spread over long functions
_SUSPECTS = 15
_LINES = 60  # of each suspect


def gather(
    index: SymbolIndex,
    tree: Tree,
    clues: Clues,
    budget: int | None = None,
    probe: Probe | None = None,
) -> Evidence:
    """The same clues always give the same evidence. Its context never passes `budget` tokens."""
    scene = Scene(Graph(index, tree), clues)
    ranked = rank(scene)[:_SUSPECTS]
    suspects = tuple(_suspect(scene, d, odds, why) for d, odds, why, _ in ranked)
    budget = BUDGET if budget is None else budget
    return Evidence(suspects, write_context(scene, ranked, investigate(scene, probe), budget))


def retell(
    index: SymbolIndex, tree: Tree, failures: Sequence[Failure], known: str, probe: Probe
) -> str:
    """How tests fail on a patched tree, for a reader who has seen the `known` text."""
    scene = Scene(Graph(index, tree), Clues(failures))
    return write_update(scene, investigate(scene, probe), known)


def _suspect(scene: Scene, definition: Definition, odds: float, why: str) -> Suspect:
    ran = scene.ran(definition) or scene.failed_lines(definition)
    idle = bool(scene.spectrum.failing and not ran)
    place = definition.path, definition.name, definition.first_line
    return Suspect(*place, why, _suspicious_lines(scene, definition), round(odds, 5), idle)


def _suspicious_lines(scene: Scene, definition: Definition) -> tuple[int, ...]:
    """Where it failed, and then by coverage. If it is not known to have run, all of its body."""
    ran = scene.ran(definition)
    covered = [line for band in scene.bands(definition) for line in numbers(band.lines & ran)]
    body = range(definition.body_line, definition.last_line + 1)
    return tuple(dict.fromkeys([*scene.failed_lines(definition), *(covered or body)]))[:_LINES]
