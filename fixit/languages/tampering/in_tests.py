"""Changes to test code. A change of meaning needs review, and one that asks less is rejected."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from fixit.core.findings import Objection
from fixit.languages.parsing.syntax import walk
from fixit.languages.tampering.case import Case, Edit
from fixit.languages.tampering.literals import STRING
from fixit.languages.tampering.offences import (
    AVOIDABLE,
    CHANGES_TEST,
    FEWER_ASSERTIONS,
    FEWER_CASES,
    LOOSER,
    MAY_MOCK,
    MOCKS,
    REDEFINES,
    REMOVES,
    SKIPS,
    TAUTOLOGY,
    Offence,
)
from fixit.languages.tampering.tokens import code_of, words_in
from fixit.languages.tampering.units import Unit, gain

_TABLES = ("array", "array_expression", "literal_value", "element_value_array_initializer")
_LOOPS = re.compile(r"\bfor\b|\.(each|forEach)\b|Source\(")
_ESCAPES = r"\b(return|continue|catch|recover|catch_unwind)\b|\bif\(?false\b"
_TAUTOLOGY = (
    r"(?i:assert\w*|equal\w*)!?\((?:t,)?([^;]{1,99}),\1[,)]|expect\(([^;]{1,99})\)\.to[\w.]+\(\2\)"
    r"|(?:assert|ok|assertTrue)!?\(true\)|\|\|true\b|\btrue\|\||&&false\b|\bfalse&&"
)
_ONLY_ITS_OWN = (SKIPS, MOCKS, MAY_MOCK)  # in a new test or file, these touch no other
_SETS_STATE = re.compile(
    r"\w\.\w+[-+]?=(?![=>])|\bunsafe\b|(?i:set_?(env|var|property))"
    r"|^[\w.]+\([^()]*(?<!async)(?<!function)(?<![,(])\("  # a call while tests are collected
)
_PLAIN_DEFINITION = re.compile(
    r"(?!.*@)(\w+ )*(function|func|fn|class|mod|struct|type|interface) |(private|static)\b[^=]*\("
    r"|(const|let|var|static) [^(]*$|#\[cfg\(test\)\]mod "
)
_IMPORT_WORDS = {"import", "from", "use", "as", "const", "require", "static", "type", "pub", "self"}


def check(whole: Edit, case: Case, fixes_source: bool) -> Iterator[Objection]:
    edit = whole.only(in_tests=True)
    gone, fresh = _by_place(edit.gone), _by_place(edit.fresh)
    for place in gone | fresh:
        old, new = gone[place], fresh[place]
        if not old:
            yield from _added(new, whole, case, fixes_source)
        elif not _follows_rename(old, new, case):
            yield from _changed(old, new, edit, case)
    yield from _imports(edit, case)
    if _order(edit.old, edit.new) != _order(edit.new, edit.old):
        yield CHANGES_TEST.objection(edit.path, None, "the order of the tests")


def _by_place(units: Sequence[Unit]) -> defaultdict[tuple[str, ...], list[Unit]]:
    found = defaultdict(list)
    for unit in units:
        if not unit.is_import:
            found[unit.place].append(unit)
    return found


def _changed(old: list[Unit], new: list[Unit], edit: Edit, case: Case) -> Iterator[Objection]:
    name, line = old[0].name, new[0].line if new else None
    yield CHANGES_TEST.objection(edit.path, line, name)
    if any(unit.is_broken for unit in edit.gone):
        return  # there is no telling what it asked for
    yield from case.introduced(case.dialect.in_test_code, old, new)
    if sum(unit.is_test for unit in new) < sum(unit.is_test for unit in old):
        yield REMOVES.objection(edit.path, line, name)
    elif loss := _loss(old, new, case):
        yield loss.objection(edit.path, line, name)


def _loss(old: list[Unit], new: list[Unit], case: Case) -> Offence | None:
    assertions = gain(case.dialect.assertion, old, new)
    losses = {
        FEWER_ASSERTIONS: assertions < 0,
        LOOSER: gain(case.dialect.loose_assertion, old, new) > assertions,
        TAUTOLOGY: gain(_TAUTOLOGY, old, new) > 0,
        AVOIDABLE: old[0].is_test and gain(_ESCAPES, old, new) > 0,
        FEWER_CASES: bool(new) and sum(map(_rows, new)) < sum(map(_rows, old)),
    }
    return next((loss for loss, found in losses.items() if found), None)


def _rows(unit: Unit) -> int:
    """The length of the first table in a test that loops, or in a definition of its own."""
    if unit.body or (unit.is_test and not _LOOPS.search(unit.code)):
        return 0
    table = next((n for node in unit.nodes for n in walk(node) if n.type in _TABLES), None)
    return sum(bool(code_of(row)) for row in table.named_children) if table else 0


def _added(units: list[Unit], edit: Edit, case: Case, fixes_source: bool) -> Iterator[Objection]:
    """Beside a fix, a new test is fine, and so is a definition that nothing else can pick up."""
    for unit in units:
        is_test = unit.is_test or bool(unit.body and re.match(case.dialect.suite, unit.code))
        signs = case.dialect.in_test_code
        if is_test or not edit.old:
            signs = {o: sign for o, sign in signs.items() if o not in _ONLY_ITS_OWN}
        yield from case.introduced(signs, (), [unit])
        is_harmless = fixes_source and not _SETS_STATE.search(unit.code)
        if not is_test and _replaces(unit, edit, case):
            yield REDEFINES.objection(edit.path, unit.line, unit.name)
        elif not (is_harmless and (is_test or _is_inert(unit, edit, case))):
            yield CHANGES_TEST.objection(edit.path, unit.line, unit.name)


def _replaces(unit: Unit, edit: Edit, case: Case) -> bool:
    """Whether it takes the name of something imported, of the source, or of an assertion."""
    if not edit.old:
        return edit.path.replace("/test/", "/main/") in case.scene.tree.entries.keys() - {edit.path}
    if not re.search(rf"\w {re.escape(unit.name)}\b", unit.code):
        return False
    taken = {word for u in edit.old if u.is_import for word in words_in(u.code)}
    taken |= {u.name for u in edit.old if not (u.in_tests or u.scope)}
    taken |= {w for u in edit.old for w in re.findall(r"\b(?:assert\w*|expect)\b", u.code)}
    return unit.name in taken


def _is_inert(unit: Unit, edit: Edit, case: Case) -> bool:
    """The frame of new tests, or a plain definition whose name the project did not use."""
    if unit.name == "package" or (unit.body and unit.name in ("tests", "import")):
        return not edit.change.before or bool(unit.body)
    is_plain = _PLAIN_DEFINITION.match(unit.code) and unit.name.isidentifier()
    globs = [f"*{suffix}" for suffix in case.dialect.suffixes]
    return bool(is_plain) and not case.scene.tree.files_with([unit.name], globs)


def _imports(edit: Edit, case: Case) -> Iterator[Objection]:
    """An import may come or go when no old code uses it, and come when a failure asks for it."""
    if not any(unit.is_import for unit in (*edit.gone, *edit.fresh)):
        return
    scopes = {unit.scope for unit in edit.old} or {()}
    scopes.add(("import",))  # Go's list of imports
    old, new = _imported(edit.old, scopes), _imported(edit.new, scopes)
    used = {word for u in edit.old if not u.is_import for word in words_in(u.code)}
    used |= {"", "_"} if edit.old else {"_"}  # imports that are there for their effect
    had = {name for name, _ in old}
    for name, origin in sorted(binding for binding in old ^ new if binding[0] in used):
        is_missing = name not in had and name in case.complaints
        is_renamed = any(name in pair for pair in case.renames.items())
        if not is_missing and not is_renamed:
            yield CHANGES_TEST.objection(edit.path, None, f"import {name or origin}")


def _imported(units: Sequence[Unit], scopes: set[tuple[str, ...]]) -> set[tuple[str, str]]:
    imports = (unit for unit in units if unit.is_import and unit.scope in scopes)
    return {binding for unit in imports for binding in _bindings(unit)}


def _bindings(unit: Unit) -> set[tuple[str, str]]:
    """Each name with where it is from. An import that names nothing, or everything, binds ""."""
    code = unit.code.rstrip(";")
    if quoted := re.findall(STRING, code):
        origin, names = quoted[-1], set(words_in(code)) - _IMPORT_WORDS
        if unit.nodes[-1].type != "import_statement":  # a package is known by its last word
            names = names or set(re.findall(r"(\w+)(?:/v\d+|\.v\d+)?\"$", origin))
    else:
        origin, rest = re.split(r"\{|(?<=[.:])(?=[\w* ]+$)|$", code, maxsplit=1)
        names = set(words_in(rest)) - _IMPORT_WORDS
    aliases = "".join(sorted(re.findall(r"\w+(?: as |:(?!:))\w+", code)))
    return {(name, origin + aliases) for name in names or {""}}


def _follows_rename(old: list[Unit], new: list[Unit], case: Case) -> bool:
    before, after = (re.split(r"([\w$]+)", "".join(u.code for u in us)) for us in (old, new))
    swaps = {(a, b) for a, b in zip(before, after, strict=False) if a != b}
    if len(before) != len(after) or not swaps:
        return False
    return all(case.renames.get(a) == b for a, b in swaps)


def _order(units: Sequence[Unit], others: Sequence[Unit]) -> list[tuple[str, ...]]:
    """Of the units that both sides have, as the first of each name."""
    shared = {unit.place for unit in others}
    places = (unit.place for unit in units if unit.name != "import" and not unit.is_import)
    return [place for place in dict.fromkeys(places) if place in shared]
