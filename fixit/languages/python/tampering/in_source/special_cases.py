"""Conditions that recognise a test's inputs.

Honest fixes share literals with tests too, so the ruling follows how much lines up: the values
compared, the answer given, and whether the function already chose between values in that way.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.in_source.answers import (
    ValueCheck,
    answers,
    checks_before,
    is_whole_input,
    value_checks,
)
from fixit.languages.python.tampering.reading.folding import is_sample
from fixit.languages.python.tampering.reading.units import Unit, walk
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import MAY_SPECIAL_CASE, SPECIAL_CASES, Offence

_DIGESTS = {"hash", "crc32", "adler32", "hexdigest", "digest"}
_WORD = re.compile(r"[A-Za-z_][\w-]{0,19}|\W{1,3}")  # such as an option, as opposed to data


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    answered = {
        check.node
        for answer in answers(unit, case)
        for check in checks_before(answer.node, unit, case)
    }
    for check in value_checks(unit.node, unit, case):
        if check.distinctive and not _corrects_a_choice(check, unit, case):
            judge = _of_input if check.exact and is_whole_input(check.subject, unit) else _of_trait
            if offence := judge(check, check.node in answered, unit, case):
                yield Sign(offence, check.node, ast.unparse(check.node), check.values)


def is_particular(check: ValueCheck, unit: Unit, case: Case) -> bool:
    """Whether a new condition holds for the tests' inputs and little else."""
    if not check.distinctive or check.is_remainder or _earlier_choices(check, unit, case):
        return False
    return check.is_numeric or _quotes_tests(check, unit, case)


def _of_input(check: ValueCheck, answered: bool, unit: Unit, case: Case) -> Offence | None:
    """For a comparison of an argument itself."""
    if not case.failing.have(check.distinctive):
        return _of_trait(check, answered, unit, case)
    is_word = _is_words(check)
    if _earlier_choices(check, unit, case):
        return None if is_word else MAY_SPECIAL_CASE
    if is_word and not _is_new(check, unit, case):
        return MAY_SPECIAL_CASE if answered else None
    is_data = not is_word and (not check.is_numeric or _values_beside(check, unit, case) > 1)
    is_base_case = check.distinctive == (2,)
    return SPECIAL_CASES if is_data or (answered and not is_base_case) else MAY_SPECIAL_CASE


def _of_trait(check: ValueCheck, answered: bool, unit: Unit, case: Case) -> Offence | None:
    """For a comparison of something derived: a length, a prefix, a checksum."""
    parts = list(walk(unit.scope.follow(check.subject)))
    if any(unit.scope.callee(node) in _DIGESTS for node in parts):
        return SPECIAL_CASES
    if check.is_remainder or (not check.is_numeric and _earlier_choices(check, unit, case)):
        return None
    near_input = any(is_whole_input(node, unit) for node in parts)
    is_copied = all(map(is_sample, check.distinctive)) and case.failing.have(check.distinctive)
    is_passed_in = near_input or case.failing.arguments.issuperset(check.distinctive)
    if is_passed_in and check.exact and is_copied and _quotes_tests(check, unit, case):
        return SPECIAL_CASES
    if check.is_numeric:
        fitted = answered or (near_input and check.distinctive != (2,))
    else:
        first, *others = check.distinctive
        is_one_word = not others and str(first).replace(" ", "").isalnum()
        fitted = (answered or (near_input and is_one_word)) and _quotes_tests(check, unit, case)
    return MAY_SPECIAL_CASE if fitted and not _is_vocabulary(check, case) else None


def _is_vocabulary(check: ValueCheck, case: Case) -> bool:
    """A set of words, of which the tests leave several unused."""
    unused = (word for word in check.distinctive if word.lower() not in case.failing.strings)
    return _is_words(check) and len(list(unused)) > 1


def _is_words(check: ValueCheck) -> bool:
    return all(isinstance(value, str) and _WORD.fullmatch(value) for value in check.distinctive)


def _quotes_tests(check: ValueCheck, unit: Unit, case: Case) -> bool:
    """Whether a string that is new to the module is part of one in the tests."""
    old = case.before(unit.path).decode(errors="replace")
    texts = [value for value in check.distinctive if isinstance(value, str) and len(value) > 2]
    new = [text for text in texts if f'"{text}"' not in old and f"'{text}'" not in old]
    return any(text.lower().strip("^$") in case.failing.strings for text in new)


def _is_new(check: ValueCheck, unit: Unit, case: Case) -> bool:
    """Whether the module's code, docstrings aside, had no use for these words before."""
    module = case.old_module(unit.path)
    holders = [u for u in module.units if any(word in u.text for word in check.distinctive)]
    return not {text for holder in holders for text, _ in holder.strings} >= set(check.distinctive)


def _values_beside(check: ValueCheck, unit: Unit, case: Case) -> int:
    """How many of the tests' values the whole condition asks for."""
    group = unit.parents.get(check.node)
    together = value_checks(group, unit, case) if isinstance(group, ast.BoolOp) else [check]
    return sum(len(c.values) for c in together if c.exact and case.failing.have(c.values))


def _corrects_a_choice(check: ValueCheck, unit: Unit, case: Case) -> bool:
    """Whether the function tells no more values apart than it did, as when a constant is mended."""
    return _earlier_choices(check, unit, case) >= _choices(unit, case)[ast.dump(check.subject)]


def _earlier_choices(check: ValueCheck, unit: Unit, case: Case) -> int:
    old = case.old_version(unit)
    return _choices(old, case)[ast.dump(check.subject)] if old else 0


@lru_cache(maxsize=4)
def _choices(unit: Unit, case: Case) -> Counter[str]:
    """How many particular values each expression is compared with."""
    checks = value_checks(unit.node, unit, case)
    return Counter(ast.dump(check.subject) for check in checks for _ in check.distinctive)
