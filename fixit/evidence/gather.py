"""From a red build to ranked suspects, and the text that a model needs to repair it."""

from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.core.findings import Evidence
from fixit.core.trees import Tree
from fixit.evidence.clues import Clues
from fixit.evidence.context import write_context, write_update
from fixit.evidence.dependencies import investigate
from fixit.evidence.leads import all_suspects, find_leads
from fixit.evidence.scene import Scene
from fixit.languages.packaging import Probe
from fixit.symbols.graph import Graph
from fixit.symbols.index import SymbolIndex

__all__ = ["Clues", "gather", "retell"]

BUDGET = 7000  # tokens; reached only when suspicion is spread over long functions


def gather(
    index: SymbolIndex,
    tree: Tree,
    clues: Clues,
    budget: int | None = None,
    probe: Probe | None = None,
) -> Evidence:
    """The same clues always give the same evidence. Its context never passes `budget` tokens."""
    whole = Scene(Graph(index, tree), clues)
    leads = find_leads(whole)
    budget = BUDGET if budget is None else budget
    context = write_context(whole, leads, investigate(whole, probe), budget)
    return Evidence(all_suspects(whole, leads), context)


def retell(
    index: SymbolIndex, tree: Tree, failures: Sequence[Failure], known: str, probe: Probe
) -> str:
    """How tests fail on a patched tree, for a reader who has seen the `known` text."""
    scene = Scene(Graph(index, tree), Clues(failures))
    return write_update(scene, investigate(scene, probe), known)
