"""Tells of the failures, and of what is known to have caused them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from fixit.core.checks import Failure, Frame, family
from fixit.core.trees import Breakage
from fixit.evidence.dependencies import Dependencies, outer_frames
from fixit.evidence.page import fenced
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition
from fixit.languages.logs.summary import summary_of
from fixit.symbols.index import is_test

_FRAMES = 6
_FRAMES_WITH_VALUES = 2
_NAMED = 3
_MOST_OTHERS = 8
_LONGEST_LINE = 200
_REMARK = re.compile(r"\w.{20}")


def failure(scene: Scene, alike: Sequence[Failure], room: int, found: Dependencies) -> str:
    """One failure in about `room` characters, standing for all that are like it."""
    first = alike[0]
    error = _typed(first, without_repeats(first.message.strip()))
    parts = [f"## Failing: {shorten(first.name, 200)}"]
    stack = [*_stack(scene, first, room // 2), *_outside(scene, first, found)]
    logged = [f"It logged: {_ending(first.logged, room // 2)}"] if first.logged else []
    if told := "\n".join([*stack, shorten(error, room), *logged]).strip():
        parts.append(fenced(told))
    if polluter := scene.clues.polluters.get(first.name):
        parts.append(
            f"It passes alone, and fails after {shorten(polluter, 200)} has run. That test, or"
            " code that it calls, leaves state behind."
        )
    if alike[1:]:
        parts.append(f"Failing at the same place:{_variants(first, alike[1:])}")
    return "\n".join(parts)


def others(scene: Scene, kinds: Sequence[Sequence[Failure]]) -> str:
    """The failures that there is no room to tell in full. Any may have a cause of its own."""
    rows = []
    for first, *rest in kinds[:_MOST_OTHERS]:
        places = [_quoted(frame, scene.source(frame)) for frame in scene.frames(first)[-1:]]
        name = shorten(first.name, 120) + (f" and {len(rest)} like it" if rest else "")
        rows += ["\n    ".join([name, *places, _gist(first)])]
    more = f"\nAnd {sum(map(len, kinds[_MOST_OTHERS:]))} more." if kinds[_MOST_OTHERS:] else ""
    return "## Also failing\n" + fenced("\n".join(rows)) + more


def calls(scene: Scene, function: Definition, most: int) -> list[str]:
    """Its calls in the first failure: the latest, then those that ran its most suspicious lines."""
    made = (call for first in scene.examples[:1] for call in scene.calls(first).get(function, ()))
    own = [call for call in made if call.function == function.short_name][::-1]
    suspicious = sum(band.lines for band in scene.bands(function)[:1])
    own.sort(key=lambda call: (-call.step, not any(suspicious >> n & 1 for n in call.lines)))
    told = (f"{call.function}({call.arguments}) {call.outcome}" for call in own[:most])
    return [" ".join(text.splitlines()) for text in told]


def findings(scene: Scene, flagged: Sequence[Failure], room: int) -> str:
    """Unlike failing tests, a checker's findings seldom share a cause, so each needs its line."""
    rows: list[str] = []
    for each in flagged:
        place = Frame(each.file or "", each.line or 1)
        source = scene.source(place) if place.file in scene.graph.files else ""
        rows.append(
            f"{_quoted(place, source)}\n    {each.error_type}: {shorten(each.message, 200)}"
        )
        if (room := room - len(rows[-1])) < 0:
            break
    more = f"\nAnd {len(flagged) - len(rows)} more." if flagged[len(rows) :] else ""
    return "## Also flagged\n" + fenced("\n".join(rows)) + more


def _variants(first: Failure, rest: Sequence[Failure]) -> str:
    """A few of them by name, each with its own error if that differs."""
    test, said, rows = f"{family(first.name)}[", {_gist(first)}, []
    for each in rest[:_NAMED]:
        name = each.name[len(test) - 1 :] if each.name.startswith(test) else each.name
        rows.append(shorten(name, 120) + ("" if _gist(each) in said else f": {_gist(each)}"))
        said.add(_gist(each))
    rows += [f"and {len(rest) - _NAMED} more"] if rest[_NAMED:] else []
    return "".join(f"\n- {row}" for row in rows)


def _gist(failed: Failure) -> str:
    return shorten(_typed(failed, summary_of(failed.message)), 160)


