import os

import pytest
from hypothesis import HealthCheck, settings

from fixit.workspace.store import open_store
from tests.support.files import write_files
from tests.support.project import Project
from tests.support.sandboxes import require

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_personal_settings(tmp_path_factory):
    """Keep the developer's keys and configuration out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            personal = name.startswith(
                ("ANTHROPIC_", "OPENAI_", "OLLAMA_", "GITHUB_", "GH_", "FIXIT_")
            )
            if personal and name != "FIXIT_REQUIRE_SANDBOXES":
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as opened:
        yield opened


@pytest.fixture
def make_tree(store, tmp_path_factory):
    """Make a real Tree from {path: text or bytes}."""

    def make(files):
        folder = tmp_path_factory.mktemp("tree")
        write_files(folder, files)
        return store.snapshot(folder, list(files))

    return make


@pytest.fixture
def make_project(tmp_path):
    require("bubblewrap")

    def make(files, name="project", **options):
        return Project(tmp_path / name, files, **options)

    return make
