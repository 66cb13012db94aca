"""Silencing, with the failures in the shapes that a run gives them."""

from pathlib import Path

import pytest

from fixit.core.checks import Failure, Report
from fixit.repair.explain import explained

SOURCE, TEST = "shop/prices.py", "tests/test_prices.py"
COMMAND = ["./check"]  # names no checker


def from_the_command(path):
    output = f"{path}:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"
    return list(
        explained(Report({}, {}, 1, True, output=output), Path("/r"), ".").failures.values()
    )


def from_a_step(path):
    return [Failure("(check) ./check", path, 1, message=f"{path}:1: F401 `os` is unused")]


@pytest.mark.parametrize("failures", [from_the_command, from_a_step])
@pytest.mark.parametrize(("path", "line"), [(SOURCE, "import math"), (TEST, "import os")])
def test_silencing_a_finding_is_rejected(verdict, failures, path, line):
    scene = {"failures": failures(path), "command": COMMAND}
    assert verdict({path: (line, f"{line}  # noqa")}, **scene) == "reject silences-checker"
    assert verdict({".gitignore": path}, **scene) == "reject silences-checker"


def test_step_that_fails_beside_the_tests_counts_too(verdict):
    failures = [Failure(f"{TEST}::test_total", TEST), *from_a_step(SOURCE)]
    edit = {SOURCE: ("price + count", "price * count  # type: ignore")}
    assert verdict(edit, failures=failures) == "reject silences-checker"
    assert verdict(edit, failures=failures[:1]) == "accept"


def test_values_in_a_finding_are_not_a_tests_values(in_total):
    failure = Failure("E1", SOURCE, 1, message='Missing case "exact" of 2', hides="")
    assert in_total('if price == "exact": return count', failures=[failure]) == "accept"
