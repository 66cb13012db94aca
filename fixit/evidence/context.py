"""Decides what a model gets to read first: more when the ranking is unsure, less when it is not."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from fixit.evidence import account, excerpts, related, signals
from fixit.evidence.background import conventions, similar_passing_test
from fixit.evidence.cases import failing_case
from fixit.evidence.dependencies import Dependencies, affected
from fixit.evidence.excerpts import Excerpt, Size, line_range
from fixit.evidence.page import Page
from fixit.evidence.ranking import Ranked
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition
from fixit.symbols.index import is_test

# A suspect is shown if its odds of being the fault come to this much for each token it costs.
_WORTH = 1 / 120_000
_DISTRACTION = 150  # tokens added to each one's cost, or every getter would be worth showing
_UNLINKED = 0.2  # of its odds count, if all that speaks for a function is that it ran
_CHEAP = 60  # tokens; a constant this short is shown with any suspect that uses it
# Other code is added while the page is shorter than so many tokens.
_NEEDED, _USEFUL, _NICE = 4000, 1600, 1000
_IN_DETAIL = 3  # so many failures are told in full, and so many suspects explained

_LEADER, _SUSPECT = Size(lines=200, doc=10), Size(lines=150, doc=2)
_TEST, _OTHER_TEST, _HELPER = Size(lines=60, doc=10), Size(lines=25, doc=2), Size(lines=15, doc=2)
_FIXTURE_LINES = 25


class Lead(NamedTuple):
    """The failures that may have one cause, and their suspects."""

    scene: Scene
    ranked: Sequence[Ranked]


def write_context(whole: Scene, leads: Sequence[Lead], found: Dependencies, budget: int) -> str:
    page = Page(whole.graph, budget)
    most = max(_IN_DETAIL // len(leads), 1) if budget >= _NEEDED else 1
    for scene, _ in leads:
        _tell(page, scene, found, room=min(budget // 2, 1200) * 2 // (1 + len(leads)), most=most)
    if len(leads) > 1:
        page.say("These failures may have separate causes, so each has its own suspects. Fix all.")
    if whole.clues.breakage:
        page.say(account.breakage(whole.clues.breakage, min(budget, 2400)))
    if found.packages:
        page.say(account.dependencies(found))
    for scene, ranked in leads:
        for test in scene.tests[:1] + scene.polluters[:1]:
            role = "runs first" if test in scene.polluters else "the failing test"
            _show(page, scene, test.definition, _TEST, role, within=budget * 2 // 3)
        _show_suspects(page, scene, ranked[:1], start=1)
    for excerpt in chain(*(_needed(*lead, most) for lead in leads), affected(whole, found)):
        page.show(excerpt, within=min(_NEEDED, budget * 3 // 4))
    for place in range(1, max(len(lead.ranked) for lead in leads)):
        for scene, ranked in leads:
            _show_suspects(page, scene, ranked[place : place + 1], start=place + 1)
    for excerpt in chain(*(_useful(*lead) for lead in leads)):
        page.show(excerpt, within=_USEFUL)
    if page.tokens < _NICE and (passing := similar_passing_test(whole)):
        _show(page, whole, passing, _HELPER, "a similar test that passes")
    if rules := conventions(whole.graph):
        page.say(rules)
    return str(page)


def write_update(scene: Scene, found: Dependencies, known: str) -> str:
    """How tests fail after an edit, with the source of any that is not in the `known` text."""
    page = Page(scene.graph, _USEFUL)
    _tell(page, scene, found, room=600, most=_IN_DETAIL)
    for test in scene.tests[:2]:
        excerpt = excerpts.code(scene, test.definition, _OTHER_TEST)
        source = scene.graph.module(excerpt.path).lines
        if any(source[line - 1] not in known for line in excerpt.lines):
            page.show(excerpt)
    return str(page)


def _tell(page: Page, scene: Scene, found: Dependencies, room: int, most: int) -> None:
    """The first failure gets `room` characters, and the others less."""
    for position, alike in enumerate(scene.alike[:most]):
        page.say(account.failure(scene, alike, room // 3 if position else room, found))
    others = [failure for alike in scene.alike[most:] for failure in alike]
    if others and all(failure.is_outside_tests and failure.line for failure in others):
        page.say(account.findings(scene, others, room * 4))
    elif others:
        page.say(f"Also failing: {account.listed(others)}")


def _show_suspects(page: Page, scene: Scene, suspects: Sequence[Ranked], start: int) -> None:
    shown = [test.definition for test in scene.tests[:1]]
    for place, suspect in enumerate(suspects, start):
        if suspect.definition in shown:
            continue
        if place == 1:
            _show(page, scene, suspect.definition, _LEADER, _role(scene, suspect, place))
        elif not related.is_stub(scene, suspect.definition):
            _show_if_worth_it(page, scene, suspect, place)


def _show_if_worth_it(page: Page, scene: Scene, suspect: Ranked, place: int) -> None:
    excerpt = excerpts.code(scene, suspect.definition, _SUSPECT)
    odds = suspect.odds * (1 if suspect.linked else _UNLINKED)
    if odds < _WORTH * (page.cost(excerpt) + _DISTRACTION):
        return
    if place <= _IN_DETAIL:
        _show(page, scene, suspect.definition, _SUSPECT, _role(scene, suspect, place))
    elif not page.show(excerpt):
        return
    words = related.vocabulary if place <= _IN_DETAIL else related.constants
    for word in words(scene, suspect.definition):
        if word.path == excerpt.path and page.cost(word) <= _CHEAP:
            page.show(word, within=_NEEDED)


def _role(scene: Scene, suspect: Ranked, place: int) -> str:
    skipped = account.shorten(excerpts.not_run(scene, suspect.definition), 240)
    role = f"suspect {place}: {suspect.why}" + (f". Not run: {skipped}" if skipped else "")
    calls = account.calls(scene, suspect.definition, most=2 if place == 1 else 1)
    return "\n  ".join([role, *calls])


def _show(
    page: Page, scene: Scene, code: Definition, size: Size, role: str, within: int | None = None
) -> None:
    """Show as much of a definition as there is room for."""
    caption = f"{code.label} ({line_range(code.first_line, code.last_line)}), {role}"
    while size.lines >= 5:
        if page.show(excerpts.code(scene, code, size)._replace(caption=caption), within):
            return
        size = size._replace(lines=size.lines // 2)


def _needed(scene: Scene, ranked: Sequence[Ranked], told: int) -> Iterator[Excerpt]:
    """What the first suspect and the failures that were told cannot be understood without."""
    for failure in scene.examples[:told]:
        yield from failing_case(scene, failure)
        yield from related.declarations(scene, failure)
    for leader in (suspect.definition for suspect in ranked[:1]):
        yield from related.vocabulary(scene, leader)
        if signals.miscalled(scene, [leader]).get(leader):  # its signature may have to change
            sites = related.mentions(scene, [_called_as(leader)])
            yield from (site for site in sites if not is_test(site.path))
    for test in scene.tests[:1] + scene.polluters[:1]:
        yield from (excerpts.whole(scene, d, _FIXTURE_LINES) for d in scene.graph.fixtures(test))
    yield from (excerpts.code(scene, t.definition, _OTHER_TEST) for t in scene.tests[1:told])


def _useful(scene: Scene, ranked: Sequence[Ranked]) -> Iterator[Excerpt]:
    for leader in ranked[:1]:
        yield from related.types(scene, leader.definition)
        yield from related.callees(scene, leader.definition)
    for test in scene.tests[:1]:
        for helper in scene.used_by(test.definition):
            if is_test(helper) and not related.is_stub(scene, helper):
                yield excerpts.whole(scene, helper, _HELPER.lines)
        yield excerpts.imports(scene, test.definition)


def _called_as(function: Definition) -> str:
    """A constructor is called by the name of its class."""
    is_constructor = function.implicit and function.owner
    return function.owner.rpartition(".")[2] if is_constructor else function.short_name
