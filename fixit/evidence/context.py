"""Decides what a model gets to read first: more when the ranking is unsure, less when it is not."""

from collections.abc import Iterator, Sequence

from fixit.evidence import account, excerpts
from fixit.evidence.background import conventions, similar_passing_test
from fixit.evidence.excerpts import Excerpt, line_range
from fixit.evidence.page import Page
from fixit.evidence.ranking import Ranked
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test

# A suspect is shown if its share of the suspicion, over the tokens that it costs, comes to this.
_WORTH = 1 / 25_000
# What only helps is added while the page is shorter than so many tokens.
_NEEDED, _USEFUL, _NICE = 3000, 1700, 1000
# The most lines that are shown of each kind of code.
_SUSPECT, _TEST, _SUPPORT = 200, 50, 15
_EXPLAINED = 3  # failures told in full, and suspects with their reasons


def write_context(scene: Scene, ranked: Sequence[Ranked], budget: int) -> str:
    page = Page(scene.graph, budget)
    _tell(page, scene)
    for test in scene.tests[:1] + scene.polluters[:1]:
        role = "runs first" if test in scene.polluters else "the failing test"
        _show(page, scene, test.definition, role, _TEST, within=budget * 2 // 3)
    shown = _show_suspects(page, scene, ranked)
    for excerpt in _needed(scene, shown):
        page.show(excerpt, within=_NEEDED)
    for excerpt in _useful(scene, shown, ranked):
        page.show(excerpt, within=_USEFUL)
    if passing := similar_passing_test(scene):
        _show(page, scene, passing, "a similar test that passes", _SUPPORT, within=_NICE)
    if page.tokens < _USEFUL and (rules := conventions(scene.graph)):
        page.say(rules)
    return str(page)


def _tell(page: Page, scene: Scene) -> None:
    room = min(page.budget // 2, 1200)  # characters
    told = scene.alike[: _EXPLAINED if page.budget >= _NEEDED else 1]
    for position, alike in enumerate(told):
        page.say(account.failure(scene, alike, room // 3 if position else room))
    if others := [failure for alike in scene.alike[len(told) :] for failure in alike]:
        page.say(f"Also failing: {account.listed(others)}")
    if scene.clues.breakage:
        page.say(account.breakage(scene.clues.breakage, room * 2))


def _show_suspects(page: Page, scene: Scene, ranked: Sequence[Ranked]) -> list[Definition]:
    shown: list[Definition] = []
    for place, (definition, odds, why) in enumerate(ranked, 1):
        if shown and odds < _WORTH * page.cost(excerpts.code(scene, definition, _SUSPECT)):
            continue
        role = f"suspect {place}"
        if len(shown) < _EXPLAINED:
            skipped = excerpts.not_run(scene, definition)
            role += f": {why}. Not run: {skipped}" if skipped else f": {why}"
        if _show(page, scene, definition, role, _SUSPECT):
            shown.append(definition)
    return shown


def _show(
    page: Page,
    scene: Scene,
    definition: Definition,
    role: str,
    most: int,
    within: int | None = None,
) -> bool:
    """Show as much of a definition as there is room for."""
    lines = line_range(definition.first_line, definition.last_line)
    caption = f"{definition.name} (lines {lines}), {role}"
    sizes = [most // part for part in (1, 2, 4, 8, 16) if most // part >= 10]
    attempts = (excerpts.code(scene, definition, size)._replace(caption=caption) for size in sizes)
    return any(page.show(excerpt, within) for excerpt in attempts)


def _needed(scene: Scene, shown: Sequence[Definition]) -> Iterator[Excerpt]:
    """What the first test and the first suspect cannot be understood without."""
    for test in scene.tests[:1] + scene.polluters[:1]:
        for fixture in scene.graph.fixtures(test):
            yield excerpts.code(scene, fixture, _SUPPORT * 2)
    for suspect in shown[:1]:
        yield from _vocabulary(scene, suspect)


def _useful(
    scene: Scene, shown: Sequence[Definition], ranked: Sequence[Ranked]
) -> Iterator[Excerpt]:
    for test in scene.tests[1:_EXPLAINED]:
        yield excerpts.code(scene, test.definition, _SUPPORT * 2)
    for test in scene.tests[:1]:
        helpers = (d for d in scene.used_by(test.definition) if is_test(d.path))
        yield from (excerpts.code(scene, helper, _SUPPORT) for helper in helpers)
    for suspect in shown[1:_EXPLAINED]:
        yield from _vocabulary(scene, suspect)
    for suspect in shown[:1]:
        for helper in scene.used_by(suspect):
            if helper.kind is Kind.FUNCTION:
                whole = excerpts.code(scene, helper, _SUSPECT)
                yield whole if len(whole.lines) <= _SUPPORT else excerpts.signature(scene, helper)
    for test in scene.tests[:1]:
        yield excerpts.imports(scene, test.definition)
    yield from (excerpts.signature(scene, suspect.definition) for suspect in ranked[:5])


def _vocabulary(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    yield excerpts.imports(scene, definition)
    for used in scene.used_by(definition):
        if used.kind in (Kind.VALUE, Kind.FILE):
            yield excerpts.code(scene, used, _SUPPORT)
