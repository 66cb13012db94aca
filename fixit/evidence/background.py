"""What is not about the fault, but shows how the project likes things done."""

import re

from fixit.evidence.page import fenced
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition
from fixit.symbols.graph import Graph

_GUIDES = ("AGENTS.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md")
_ABOUT_CODE = re.compile(
    r"#+ (?!.*\b(test|commit|git|branch|pull|pr\b|doc|writing|changelog|release))"
    r".*\b(style|conventions?|cod(e|ing) (standards|guidelines))\b",
    re.I,
)
_ROOM = 400  # characters
_MOST_COMPARED = 200


def conventions(graph: Graph) -> str | None:
    """The first lines on code style. Most of a guide is about things that a patch cannot break."""
    for path in filter(graph.files.__contains__, _GUIDES):
        lines = graph.module(path).lines
        start = next((n for n, line in enumerate(lines, 1) if _ABOUT_CODE.match(line)), len(lines))
        kept = ""
        for line in filter(str.strip, lines[start:]):
            if line.startswith("#") or len(kept + line) > _ROOM:
                break
            kept += f"{line}\n"
        if kept:
            return f"## Conventions, from {path}\n{fenced(kept.rstrip())}"
    return None


def similar_passing_test(scene: Scene) -> Definition | None:
    """The passing test beside the first failing one that ran the most of the same lines."""
    coverage = scene.clues.coverage
    if not scene.tests or not (failing := coverage.failing.get(scene.examples[0].name)):
        return None
    path = scene.tests[0].definition.path

    def shared(name: str) -> int:
        ran = coverage.passing[name]
        return sum((lines & failing.get(file, 0)).bit_count() for file, lines in ran.items())

    beside = sorted(name for name in coverage.passing if name.startswith(path))
    nearest = sorted(filter(shared, beside), key=shared, reverse=True)[:_MOST_COMPARED]
    tests = filter(None, map(scene.graph.test, nearest))
    return next((test.definition for test in tests if test not in scene.tests), None)
