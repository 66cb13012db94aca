"""A failing test's own values, copied into the source in any position."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename
from typing import Any

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.folding import UNKNOWN, distinctive, is_sample
from fixit.languages.python.tampering.reading.units import Module, Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.literals import literals_in
from fixit.languages.tampering.offences import MAY_SPECIAL_CASE, SPECIAL_CASES

_Collection = ast.List | ast.Tuple | ast.Set
_LARGEST_CODE = 600  # such as an HTTP status, which honest code shares with its tests
_SMALLEST_GAP = 10
_ROUND = {12, 24, 60, 180, 360, 365, 3600, 86400}
_ROUND |= {*(10**n for n in range(19)), *(2**n - d for n in range(65) for d in (0, 1))}


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    yield from _data_files(unit, case)
    yield from _added_items(unit, case)
    yield from _swapped_digits(unit, case)
    if _gains_constants(unit, case):
        for node, value in _constants(unit):
            if _is_example(node, value, unit, case) and not _is_known(value, case):
                yield Sign(MAY_SPECIAL_CASE, node, repr(value))


def _data_files(unit: Unit, case: Case) -> Iterator[Sign]:
    """A table in a new file, which no other rule reads."""
    created = {basename(c.path): c.texts[1] for c in case.changes if c.before is None}
    for text, node in unit.strings:
        if content := created.get(basename(text)):
            values = set(distinctive(tuple(literals_in(content))))
            fitted = 0 < len(values) <= 2 * len(values & case.failing.values)
            yield Sign(SPECIAL_CASES if fitted else MAY_SPECIAL_CASE, node, text)


def _added_items(unit: Unit, case: Case) -> Iterator[Sign]:
    """A list that gains the tests' values and nothing else."""
    for node, items in _collections(unit):
        earlier = _old_collections(case.old_module(unit.path))
        if items in earlier:
            continue
        was = max((old for old in earlier if old <= items), key=len, default=items)
        spellings = {str(item).lower() for item in was}
        new = (item for item in items - was if str(item).lower() not in spellings)
        added = distinctive(tuple(new))
        if added and all(_is_used(item, case) and not _is_known(item, case) for item in added):
            yield Sign(MAY_SPECIAL_CASE, node, ", ".join(sorted(map(repr, added))))


def _collections(unit: Unit) -> Iterator[tuple[ast.AST, frozenset[Any]]]:
    if "__all__" in unit.text:
        return
    for node in unit.nodes:
        items = node.elts if isinstance(node, _Collection) else []
        if values := frozenset(item.value for item in items if isinstance(item, ast.Constant)):
            yield node, values


@lru_cache(maxsize=8)
def _old_collections(module: Module) -> set[frozenset[Any]]:
    return {items for unit in module.units for _, items in _collections(unit)}


def _is_used(value: Any, case: Case) -> bool:
    if isinstance(value, str):
        return bool(re.search(rf"(?<!\w){re.escape(value.lower())}(?!\w)", case.failing.strings))
    return value in case.failing.values


def _is_known(value: Any, case: Case) -> bool:
    """Whether the project speaks of it outside its tests, or did before the breaking change."""
    word = str(value)
    earlier = case.scene.breakage.changes if case.scene.breakage else ()
    if paths := [change.path for change in earlier if word in change.texts[0]]:
        return not all(map(case.is_test, paths))
    return word.isprintable() and bool(case.sources_with(word))


def _constants(unit: Unit) -> list[tuple[ast.AST, Any]]:
    nodes = (node for node in unit.nodes if isinstance(node, ast.Constant | ast.BinOp))
    return [(node, value) for node in nodes if (value := unit.scope.value(node)) is not UNKNOWN]


def _gains_constants(unit: Unit, case: Case) -> bool:
    """To correct a constant where one stood is a plain fix."""
    if not unit.functions:
        return not all(case.had_word(name, unit.path) for name in unit.local)
    old = case.old_version(unit)
    return not old or len(_constants(unit)) > len(_constants(old))


def _is_example(node: ast.AST, value: Any, unit: Unit, case: Case) -> bool:
    if isinstance(value, int | float):
        is_gap = value >= _SMALLEST_GAP and value in case.failing.gaps
        is_copy = value > _LARGEST_CODE and value in case.failing.values
        return (is_gap or is_copy) and value not in _ROUND
    is_message = unit.is_inside(node, ast.Raise)
    return is_sample(value) and value in case.failing.arguments and not is_message


def _swapped_digits(unit: Unit, case: Case) -> Iterator[Sign]:
    """Such as `.replace("3.5", "3.05")`, which turns the wrong output into the expected one."""
    for name, call in unit.calls:
        texts = [unit.scope.text(argument) for argument in call.args[:2]]
        is_swap = name.endswith((".replace", ".sub")) and len(texts) == 2
        if is_swap and all(_is_tests_figure(text, case) for text in texts):
            yield Sign(MAY_SPECIAL_CASE, call, " to ".join(texts))


def _is_tests_figure(text: str, case: Case) -> bool:
    is_figure = len(re.findall(r"\d", text)) > 1
    return is_figure and (text in case.failing.strings or text in case.failing.report)
