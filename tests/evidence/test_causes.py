from hypothesis import given
from hypothesis import strategies as st

from fixit.core.checks import Failure
from fixit.core.coverage import Coverage
from fixit.evidence.causes import causes
from tests.evidence.shop import broken

STEPS = "".join(f"    value = value + {n} - {n}\n" for n in range(30))
CONVERTER = {
    "units.py": f"""\
def miles(value):
{STEPS}    return value * 1.6


def pounds(value):
{STEPS}    return value / 2


def convert(unit, value):
    return {{"miles": miles, "pounds": pounds}}.get(unit, float)(value)
""",
    "tests/test_units.py": """\
from units import convert

def test_far():
    assert convert("miles", 10) == 16

def test_heavy():
    assert convert("pounds", 10) == 5

def test_metric():
    assert convert("metres", 10) == 10

def test_unknown():
    assert convert("", 1) == 1

def test_zero():
    assert convert("", 0) == 0
""",
}


def test_two_faults_behind_one_entry_point_each_lead_their_own_suspects(diagnose):
    evidence = diagnose(broken("* 1.6", "* 1.8", broken("/ 2", "/ 4", CONVERTER)))
    for function, fault in (("miles", "* 1.8"), ("pounds", "/ 4")):
        assert f"return value {fault}" in evidence.context
        [caption] = [
            row for row in evidence.context.splitlines() if row.startswith(f"- {function}")
        ]
        assert "suspect 1" in caption
    assert "separate causes" in evidence.context


def test_one_fault_that_two_tests_reach_by_their_own_ways_is_one_cause(diagnose):
    evidence = diagnose(broken("(unit, float)(value)", "(unit, float)(value) + 1", CONVERTER))
    assert "separate causes" not in evidence.context


footprints = st.dictionaries(st.sampled_from(["a.py", "b.py", "test_c.py"]), st.integers(1, 255))


@given(st.lists(st.none() | footprints, min_size=1, max_size=12), st.lists(footprints, max_size=5))
def test_each_failure_has_one_cause_and_the_first_failure_stays_first(red, green):
    failures = [Failure(str(number)) for number in range(len(red))]
    failing = {str(number): ran for number, ran in enumerate(red) if ran is not None}
    found = causes(failures, Coverage(failing, dict(enumerate(green))))
    assert sorted(f.name for cause in found for f in cause) == sorted(f.name for f in failures)
    assert found[0][0] is failures[0] and len(found) <= 4
