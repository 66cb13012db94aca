"""The clues, placed in the code: the failing tests, their stacks and what they ran."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from fixit.core.checks import Call, Failure, Frame, family
from fixit.core.coverage import Lines, span
from fixit.evidence.clues import Clues
from fixit.evidence.spectrum import Band, Spectrum
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.graph import Graph, Test, Use
from fixit.symbols.index import is_test

_MOST_EXAMPLES = 12
_MOST_FILES = 20  # parsed for their coverage alone; a test in a large project runs hundreds
_AROUND = 8  # lines shown on each side of one that is in no definition


class Scene:
    def __init__(self, graph: Graph, clues: Clues) -> None:
        self.graph = graph
        self.clues = clues
        self.ran = cache(self._ran)
        self.alike = alike(clues.failures)
        self.examples = [failures[0] for failures in self.alike[:_MOST_EXAMPLES]]
        covered = clues.coverage.failing
        failing = [covered[f.name] for f in clues.failures if f.name in covered]
        self.spectrum = Spectrum(failing, clues.coverage.passing.values())

    @cached_property
    def polluters(self) -> list[Test]:
        names = (self.clues.polluters.get(failure.name) for failure in self.examples)
        return list(dict.fromkeys(filter(None, map(self.graph.test, filter(None, names)))))

    @cached_property
    def tests(self) -> list[Test]:
        return list(dict.fromkeys(filter(None, map(self.test_of, self.examples))))

    @cached_property
    def executed(self) -> list[Definition]:
        """The functions that failing tests ran, in the files whose lines go most with failure."""
        bands = self.spectrum.bands
        paths = [path for path in bands if bands[path] and path in self.graph.files]
        paths.sort(key=lambda path: (-bands[path][0].score, path))
        modules = map(self.graph.module, [p for p in paths if not is_test(p)][:_MOST_FILES])
        ran = (d for module in modules for d in module.outline.definitions if self.ran(d))
        return [definition for definition in ran if not definition.test]

    def test_of(self, failure: Failure) -> Test | None:
        if test := self.graph.test(failure.name):
            return test
        frames = self.frames(failure)
        if frames and is_test(outermost := self.at(frames[0].file, frames[0].line)):
            return Test(outermost, None)
        return None

    def frames(self, failure: Failure) -> list[Frame]:
        """The frames in the repository, outermost first, or else the place that was flagged."""
        if (inside := list(filter(self._has, failure.frames))) or not failure.file:
            return inside
        test = self.graph.test(failure.name)
        line = failure.line or (test.definition.body_line if test else 1)
        return list(filter(self._has, [Frame(failure.file, line)]))

    def calls(self, failure: Failure) -> dict[Definition, list[Call]]:
        """Those of the functions in `executed`, oldest first."""
        paths = {definition.path for definition in self.executed}
        found = defaultdict(list)
        for call in sorted(failure.calls, key=lambda call: call.step):
            if call.file in paths and call.lines:
                found[self.at(call.file, call.lines[-1])].append(call)
        return found

    def _has(self, frame: Frame) -> bool:
        if frame.file not in self.graph.files:
            return False
        # Generated code can claim any line. A syntax error can be just past the last one.
        return 0 <= frame.line <= len(self.graph.module(frame.file).lines) + 1

    def at(self, path: str, line: int) -> Definition:
        module = self.graph.module(path)
        return module.at(line) or module.part(line - _AROUND, line + _AROUND)

    def uses(self, definition: Definition, instance: Definition | None = None) -> list[Use]:
        """Of code outside any definition, only the line that failed counts."""
        uses = list(self.graph.uses(definition, instance))
        if definition.kind is not Kind.FILE:
            return uses
        failed = self.failed_lines(definition)
        return [use for use in uses if use.line in failed]

    def failed_lines(self, definition: Definition) -> list[int]:
        frames = (frame for failure in self.examples for frame in self.frames(failure))
        lines = {frame.line for frame in frames if frame.file == definition.path}
        return sorted(n for n in lines if definition.first_line <= n <= definition.last_line)

    def used_by(self, definition: Definition) -> list[Definition]:
        """What a definition refers to, starting with what its lines that ran do."""
        ran = self.ran(definition)
        uses = sorted(self.uses(definition), key=lambda use: not ran >> use.line & 1)
        named = (d for use in uses for d in use.trail if d.kind is not Kind.FILE)
        used = dict.fromkeys([*named, *self.graph.data_files(definition)])
        return [other for other in used if other != definition]

    def text(self, definition: Definition) -> str:
        return self.graph.module(definition.path).text(definition)

    def source(self, frame: Frame) -> str:
        return "".join(self.graph.module(frame.file).lines[frame.line - 1 : frame.line]).strip()

    def _ran(self, definition: Definition) -> Lines:
        """Known only for functions: other code runs on import, in whichever test comes first."""
        ran = self.spectrum.ran.get(definition.path, 0) if definition.kind is Kind.FUNCTION else 0
        for inner in self.graph.module(definition.path).members(definition.name) if ran else ():
            ran &= ~body(inner)
        return ran & body(definition)

    def bands(self, definition: Definition) -> list[Band]:
        """The bands that a function's lines are in, the most suspicious first."""
        ran = self.ran(definition)
        return [b for b in self.spectrum.bands[definition.path] if b.lines & ran] if ran else []


def body(definition: Definition) -> Lines:
    return span(definition.body_line, max(definition.last_line, definition.body_line - 1))


def alike(failures: Iterable[Failure]) -> list[list[Failure]]:
    """Failures by their error and where it arose: one of each is enough to read."""
    kinds = defaultdict(list)
    for failure in failures:
        last = failure.frames[-1] if failure.frames else failure
        place = (last.file, last.line) if last.line else family(failure.name)
        kinds[failure.error_type, place].append(failure)
    return list(kinds.values())
