"""These tests run real toolchains, which `scripts/test-languages` installs. None of them skips."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def tools():
    """The folder that the script installs into."""
    return Path(__file__).parents[2] / ".tools"
