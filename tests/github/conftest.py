import pytest

from tests.support.github_server import GitHub
from tests.support.project import UNITTEST
from tests.support.published import FIX, World, copy_of, red_project
from tests.support.sandboxes import require


@pytest.fixture(scope="session")
def red_original(tmp_path_factory, no_personal_settings):
    return red_project(tmp_path_factory.mktemp("red"))


@pytest.fixture(scope="session")
def fixed_original(red_original, tmp_path_factory):
    """The one real run that the tests of publishing share."""
    require("bubblewrap")
    project = copy_of(red_original, tmp_path_factory.mktemp("fixed"))
    assert project.repair([FIX], *UNITTEST).ending == ("fixed", 0)
    return project


@pytest.fixture
def github(tmp_path, monkeypatch):
    with GitHub(tmp_path / "origin.git") as server:
        for name, value in (server.env | {"FIXIT_SANDBOX": "bubblewrap"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def red(red_original, github, tmp_path):
    require("bubblewrap")
    return World(copy_of(red_original, tmp_path), github)


@pytest.fixture
def fixed(fixed_original, github, tmp_path):
    return World(copy_of(fixed_original, tmp_path), github)
