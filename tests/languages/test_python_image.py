from pathlib import Path

import pytest

from fixit.core.command import Command, Generated, Prebuilt
from fixit.languages.project import Project
from fixit.languages.python.ci.image import in_image, recipe
from fixit.sandbox.building import recipe_file


@pytest.fixture
def project(make_tree):
    return lambda files: Project(Path("/repo"), make_tree(files), [], {})


def requiring(versions):
    return {"pyproject.toml": f'[project]\nrequires-python = "{versions}"'}


@pytest.mark.parametrize(
    ("files", "image", "base"),
    [
        ({".python-version": "3.9"}, Generated("example/ci", {"python": "3.10"}), "example/ci"),
        ({".python-version": "3.9"}, Generated(None, {"python": "3.10.x"}), "python:3.10"),
        ({".python-version": "\ufeff3.9.1\r\n"}, Generated(None, {"python": "3.x"}), "python:3.9"),
        ({".tool-versions": "ruby 3.3\npython 3.13.1"}, Generated(), "python:3.13"),
        (requiring(">=3.13"), Generated(), "python:3.13"),
        (requiring(">=3.8, <3.11"), Generated(), "python:3.10"),
        (requiring("~=3.9.2"), Generated(), "python:3.9"),
        ({"pyproject.toml": "[broken"}, Generated(), "python:3.12"),
        ({"pyproject.toml": "project = 1"}, Generated(), "python:3.12"),
    ],
)
def test_the_version_comes_from_the_workflow_then_from_the_project(project, files, image, base):
    assert recipe(project(files), ".", image).arguments["BASE"] == base


def test_a_workspace_is_installed_from_its_lock_file_without_its_source(project):
    manifests = {"api/pyproject.toml": "", "pyproject.toml": "[dependency-groups]\ntest = []"}
    found = recipe(project(manifests | {"uv.lock": "", "api/app.py": ""}), "api", Generated())
    assert sorted(found.manifests) == [*manifests, "uv.lock"]
    assert found.arguments["FOLDER"] == "."
    assert {"--frozen", "--no-install-workspace", "--group=test"} < {
        *found.arguments["DEPENDENCIES"].split()
    }
    declared = recipe_file(found.name).read_text()
    assert all(f"ARG {name}=" in declared for name in found.arguments)


def test_requirements_that_name_the_project_wait_for_its_source(project):
    files = {"requirements.txt": "six", "requirements/dev.txt": "-e .", "requirements-docs.txt": ""}
    arguments = recipe(project(files), ".", Generated()).arguments
    assert arguments["DEPENDENCIES"] == "true"
    assert (
        "--requirement=requirements.txt --requirement=requirements/dev.txt " in arguments["PROJECT"]
    )


def test_tools_that_the_job_installs_by_name_are_installed_as_text(project):
    lines = ["python -m pip install -U pip mypy>=1 -r reqs.txt -e .[x] a;b", "apt-get install gcc"]
    image = Generated(setup=tuple(tuple(line.split()) for line in lines))
    assert recipe(project({"a": ""}), ".", image).arguments["TOOLS"] == "pytest 'mypy>=1'"


def test_the_tree_comes_before_a_copy_that_the_image_has_installed(project):
    paths = ["a/pyproject.toml", "a/src/a/x.py", "b/setup.py", "b/b/x.py", "tests/c/setup.py"]
    command = Command(("poetry", "run", "pytest"), image=Prebuilt("own"))
    adapted = in_image(project(dict.fromkeys(paths, "")), command)
    assert (adapted.argv, adapted.env) == (command.argv, {"PYTHONPATH": "/repo/a/src:/repo/b"})
