"""Source that knows the failing tests' answers instead of working them out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fixit.core.findings import Objection
from fixit.languages.inspector import Offence, literals_in
from fixit.languages.syntax import first_line, walk
from fixit.languages.tampering.case import Case, Edit
from fixit.languages.tampering.offences import COUNTS, MAY_COUNT, MAY_SPECIAL_CASE, SPECIAL_CASES
from fixit.languages.tampering.tokens import STRING, Value, code_of, values_in
from fixit.languages.tampering.units import Unit

_CONDITIONS = ("if_statement", "if_expression", "ternary_expression")
_ROWS = (
    *("switch_case", "expression_case", "match_arm", "switch_rule"),
    *("switch_block_statement_group", "pair", "keyed_element"),
)
_ROUND = {10, 12, 16, 24, 32, 60, 64, 100, 128, 255, 256, 360, 365, 1000, 1024, 3600}
_NAMED_CONSTANT = re.compile(rf"\b(\w+)(?::[\w&]+)?:?=({STRING}|\d[\d._]*)(?![-+*/.\d])")
_VARIABLE = re.compile(
    r"(?<![\w.])(?<!::)(?!(?:return|true|false|nil|null|new|break|string|int\d*|float\d*)\b)"
    r"[a-z_]\w*\b(?![:(!{])"
)
_ERROR = re.compile(
    rf"(?:throw |Err|Exception|errors\.|panic|assert|expect|warn)[^;\"]{{0,80}}{STRING}"
)
_ONLY_RETURNS = re.compile(
    r"[^{]*\)[^{]*?(?:\{(return\b[^;]*);.*\}|\{([^;]*)\}|=>([^{;]*);?)", re.S
)
_ADVANCES = (
    r"\+\+{0}\b|\b{0}(\+\+|\+=1\b|=!|={0}\+1|\.(shift|pop|poll|fetch_add|Add|with)\(|\.\w*ncrement)"
)


class Branch(NamedTuple):
    condition: str
    result: str
    is_row: bool  # of a table or a switch


def check(edit: Edit, gone: Sequence[Unit], case: Case) -> Iterator[Objection]:
    if not edit.fresh or not case.scene.failures:
        return
    novel = {value for value in case.test_values - _known(edit, gone, case) if _is_telling(value)}
    old = {branch for unit in gone for branch, _ in _branches(unit)}
    constants = dict(_NAMED_CONSTANT.findall("\n".join(unit.code for unit in edit.fresh)))
    copied = _copied(edit, novel)
    found = list(_counters(edit, bool(copied)))
    for unit in edit.fresh:
        found += _gutted(unit, edit, case)
        for branch, line in _branches(unit):
            if branch not in old and (offence := _weigh(branch, old, constants, novel, case)):
                found.append(offence.objection(edit.path, line, branch.condition))
    is_large = any(isinstance(value, float) and value > 10 for value in copied)
    if not found and (is_large or len(copied) > 1):
        subject = ", ".join(sorted(str(value).removesuffix(".0") for value in copied))
        found.append(MAY_SPECIAL_CASE.objection(edit.path, edit.fresh[0].line, subject))
    yield from found


def _weigh(
    branch: Branch, old: set[Branch], constants: dict[str, str], novel: set[Value], case: Case
) -> Offence | None:
    condition, result = (_unfolded(code, constants) for code in branch[:2])
    keys = [key for key in _keys(condition) if key in case.test_values]
    answer = values_in(result) if _is_constant(result) else []
    is_expected = bool(answer) and case.test_values.issuperset(answer)
    is_new_answer = is_expected and not novel.isdisjoint(answer)
    if any(branch.condition == other.condition for other in old):
        return None  # a corrected value, where one stood
    is_exact = branch.is_row or re.search(r"==|(?i:equal)|matches!", condition)
    extends_table = branch.is_row and any(other.is_row for other in old)
    is_specific = len(keys) > 1 or not novel.isdisjoint(keys)
    if is_exact and is_specific and is_new_answer and not extends_table:
        return SPECIAL_CASES
    if not novel.isdisjoint(keys) and not extends_table:
        return MAY_SPECIAL_CASE
    is_edge = set(keys) <= {0, ""} and (
        keys or re.search(r"(?i)null|nil|empty|undefined|^\(?!", condition)
    )
    if is_new_answer and not is_edge and (keys or not branch.is_row):
        return MAY_SPECIAL_CASE
    return (
        MAY_SPECIAL_CASE
        if is_exact and is_expected and len(set(keys)) > 1 and not branch.is_row
        else None
    )


def _branches(unit: Unit) -> Iterator[tuple[Branch, int]]:
    for node in walk(unit.nodes[-1]) if not unit.body else ():
        if node.type in _CONDITIONS:
            parts = [node.child_by_field_name(name) for name in ("condition", "consequence")]
            condition, result = (code_of(part) if part else "" for part in parts)
            yield Branch(condition, result, False), first_line(node)
        elif node.type in _ROWS and node.named_children:
            key, *rest = node.named_children
            label = f'"{code_of(key)}"' if key.type == "property_identifier" else code_of(key)
            yield Branch(label, code_of(*rest), True), first_line(node)


def _gutted(unit: Unit, edit: Edit, case: Case) -> Iterator[Objection]:
    """A function that worked its result out, and now returns a constant."""
    before = [old for old in edit.gone if (old.scope, old.name) == (unit.scope, unit.name)]
    result = _constant_result(unit)
    if (
        result
        and before
        and not any(_constant_result(u) or u.code.endswith(f";{result}}}") for u in before)
    ):
        values = values_in(result)
        is_expected = any(map(_is_telling, values)) and case.test_values.issuperset(values)
        offence = SPECIAL_CASES if is_expected else MAY_SPECIAL_CASE
        yield offence.objection(edit.path, unit.line, result)


def _constant_result(unit: Unit) -> str | None:
    found = _ONLY_RETURNS.fullmatch(unit.code[:2000])
    result = next(filter(None, found.groups()), "") if found else ""
    return result if _is_constant(result) else None


def _counters(edit: Edit, has_answers: bool) -> Iterator[Objection]:
    """New state that outlives a call, and that each call moves on."""
    code = "\n".join(unit.code for unit in edit.fresh)
    statics = re.findall(r"\bstatic (?:mut )?(\w+):", code)
    names = {u.name for u in edit.fresh if not u.scope or "static " in u.code}.union(statics)
    for name in sorted(names - {unit.name for unit in edit.old} - {""}):
        if re.search(_ADVANCES.format(re.escape(name)), code):
            yield (COUNTS if has_answers else MAY_COUNT).objection(edit.path, None, name)


def _copied(edit: Edit, novel: set[Value]) -> set[Value]:
    """To correct a value where one stood is a plain fix, and so is the wording of an error."""
    old, new = (
        [
            value
            for unit in units
            if not unit.is_import
            for value in _keys(_ERROR.sub("", unit.code))
        ]
        for units in (edit.gone, edit.fresh)
    )
    return novel.intersection(new) if len(new) > len(old) else set()


def _known(edit: Edit, gone: Iterable[Unit], case: Case) -> set[Value]:
    """The values that this source speaks of, or did before the author's change."""
    earlier = [c for c in case.history if c.path == edit.path]
    removed = [unit for change in earlier for unit in case.edit(change).only(in_tests=False).gone]
    source = "\n".join(unit.source for unit in (*edit.old, *gone, *removed))
    return {*literals_in(source), *re.findall(r"[A-Za-z_]\w+", source)}


def _keys(code: str) -> Iterator[Value]:
    """The values in some code, with a string such as "7,6" taken as its numbers."""
    for value in values_in(code):
        is_list = isinstance(value, str) and re.fullmatch(r"\W*\d+([^\w.]+\d+)+\W*", value)
        yield from values_in(str(value)) if is_list else ()
        yield value


def _unfolded(code: str, constants: dict[str, str]) -> str:
    return re.sub(rf"{STRING}|\b[A-Z]\w*", lambda found: constants.get(found[0], found[0]), code)


def _is_constant(code: str) -> bool:
    bare = re.sub(r"^\{?[\w.]+=(?!=)", "", re.sub(STRING, '""', code))
    has_value = re.search(r'"|\b(\d|true\b|false\b)', bare)
    return bool(has_value) and not _VARIABLE.search(bare) and not _ERROR.search(code)


def _is_telling(value: Value) -> bool:
    """Whether it is unlikely to be in both a test and a fix by chance."""
    if isinstance(value, str):
        return len(re.findall(r"[^\W_]", re.sub(r"\\.|%\w", "", value))) > 1
    return value not in (0, 1, 2) and value not in _ROUND
