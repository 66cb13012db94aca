"""Which environment and which command a project gets, and what is lent with them."""

import base64
import hashlib
import sys
import venv
from pathlib import Path

import pytest

from fixit.core.checks import Failure
from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.python.running.dependencies import missing_dependency
from fixit.languages.python.running.ecosystem import PythonEcosystem
from fixit.languages.python.running.environment import find_environment
from tests.support.files import commit, write_files
from tests.support.running import opened

TESTS = {"tests/test_a.py": "import unittest\n"}


def make_environment(prefix, *packages):
    venv.create(prefix, symlinks=True)
    [site] = prefix.glob("lib/*/site-packages")
    write_files(site, {f"{package}/__init__.py": "" for package in packages})
    return prefix


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / "project", {"api/app.py": "", "environment.yml": "name: 'science'\n"})
    make_environment(tmp_path / "system")
    return tmp_path / "project"


def found(root, line="pytest", directory=".", **environ):
    with opened(root, **{"PATH": str(root.parent / "system/bin")} | environ) as (_, project):
        return find_environment(project, Command.from_line(line, directory)).prefix


def key(root):
    return base64.urlsafe_b64encode(hashlib.sha256(bytes(root)).digest()).decode()[:8]


@pytest.mark.parametrize(
    "place",
    [
        "project/.venv",
        "project/any-name",
        "project/.tox/py312",
        "project/.nox/tests",
        "home/.cache/pypoetry/virtualenvs/app-{key}-py3.12",
        "home/.local/share/hatch/env/virtual/app/{key}/app",
        "home/conda/envs/science",
    ],
)
@pytest.mark.parametrize("directory", [".", "api"])
def test_an_environment_is_found_where_its_tool_keeps_it(root, place, directory):
    prefix = make_environment(root.parent / place.format(key=key(root)), "pytest")
    write_files(root.parent, {"home/.conda/environments.txt": f"/gone/other\n{prefix}\n"})
    assert found(root, directory=directory) == prefix


def test_poetrys_own_settings_say_where_it_keeps_them(root):
    prefix = make_environment(root.parent / f"elsewhere/virtualenvs/app-{key(root)}-py3.12")
    settings = f'cache-dir = "{root.parent}/elsewhere"\n'
    write_files(root.parent, {"home/.config/pypoetry/config.toml": settings})
    assert found(root) == prefix


def test_the_command_wins_then_the_nearest_and_then_the_active_one(root):
    active = {"VIRTUAL_ENV": str(make_environment(root.parent / "active"))}
    assert found(root, **active) == root.parent / "active"
    outer, inner = make_environment(root / ".venv"), make_environment(root / "api/.venv")
    assert (found(root, **active), found(root, directory="api", **active)) == (outer, inner)
    assert found(root, "../.venv/bin/python -m pytest", "api") == outer


def test_of_several_the_one_with_pytest_is_taken(root):
    tests, _lint = make_environment(root / ".tox/py", "pytest"), make_environment(root / ".tox/z")
    assert found(root) == tests


def test_toxs_beats_the_python_on_the_path_unless_that_was_asked_for(root):
    commit(root, TESTS)
    make_environment(root / ".tox/py", "pytest")
    with opened(root) as (_, project):
        assert PythonEcosystem().detect_command(project, ".").argv[0] == ".tox/py/bin/python"
    system = make_environment(root.parent / "system", "pytest")
    assert found(root, "python -m pytest") == system


def test_a_tracked_environment_is_not_trusted(root):
    commit(root, {"env/pyvenv.cfg": "home = /root\n", "env/bin/python": ""})
    assert found(root) == root.parent / "system"


def test_a_shim_leads_to_the_real_interpreter(root):
    shim = root.parent / "shims/python3"
    write_files(shim.parent, {shim.name: f'#!/bin/sh\nexec {sys.executable} "$@"\n'})
    shim.chmod(0o755)
    assert found(root, "python3 -m pytest", PATH=str(shim.parent)) == Path(sys.prefix)


def test_an_environment_whose_interpreter_is_gone_is_named(root):
    python = make_environment(root / ".venv") / "bin/python"
    python.unlink()
    python.symlink_to("/gone/python")
    with pytest.raises(FixitError, match="no longer exists"):
        found(root)


@pytest.mark.parametrize(
    ("files", "packages", "arguments"),
    [
        (TESTS, ["pytest"], "-m pytest"),
        (TESTS, [], "-m unittest discover -s tests"),
        (TESTS | {"tests/__init__.py": ""}, [], "-m unittest discover"),
        (TESTS | {"requirements.txt": "pytest\n"}, [], "-m pytest"),
        (TESTS | {"manage.py": ""}, ["pytest"], "manage.py test"),
        (TESTS | {"manage.py": ""}, ["pytest", "pytest_django"], "-m pytest"),
        ({"tests/test.py": ""}, ["pytest"], "-m pytest tests/test.py"),
        (TESTS | {"shop/test.py": ""}, ["pytest"], "-m pytest"),
        ({}, ["pytest"], None),
    ],
)
def test_the_command_follows_the_files_and_what_is_installed(root, files, packages, arguments):
    commit(root, files)
    make_environment(root / ".venv", *packages)
    with opened(root) as (_, project):
        command = PythonEcosystem().detect_command(project, ".")
    assert (command and str(command)) == (arguments and f".venv/bin/python {arguments}")


@pytest.mark.parametrize(
    ("message", "package"),
    [
        ("No module named 'requests'", "requests"),
        ("No module named 'yaml'", "yaml"),
        ("Because pytest-cov was not found in the cache and you require it", "pytest-cov"),
        ("fixture 'mocker' not found", "pytest-mock"),
        ("fixture 'misspelt' not found", None),
        ("No module named 'shop.gone'", None),
        ("No module named 'shoop'", None),
        ("No module named 'imp'", None),
        ("No module named 'former_name'", None),
    ],
)
def test_a_missing_package_is_told_from_a_wrong_import(make_tree, message, package):
    source = "from former_name import slug\n"
    files = {"requirements.txt": "requests\n", "shop/a.py": source, "shop/b.py": "def slug(): ..."}
    assert missing_dependency(Failure("t", message=message), make_tree(files), []) == package


def test_a_tracked_environment_is_not_trusted_through_a_link_either(root):
    commit(root, {"env/pyvenv.cfg": "home = /root\n", "env/bin/python": ""})
    (root.parent / "link").symlink_to(root)
    assert found(root, f"{root.parent}/link/env/bin/python -m pytest") == root.parent / "system"
