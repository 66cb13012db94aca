import functools
import os
import tempfile
from pathlib import Path

import pytest

from fixit.core.errors import SandboxError
from fixit.sandbox.backends import choose
from fixit.sandbox.base import Spec

CONFINED = ("bubblewrap", "docker")


def require(kind):
    """Skip the test where this sandbox does not work, or fail if FIXIT_REQUIRE_SANDBOXES is set."""
    if reason := _why_not(kind):
        (pytest.fail if os.environ.get("FIXIT_REQUIRE_SANDBOXES") else pytest.skip)(reason)


@functools.cache
def _why_not(kind):
    with tempfile.TemporaryDirectory() as folder:
        try:
            choose(kind, Spec(Path(folder, "checkout"), Path(folder, "scratch"), "probe"))
        except SandboxError as error:
            return str(error)
    return None
