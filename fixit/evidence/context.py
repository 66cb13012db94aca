"""Decides what a model gets to read first."""

from collections.abc import Iterator, Sequence

from fixit.evidence import account, excerpts
from fixit.evidence.excerpts import Excerpt, line_range
from fixit.evidence.page import Page
from fixit.evidence.ranking import Ranked
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind


def write_context(scene: Scene, ranked: Sequence[Ranked], budget: int) -> str:
    page = Page(scene.graph, budget)
    for alike in scene.alike[:2]:
        page.say(account.failure(scene, alike, 800))
    for test in scene.tests[:2]:
        page.show(excerpts.code(scene, test.definition, 50))
    for suspect in ranked[:5]:
        page.show(excerpts.code(scene, suspect.definition, 150))
    return str(page)
