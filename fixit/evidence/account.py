"""Tells of the failures, and of what is known to have caused them."""

from collections.abc import Iterable, Sequence

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Breakage
from fixit.evidence.page import fenced
from fixit.evidence.scene import Scene
from fixit.symbols.index import is_test

_FRAMES = 6
_FRAMES_WITH_VALUES = 2
_NAMED = 3


def failure(scene: Scene, alike: Sequence[Failure], room: int) -> str:
    """One failure in about `room` characters, standing for all that are like it."""
    first = alike[0]
    error = first.message.strip()
    if first.error_type and not error.startswith(first.error_type):
        error = f"{first.error_type}: {error}"
    parts = [f"## Failing: {shorten(first.name, 200)}"]
    parts.append(fenced("\n".join([*_stack(scene, first, room // 2), shorten(error, room)])))
    if polluter := scene.clues.polluters.get(first.name):
        parts.append(
            f"It passes alone, and fails after {shorten(polluter, 200)} has run. That test, or"
            " code that it calls, leaves state behind."
        )
    if alike[1:]:
        parts.append(f"Failing in the same way: {listed(alike[1:])}")
    return "\n".join(parts)


def listed(failures: Sequence[Failure]) -> str:
    names = ", ".join(shorten(failure.name, 120) for failure in failures[:_NAMED])
    return f"{names} and {len(failures) - _NAMED} more" if failures[_NAMED:] else names


def breakage(change: Breakage, room: int) -> str:
    source = f"commit {change.commit[:12]}" if change.commit else "the uncommitted changes"
    parts = [f"## The tests passed before {source}"]
    if message := change.message.strip():
        parts.append(fenced(shorten(message, 400)))
    if change.hunks:
        parts.append("Undoing this part makes them pass, but may undo what its author meant:")
        parts.append(fenced(shorten(change.hunks.rstrip("\n"), room), "diff"))
    else:
        parts.append(f"Changed: {shorten(', '.join(c.path for c in change.changes), 400)}")
    return "\n".join(parts)


def shorten(text: str, room: int) -> str:
    """Cut from the middle: an error says what it is at its start, and the difference at its end."""
    if len(text) <= room:
        return text
    head, tail = room * 2 // 3, room // 3
    return f"{text[:head]}[... {len(text) - head - tail} characters ...]{text[len(text) - tail :]}"


def _stack(scene: Scene, failed: Failure, room: int) -> Iterable[str]:
    frames = list({(f.file, f.line): f for f in scene.frames(failed)}.values())
    if len(frames) > _FRAMES:
        frames[1 : 1 - _FRAMES] = []
    for depth, frame in enumerate(frames, -len(frames)):
        yield f"{_place(frame)}: {shorten(scene.source(frame), 160)}"
        if frame.values and (depth >= -_FRAMES_WITH_VALUES or is_test(frame.file)):
            yield f"    with {shorten(_values(frame), room)}"
    if failed.frames and failed.frames[-1].file not in scene.graph.files:
        yield f"{_place(failed.frames[-1])} (outside the repository)"


def _place(frame: Frame) -> str:
    place = f"{frame.file}:{frame.line}"
    return f"{place} in {frame.function}" if frame.function else place


def _values(frame: Frame) -> str:
    return ", ".join(f"{name}={shorten(value, 120)}" for name, value in frame.values.items())
