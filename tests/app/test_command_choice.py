"""Which command runs, and with what of the workflow around it."""

import os
import venv

import pytest

from fixit.app.commands import choose_command
from fixit.core.checks import Category
from fixit.core.command import Generated, Prebuilt
from fixit.core.settings import Settings
from fixit.intake.log import ParsedLog
from fixit.languages.project import Project
from tests.support.engines import remote_engine
from tests.support.files import write_files
from tests.support.sandboxes import require

DETECTED = ".venv/bin/python -m pytest"
INSTALLED = {
    "pytest/__init__.py": "",
    "shop-1.dist-info/direct_url.json": "",
    "_pytest/main.py": 'addoption("-q"); addoption("-k"); addoption("-m")',
    "pytest_timeout.py": 'addoption("--timeout")',
    "pytest_timeout-2.dist-info/entry_points.txt": "[pytest11]\ntimeout = pytest_timeout\n",
}


@pytest.fixture
def choose(tmp_path, make_tree):
    venv.create(tmp_path / ".venv", symlinks=True)
    write_files(next(tmp_path.glob(".venv/lib/*/site-packages")), INSTALLED)
    write_files(tmp_path / ".venv/bin", {"pytest": "", "mypy": ""})

    def run(*scripts, job="", more="", words=(), log=None, directory=".", **settings):
        steps = "".join(f"    - run: {script}\n" for script in scripts)
        workflow = f"on: push\njobs:\n  test:\n    {job}\n    steps:\n{steps}{more}"
        files = {".github/workflows/ci.yml": workflow, "tests/test_a.py": "", "b/test_b.py": ""}
        files["compose.yaml"] = "services: {web: {image: example/web, environment: [IN=web]}}"
        project = Project(tmp_path, make_tree(files), [".venv"], os.environ)
        return choose_command(project, directory, words, Settings(**settings), log)

    return run


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pytest -q --timeout=5 -m 'not slow'", "pytest -q --timeout=5 -m 'not slow'"),
        ("uv run --python 3.12 --with pytest pytest -q", "pytest -q"),
        ("poetry run python3.12 -m pytest tests", "python -m pytest tests"),
        ("python -m unittest discover", "python -m unittest discover"),
        ("pytest --cov=src", DETECTED),
        ("coverage run -m pytest", DETECTED),
        ("python -m coverage run -m pytest", DETECTED),
        ("tox -e py", DETECTED),
        ("make test", DETECTED),
        ("pytest ${{ inputs.flags }}", DETECTED),
        ("npm test", DETECTED),
    ],
)
def test_the_workflows_command_is_used_only_if_it_can_start(choose, script, expected):
    assert str(choose("pip install pytest pytest-cov", script)) == expected


def test_a_project_that_only_ci_installs_stays_importable(choose, tmp_path):
    next(tmp_path.rglob("direct_url.json")).unlink()
    assert str(choose("pip install .", "pytest -q")) == "python -m pytest -q"


def test_a_folder_that_only_ci_makes_is_not_used(choose):
    assert str(choose("mkdir empty && cd empty && pytest")) == DETECTED


@pytest.mark.parametrize(
    ("script", "expected", "env"),
    [
        ("docker compose run web pytest -q", "pytest -q", {"IN": "web"}),
        ("docker compose run web pytest --cov", DETECTED, {"IN": "web"}),
        ("docker compose run unknown pytest -q", DETECTED, {}),
    ],
)
def test_with_no_engine_a_compose_step_still_gives_a_command_that_starts(
    choose, script, expected, env
):
    command = choose("docker compose run web pip install pytest", script, sandbox="bubblewrap")
    assert (str(command), command.env, command.image) == (expected, env, None)


def test_detection_wins_where_one_step_would_leave_tests_out(choose):
    assert str(choose("pytest tests", "pytest b")) == DETECTED
    assert (choose("pytest tests", directory="b").directory) == "b"


def test_the_user_and_then_the_log_come_first_and_get_the_jobs_surroundings(choose):
    job = "env: {MODE: ci}\n    services: {db: {image: postgres}}"
    log = ParsedLog(Category.TEST, "pytest -k b")
    for words, expected in (((), "pytest -k b"), (("pytest", "-x"), "pytest -x")):
        command = choose("pytest -q", job=job, words=words, log=log)
        assert (str(command), command.env) == (expected, {"MODE": "ci"})
        assert [service.host for service in command.services] == ["db"]


def test_a_variable_that_would_stop_pytest_from_starting_is_left_out(choose):
    command = choose("pytest", job="env: {PYTEST_ADDOPTS: --cov, MODE: ci}")
    assert (str(command), command.env) == (DETECTED, {"MODE": "ci"})


def test_checks_that_can_run_are_kept_and_all_else_is_named_as_unproved(choose):
    command = choose(
        *("pip install mypy ruff", "uv run mypy src", "ruff check .", "pytest", "npm run lint"),
        job="strategy: {matrix: {python: [3.9, 3.13]}}\n    container: example/ci",
        more="  mac:\n    runs-on: macos-15\n    steps: [run: pytest]\n",
        sandbox="bubblewrap",
    )
    assert [str(check) for check in command.checks] == ["mypy src"]
    assert command.unproved == (
        "the step `ruff check .` of the job test (ci.yml)",
        "the step `npm run lint` of the job test (ci.yml)",
        "the job test (ci.yml) in its container, example/ci",
        "the job test (ci.yml) with each python: 3.9, 3.13",
        "the job mac (ci.yml)",
    )


def test_the_command_itself_is_never_unproved_and_a_long_matrix_is_cut_short(choose):
    job = "strategy: {matrix: {seed: [1, 2, 3, 4, 5, 6, 7, 8]}}"
    command = choose("pytest", "pytest", job=job)
    assert command.unproved == (
        "the job test (ci.yml) with each seed: 1, 2, 3, 4, 5, 6 and 2 more",
    )


def test_in_an_image_nothing_leads_into_the_hosts_environment(choose):
    command = choose("pytest --cov", image="example/ci")
    assert (str(command), command.image) == ("python3 -m pytest", Prebuilt("example/ci"))


def test_an_image_is_built_where_borrowing_cannot_work(choose, monkeypatch):
    require("docker")
    assert choose("pytest", sandbox="docker").image is None
    with remote_engine():
        assert choose("pytest", sandbox="docker").image == Generated()
    monkeypatch.setattr("sys.platform", "darwin")
    assert choose("pytest", job="container: example/ci").image == Generated("example/ci")
