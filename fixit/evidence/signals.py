"""The separate opinions on where the fault is. Each marks some definitions, and says why."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fixit.evidence.clues import raised
from fixit.evidence.reach import Step
from fixit.evidence.scene import Scene, body
from fixit.evidence.spectrum import Band, numbers
from fixit.evidence.terms import bm25, terms
from fixit.languages.grammar import Definition, Kind

_LINES_READ = 400  # of one definition, for its words
_LINE_READ, _MESSAGE_READ = 200, 1000  # characters
_LAST_STEPS = 2  # a test often acts in one statement, and looks at the result in the next
_LEAST_ROOM = 1e-6  # for code that did not run
_QUOTED = re.compile(r"'(\w+)'")
_DELIBERATE = re.compile(r"\b(raise|throw|assert|panic|new \w*(Error|Exception)\b)")
_CALL = re.compile(r'(?<![\w.:"])([\w.]+)\(\)')  # in quotes or after `::`, it is only mentioned


class Mark(NamedTuple):
    score: tuple[float, ...]  # only its order among the same signal's scores matters
    why: str = ""
    links: bool = True  # false for a reason that holds for much innocent code too


Signal = dict[Definition, Mark]


def flagged(definitions: Iterable[Definition], why: str) -> Signal:
    return dict.fromkeys(definitions, Mark((), why))


def coverage(scene: Scene, pool: Iterable[Definition]) -> Signal:
    """By a function's most suspicious line, discounted if some failing tests never entered it."""
    marks = {}
    for definition in pool:
        if bands := scene.bands(definition):
            best, total = bands[0], scene.spectrum.failing
            line = numbers(best.lines & body(definition))[0]
            why = f"line {line} ran in {best.failing}/{total} failing tests, {best.passing} passing"
            score = best.score * _share(scene, bands) ** 2, room(scene, definition)
            marks[definition] = Mark(score, why, links=not best.passing)
    return marks


def room(scene: Scene, definition: Definition) -> float:
    """How much room there is for a fault: the lines that ran, each counted by its suspicion."""
    if not scene.executed:
        return 1 + definition.last_line - min(definition.body_line, definition.last_line)
    bands, ran = scene.bands(definition), scene.ran(definition)
    share = _share(scene, bands)
    return _LEAST_ROOM + sum((b.lines & ran).bit_count() * (b.score * share) ** 4 for b in bands)


def lateness(scene: Scene, pool: Iterable[Definition]) -> Signal:
    """Whether it ran just before the failure. What ran earlier has often been checked already."""
    candidates = set(pool)
    counts: Counter[Definition] = Counter()
    for failure in scene.examples:
        steps = {d: calls[-1].step for d, calls in scene.calls(failure).items() if d in candidates}
        last = sorted(set(steps.values()))[-_LAST_STEPS:]
        counts.update(definition for definition, step in steps.items() if step in last)
    return {definition: Mark((count,)) for definition, count in counts.items()}


def breadth(scene: Scene, pool: Iterable[Definition]) -> Signal:
    """By how many of the failures a function could explain."""
    entered = {d: max((band.failing for band in scene.bands(d)), default=0) for d in pool}
    return {definition: Mark((count,)) for definition, count in entered.items() if count}


def stack(scene: Scene) -> Signal:
    marks: Signal = {}
    for failure in scene.examples:
        for depth, frame in enumerate(reversed(scene.frames(failure))):
            definition = scene.at(frame.file, frame.line)
            mark = Mark((-depth,), f"{'on the stack' if depth else 'fails'} at line {frame.line}")
            marks[definition] = max(mark, marks.get(definition, mark))
    return marks


def crashes(scene: Scene) -> Signal:
    """Where code broke by accident. Code that raises on purpose is usually only the messenger."""
    ends = (frame for f in scene.examples if raised(f) for frame in scene.frames(f)[-1:])
    accidents = (frame for frame in ends if not _DELIBERATE.search(scene.source(frame)))
    return flagged((scene.at(frame.file, frame.line) for frame in accidents), "")


def miscalled(scene: Scene, known: Sequence[Definition]) -> Signal:
    """The functions that an error names as called wrongly. They are on no stack, and never ran."""
    marks: Signal = {}
    for failure in filter(raised, scene.examples):
        called = _CALL.findall(failure.message[:_LINE_READ].partition("\n")[0])
        for frame in scene.frames(failure)[-1:] if called else ():
            nearby = [*scene.graph.module(frame.file).outline.definitions, *known]
            named = (d for d in nearby if d.name in called or d.short_name in called)
            marks |= dict.fromkeys(named, Mark((1,), "the error names it"))
    return marks


def unfinished(scene: Scene) -> Signal:
    """The constructors of a class that an error names. One may have left a field unset."""
    errors = (f.message[:_LINE_READ].partition("\n")[0] for f in scene.examples if raised(f))
    quoted = {name for error in errors for name in _QUOTED.findall(error)}
    members = (d for d in scene.executed if d.implicit and d.owner.rpartition(".")[2] in quoted)
    constructors = (d for d in members if scene.graph.module(d.path).usage(d).fields)
    return dict.fromkeys(constructors, Mark((1,), "the error names its class"))


def nearness(steps: Mapping[Definition, Step]) -> Signal:
    return {
        definition: Mark((-hops,), f"used by {caller.label}" if caller else "")
        for definition, (hops, caller) in steps.items()
    }


def names(scene: Scene, pool: Sequence[Definition]) -> Signal:
    return _matches(scene, {d: d.name for d in pool}, "named like the failure")


def wording(scene: Scene, pool: Sequence[Definition]) -> Signal:
    texts = {d: f"{d.name} {_text(scene, d)}" for d in pool}
    return _matches(scene, texts, "worded like the failure")


def _matches(scene: Scene, texts: Mapping[Definition, str], why: str) -> Signal:
    query: Counter[str] = Counter()
    for failure in scene.examples:
        query.update(terms(f"{failure.name} {failure.message[:_MESSAGE_READ]}").keys())
    for test in scene.tests + scene.polluters:
        query.update(terms(_text(scene, test.definition, only_ran=False)).keys())
    scores = bm25(query, {definition: terms(text) for definition, text in texts.items()})
    best = max(scores.values(), default=0)
    return {d: Mark((score,), why if score == best else "") for d, score in scores.items() if score}


def _text(scene: Scene, definition: Definition, only_ran: bool = True) -> str:
    last = definition.body_line - 1 if definition.kind is Kind.CLASS else definition.last_line
    ran = numbers(scene.ran(definition)) if only_ran else []
    read = (ran or range(definition.first_line, last + 1))[:_LINES_READ]
    lines = scene.graph.module(definition.path).lines
    return "\n".join(lines[number - 1][:_LINE_READ] for number in read)


def _share(scene: Scene, bands: Sequence[Band]) -> float:
    """Of the failing tests, those that entered a function."""
    return max((band.failing for band in bands), default=0) / scene.spectrum.failing
