"""Ranks the suspects for each cause that a group of failures may have, and then for the group."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fixit.core.checks import Failure
from fixit.core.findings import Suspect
from fixit.evidence.causes import causes
from fixit.evidence.ranking import Ranked, ordered, rank
from fixit.evidence.scene import Scene
from fixit.evidence.spectrum import numbers
from fixit.languages.grammar import Definition

_SUSPECTS = 15
_ONE_CAUSE = 0.5  # the odds, when coverage suggests several
_MOST_KINDS, _GUESSES = 6, 2
_STRAY = 0.1  # the odds that one kind of failure has a cause of its own
_LINES = 60  # of each suspect


class Lead(NamedTuple):
    """The failures that may have one cause, and their suspects."""

    scene: Scene
    ranked: Sequence[Ranked]

    @property
    def leaders(self) -> list[Definition]:
        """The first suspect, if there is any."""
        return [suspect.definition for suspect in self.ranked[:1]]


def find_leads(whole: Scene) -> list[Lead]:
    """One for each likely cause. Failures that lead to the same suspect have one after all."""
    by_leader: dict[Definition | None, Lead] = {}
    for failures in causes(whole.clues.failures, whole.clues.coverage):
        lead = _lead(whole, failures)
        leader = lead.ranked[0].definition if lead.ranked else None
        if earlier := by_leader.get(leader):
            lead = _lead(whole, [*earlier.scene.clues.failures, *failures])
        by_leader[leader] = lead
    return [_with_strays(whole, lead) for lead in by_leader.values()]


def _with_strays(whole: Scene, lead: Lead) -> Lead:
    """Coverage does not tell all causes apart, so each kind of failure adds its own guesses."""
    kinds = lead.scene.alike[:_MOST_KINDS] if lead.scene.alike[1:] and whole.executed else ()
    guesses = (guess for failures in kinds for guess in _lead(whole, failures).ranked[:_GUESSES])
    strays = [guess._replace(odds=guess.odds * _STRAY, linked=True) for guess in guesses]
    return lead._replace(ranked=ordered([*lead.ranked, *strays])[:_SUSPECTS])


def _lead(whole: Scene, failures: Sequence[Failure]) -> Lead:
    clues = replace(whole.clues, failures=failures)
    if clues.breakage and failures[0] is not whole.clues.failures[0]:
        # The hunks were found by undoing them for the first failure alone.
        clues = replace(clues, breakage=replace(clues.breakage, hunks=""))
    scene = whole if len(failures) == len(whole.clues.failures) else Scene(whole.graph, clues)
    return Lead(scene, rank(scene)[:_SUSPECTS])


def all_suspects(whole: Scene, leads: Sequence[Lead]) -> tuple[Suspect, ...]:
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
