"""Decides what a model gets to read first: more when the ranking is unsure, less when it is not."""

from collections.abc import Iterator, Sequence
from itertools import chain, product

from fixit.evidence import account, excerpts, related, signals
from fixit.evidence.background import conventions, similar_passing_test
from fixit.evidence.cases import case_files, failing_case
from fixit.evidence.dependencies import Dependencies, affected
from fixit.evidence.excerpts import Excerpt, Size
from fixit.evidence.leads import Lead
from fixit.evidence.leftovers import leftovers
from fixit.evidence.page import Page
from fixit.evidence.ranking import Ranked
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition
from fixit.symbols.index import is_test

# A suspect is shown if its odds of being the fault come to this much for each token it costs.
_WORTH = 1 / 80_000
_DISTRACTION = 150  # tokens added to each one's cost, or every getter would be worth showing
_UNLINKED = 0.2  # of its odds count, if all that speaks for a function is that it ran
_CHEAP = 60  # tokens; a constant this short is shown with any suspect that uses it
# The tokens that each kind of other code may add, for each cause.
_NEEDED, _OTHER_TESTS, _AROUND, _USEFUL = 1200, 800, 500, 350
_SHORT_CONSTRUCTOR = 150  # tokens
_SHORT = 1600  # tokens; what is merely useful is added only up to here
_ROOMY = 4000  # with a smaller budget, only one failure is told
_UPDATE = 1600  # tokens, to tell how tests fail after an edit
_TOLD, _EXPLAINED = 3, 3  # so many failures are told in full, and so many suspects explained

_LEADER, _SUSPECT = Size(lines=200, doc=10), Size(lines=150, doc=2)
_TEST, _OTHER_TEST, _HELPER = Size(lines=60, doc=10), Size(lines=25, doc=2), Size(lines=15, doc=2)
_FIXTURE_LINES = 25


