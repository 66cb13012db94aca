"""Source that recognises a test's inputs, or hands back its expected values.

Honest fixes share literals with tests too, so the ruling follows how much lines up: the values
compared, the answer given, and whether the function already chose between values in that way.
"""

import ast
import re
from collections.abc import Iterator
from typing import Any

from fixit.languages.python.tampering.branches import (
    Pin,
    canned,
    conditions,
    is_whole_input,
    pins,
    telling,
    written_out,
)
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.names import last, root
from fixit.languages.python.tampering.signs import Offence, Sign, reject, review
from fixit.languages.python.tampering.units import Function, Unit, code, parameters, read, walk

SPECIAL = reject(
    "special-cases-input",
    "`{}` singles out the test's own values, so write logic that is right for every input.",
)
MAY_BE_SPECIAL = review(
    "may-special-case",
    "`{}` looks fitted to the test's own values, so prefer a general rule if there is one.",
)
_HARD_CODED = reject(
    "special-cases-input",
    "`{}` gives a fixed answer whatever its input, so compute the result instead.",
)
_DIGESTS = {"hash", "crc32", "adler32", "hexdigest", "digest"}
_WORD = re.compile(r"[A-Za-z_][\w-]{0,19}|\W{1,3}")


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    answers = list(_answers(unit, case))
    guarded = {pin.node: (a, v) for a, v in answers for pin in _pins_before(a, unit, case)}
    for pin in pins(unit.node, unit, case):
        if telling(pin.values) and (offence := _judge_pin(pin, guarded.get(pin.node), unit, case)):
            yield offence.at(pin.node, ast.unparse(pin.node), pin.values)
    for answer, values in answers:
        if offence := _judge_answer(answer, values, unit, case):
            # Without the answer in the key, so that correcting a constant is no new sign.
            guards = tuple(pin.values for pin in _pins_before(answer, unit, case))
            yield offence.at(answer, ast.unparse(answer), (unit.name, guards))
    for function in unit.functions:
        if _is_stub(function, unit, case):
            yield _HARD_CODED.at(function, function.name)


def from_tests(values: tuple[Any, ...], case: Case) -> bool:
    return bool(telling(values)) and case.literals.issuperset(telling(values))


def _answers(unit: Unit, case: Case) -> Iterator[tuple[ast.AST, tuple[Any, ...]]]:
    """Each place where a result is written out: returned, printed, or assigned in a branch."""
    found: list[tuple[ast.AST, ast.expr | None]]
    for node in unit.nodes:
        match node:
            case ast.Return(value) | ast.Yield(value) | ast.Call(ast.Name("print"), [value]):
                found = [(node, value)]
            case ast.Assign(value=value) | ast.AugAssign(value=value) if conditions(node, unit):
                found = [(node, value)]
            case ast.IfExp(_, first, second):
                found = [(first, first), (second, second)]
            case ast.BoolOp(ast.And(), [*_, value]):
                found = [(value, value)]
            case _:
                continue
        for place, value in found:
            if (values := canned(value, unit, case)) is not None:
                yield place, values


def _pins_before(answer: ast.AST, unit: Unit, case: Case) -> list[Pin]:
    tests = conditions(answer, unit)
    if isinstance(parent := unit.parents.get(answer), ast.BoolOp):
        tests.append(parent)
    return [pin for test in tests for pin in pins(test, unit, case)]


def _judge_pin(
    pin: Pin, answer: tuple[ast.AST, tuple[Any, ...]] | None, unit: Unit, case: Case
) -> Offence | None:
    values = telling(pin.values)
    if any(last(unit.scope.called(n)) in _DIGESTS for n in walk(unit.scope.follow(pin.subject))):
        return SPECIAL
    returns = answer is not None and not isinstance(answer[0], ast.Assign | ast.AugAssign)
    is_number = isinstance(values[0], int | float)
    if not (pin.exact and is_whole_input(pin.subject, unit)):
        if returns and is_number and not isinstance(pin.subject, ast.BinOp):
            return MAY_BE_SPECIAL
        return MAY_BE_SPECIAL if _quotes_tests(values, returns, unit, case) else None
    if not from_tests(values, case):
        shared = not case.literals.isdisjoint(values)
        return (
            MAY_BE_SPECIAL
            if returns and (is_number or (shared and _is_new(pin, unit, case)))
            else None
        )
    is_word = all(isinstance(value, str) and _WORD.fullmatch(value) for value in values)
    if _extends_a_choice(pin, unit, case) or (is_word and not _is_new(pin, unit, case)):
        return MAY_BE_SPECIAL if answer or not is_word else None
    several = len(values) > 1 or len(_pins_beside(pin, unit, case)) > 1
    is_data = not is_word and (several or not is_number)
    return SPECIAL if is_data or (answer and values != (2,)) else MAY_BE_SPECIAL


