from hypothesis import given
from hypothesis import strategies as st

from fixit.core.checks import Failure, Frame
from fixit.core.coverage import Coverage
from fixit.evidence.groups import group
from tests.evidence.shop import broken


def names(groups):
    return [[failure.name.rpartition("::")[2] for failure in failures] for failures in groups]


def test_tests_that_ran_no_source_in_common_are_apart_and_the_rest_together(traced):
    files = broken("RATE = 2", "RATE = 3", broken("math.floor(amount)", "0"))
    assert names(group(*traced(files))) == [["test_large", "test_small"], ["test_levy"]]


def test_load_errors_come_first_and_those_of_one_cause_together():
    def unloadable(name, source):
        frames = (Frame(name, 1), Frame(source, 3))
        return Failure(name, error_type="NameError", message=source, frames=frames, hides=name)

    loading = [unloadable("test_x.py", "a.py"), unloadable("test_y.py", "a.py")]
    failures = [Failure("a::test"), unloadable("test_w.py", "b.py"), *loading]
    expected = [["test_x.py", "test_y.py"], ["test_w.py"], ["test"]]
    assert names(group(failures, Coverage())) == expected


def test_with_nothing_to_tell_them_apart_failures_stay_together():
    failures = [Failure(f"test_{n}.py::t", frames=(Frame(f"test_{n}.py", n),)) for n in range(3)]
    assert group(failures, Coverage()) == [failures]


def test_one_error_from_separate_places_is_one_cause():
    failures = [Failure(name, error_type="KeyError", message="'rate'") for name in "ab"]
    assert group(failures, Coverage({"a": {"m.py": 2}, "b": {"m.py": 4}})) == [failures]


@given(st.lists(st.sets(st.integers(1, 12), min_size=1, max_size=3), max_size=8))
def test_groups_are_exactly_the_chains_of_shared_lines(runs):
    chains = []
    for number, lines in enumerate(runs):
        joined = [chain for chain in chains if any(runs[other] & lines for other in chain)]
        chains = [chain for chain in chains if chain not in joined] + [{number}.union(*joined)]
    covered = {str(n): {"m.py": sum(1 << line for line in run)} for n, run in enumerate(runs)}
    groups = names(group(map(Failure, covered), Coverage(covered)))
    assert sorted(groups) == sorted(sorted(map(str, chain)) for chain in chains)
