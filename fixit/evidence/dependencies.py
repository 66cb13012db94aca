"""Which installed packages have a part in the failures, and whether they were just upgraded.

Running old commits cannot tell: with the new version installed, they fail too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Change
from fixit.evidence import excerpts, related
from fixit.evidence.clues import raised
from fixit.evidence.excerpts import Excerpt
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Import, Kind
from fixit.languages.packaging import Leads, Package, Packaging, Probe
from fixit.languages.registry import language_of
from fixit.symbols.index import is_test
from fixit.symbols.source import grammar_of

_EXAMPLES = 3
_MOST_FILES, _SHORT_FILE = 12, 120
_MESSAGE_READ = 400  # characters
_QUOTED = re.compile(r"""[`'"](?:\w+\.)*(\w{3,})(?:\(\))?[`'"]""")
_TYPE = re.compile(r"\b([A-Z]\w+)(?:' object|\.\w+\(\))")
_GONE = re.compile(
    r"no attribute|cannot import|no module named|unexpected keyword|positional argument"
    r"|removed|deprecated|renamed|moved|no longer",
    re.I,
)


@dataclass(frozen=True)
class Dependencies:
    packages: Sequence[Package] = ()
    bumps: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # the old and new version
    # For a frame in a package, by its file and line: its short path, and its source.
    frames: Mapping[tuple[str, int], tuple[str, str]] = field(default_factory=dict)
    folder: str = ""


def investigate(scene: Scene, probe: Probe | None) -> Dependencies:
    """The sandbox is asked once, and only if something points to a package."""
    own = (frame.file for failure in scene.examples for frame in scene.frames(failure))
    packaging = next((k.packaging for k in map(language_of, own) if k and k.packaging), None)
    if not (probe and packaging):
        return Dependencies()
    breakage = scene.clues.breakage
    changes = breakage.changes if breakage else scene.clues.recent
    bumps = _bumps(packaging, changes)
    frames = [(f.file, f.line) for e in scene.examples[:_EXAMPLES] for f in outer_frames(scene, e)]
    places = {(f, n): (path, n) for f, n in frames if (path := packaging.installed_path(f))}
    leads = Leads(tuple(bumps), tuple(places.values()), *_modules_and_types(scene, packaging))
    if not (leads.packages or leads.places or leads.used or (leads.imported and leads.types)):
        return Dependencies()
    survey = packaging.survey(probe, leads)
    only_bumps = not any(grammar_of(change.path) for change in changes)
    packages = [package for package in survey.packages if package.involved or only_bumps]
    sources = zip(places.items(), survey.sources, strict=False)
    quoted = {frame: (path, source) for (frame, (path, _)), source in sources}
    return Dependencies(packages, bumps, quoted, packaging.folder)


def outer_frames(scene: Scene, failure: Failure) -> list[Frame]:
    """Past the repository's last frame: the one that it called, and the one that raised."""
    inside = [n for n, frame in enumerate(failure.frames) if frame.file in scene.graph.files]
    beyond = failure.frames[max(inside, default=-1) + 1 :]
    return [*beyond[:1], *beyond[1:][-1:]]


def affected(scene: Scene, found: Dependencies) -> Iterator[Excerpt]:
    """Other uses of what broke, and then of its package: one error often hides the next."""
    gone = [f for f in scene.examples if _GONE.search(f.message[:_MESSAGE_READ])]
    upgraded = [package for package in found.packages if gone or package.name in found.bumps]
    if not (modules := {module for package in upgraded for module in package.modules}):
        return
    if names := {name for failure in gone for name in _broken_names(scene, failure)} - modules:
        yield from related.mentions(scene, sorted(names))
    paths = filter(grammar_of, scene.graph.files.tree.files_with(sorted(modules)))
    for path in [path for path in paths if not is_test(path)][:_MOST_FILES]:
        yield from _uses(scene, path, modules)
    for test in scene.tests[:1]:
        if test.definition.kind is Kind.FILE:  # it did not load, and all of it has to pass
            file = scene.graph.module(test.definition.path).whole
            yield excerpts.whole(scene, file, _SHORT_FILE)


def _bumps(packaging: Packaging, changes: Sequence[Change]) -> dict[str, tuple[str, str]]:
    """Where several files changed, a lock file's exact versions say more than a range."""
    moves = []
    for change in changes:
        old, new = (packaging.wanted(change.path, side) for side in change.contents)
        moves += [
            (name, (old[name], now)) for name, now in new.items() if old.get(name, now) != now
        ]
    return dict(sorted(moves, key=lambda move: move[1][0][:1].isdigit()))


def _modules_and_types(scene: Scene, packaging: Packaging) -> tuple[tuple[str, ...], ...]:
    """The packages' modules that the failures name, those that their files import, and types."""
    used, imported, types = set[str](), set[str](), set[str]()
    for failure in filter(raised, scene.examples[:_EXAMPLES]):
        message = failure.message[:_MESSAGE_READ]
        types.update(_TYPE.findall(message))
        for frame in scene.frames(failure)[-1:]:
            words = {*re.findall(r"\w+", f"{message} {scene.source(frame)}")}
            for item in scene.graph.module(frame.file).outline.imports:
                top = packaging.package_module(item.target[1])
                if top and not scene.graph.imported(item, frame.file):
                    (used if {top, item.alias} & words else imported).add(top)
    return tuple(tuple(sorted(names)) for names in (used, imported, types))


def _broken_names(scene: Scene, failure: Failure) -> Iterator[str]:
    """What the error quotes from the statement that failed."""
    quoted = _QUOTED.findall(failure.message[:_MESSAGE_READ])
    for frame in scene.frames(failure)[-1:]:
        lines = scene.graph.module(frame.file).lines
        statement = excerpts.statement(scene, frame.file, frame.line).lines
        text = " ".join(line for n in statement for line in lines[n - 1 : n])
        yield from {*re.findall(r"\w+", text)}.intersection(quoted)


def _uses(scene: Scene, path: str, modules: set[str]) -> Iterator[Excerpt]:
    """A short file that imports these modules, or the statements of a long one that use them."""
    module = scene.graph.module(path)
    imports = [item for item in module.outline.imports if _top(item) in modules]
    if imports and len(module.lines) <= _SHORT_FILE:
        yield Excerpt(path, frozenset(range(1, len(module.lines) + 1)))
    elif aliases := [item.alias for item in imports if item.alias]:
        yield from related.mentions_in(scene, path, aliases)


def _top(item: Import) -> str:
    return item.target[1].partition(".")[0]
