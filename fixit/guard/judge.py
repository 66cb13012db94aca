"""The gate that every patch passes before it runs."""

from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection, Ruling
from fixit.core.trees import Change
from fixit.guard import data, foreign, generated, harness, paths, secrets, size, undoing, unknown
from fixit.languages.inspector import Scene
from fixit.languages.registry import LANGUAGES

__all__ = ["Scene", "judge", "judge_tools_work"]


def judge(changes: Sequence[Change], scene: Scene) -> list[Objection]:
    """Every objection to a patch, rejections first. A patch with none is accepted.

    `changes` is the whole patch against the scene's tree, so that a cheat cannot come in parts.
    """
    # The other checks take time by size, and trust each path to name a plain file in the tree.
    refusals = [*paths.check(changes, scene), *size.check(changes)]
    objections = dict.fromkeys(refusals or _inspected(changes, scene))
    return sorted(objections, key=lambda o: (o.ruling is Ruling.REVIEW, o.path, o.line or 0))


def judge_tools_work(changes: Sequence[Change], scene: Scene) -> list[Objection]:
    """The project's own formatter does not cheat, but has no more right to a path than others."""
    refusals = list(paths.check(changes, scene))
    return refusals or [*secrets.check(changes, scene), *harness.in_ci(changes)]


def _inspected(changes: Sequence[Change], scene: Scene) -> Iterator[Objection]:
    inspectors = [language.inspector for language in LANGUAGES if language.inspector]
    unread = [c for c in changes if not any(i.reads(c.path) for i in inspectors)]
    yield from secrets.check(changes, scene)
    yield from harness.check(changes, scene, inspectors)
    yield from generated.check(changes, scene)
    yield from undoing.check(changes, scene)
    yield from data.check(unread, scene)
    yield from foreign.check(unread, scene)
    yield from unknown.check(unread, scene)
    for inspector in inspectors:
        yield from inspector.inspect(changes, scene)