def write_context(whole: Scene, leads: Sequence[Lead], found: Dependencies, budget: int) -> str:
    """In order of worth, since whatever no longer fits is left out."""
    page = Page(whole.graph, budget)
    _tell_all(page, whole, leads, found)
    for lead in leads:
        _show_core(page, lead)
    for lead in leads:
        page.show_some(_needed(lead), min(_NEEDED, budget // 4))
    page.show_some(affected(whole, found), budget // 2)
    _show_rivals(page, leads, range(1, _EXPLAINED))
    page.show_some(chain(*(_other_tests(lead.scene) for lead in leads)), _OTHER_TESTS * len(leads))
    for lead in leads:
        page.show_some(_around(lead), _AROUND)
    _show_rivals(page, leads, range(_EXPLAINED, max(len(lead.ranked) for lead in leads)))
    page.show_some(chain(*map(_useful, leads)), min(_USEFUL, _SHORT - page.tokens))
    if rules := conventions(whole.graph):
        page.say(rules)
    return str(page)


def write_update(scene: Scene, found: Dependencies, known: str) -> str:
    """How tests fail after an edit, with the source of any that is not in the `known` text."""
    page = Page(scene.graph, _UPDATE)
    _tell(page, scene, found, room=600, most=_TOLD)
    for test in scene.tests[:2]:
        excerpt = excerpts.code(scene, test.definition, _OTHER_TEST)
        source = scene.graph.module(excerpt.path).lines
        if any(source[line - 1] not in known for line in excerpt.lines):
            page.show(excerpt)
    return str(page)


def _tell_all(page: Page, whole: Scene, leads: Sequence[Lead], found: Dependencies) -> None:
    room = min(page.budget // 2, 1200)
    most = max(_TOLD // len(leads), 1) if page.budget >= _ROOMY else 1
    for lead in leads:
        _tell(page, lead.scene, found, room * 2 // (1 + len(leads)), most)
    if len(leads) > 1:
        page.say("These failures may have separate causes, so each has its own suspects. Fix all.")
    if whole.clues.breakage:
        page.say(account.breakage(whole.clues.breakage, room * 2))
    if found.packages:
        page.say(account.dependencies(found))


def _tell(page: Page, scene: Scene, found: Dependencies, room: int, most: int) -> None:
    """The first failure gets `room` characters, and the others less."""
    for position, alike in enumerate(scene.alike[:most]):
        page.say(account.failure(scene, alike, room // 3 if position else room, found))
    others = [failure for alike in scene.alike[most:] for failure in alike]
    if others and all(failure.is_outside_tests and failure.line for failure in others):
        page.say(account.findings(scene, others, room * 4))
    elif others:
        page.say(account.others(scene, scene.alike[most:]))


def _show_core(page: Page, lead: Lead) -> None:
    """The failing test and the first suspect."""
    scene = lead.scene
    # After a change that was meant, the test itself may be what needs the edit.
    size = _LEADER if scene.clues.breakage else _TEST
    for test in scene.tests[:1] + scene.polluters[:1]:
        role = "runs first" if test in scene.polluters else "the failing test"
        _show(page, scene, test.definition, size, role, within=page.budget * 2 // 3)
    for suspect in lead.ranked[:1]:
        if not _is_first_test(scene, suspect):
            _show(page, scene, suspect.definition, _LEADER, _role(scene, suspect, 1))


def _show_rivals(page: Page, leads: Sequence[Lead], places: range) -> None:
    """Each cause's second suspect, then each one's third, and so on."""
    for place, (scene, ranked) in product(places, leads):
        for suspect in ranked[place : place + 1]:
            if not (_is_first_test(scene, suspect) or related.is_stub(scene, suspect.definition)):
                _show_if_worth_it(page, scene, suspect, place + 1)


def _is_first_test(scene: Scene, suspect: Ranked) -> bool:
    return any(test.definition == suspect.definition for test in scene.tests[:1])


def _show_if_worth_it(page: Page, scene: Scene, suspect: Ranked, place: int) -> None:
    excerpt = excerpts.code(scene, suspect.definition, _SUSPECT)
    odds = suspect.odds * (1 if suspect.linked else _UNLINKED)
    if odds < _WORTH * (page.cost(excerpt) + _DISTRACTION):
        return
    if place <= _EXPLAINED:
        _show(page, scene, suspect.definition, _SUSPECT, _role(scene, suspect, place))
    elif not page.show(excerpt):
        return
    words = related.vocabulary if place <= _EXPLAINED else related.constants
    for word in words(scene, suspect.definition):
        if word.path == excerpt.path and page.cost(word) <= _CHEAP:
            page.show(word)
    if place <= _EXPLAINED:
        page.show_some(related.constructor(scene, suspect.definition), _SHORT_CONSTRUCTOR)


def _role(scene: Scene, suspect: Ranked, place: int) -> str:
    skipped = account.shorten(excerpts.not_run(scene, suspect.definition), 240)
    role = f"suspect {place}: {suspect.why}" + (f". Not run: {skipped}" if skipped else "")
    calls = account.calls(scene, suspect.definition, most=2 if place == 1 else 1)
    return "\n  ".join([role, *calls])


def _show(
    page: Page, scene: Scene, code: Definition, size: Size, role: str, within: int | None = None
) -> None:
    """Show as much of a definition as there is room for."""
    while size.lines >= 5:
        if page.show(excerpts.code(scene, code, size)._replace(caption=(code, role)), within):
            return
        size = size._replace(lines=size.lines // 2)


def _needed(lead: Lead) -> Iterator[Excerpt]:
    """What the first suspect and the first failures cannot be understood without."""
    scene = lead.scene
    for leader in lead.leaders:
        if signals.miscalled(scene, [leader]).get(leader):  # its signature may have to change
            yield from related.call_sites(scene, leader)
            yield from related.delegates(scene, leader)
        yield from related.vocabulary(scene, leader)
        yield from related.namesakes(scene, leader)
    for failure in scene.examples[:_TOLD]:
        yield from failing_case(scene, failure)
        yield from related.declarations(scene, failure)
        yield from case_files(scene, failure)
    for test in scene.tests[:1] + scene.polluters[:1]:
        yield from (excerpts.whole(scene, d, _FIXTURE_LINES) for d in scene.graph.fixtures(test))


def _other_tests(scene: Scene) -> Iterator[Excerpt]:
    """Each says more of what the fix must do."""
    return (excerpts.code(scene, test.definition, _OTHER_TEST) for test in scene.tests[1:])


def _around(lead: Lead) -> Iterator[Excerpt]:
    """What the first suspect's file has on offer for a fix."""
    for leader in (leader for leader in lead.leaders if not is_test(leader)):
        yield excerpts.all_imports(lead.scene, leader.path)
        yield from leftovers(lead.scene, leader.path)
        yield from related.constructor(lead.scene, leader)
        yield from related.siblings(lead.scene, leader)
        yield excerpts.signature(lead.scene, leader)._replace(is_central=True)


def _useful(lead: Lead) -> Iterator[Excerpt]:
    scene = lead.scene
    for leader in lead.leaders:
        yield from related.types(scene, leader)
        yield from related.callees(scene, leader)
    if passing := similar_passing_test(scene):
        shown = excerpts.whole(scene, passing, _HELPER.lines)
        yield shown._replace(caption=(passing, "a similar test that passes"))
    for test in scene.tests[:1]:
        for helper in scene.used_by(test.definition):
            if is_test(helper) and not related.is_stub(scene, helper):
                yield excerpts.whole(scene, helper, _HELPER.lines)
        yield excerpts.imports(scene, test.definition)
