"""When a warm pytest may import packages ahead of the tests."""

import pytest

from fixit.core.trees import Change
from fixit.languages.python.running.forking import Preload

PLAIN = "from gevent import monkey\n"


@pytest.mark.parametrize(
    "line", ["monkey.patch_all()", "os.environ['A'] = ''", "sys.modules['a'] = 1"]
)
def test_nothing_is_preloaded_ahead_of_a_conftest_that_prepares_imports(make_tree, line):
    plain = make_tree({"conftest.py": PLAIN})
    prepared = plain.changed([Change("conftest.py", None, f"{PLAIN}{line}\n".encode())])
    assert Preload(plain).suits(plain)
    assert not Preload(plain).suits(prepared)
    assert not Preload(prepared).suits(prepared)
