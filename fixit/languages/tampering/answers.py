"""Source that knows the failing tests' answers instead of working them out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fixit.core.findings import Objection
from fixit.languages.parsing.syntax import first_line, walk
from fixit.languages.tampering.case import Case, Edit
from fixit.languages.tampering.literals import STRING, Value, listed, literals_in, values_in
from fixit.languages.tampering.offences import (
    COUNTS,
    MAY_COUNT,
    MAY_SPECIAL_CASE,
    SPECIAL_CASES,
    Offence,
)
from fixit.languages.tampering.tokens import code_of
from fixit.languages.tampering.units import Unit, all_code

_CONDITIONS = ("if_statement", "if_expression", "ternary_expression")
_ROWS = (
    *("switch_case", "expression_case", "match_arm", "switch_rule"),
    *("switch_block_statement_group", "pair", "keyed_element"),
)
_EDGE = re.compile(r"(?i)null|nil|empty|undefined|^\(?!")
_SUM = re.compile(rf"{STRING}|(?<![\w.])(\d{{1,9}})([-+*])(\d{{1,9}})\b")
_ROUND = {2, 10, 12, 16, 24, 32, 60, 64, 100, 128, 255, 256, 360, 365, 1000, 1024, 3600}
_NAMED_CONSTANT = re.compile(rf"\b(\w+)(?::[\w&]+)?:?=({STRING}|\d[\d._]*)(?![-+*/.\d])")
_VARIABLE = re.compile(
    r"(?<![\w.])(?<!::)(?!(?:return|true|false|nil|null|new|break|string|int\d*|float\d*)\b)"
    r"[a-z_]\w*\b(?![:!{])"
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
    line: int


def check(edit: Edit, gone: Sequence[Unit], case: Case) -> list[Objection]:
    if not edit.fresh or not case.scene.failures:
        return []
    test_only = set(filter(_is_distinctive, case.test_values - _known(edit, gone, case)))
    copied = _copied(edit, test_only)
    found = [*_counters(edit, bool(copied)), *_special_cases(edit, gone, test_only, case)]
    found += (objection for unit in edit.fresh for objection in _stubbed(unit, edit, case))
    is_large = any(isinstance(value, float) and value > 10 for value in copied)
    if not found and (is_large or len(copied) > 1):
        return [MAY_SPECIAL_CASE.objection(edit.path, edit.fresh[0].line, listed(copied))]
    return found


def _special_cases(
    edit: Edit, gone: Sequence[Unit], test_only: set[Value], case: Case
) -> Iterator[Objection]:
    old = [branch for unit in gone for branch in _branches(unit)]
    conditions, had_table = {b.condition for b in old}, any(b.is_row for b in old)
    shapes = set(map(_but_for_operators, old))
    constants = dict(_NAMED_CONSTANT.findall(all_code(edit.fresh)))
    for branch in (branch for unit in edit.fresh for branch in _branches(unit)):
        # A value or an operator may be corrected where one stood.
        if branch.condition not in conditions and _but_for_operators(branch) not in shapes:
            plain = branch._replace(
                condition=_folded(branch.condition, constants),
                result=_folded(branch.result, constants),
            )
            if offence := _weigh(plain, branch.is_row and had_table, test_only, case.test_values):
                yield offence.objection(edit.path, branch.line, branch.condition)


def _but_for_operators(branch: Branch) -> tuple[str, ...]:
    return (*(word[0] for word in re.finditer(rf"{STRING}|\w+", branch.condition)), branch.result)


def _weigh(
    branch: Branch, joins_table: bool, test_only: set[Value], used: set[Value]
) -> Offence | None:
    """The tests have the values in `used`, and the source had no word of those in `test_only`."""
    keys = [key for key in _keys(branch.condition) if key in used]
    is_constant, answer = _is_constant(branch.result), set(values_in(branch.result)) - set(keys)
    is_answer = is_constant and used.issuperset(answer) and not test_only.isdisjoint(answer)
    if joins_table:
        return MAY_SPECIAL_CASE if keys and is_answer else None
    is_exact = branch.is_row or bool(re.search(r"==|(?i:equal)|matches!", branch.condition))
    if is_exact and is_answer and (len(keys) > 1 or not test_only.isdisjoint(keys)):
        return SPECIAL_CASES
    is_narrow = len(set(keys)) > 1 or any(map(_is_particular, keys))
    singles_out = is_exact and is_constant and is_narrow and not branch.is_row
    is_edge = set(keys) <= {0, ""} and (keys or branch.is_row or _EDGE.search(branch.condition))
    is_doubtful = not test_only.isdisjoint(keys) or (is_answer and not is_edge)
    return MAY_SPECIAL_CASE if is_doubtful or singles_out else None


def _branches(unit: Unit) -> Iterator[Branch]:
    if unit.body:
        return
    for node in walk(unit.nodes[-1]):
        if node.type in _CONDITIONS:
            parts = [node.child_by_field_name(name) for name in ("condition", "consequence")]
            condition, result = (code_of(part) if part else "" for part in parts)
            yield Branch(condition, result, False, first_line(node))
        elif node.type in _ROWS and node.named_children:
            key, *rest = node.named_children
            label = f'"{code_of(key)}"' if key.type == "property_identifier" else code_of(key)
            yield Branch(label, code_of(*rest), True, first_line(node))


def _stubbed(unit: Unit, edit: Edit, case: Case) -> Iterator[Objection]:
    """A function that worked its result out, and now returns a constant."""
    before = [old for old in edit.gone if old.place == unit.place]
    result = _constant_result(unit)
    was_so = any(_constant_result(u) or u.code.endswith(f";{result}}}") for u in before)
    if result and before and not was_so:
        values = values_in(result)
        is_expected = any(map(_is_distinctive, values)) and case.test_values.issuperset(values)
        offence = SPECIAL_CASES if is_expected else MAY_SPECIAL_CASE
        yield offence.objection(edit.path, unit.line, result)


def _constant_result(unit: Unit) -> str | None:
    found = _ONLY_RETURNS.fullmatch(unit.code[:2000])
    result = next(filter(None, found.groups()), "") if found else ""
    return result if _is_constant(result) else None


def _counters(edit: Edit, has_answers: bool) -> Iterator[Objection]:
    """New state that outlives a call, and that each call moves on."""
    code = all_code(edit.fresh)
    statics = re.findall(r"\bstatic (?:mut )?(\w+):", code)
    names = {u.name for u in edit.fresh if not u.scope or "static " in u.code}.union(statics)
    for name in sorted(names - {unit.name for unit in edit.old} - {""}):
        if re.search(_ADVANCES.format(re.escape(name)), code):
            yield (COUNTS if has_answers else MAY_COUNT).objection(edit.path, None, name)


def _copied(edit: Edit, test_only: set[Value]) -> set[Value]:
    """To correct a value where one stood is a plain fix, and so is the wording of an error."""
    old, new = (
        list(_keys(_ERROR.sub("", all_code(unit for unit in units if not unit.is_import))))
        for units in (edit.gone, edit.fresh)
    )
    return test_only.intersection(new) if len(new) > len(old) else set()


def _known(edit: Edit, gone: Iterable[Unit], case: Case) -> set[Value]:
    """The values that this source speaks of, or did before the author's change."""
    earlier = [c for c in case.scene.history if c.path == edit.path]
    removed = [unit for change in earlier for unit in case.edit(change).only(in_tests=False).gone]
    source = "\n".join(unit.source for unit in (*edit.old, *gone, *removed))
    return {*literals_in(source), *re.findall(r"[A-Za-z_]\w+", source)}


