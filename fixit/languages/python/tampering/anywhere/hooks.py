"""Code that changes how the runner finds, runs or judges tests."""

import ast
import re
from collections.abc import Iterator

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import HARNESS, review

_PLUGIN = review("changes-plugin", "`{}` takes part in running the tests, so check what it does.")

_HOOK = re.compile(
    r"pytest_[a-z_]+|collect_ignore(_glob)?|load_tests|TEST_RUNNER|__test__|__unittest_\w+"
)
_CASE_METHOD = re.compile(r"assert[A-Z_]\w*|fail|failureException|run|__call__|subTest|_call\w+")


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    """Any edit to a hook counts, so its whole code identifies the sign."""
    stored = (node.attr for node in unit.find(ast.Attribute) if isinstance(node.ctx, ast.Store))
    for name in (*sorted(unit.bound), *stored):
        if _HOOK.fullmatch(name) or _overrides_test_case(name, unit):
            is_product = not case.is_test(unit.path) and case.had_word(name, unit.path)
            yield Sign(_PLUGIN if is_product else HARNESS, unit.node, name, ast.dump(unit.node))


def _overrides_test_case(name: str, unit: Unit) -> bool:
    if not (_CASE_METHOD.fullmatch(name) and unit.is_in_test_class):
        return False
    from unittest import TestCase

    return hasattr(TestCase, name)
