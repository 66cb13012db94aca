from contextlib import ExitStack
from dataclasses import replace

import pytest

from fixit.sandbox.backends import open_sandbox
from fixit.sandbox.base import Spec
from tests.support.sandboxes import CONFINED, require


@pytest.fixture(params=[*CONFINED, "none"])
def kind(request):
    """Narrow it with `@only(...)`."""
    require(request.param)
    return request.param


@pytest.fixture
def checkout(tmp_path):
    path = tmp_path / "my project, v2: café"
    path.mkdir()
    return path


@pytest.fixture
def spec(checkout):
    return Spec(checkout, checkout / ".git" / "fixit" / "scratch")


@pytest.fixture
def tree(make_tree):
    return make_tree({"app.txt": "one\n", "src/pkg/mod.txt": "two\n"})


@pytest.fixture
def opened(kind, spec, tree):
    """Open a sandbox that holds the tree, with these changes to the spec."""
    with ExitStack() as stack:

        def open_one(**changes):
            sandbox = stack.enter_context(open_sandbox(kind, replace(spec, **changes)))
            sandbox.reset(tree)
            return sandbox

        yield open_one


@pytest.fixture
def sandbox(opened):
    return opened()
