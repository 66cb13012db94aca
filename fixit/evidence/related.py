"""The code that a definition cannot be understood, or safely changed, without."""

import re
from collections.abc import Collection, Iterator

from fixit.core.checks import Failure
from fixit.evidence import excerpts
from fixit.evidence.excerpts import Excerpt
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import is_test
from fixit.symbols.source import grammar_of

_VALUE_LINES, _CALLEE_LINES, _DELEGATE_LINES, _SMALL_CLASS_LINES = 25, 35, 70, 40
_MOST_KIN, _MOST_SIBLINGS = 4, 10
_MOST_FILES, _MOST_MENTIONS = 10, 12
_KEY = re.compile(r"""["'](\w[\w-]{2,})["']""")


def vocabulary(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    yield excerpts.imports(scene, definition)
    yield from constants(scene, definition)
    files = (used for used in scene.used_by(definition) if used.kind is Kind.FILE)
    yield from (excerpts.code(scene, file, excerpts.Size(lines=15, doc=2)) for file in files)


def constants(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    """The values that it names, their kin, and its class's tables of the keys that it looks up."""
    named = [used for used in scene.used_by(definition) if used.kind is Kind.VALUE]
    kin = (other for value in named for other in _kin(scene, value))
    for value in dict.fromkeys([*named, *kin, *_tables(scene, definition)]):
        if "=" in scene.text(value):  # a bare declaration says nothing
            yield excerpts.whole(scene, value, _VALUE_LINES)


def namesakes(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    """Such as a property's setter."""
    others = scene.graph.module(definition.path).named(definition.name)
    return (excerpts.whole(scene, d, _CALLEE_LINES) for d in others if not is_stub(scene, d))


def call_sites(scene: Scene, function: Definition) -> Iterator[Excerpt]:
    """Those in the source. A constructor is called by the name of its class."""
    is_constructor = function.implicit and function.owner
    name = function.owner.rpartition(".")[2] if is_constructor else function.short_name
    return (site for site in mentions(scene, [name]) if not is_test(site.path))


def delegates(scene: Scene, function: Definition) -> Iterator[Excerpt]:
    """What it calls in its own file, and what those call: a new argument has to be passed down."""

    def called_by(caller: Definition) -> list[Definition]:
        used = scene.used_by(caller)
        return [d for d in used if d.kind is Kind.FUNCTION and d.path == function.path]

    first = called_by(function)
    for callee in dict.fromkeys([*first, *(d for each in first for d in called_by(each))]):
        yield excerpts.brief(scene, callee, _DELEGATE_LINES)


def siblings(scene: Scene, method: Definition) -> Iterator[Excerpt]:
    """The other methods of a small class, or their signatures if it has only a few."""
    owner = scene.graph.owner(method)
    members = scene.graph.module(method.path).members(method.owner) if owner else []
    methods = [member for member in members if member.kind is Kind.FUNCTION]
    is_small = sum(m.last_line - m.first_line + 1 for m in methods) <= _SMALL_CLASS_LINES
    for each in methods if len(methods) <= _MOST_SIBLINGS else ():
        yield excerpts.brief(scene, each, _SMALL_CLASS_LINES if is_small else 0)


def constructor(scene: Scene, method: Definition) -> Iterator[Excerpt]:
    """What sets up its instance, and so names its fields."""
    owner = scene.graph.owner(method)
    implicit = scene.graph.implicit_members(owner) if owner else []
    for member in [m for m in implicit if scene.graph.module(m.path).usage(m).fields][:1]:
        yield excerpts.brief(scene, member, _CALLEE_LINES)


def callees(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    """What it calls, those that ran first."""
    for callee in sorted(scene.used_by(definition), key=lambda callee: not scene.ran(callee)):
        if callee.kind is Kind.FUNCTION and not is_stub(scene, callee):
            yield excerpts.brief(scene, callee, _CALLEE_LINES if scene.ran(callee) else 12)


def types(scene: Scene, definition: Definition) -> Iterator[Excerpt]:
    """The short types that it uses, if they are only data."""
    for used in scene.used_by(definition):
        members = scene.graph.module(used.path).members(used.name)
        if used.kind is Kind.CLASS and all(member.kind is Kind.VALUE for member in members):
            yield excerpts.whole(scene, used, _VALUE_LINES)


def declarations(scene: Scene, failure: Failure) -> Iterator[Excerpt]:
    """What the line that a compiler flagged refers to, or the test's own values that one does."""
    ran = failure.hides is None
    for frame in scene.frames(failure)[:1] if ran else scene.frames(failure)[-1:]:
        uses = (u for u in scene.uses(scene.at(frame.file, frame.line)) if u.line == frame.line)
        for used in (d for use in uses for d in use.trail if d.kind is not Kind.FILE):
            if not ran or (is_test(used) and used.kind is Kind.VALUE):
                yield excerpts.brief(scene, used, _VALUE_LINES)


def mentions(scene: Scene, names: Collection[str]) -> Iterator[Excerpt]:
    """The statements that hold any of these words, file by file and tests last."""
    paths = filter(grammar_of, scene.graph.files.tree.files_with(names))
    for path in sorted(paths, key=is_test)[:_MOST_FILES]:
        yield from mentions_in(scene, path, names)


def mentions_in(scene: Scene, path: str, names: Collection[str]) -> Iterator[Excerpt]:
    word = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
    found = [n for n, line in enumerate(scene.graph.module(path).lines, 1) if word.search(line)]
    return (excerpts.statement(scene, path, line) for line in found[:_MOST_MENTIONS])


def is_stub(scene: Scene, definition: Definition) -> bool:
    usage = scene.graph.module(definition.path).usage(definition)
    return definition.kind is Kind.FUNCTION and not usage.statements


def _kin(scene: Scene, value: Definition) -> list[Definition]:
    """Code that uses ALIGN_LEFT and ALIGN_RIGHT may have forgotten ALIGN_NONE."""
    family = re.match(r"_*[A-Z]+_", value.short_name)
    beside = scene.graph.module(value.path).members(value.owner)
    kin = [other for other in beside if family and other.short_name.startswith(family[0])]
    return kin if len(kin) <= _MOST_KIN + 1 else []


def _tables(scene: Scene, definition: Definition) -> Iterator[Definition]:
    keys = set(_KEY.findall(scene.text(definition)))
    members = scene.graph.module(definition.path).members(definition.owner)
    values = (member for member in members if member.owner and member.kind is Kind.VALUE)
    return (value for value in values if keys.intersection(_KEY.findall(scene.text(value))))
