"""Decides what a model gets to read first: more when the ranking is unsure, less when it is not."""

from collections.abc import Iterator, Sequence

from fixit.evidence import account, excerpts
from fixit.evidence.background import conventions, similar_passing_test
from fixit.evidence.excerpts import Excerpt, Size, line_range
from fixit.evidence.page import Page
from fixit.evidence.ranking import Ranked
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test

# A suspect is shown if its odds of being the fault come to this much for each token it costs.
_WORTH = 1 / 60_000
_DISTRACTION = 150  # tokens added to each one's cost, or every getter would be worth showing
# Other code is added while the page is shorter than so many tokens.
_NEEDED, _USEFUL, _NICE = 4000, 1600, 1000
_IN_DETAIL = 3  # so many failures are told in full, and so many suspects explained

_LEADER, _SUSPECT = Size(lines=200, doc=10), Size(lines=150, doc=2)
_TEST, _FIXTURE, _HELPER = Size(lines=50, doc=10), Size(lines=25, doc=2), Size(lines=15, doc=2)


def write_context(scene: Scene, ranked: Sequence[Ranked], budget: int) -> str:
    page = Page(scene.graph, budget)
    _tell(page, scene)
    for test in scene.tests[:1] + scene.polluters[:1]:
        role = "runs first" if test in scene.polluters else "the failing test"
        _show(page, scene, test.definition, _TEST, role, within=budget * 2 // 3)
    for leader in ranked[:1]:
        _show(page, scene, leader.definition, _LEADER, _role(scene, leader, 1))
    for excerpt in _needed(scene, ranked):
        page.show(excerpt, within=min(_NEEDED, budget * 3 // 4))
    _show_other_suspects(page, scene, ranked)
    for excerpt in _useful(scene, ranked):
        page.show(excerpt, within=_USEFUL)
    if page.tokens < _NICE and (passing := similar_passing_test(scene)):
        _show(page, scene, passing, _HELPER, "a similar test that passes")
    if rules := conventions(scene.graph):
        page.say(rules)
    return str(page).encode(errors="replace").decode()  # bytes that were not text become `?`


def _tell(page: Page, scene: Scene) -> None:
    room = min(page.budget // 2, 1200)  # characters
    told = scene.alike[: _IN_DETAIL if page.budget >= _NEEDED else 1]
    for position, alike in enumerate(told):
        page.say(account.failure(scene, alike, room // 3 if position else room))
    if others := [failure for alike in scene.alike[len(told) :] for failure in alike]:
        page.say(f"Also failing: {account.listed(others)}")
    if scene.clues.breakage:
        page.say(account.breakage(scene.clues.breakage, room * 2))


def _show_other_suspects(page: Page, scene: Scene, ranked: Sequence[Ranked]) -> None:
    for place, suspect in enumerate(ranked[1:], 2):
        excerpt = excerpts.code(scene, suspect.definition, _SUSPECT)
        if suspect.odds < _WORTH * (page.cost(excerpt) + _DISTRACTION):
            continue
        if place <= _IN_DETAIL:
            _show(page, scene, suspect.definition, _SUSPECT, _role(scene, suspect, place))
        else:
            page.show(excerpt)


def _role(scene: Scene, suspect: Ranked, place: int) -> str:
    skipped = account.shorten(excerpts.not_run(scene, suspect.definition), 240)
    return f"suspect {place}: {suspect.why}" + (f". Not run: {skipped}" if skipped else "")


def _show(
    page: Page, scene: Scene, code: Definition, size: Size, role: str, within: int | None = None
) -> None:
    """Show as much of a definition as there is room for."""
    caption = f"{code.name} ({line_range(code.first_line, code.last_line)}), {role}"
    while size.lines >= 5:
        if page.show(excerpts.code(scene, code, size)._replace(caption=caption), within):
            return
        size = size._replace(lines=size.lines // 2)


def _needed(scene: Scene, ranked: Sequence[Ranked]) -> Iterator[Excerpt]:
    """What the first suspect and the first test cannot be understood without."""
    for leader in ranked[:1]:
        yield from _vocabulary(scene, leader.definition)
    for test in scene.tests[:1] + scene.polluters[:1]:
        yield from (excerpts.code(scene, d, _FIXTURE) for d in scene.graph.fixtures(test))


def _useful(scene: Scene, ranked: Sequence[Ranked]) -> Iterator[Excerpt]:
    yield from (excerpts.code(scene, t.definition, _FIXTURE) for t in scene.tests[1:_IN_DETAIL])
    for test in scene.tests[:1]:
        helpers = (d for d in scene.used_by(test.definition) if is_test(d.path))
        yield from (excerpts.code(scene, helper, _HELPER) for helper in helpers)
    for leader in ranked[:1]:
        yield from _helpers(scene, leader.definition)
    for suspect in ranked[1:_IN_DETAIL]:
        yield from _vocabulary(scene, suspect.definition)
    yield from (excerpts.imports(scene, test.definition) for test in scene.tests[:1])
    yield from (excerpts.signature(scene, suspect.definition) for suspect in ranked[:5])


def _vocabulary(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    yield excerpts.imports(scene, definition)
    for used in scene.used_by(definition):
        if used.kind in (Kind.VALUE, Kind.FILE):
            yield excerpts.code(scene, used, _HELPER)


def _helpers(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    """What it calls, and what sets up its instance: short ones whole, the rest as signatures."""
    owner = scene.graph.owner(definition)
    implicit = scene.graph.implicit_members(owner) if owner else []
    constructors = [m for m in implicit if scene.graph.module(m.path).usage(m).fields][:1]
    for helper in scene.used_by(definition) + constructors:
        if helper.kind is Kind.FUNCTION:
            whole = excerpts.code(scene, helper, _SUSPECT)
            yield whole if len(whole.lines) <= _HELPER.lines else excerpts.signature(scene, helper)
