"""The separate opinions on where the fault is. Each marks some definitions, and says why."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fixit.core.coverage import span
from fixit.evidence.reach import Step
from fixit.evidence.scene import Scene
from fixit.evidence.wording import bm25, words
from fixit.languages.grammar import Definition, Kind

_LONGEST_READ = 400  # lines of a definition whose words count
_MESSAGE_READ = 1000  # characters


class Mark(NamedTuple):
    score: float  # only its order among the same signal's scores matters
    why: str


Signal = dict[Definition, Mark]


def coverage(scene: Scene, pool: Iterable[Definition]) -> Signal:
    marks = {}
    for definition in pool:
        if band := scene.band(definition):
            line = _lowest(band.lines & span(definition.body_line, definition.last_line))
            failing = f"{band.failing} of {scene.spectrum.failing} failing tests"
            why = f"line {line} ran in {failing} and {band.passing} passing"
            marks[definition] = Mark(band.score, why)
    return marks


def stack(scene: Scene) -> Signal:
    marks: Signal = {}
    for failure in scene.examples:
        for depth, frame in enumerate(reversed(scene.frames(failure))):
            definition = scene.at(frame.file, frame.line)
            why = f"{'on the stack' if depth else 'fails'} at line {frame.line}"
            mark = Mark(-depth, why)
            marks[definition] = max(mark, marks.get(definition, mark))
    return marks


def nearness(steps: Mapping[Definition, Step]) -> Signal:
    return {
        definition: Mark(-max(hops, 1), f"used by {caller.name}" if caller else "")
        for definition, (hops, caller) in steps.items()
    }


def names(scene: Scene, pool: Sequence[Definition]) -> Signal:
    """Whether a definition is called what the failing tests are called."""
    query: Counter[str] = Counter()
    for failure in scene.examples:
        query.update(words(failure.name).keys())
    for test in scene.tests:
        query.update(words(test.definition.short_name).keys())
    documents = {d: words(f"{d.path.rpartition('/')[2].partition('.')[0]} {d.name}") for d in pool}
    return _matches(query, documents, "named like the test")


def wording(scene: Scene, pool: Sequence[Definition]) -> Signal:
    """Whether a definition's code has the words of the failing tests and their errors."""
    query: Counter[str] = Counter()
    for failure in scene.examples:
        query.update(words(f"{failure.name} {failure.message[:_MESSAGE_READ]}").keys())
    for test in scene.tests:
        query.update(words(_text(scene, test.definition)).keys())
    documents = {d: words(f"{d.name} {_text(scene, d)}") for d in pool}
    return _matches(query, documents, "shares words with the failure")


def _matches(query: Counter[str], documents: dict[Definition, Counter[str]], why: str) -> Signal:
    scores = bm25(query, documents)
    notable = max(scores.values(), default=0) * 0.8
    return {d: Mark(score, why if score >= notable else "") for d, score in scores.items() if score}


def _text(scene: Scene, definition: Definition) -> str:
    first = definition.first_line - 1
    last = definition.body_line if definition.kind is Kind.CLASS else definition.last_line
    lines = scene.graph.module(definition.path).lines[first : min(last, first + _LONGEST_READ)]
    return "\n".join(line[:200] for line in lines)


def _lowest(lines: int) -> int:
    return (lines & -lines).bit_length() - 1