def _typed(failed: Failure, error: str) -> str:
    is_named = not failed.error_type or error.startswith(failed.error_type)
    return error if is_named else f"{failed.error_type}: {error}"


def breakage(change: Breakage, room: int) -> str:
    source = f"commit {change.commit[:12]}" if change.commit else "the uncommitted changes"
    parts = [f"## The tests passed before {source}"]
    if message := change.message.strip():
        parts.append(fenced(shorten(message, 400)))
    if change.hunks:
        parts.append("This part broke them. Undoing it may undo what its author meant:")
        parts.append(fenced(shorten(change.hunks.rstrip("\n"), room), "diff"))
    else:
        parts.append(f"Changed: {shorten(', '.join(c.path for c in change.changes), 400)}")
    return "\n".join(parts)


def dependencies(found: Dependencies) -> str:
    rows = ["## Dependencies"]
    for package in found.packages:
        bump = found.bumps.get(package.name)
        moved = f", and the latest change moved it from {bump[0]} to {bump[1]}" if bump else ""
        rows.append(f"- {package.name} {package.version} is installed{moved}. See {package.notes}")
    certain = any(package.name in found.bumps for package in found.packages)
    rows.append(
        f"{'Adapt' if certain else 'If an upgrade broke this, adapt'} the project's code to the"
        " installed version, at every use and keeping its behaviour. Undoing or pinning an upgrade"
        f" is never the fix. read and search take paths under {found.folder} too."
    )
    return "\n".join(rows)


def without_repeats(message: str) -> str:
    """A test that goes on after a failure can say one thing many times. A diff's lines all stay."""
    lines = message.split("\n")
    said = Counter(line for line in lines if _REMARK.match(line))
    times = {line: count for line, count in said.items() if count > _NAMED}
    first = {line: lines.index(line) for line in times}
    kept = (line for n, line in enumerate(lines) if first.get(line, n) == n)
    return "\n".join(f"{line} [{times[line]} times]" if line in times else line for line in kept)


def shorten(text: str, room: int) -> str:
    """Cut from the middle: an error says what it is at its start, and the difference at its end."""
    if len(text) <= room:
        return text
    head, tail = room * 2 // 3, room // 3
    return f"{text[:head]}[... {len(text) - head - tail} characters ...]{text[len(text) - tail :]}"


def _ending(text: str, room: int) -> str:
    return text if len(text) <= room else f"[...]{text[-room:]}"


def _stack(scene: Scene, failed: Failure, room: int) -> Iterator[str]:
    frames = list({(f.file, f.line): f for f in scene.frames(failed)}.values())
    told: set[str] = set()
    for position, frame in enumerate(frames):
        depth = len(frames) - position
        if position and depth >= _FRAMES:
            yield from [f"[... {len(frames) - _FRAMES} frames ...]"] if position == 1 else []
            continue
        yield _quoted(frame, scene.source(frame))
        values = [value for value in _values(frame) if value not in told]
        if values and (depth <= _FRAMES_WITH_VALUES or not position):
            told.update(values)
            yield f"    with {shorten(', '.join(values), room)}"


def _outside(scene: Scene, failed: Failure, found: Dependencies) -> Iterator[str]:
    frames = outer_frames(scene, failed)
    for frame in frames:
        if known := found.frames.get((frame.file, frame.line)):
            yield _quoted(replace(frame, file=known[0]), known[1])
        elif frame is frames[-1]:
            yield f"{shorten(_place(frame), 160)} (outside the repository)"


def _quoted(frame: Frame, source: str) -> str:
    """A long line is left out whole, since half of a secret would not be redacted."""
    return f"{_place(frame)}: {source}" if 0 < len(source) <= _LONGEST_LINE else _place(frame)


def _place(frame: Frame) -> str:
    place = f"{frame.file}:{frame.line}"
    return f"{place} in {frame.function}" if frame.function else place


def _values(frame: Frame) -> list[str]:
    """Without the test's own instance, or what the runtime sets: neither says anything new."""
    dull = ("__", "self") if is_test(frame.file) else "__"
    values = (item for item in frame.values.items() if not item[0].startswith(dull))
    return [f"{name}={shorten(value, 120)}" for name, value in values]