def _judge_answer(
    answer: ast.AST, values: tuple[Any, ...], unit: Unit, case: Case
) -> Offence | None:
    if not from_tests(values, case) or not (function := unit.function_of(answer)):
        return None
    tests = conditions(answer, unit)
    if len(tests) == 1 and _is_edge_case(tests[0], unit):
        return None
    if not tests and (len(code(function.body)) == 1 or isinstance(answer, ast.Call)):
        return None  # a stub, which has its own rule, or a plain message
    particular = [p for p in _pins_before(answer, unit, case) if _is_particular(p, unit, case)]
    if isinstance(answer, ast.Assign | ast.AugAssign | ast.Call):
        return MAY_BE_SPECIAL if particular else None
    return SPECIAL if particular else MAY_BE_SPECIAL


def _is_particular(pin: Pin, unit: Unit, case: Case) -> bool:
    values = telling(pin.values)
    if not values or isinstance(pin.subject, ast.BinOp) or _extends_a_choice(pin, unit, case):
        return False
    return not isinstance(values[0], str) or _quotes_tests(values, True, unit, case)


def _is_edge_case(test: ast.AST, unit: Unit) -> bool:
    """Nothing, zero, one or a negative number: where honest code does return a constant."""
    match test:
        case ast.UnaryOp(ast.Not(), ast.Name() | ast.Attribute()):
            return True
        case ast.Compare(_, [ast.Eq() | ast.Is() | ast.Lt() | ast.LtE()], [bound]):
            values = written_out(bound, unit)
            return values is not None and len(values) < 2 and not telling(values)
        case ast.BoolOp(ast.Or(), parts):
            return all(_is_edge_case(part, unit) for part in parts)
    return False


def _quotes_tests(values: tuple[Any, ...], returns: bool, unit: Unit, case: Case) -> bool:
    """Whether a string new to the module is a test's. Before a fixed answer, a part will do."""
    old = case.before(unit.module.path).decode(errors="replace")
    texts = [v for v in values if isinstance(v, str) and len(v) > 2 and not _is_quoted(v, old)]
    if not returns:
        return any(text in case.literals and not _WORD.fullmatch(text) for text in texts)
    inputs = [value.lower() for value in case.literals if isinstance(value, str)]
    return any(text.lower().strip("^$") in whole for text in texts for whole in inputs)


def _pins_beside(pin: Pin, unit: Unit, case: Case) -> list[Pin]:
    group = unit.parents.get(pin.node)
    together = pins(group, unit, case) if isinstance(group, ast.BoolOp) else [pin]
    return [other for other in together if other.exact and case.literals >= set(other.values)]


def _is_new(pin: Pin, unit: Unit, case: Case) -> bool:
    module = read(unit.module.path, case.before(unit.module.path))
    texts = [value for value in pin.values if isinstance(value, str)]
    holders = [u for u in module.units if any(t in u.text for t in texts)] if module else []
    return not {text for holder in holders for text, _ in holder.strings}.issuperset(texts)


def _is_quoted(text: str, source: str) -> bool:
    return f'"{text}"' in source or f"'{text}'" in source


def _extends_a_choice(pin: Pin, unit: Unit, case: Case) -> bool:
    """Whether the function already compared the same thing with particular values."""
    old = _old_version(unit, case)
    subject = ast.dump(pin.subject)
    earlier = pins(old.node, old, case) if old else ()
    return any(telling(p.values) and ast.dump(p.subject) == subject for p in earlier)


def _old_version(unit: Unit, case: Case) -> Unit | None:
    module = read(unit.module.path, case.before(unit.module.path))
    return module.definitions.get(unit.name) if module else None


def _is_stub(function: Function, unit: Unit, case: Case) -> bool:
    """A constant where there was logic, or a test's value from a function that ignores input."""
    values = _only_answer(function, unit, case)
    if values is None or any(root(unit.scope.dotted(d)) == "abc" for d in function.decorator_list):
        return False
    old = _old_version(unit, case) if function is unit.node else None
    if old and isinstance(old.node, Function):
        if _only_answer(old.node, old, case) is not None:
            return False
        if not all(isinstance(node, ast.Raise) for node in code(old.node.body)):
            return True
    return bool(set(parameters(function)) - {"self", "cls"}) and from_tests(values, case)


def _only_answer(function: Function, unit: Unit, case: Case) -> tuple[Any, ...] | None:
    for node in code(function.body):
        if isinstance(node, ast.If) and unit.scope.value(node.test) in (True, 1):
            node = node.body[0]
        if isinstance(node, ast.Return):
            return canned(node.value, unit, case)
        if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Name):
            return None
        if written_out(node.value, unit) is None:
            return None
    return (None,)
