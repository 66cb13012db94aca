"""Programs that CI installs, and that a developer may not have."""

import os
import shutil

import pytest


def actionlint():
    if not (found := shutil.which("actionlint")):
        give_up = pytest.fail if os.environ.get("FIXIT_REQUIRE_SANDBOXES") else pytest.skip
        give_up("actionlint is not on PATH")
    return found
