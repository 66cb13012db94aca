"""Follows names to their definitions, through imports, classes and fixtures."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fixit.core.checks import CheckId
from fixit.core.trees import Tree
from fixit.languages.grammar import Definition, Files, Import, Kind, Name, Root
from fixit.languages.registry import LANGUAGES
from fixit.symbols.index import Module, SymbolIndex, is_test
from fixit.symbols.source import grammar_of

# The definitions that a name passes through: for `Cart.add`, the class and then the method. It
# stops short where the name leaves the repository, or cannot be followed.
Trail = list[Definition]

_DEEPEST = 40  # steps in following one name; aliases can form a loop that never repeats itself
_FILE_NAME = re.compile(r"(?<=['\"/])\w[\w-]*(?:\.[\w-]+)+(?=['\"])")


class Use(NamedTuple):
    name: Name
    line: int
    trail: Trail


class Test(NamedTuple):
    definition: Definition
    suite: Definition | None  # the class that it runs in, which may only inherit it


class Graph:
    """The definitions of one tree and the uses between them, worked out as they are asked for."""

    def __init__(self, index: SymbolIndex, tree: Tree) -> None:
        self.files = Files(tree)
        self._index = index
        self._modules: dict[str, Module] = {}
        self._trails: dict[tuple[Name, Definition | str, Definition | None], Trail] = {}
        self._member_files: dict[Definition, set[str]] = {}
        self._depth = 0
        self._sought: set[tuple[str, Import, Name]] = set()

    def module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = self._index.module(self.files.tree, path)
        return self._modules[path]

    def owner(self, definition: Definition) -> Definition | None:
        classes = self.module(definition.path).named(definition.owner)
        first, last = definition.first_line, definition.last_line
        return next((c for c in classes if c.first_line <= first and last <= c.last_line), None)

    def enclosing(self, definition: Definition) -> list[Definition]:
        """The definitions around one, innermost first."""
        owner = self.owner(definition)
        return [owner, *self.enclosing(owner)] if owner else []

    def uses(self, definition: Definition, instance: Definition | None = None) -> Iterator[Use]:
        """Each name in a definition. `instance` is the class of `self`, if not its own."""
        for name, line in self.module(definition.path).usage(definition).references:
            yield Use(name, line, self._resolve(name, definition, instance))

    def imported(self, item: Import, importer: str) -> Trail:
        """What an import leads to. Nothing, if that is outside the repository."""
        return self._resolve(item.target, importer)

    def data_files(self, definition: Definition) -> list[Definition]:
        """The files that a definition names in a string, where only one file has that name."""
        names = dict.fromkeys(_FILE_NAME.findall(self.module(definition.path).text(definition)))
        found = [self.files.ending_with(name) for name in names if not grammar_of(name)]
        modules = [self.module(paths[0]) for paths in found if len(paths) == 1]
        return [module.whole for module in modules if module.lines]

    def lineage(self, cls: Definition) -> list[Definition]:
        """A class and then its ancestors, nearest first."""
        classes = [cls]
        for known in classes:
            scope = next((d for d in self.enclosing(known) if d.scope), known.path)
            trails = [self._resolve(base, scope) for base in known.bases]
            classes += [t[-1] for t in trails if t and t[-1] not in classes and t[-1] != known]
        return [known for known in classes if known.kind is Kind.CLASS]

    def implicit_members(self, cls: Definition) -> list[Definition]:
        members = (m for c in self.lineage(cls) for h in self._homes(c) for m in h.members(c.name))
        return [member for member in members if member.implicit]

    def test(self, check: CheckId) -> Test | None:
        for grammar in (language.grammar for language in LANGUAGES if language.grammar):
            path, name = grammar.test_named(check, self.files) or ("", ())
            trail = self._resolve(name, path) if name and grammar_of(path) is grammar else []
            if trail and trail[-1].kind is Kind.FUNCTION:
                in_class = len(trail) > 1 and trail[-2].kind is Kind.CLASS
                return Test(trail[-1], trail[-2] if in_class else None)
        return None

    def fixtures(self, test: Test) -> list[Definition]:
        """What runs before a test: the fixtures that it asks for, theirs, and automatic set-up."""
        place = test.suite or test.definition
        found = [test.definition, *filter(None, [test.suite])]
        asked = len(found)
        found += [d for d in self._on_offer(place, test.suite) if d.implicit]
        for definition in found:
            for name, _ in self.module(definition.path).usage(definition).references:
                if name[0] == Root.PARAMETER:
                    offers = self._on_offer(place, test.suite)
                    chosen = [d for d in offers if d.fixture == name[1] and d != definition][:1]
                    found += [d for d in chosen if d not in found]
        return found[asked:]

    def _on_offer(self, place: Definition, suite: Definition | None) -> Iterator[Definition]:
        """The definitions among which a test's fixtures are sought, nearest first."""
        suites = [suite, *self.enclosing(suite)] if suite else self.enclosing(place)
        for cls in (cls for outer in suites for cls in self.lineage(outer)):
            if is_test(cls):
                yield from self.module(cls.path).members(cls.name)
        grammar = grammar_of(place.path)
        for path in [place.path, *(grammar.fixture_files(place.path) if grammar else ())]:
            if path in self.files:
                yield from self.module(path).members("")

    def _resolve(
        self, name: Name, scope: Definition | str, instance: Definition | None = None
    ) -> Trail:
        """Follow a name as read in a definition, or at the top of the file with this path."""
        key = name, scope, instance
        if key not in self._trails and self._depth < _DEEPEST:
            self._trails[key] = []  # what a circular import or alias finds on coming back here
            self._depth += 1
            if isinstance(scope, str):
                self._trails[key] = self._in_file(name, scope)
            else:
                self._trails[key] = self._in_definition(name, scope, instance)
            self._depth -= 1
        return self._trails.get(key, [])

    def _in_definition(self, name: Name, scope: Definition, instance: Definition | None) -> Trail:
        root, rest = name[0], name[1:]
        owner = self.owner(scope)
        if root == Root.SELF:
            return self._in_self(rest, scope, instance or owner)
        if root == Root.SUPER and owner:
            return self._in_classes(rest, self.lineage(owner)[1:])
        if root == Root.PARAMETER and is_test(scope.path):
            offers = self._on_offer(instance or scope, instance or owner)
            return self._onward([d for d in offers if d.fixture == rest[0]][:1], rest[1:])
        in_class_body = owner and scope.kind is not Kind.FUNCTION and root != scope.short_name
        siblings = self.module(scope.path).named(f"{scope.owner}.{root}") if in_class_body else []
        return (
            self._onward(siblings, rest)
            or _first(self._in_scopes(name, scope))
            or self._resolve(name, scope.path)
        )

    def _in_self(self, name: Name, scope: Definition, cls: Definition | None) -> Trail:
        """A type's methods may be spread over blocks and files, outside the type itself."""
        if cls and (trail := self._in_classes(name, self.lineage(cls))):
            return trail
        named = self._resolve((scope.owner.rpartition(".")[2],), scope) if scope.owner else []
        return self._onward(named, name)[1:]

    def _in_scopes(self, name: Name, inner: Definition) -> Iterator[Trail]:
        for outer in (d for d in [inner, *self.enclosing(inner)] if d.scope):
            yield self._in_classes(name, self.lineage(outer) or [outer])

    def _in_file(self, name: Name, path: str) -> Trail:
        root, rest = name[0], name[1:]
        if root == Root.MODULE:
            return self._imported(rest, path)
        if root in tuple(Root):
            return []
        module = self.module(path)
        imports = module.outline.imports
        aliased = (self._resolve(i.target + rest, path) for i in imports if i.alias == root)
        starred = (self._starred(name, i, path) for i in imports if i.alias is None)
        return self._onward(module.named(root), rest) or _first(aliased) or _first(starred)

    def _starred(self, name: Name, star: Import, path: str) -> Trail:
        """A name that comes back to the same star, only longer, would go round for ever."""
        if any((path, star, name[start:]) in self._sought for start in range(len(name))):
            return []
        self._sought.add((path, star, name))
        trail = self._resolve(star.target + name, path)
        self._sought.remove((path, star, name))
        is_there = trail and trail[0].kind is not Kind.FILE
        return trail if is_there and trail != self._resolve(star.target, path) else []

    def _imported(self, name: Name, importer: str) -> Trail:
        """A name that its module lacks leads to the module: that is where it should be."""
        grammar = grammar_of(importer)
        places = list(grammar.modules(name, importer, self.files)) if grammar else []
        trail = _first(self._resolve(rest, path) for path, rest in places if rest)
        if trail or not places:
            return trail
        path, rest = places[-1]
        return [] if path == importer and rest else [self.module(path).whole]

    def _in_classes(self, name: Name, classes: list[Definition]) -> Trail:
        for cls in classes if name else ():
            if members := _first(m.named(f"{cls.name}.{name[0]}") for m in self._homes(cls)):
                return self._onward(members, name[1:], classes[0])
        for cls in classes if name[1:] else ():
            module = self.module(cls.path)
            for method in module.members(cls.name):
                sets_it = method.implicit and name[0] in module.text(method)
                if sets_it and (held := module.usage(method).fields.get(name[0])):
                    return self._resolve(held + name[1:], method, classes[0])
        return []

    def _homes(self, cls: Definition) -> Iterator[Module]:
        """The files that give a class its members."""
        yield self.module(cls.path)
        grammar = grammar_of(cls.path)
        if grammar and cls.kind is Kind.CLASS and not cls.scope:
            if cls not in self._member_files:
                self._member_files[cls] = {*grammar.member_files(cls, self.files)} - {cls.path}
            yield from map(self.module, sorted(self._member_files[cls]))

    def _onward(self, found: Trail, rest: Name, instance: Definition | None = None) -> Trail:
        """Go on from a definition into its members, or into those of what it gives."""
        if not found:
            return []
        last = found[-1]
        if last.kind is Kind.CLASS:
            classes = [cls for part in found[::-1] for cls in self.lineage(part)] if rest else []
            return found[:1] + self._in_classes(rest, classes)
        if members := self._in_classes(rest, [last]):
            return found + members
        result = self.module(last.path).usage(last).result if rest else None
        return found + self._resolve(result + rest, last, instance) if result else found


def _first(trails: Iterable[Trail]) -> Trail:
    return next(filter(None, trails), [])