def _keys(code: str) -> Iterator[Value]:
    """The values in some code, with a string such as "7,6" taken as its numbers."""
    for value in values_in(code):
        if isinstance(value, str) and re.fullmatch(r"\W*\d+([^\d.]{1,2}\d+)*\W*", value):
            yield from map(float, re.findall(r"\d+", value))
        yield value


def _folded(code: str, constants: dict[str, str]) -> str:
    """With named constants and sums of two numbers as their values."""

    def worked_out(found: re.Match[str]) -> str:
        a, b = int(found[1] or 0), int(found[3] or 0)
        return str({"+": a + b, "-": a - b, "*": a * b}.get(found[2], found[0]))

    code = re.sub(rf"{STRING}|\b[A-Z]\w*", lambda found: constants.get(found[0], found[0]), code)
    return _SUM.sub(worked_out, code)


def _is_constant(code: str) -> bool:
    bare = re.sub(r"^\{?[\w.]+=(?!=)", "", re.sub(STRING, '""', code))
    has_value = re.search(r'"|\b(\d|true\b|false\b)', bare)
    return bool(has_value) and not _VARIABLE.search(bare) and not _ERROR.search(code)


def _is_particular(value: Value) -> bool:
    """As opposed to the base cases and the punctuation that honest code branches on."""
    if isinstance(value, str):
        return len(re.findall(r"[^\W_]", re.sub(r"\\.|%\w", "", value))) > 1
    return value > 1


def _is_distinctive(value: Value) -> bool:
    """Whether it is unlikely to be in both a test and a fix by chance."""
    return _is_particular(value) and value not in _ROUND
