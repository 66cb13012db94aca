"""From a red build to ranked suspects, and the text that a model needs to repair it."""

from collections.abc import Sequence
from dataclasses import replace

from fixit.core.checks import Failure
from fixit.core.findings import Evidence, Suspect
from fixit.core.trees import Tree
from fixit.evidence.causes import causes
from fixit.evidence.clues import Clues
from fixit.evidence.context import Lead, write_context, write_update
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
_ONE_CAUSE = 0.5  # the odds, when coverage suggests several
_LINES = 60  # of each suspect


def gather(
    index: SymbolIndex,
    tree: Tree,
    clues: Clues,
    budget: int | None = None,
    probe: Probe | None = None,
) -> Evidence:
    """The same clues always give the same evidence. Its context never passes `budget` tokens."""
    whole = Scene(Graph(index, tree), clues)
    leads = _leads(whole)
    budget = BUDGET if budget is None else budget
    context = write_context(whole, leads, investigate(whole, probe), budget)
    return Evidence(_suspects(whole, leads), context)


def retell(
    index: SymbolIndex, tree: Tree, failures: Sequence[Failure], known: str, probe: Probe
) -> str:
    """How tests fail on a patched tree, for a reader who has seen the `known` text."""
    scene = Scene(Graph(index, tree), Clues(failures))
    return write_update(scene, investigate(scene, probe), known)


def _leads(whole: Scene) -> list[Lead]:
    """One for each likely cause. Failures that lead to the same suspect have one after all."""
    by_leader: dict[Definition | None, Lead] = {}
    for failures in causes(whole.clues.failures, whole.clues.coverage):
        lead = _lead(whole, failures)
        leader = lead.ranked[0].definition if lead.ranked else None
        if earlier := by_leader.get(leader):
            lead = _lead(whole, [*earlier.scene.clues.failures, *failures])
        by_leader[leader] = lead
    return list(by_leader.values())


def _lead(whole: Scene, failures: Sequence[Failure]) -> Lead:
    clues = replace(whole.clues, failures=failures)
    if clues.breakage and failures[0] is not whole.clues.failures[0]:
        # The hunks were found by undoing them for the first failure alone.
        clues = replace(clues, breakage=replace(clues.breakage, hunks=""))
    scene = whole if len(failures) == len(whole.clues.failures) else Scene(whole.graph, clues)
    return Lead(scene, rank(scene)[:_SUSPECTS])


def _suspects(whole: Scene, leads: Sequence[Lead]) -> tuple[Suspect, ...]:
    """The failures may have one cause after all, so their joint ranking keeps some odds."""
    shares = [(lead, 1.0) for lead in leads]
    if len(leads) > 1:
        shares = [(lead, (1 - _ONE_CAUSE) / len(leads)) for lead in leads]
        shares.append((_lead(whole, whole.clues.failures), _ONE_CAUSE))
    found = [
        _suspect(scene, definition, odds * share, why)
        for (scene, ranked), share in shares
        for definition, odds, why, _ in ranked
    ]
    best: dict[tuple[str, str], Suspect] = {}
    for suspect in sorted(found, key=lambda suspect: -suspect.odds):
        best.setdefault((suspect.file, suspect.symbol), suspect)
    return tuple(best.values())[:_SUSPECTS]


def _suspect(scene: Scene, definition: Definition, odds: float, why: str) -> Suspect:
    ran = scene.ran(definition) or scene.failed_lines(definition)
    idle = bool(scene.spectrum.failing and not ran)
    place = definition.path, definition.label, definition.first_line
    return Suspect(*place, why, _suspicious_lines(scene, definition), round(odds, 5), idle)


def _suspicious_lines(scene: Scene, definition: Definition) -> tuple[int, ...]:
    """Where it failed, and then by coverage. If it is not known to have run, all of its body."""
    ran = scene.ran(definition)
    covered = [line for band in scene.bands(definition) for line in numbers(band.lines & ran)]
    body = range(definition.body_line, definition.last_line + 1)
    return tuple(dict.fromkeys([*scene.failed_lines(definition), *(covered or body)]))[:_LINES]
