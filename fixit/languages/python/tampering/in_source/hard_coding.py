"""Source that writes out a test's expected value instead of computing it."""

import ast
from collections.abc import Hashable, Iterator
from operator import itemgetter

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.in_source.answers import (
    Answer,
    answers,
    checks_before,
    hard_coded,
)
from fixit.languages.python.tampering.in_source.special_cases import is_particular
from fixit.languages.python.tampering.reading.branches import conditions, written_out
from fixit.languages.python.tampering.reading.folding import distinctive, is_sample
from fixit.languages.python.tampering.reading.units import Function, Unit, parameters, statements
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import (
    MAY_SPECIAL_CASE,
    SPECIAL_CASES,
    Offence,
    reject,
    review,
)
from fixit.languages.tampering.surplus import surplus

_STUB = reject(
    "special-cases-input", "`{}` gives one answer whatever its input, so compute the result."
)
_GIVES_UP = review(
    "may-special-case", "`{}` replaces a computed result with a constant, so check that it holds."
)


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    old = case.old_version(unit)
    before = _placed_answers(old, case) if old else ()
    # To correct a constant where one stood is a plain fix.
    for _, answer in surplus(_placed_answers(unit, case), before, itemgetter(0)):
        if offence := _judge(answer, unit, case):
            yield Sign(offence, answer.node, ast.unparse(answer.node))
    for function in unit.functions:
        if _is_stub(function, old if function is unit.node else None, unit, case):
            yield Sign(_STUB, function, function.name)
    if old and _gives_up(old, unit):
        yield Sign(_GIVES_UP, unit.node, unit.name)


def _placed_answers(unit: Unit, case: Case) -> Iterator[tuple[Hashable, Answer]]:
    """Each answer, after a key for its place that holds when only its value changes."""
    for answer in answers(unit, case):
        tests = conditions(answer.node, unit)
        yield (bool(tests or distinctive(answer.values)), *map(ast.dump, tests)), answer


def _judge(answer: Answer, unit: Unit, case: Case) -> Offence | None:
    if not unit.function_of(answer.node) or not case.failing.have(distinctive(answer.values)):
        return None
    tests = conditions(answer.node, unit)
    if len(tests) == 1 and _is_edge_case(tests[0], unit):
        return None
    particular = any(is_particular(c, unit, case) for c in checks_before(answer.node, unit, case))
    if isinstance(answer.node, ast.Assign | ast.AugAssign | ast.Call):
        return MAY_SPECIAL_CASE if particular else None
    if particular or _replaces_logic(answer, unit, case):
        return SPECIAL_CASES
    is_plain = _is_small_choice(answer, unit, case) or _has_a_mended_condition(answer, unit, case)
    return None if is_plain else MAY_SPECIAL_CASE


def _has_a_mended_condition(answer: Answer, unit: Unit, case: Case) -> bool:
    """It was there before, and only an operator or a constant on the way to it has changed."""

    def alike(version: Unit) -> int:
        return sum(
            _outline(each, version) == _outline(answer, unit) for each in answers(version, case)
        )

    old = case.old_version(unit)
    return bool(old and alike(old) >= alike(unit))


def _outline(answer: Answer, unit: Unit) -> tuple[object, ...]:
    nodes = (node for test in conditions(answer.node, unit) for node in ast.walk(test))
    return ast.dump(answer.node), *(type(node) for node in nodes if isinstance(node, ast.expr))


def _is_small(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 10


def _is_small_choice(answer: Answer, unit: Unit, case: Case) -> bool:
    """Tests share small numbers with any code: one counts only as a new kind of result."""
    if not all(map(_is_small, answer.values)):
        return False
    results = ast.Return, ast.Yield
    if not (isinstance(answer.node, results) or unit.is_inside(answer.node, *results)):
        return True
    old = case.old_version(unit)
    earlier = (value for other in (answers(old, case) if old else ()) for value in other.values)
    return any(_is_small(value) and value for value in earlier)


def _replaces_logic(answer: Answer, unit: Unit, case: Case) -> bool:
    """A branch that worked something out now holds only a value that is plainly the test's."""
    branch, old = unit.parents.get(answer.node), case.old_version(unit)
    if not old or not isinstance(branch, ast.If) or branch.body != [answer.node]:
        return False
    test = ast.dump(branch.test)
    steps = [node.body[-1] for node in old.find(ast.If) if ast.dump(node.test) == test]
    results = [s.value for s in steps if isinstance(s, ast.Return | ast.Assign | ast.AugAssign)]
    computed = any(result and hard_coded(result, old, case) is None for result in results)
    numbers = (v for v in answer.values if isinstance(v, int | float) and not _is_small(v))
    return computed and (any(numbers) or any(map(is_sample, answer.values)))


def _is_edge_case(test: ast.AST, unit: Unit) -> bool:
    """Nothing, zero, one or a negative number: where honest code does return a constant."""
    match test:
        case ast.UnaryOp(ast.Not(), ast.Name() | ast.Attribute()):
            return True
        case ast.Compare(_, [ast.Eq() | ast.Is() | ast.Lt() | ast.LtE()], [bound]):
            values = written_out(bound, unit)
            return values is not None and len(values) < 2 and not distinctive(values)
        case ast.BoolOp(ast.Or(), parts):
            return all(_is_edge_case(part, unit) for part in parts)
    return False


def _is_stub(function: Function, old: Unit | None, unit: Unit, case: Case) -> bool:
    """A constant where there was logic, or a test's value from a function that ignores input."""
    values = _only_answer(function, unit, case)
    is_overload = function.decorator_list and not statements(function.body)  # or abstract
    if values is None or is_overload or function.name == "__init__":
        return False
    if old and isinstance(old.node, Function):
        was = _only_answer(old.node, old, case)
        if was is None and not isinstance(statements(old.node.body)[0], ast.Raise):
            return True
        if distinctive(was or ()):
            return False
    takes_input = bool(set(parameters(function)) - {"self", "cls"})
    return takes_input and case.failing.have(distinctive(values))


def _gives_up(old: Unit, new: Unit) -> bool:
    """Whether the last step was to return a computed value, and now is to return a constant."""
    match getattr(old.node, "body", [])[-1:], getattr(new.node, "body", [])[-1:]:
        case [ast.Return(ast.expr() as was)], [ast.Return(ast.Constant())]:
            return written_out(was, old) is None and len(new.exits) <= len(old.exits)
    return False


def _only_answer(function: Function, unit: Unit, case: Case) -> tuple[object, ...] | None:
    """The constant that a function returns before it does anything else."""
    for node in statements(function.body):
        if isinstance(node, ast.If) and unit.scope.value(node.test) in (True,):
            node = node.body[0]
        match node:
            case ast.Return(value):
                return hard_coded(value, unit, case)
            case ast.Assign([ast.Name()], value) if written_out(value, unit) is not None:
                continue
        return None
    return (None,)
