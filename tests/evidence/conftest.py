import pytest

from fixit.evidence.gather import Clues, gather
from fixit.symbols.index import SymbolIndex
from tests.evidence.traced import trace_tests
from tests.support.files import write_files


@pytest.fixture
def traced(tmp_path):
    def run(files):
        write_files(tmp_path, files)
        return trace_tests(tmp_path)

    return run


@pytest.fixture
def diagnose(traced, make_tree):
    """The evidence from really running the tests among these files."""

    def run(files, budget=None, **more):
        failures, coverage = traced(files)
        assert failures
        clues = Clues(**{"failures": failures, "coverage": coverage} | more)
        return gather(SymbolIndex(), make_tree(files), clues, budget)

    return run
