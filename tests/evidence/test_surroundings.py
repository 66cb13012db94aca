"""What a prompt shows beside the suspects."""

from fixit.core.checks import Failure, Frame
from fixit.core.coverage import Coverage
from fixit.core.trees import Breakage
from tests.evidence.shop import WRONG_DISCOUNT

PADDING = "# " + "-" * 80 + "\n"
HALF_DONE = {
    "kinds.py": "class ListIndex(int):\n    marks = 'an index'\n",
    "paths.py": f"""\
import itertools
from kinds import ListIndex

{PADDING}
def _unescaped(text):
    return text.replace("~1", "/")


def _shared(text):
    return text + "used by another file"


def unrelated(text):
    return text + "has nothing to do with it"

{PADDING}
def segment(text):
    return SymmetricInt(text)
""",
    "other.py": "from paths import _shared\n",
    "tests/test_paths.py": "import paths\ndef test_index():\n    assert paths.segment('1') == 1\n",
}


def test_what_the_suspects_file_imports_or_defines_and_never_uses_is_shown(diagnose):
    context = diagnose(HALF_DONE).context
    assert "import itertools" in context
    assert "marks = 'an index'" in context and "ListIndex (1-2), never used in paths.py" in context
    assert 'text.replace("~1", "/")' in context
    assert "used by another file" not in context


def test_a_gap_in_the_suspects_file_names_what_it_hides(diagnose):
    context = diagnose(HALF_DONE).context
    assert "hidden: _shared, unrelated]" in context
    assert "nothing to do with it" not in context


def test_a_propertys_setter_comes_with_its_getter(diagnose):
    rule = f"""\
class Rule:
    _delay = None

    @property
    def delay(self):
        return self._delay + 1
{PADDING}
    @delay.setter
    def delay(self, text):
        self._delay = float(text)
"""
    test = "from rule import Rule\ndef test_delay():\n    assert Rule().delay == 1\n"
    assert "float(text)" in diagnose({"rule.py": rule, "tests/test_rule.py": test}).context


def test_the_input_and_output_files_of_the_failing_case_are_shown(diagnose):
    cases = {"bold.html": "<b>x</b>", "bold.md": "**x**", "link.html": "<a>y</a>"}
    files = WRONG_DISCOUNT | {f"tests/cases/{name}": text for name, text in cases.items()}
    failure = Failure("tests/test_shop.py::test_large[/ci/tests/cases/bold.html]")
    context = diagnose(files, failures=[failure]).context
    assert [text in context for text in cases.values()] == [True, True, False]


def test_a_file_outside_the_tests_is_not_shown_for_sharing_a_name(diagnose):
    files = WRONG_DISCOUNT | {"conf/app.json": "{}", "conf/app.local": "password = open sesame"}
    failure = Failure("tests/test_shop.py::test_large[app.json]")
    assert "open sesame" not in diagnose(files, failures=[failure]).context


def test_failures_past_the_first_three_still_have_their_line_and_error(diagnose):
    failures = [
        Failure(f"t{n}", error_type="KeyError", message=f"key {n}", frames=(Frame("shop.py", n),))
        for n in (10, 15, 17, 22)
    ]
    context = diagnose(WRONG_DISCOUNT, failures=failures, coverage=Coverage()).context
    assert "t22\n    shop.py:22: return amount * RATE\n    KeyError: key 22" in context


def test_cases_that_fail_at_one_place_each_have_their_own_error(diagnose):
    failures = [Failure(f"t[{n}]", message=f"got {n // 2}") for n in range(3)]
    context = diagnose(WRONG_DISCOUNT, failures=failures, coverage=Coverage()).context
    assert "\n- [1]\n- [2]: got 1" in context


def test_a_function_that_lacks_an_argument_comes_with_those_it_must_pass_it_to(diagnose):
    body = "".join(f"    rows = rows[:{n}]\n" for n in range(20, 40))
    tree = f"""\
def show(rows):
    return _lines(rows)
{PADDING}
def _lines(rows):
    return _walk(rows)
{PADDING}
def _walk(rows):
{body}    return sorted(rows)
"""
    test = "import tree\ndef test_unsorted():\n    assert tree.show([2, 1], sorting=False)\n"
    assert "return sorted(rows)" in diagnose({"tree.py": tree, "tests/test_a.py": test}).context


def test_after_a_known_change_a_long_test_is_shown_whole_since_it_may_be_stale(diagnose):
    checks = "".join(f"    assert total({n}) == {n - 10}\n" for n in range(101, 201))
    test = f"from shop import total\ndef test_all():\n{checks}"
    files, change = (
        WRONG_DISCOUNT | {"tests/test_shop.py": test},
        Breakage("a" * 40, "Meant", (), ""),
    )
    assert "total(200) == 190" not in diagnose(files).context
    assert "total(200) == 190" in diagnose(files, breakage=change).context


def test_a_method_comes_with_its_constructor_and_its_siblings_signatures(diagnose):
    steps = "".join(f"        node += {n}\n" for n in range(200))
    walker = f"""\
class Walker:
    def __init__(self):
        self.flag = "i"
{PADDING}
    def report(self, node, reason):
{steps}
    def visit(self):
        return self.flags
"""
    test = "import walker\nit = vars(walker)['Walker']()\ndef test_visit():\n    it.visit()\n"
    context = diagnose({"walker.py": walker, "tests/test_a.py": test}).context
    assert 'self.flag = "i"' in context and "def report(self, node, reason):" in context
    assert "node += 20" not in context
