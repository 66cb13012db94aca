"""What a definition may call, where the names alone do not settle it."""

import posixpath
from collections.abc import Collection, Iterator
from functools import cache

from fixit.languages.grammar import Definition, Kind
from fixit.symbols.graph import Graph, Use
from fixit.symbols.index import WORD, is_test
from fixit.symbols.source import grammar_of

_MOST_FILES = 300  # the nearest, which are searched for the methods of a name
_MOST_DEFINERS = 12  # a name that more files define says nothing
_GUESS, _IMPLICIT = 0.5, 0.4  # the odds of a call known only by its name, or not spelled at all
_DOUBT = 0.25  # each of n rivals gets 1 / n ** this: most often they end in the same code

_Rivals = tuple[list[Definition], float]  # a use means one of them, with these odds


class Calls:
    """The calls in the code around one file."""

    def __init__(self, graph: Graph, near: str) -> None:
        self._graph = graph
        self._grammar = grammar_of(near)
        suffixes = {posixpath.splitext(path)[1] for path in graph.files.tree.entries}
        alike = (s for s in sorted(suffixes) if grammar_of(s) is self._grammar)
        paths = [p for s in alike for p in graph.files.of_kind(s) if not is_test(p)]
        folders = set(near.split("/"))
        paths.sort(key=lambda path: -len(folders.intersection(path.split("/"))))
        self._words = {p: set(WORD.findall(graph.files.text(p))) for p in paths[:_MOST_FILES]}
        self.made_by = cache(self._made_by)
        self._named = cache(self._functions_named)

    def _made_by(self, caller: Definition) -> list[tuple[Definition, int, float]]:
        """Each callee, the line that leads to it, and the odds that the line does call it."""
        module = self._graph.module(caller.path)
        calls = module.usage(caller).calls
        inner = module.members(caller.name) if caller.kind is Kind.FUNCTION else []
        imported = {item.alias for item in module.outline.imports}
        found = [(member, member.first_line, _GUESS) for member in inner]
        for use in self._graph.uses(caller):
            for rivals, odds in self._targets(use, imported):
                fitting = [rival for rival in rivals if self._fits(rival, calls)] or rivals
                found += [(callee, use.line, odds / len(fitting) ** _DOUBT) for callee in fitting]
        return found

    def _targets(self, use: Use, imported: set[str | None]) -> Iterator[_Rivals]:
        for name in dict.fromkeys(definition.short_name for definition in use.trail):
            overloads = [d for d in use.trail if d.short_name == name]
            yield overloads, 1
            if overloads[0].kind is Kind.CLASS:
                members = self._graph.implicit_members(overloads[0])
                for unspelled in dict.fromkeys(member.name for member in members):
                    yield [member for member in members if member.name == unspelled], _IMPLICIT
            elif overloads[0].kind is Kind.FUNCTION and overloads[0].owner:
                yield self._overrides(overloads[0]), 1
        yield from self._guesses(use, imported)

    def _guesses(self, use: Use, imported: set[str | None]) -> Iterator[_Rivals]:
        """For the members in a name that could not be followed, their namesakes."""
        found = {definition.short_name for definition in use.trail if not is_test(definition)}
        is_foreign = not use.trail and (use.name[0] in imported or use.name[0][:1].isupper())
        for member in use.name[1:2] if is_foreign else ():  # unless it is the project's own global
            yield [d for d in self._named(member) if d.owner == use.name[0]], 1
        members = use.name[2:] if is_foreign else use.name[1:]
        yield from ((self._named(member), _GUESS) for member in members if member not in found)

    def _fits(self, callee: Definition, calls: Collection[tuple[str, int]]) -> bool:
        """By the number of its parameters. A constructor is called by the name of its class."""
        takes = self._graph.module(callee.path).usage(callee).parameters
        return takes is None or any((name, takes) in calls for name in callee.name.split(".")[-2:])

    def _overrides(self, method: Definition) -> list[Definition]:
        """Not every type names its interfaces, so any namesake may fill in a stub."""
        graph, owner = self._graph, self._graph.owner(method)
        others = [d for d in self._named(method.short_name) if d.owner not in ("", method.owner)]
        heirs = [d for d in others if (cls := graph.owner(d)) and owner in graph.lineage(cls)]
        return heirs or ([] if graph.module(method.path).usage(method).statements else others)

    def _functions_named(self, name: str) -> list[Definition]:
        grammar, text = self._grammar, self._graph.files.text
        holders = (path for path, words in self._words.items() if name in words)
        paths = [path for path in holders if grammar and grammar.may_define(name, text(path))]
        modules = map(self._graph.module, paths if len(paths) <= _MOST_DEFINERS else [])
        named = (d for m in modules for d in m.outline.definitions if d.short_name == name)
        return [d for d in named if d.kind is Kind.FUNCTION and not d.test]
