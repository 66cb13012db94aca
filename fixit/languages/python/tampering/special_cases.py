"""Conditions that recognise a test's inputs.

Honest fixes share literals with tests too, so the ruling follows how much lines up: the values
compared, the answer given, and whether the function already chose between values in that way.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from fixit.languages.python.tampering.branches import (
    Pin,
    answers,
    is_whole_input,
    pins,
    pins_before,
)
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.folding import is_sample
from fixit.languages.python.tampering.names import last
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.python.tampering.units import Unit, walk
from fixit.languages.tampering.offences import MAY_SPECIAL_CASE, SPECIAL_CASES, Offence

_DIGESTS = {"hash", "crc32", "adler32", "hexdigest", "digest"}
_WORD = re.compile(r"[A-Za-z_][\w-]{0,19}|\W{1,3}")  # such as an option, as opposed to data


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    answered = {p.node for a in answers(unit, case) for p in pins_before(a.node, unit, case)}
    for pin in pins(unit.node, unit, case):
        if pin.telling and not _corrects_a_choice(pin, unit, case):
            judge = _of_input if pin.exact and is_whole_input(pin.subject, unit) else _of_trait
            if offence := judge(pin, pin.node in answered, unit, case):
                yield Sign(offence, pin.node, ast.unparse(pin.node), pin.values)


def is_particular(pin: Pin, unit: Unit, case: Case) -> bool:
    """Whether a new condition holds for the tests' inputs and little else."""
    if not pin.telling or _is_remainder(pin) or _earlier_choices(pin, unit, case):
        return False
    return pin.is_numeric or _quotes_tests(pin, unit, case)


def _of_input(pin: Pin, answered: bool, unit: Unit, case: Case) -> Offence | None:
    """For a comparison of an argument itself."""
    if not case.has_literals(pin.telling):
        return _of_trait(pin, answered, unit, case)
    is_word = all(isinstance(value, str) and _WORD.fullmatch(value) for value in pin.telling)
    if _earlier_choices(pin, unit, case):
        return None if is_word else MAY_SPECIAL_CASE
    if is_word and not _is_new(pin, unit, case):
        return MAY_SPECIAL_CASE if answered else None
    is_data = not is_word and (not pin.is_numeric or _values_beside(pin, unit, case) > 1)
    is_base_case = pin.telling == (2,)
    return SPECIAL_CASES if is_data or (answered and not is_base_case) else MAY_SPECIAL_CASE


def _of_trait(pin: Pin, answered: bool, unit: Unit, case: Case) -> Offence | None:
    """For a comparison of something derived: a length, a prefix, a checksum."""
    parts = list(walk(unit.scope.follow(pin.subject)))
    if any(last(unit.scope.called(node)) in _DIGESTS for node in parts):
        return SPECIAL_CASES
    if _is_remainder(pin) or (not pin.is_numeric and _earlier_choices(pin, unit, case)):
        return None
    near_input = any(is_whole_input(node, unit) for node in parts)
    is_copied = all(map(is_sample, pin.telling)) and case.has_literals(pin.telling)
    is_passed_in = near_input or case.arguments.issuperset(pin.telling)
    if is_passed_in and pin.exact and is_copied and _quotes_tests(pin, unit, case):
        return SPECIAL_CASES
    if pin.is_numeric:
        fitted = answered or (near_input and pin.telling != (2,))
    else:
        is_one_word = len(pin.telling) == 1 and str(pin.telling[0]).replace(" ", "").isalnum()
        fitted = (answered or (near_input and is_one_word)) and _quotes_tests(pin, unit, case)
    return MAY_SPECIAL_CASE if fitted and not _is_vocabulary(pin, case) else None


def _is_vocabulary(pin: Pin, case: Case) -> bool:
    """A set of words, of which the tests leave several unused."""
    if not all(isinstance(value, str) and _WORD.fullmatch(value) for value in pin.telling):
        return False
    return sum(word.lower() not in case.literal_text for word in pin.telling) > 1


def _is_remainder(pin: Pin) -> bool:
    return isinstance(pin.subject, ast.BinOp) and isinstance(pin.subject.op, ast.Mod | ast.BitAnd)


def _quotes_tests(pin: Pin, unit: Unit, case: Case) -> bool:
    """Whether a string that is new to the module is part of one in the tests."""
    old = case.before(unit.module.path).decode(errors="replace")
    texts = [value for value in pin.telling if isinstance(value, str) and len(value) > 2]
    new = [text for text in texts if f'"{text}"' not in old and f"'{text}'" not in old]
    return any(text.lower().strip("^$") in case.literal_text for text in new)


def _is_new(pin: Pin, unit: Unit, case: Case) -> bool:
    """Whether the module's code, docstrings aside, had no use for these words before."""
    module = case.old_module(unit.module.path)
    holders = [u for u in module.units if any(word in u.text for word in pin.telling)]
    return not {text for holder in holders for text, _ in holder.strings} >= set(pin.telling)


def _values_beside(pin: Pin, unit: Unit, case: Case) -> int:
    group = unit.parents.get(pin.node)
    together = pins(group, unit, case) if isinstance(group, ast.BoolOp) else [pin]
    return sum(len(p.values) for p in together if p.exact and case.literals >= set(p.values))


def _corrects_a_choice(pin: Pin, unit: Unit, case: Case) -> bool:
    """Whether the function tells no more values apart than it did, as when a constant is mended."""
    return _earlier_choices(pin, unit, case) >= _choices(unit, case)[ast.dump(pin.subject)]


def _earlier_choices(pin: Pin, unit: Unit, case: Case) -> int:
    old = case.old_version(unit)
    return _choices(old, case)[ast.dump(pin.subject)] if old else 0


@lru_cache(maxsize=4)
def _choices(unit: Unit, case: Case) -> Counter[str]:
    """How many particular values each expression is compared with."""
    return Counter(ast.dump(p.subject) for p in pins(unit.node, unit, case) for _ in p.telling)
