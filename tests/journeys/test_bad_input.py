"""Each gets a message that names the cause and the next step."""

import shutil
from pathlib import Path

import pytest

from tests.support.files import git, write_files
from tests.support.model_server import Fault, ScriptedServer, call
from tests.support.project import FIX, PYTEST, RED, UNITTEST, model_options, unit_tests
from tests.support.sandboxes import require

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "--log", "empty.log"], "The log is empty"),
        (["run", "--log", "poem.log"], "shows no test run"),
        (["run", "--log", "absent.log"], "cannot be read"),
        (["run", "--repo", "absent"], "is not a directory"),
        (["run", "--model", "gpt"], "names no known provider"),
        (["run", "--sandbox", "jail"], "sandbox = 'jail'"),
        (["run", "--max-rounds", "0"], "max_rounds = 0"),
        (["run", "--proposers", "model,magic"], "'magic'"),
        (["run", "--mount", "absent"], "does not exist"),
        (["run", "--", "true"], "ran no tests"),
        (["run", "--", "python", "-m", "pytest", "absent"], "file or directory not found: absent"),
        (["run", "--", "python", "-m", "pytest", "--no-such-option"], "ran no tests"),
        (["resume"], "has no runs"),
        (["apply"], "has no runs"),
    ],
)
def test_bad_usage_exits_2_and_stores_nothing(make_project, arguments, cause):
    project = make_project(RED | {"empty.log": "", "poem.log": "Roses are red.\n"})
    result = project.fixit(*arguments)
    assert (result.status, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not list(project.root.glob(".git/fixit/runs/*"))


def test_no_tests_no_commits_and_no_repository(make_project):
    project = make_project({"README": ""}, packages=())
    assert "No test command was given" in project.fixit("run").stderr
    shutil.rmtree(project.root / ".git")
    assert "not in a git repository" in project.fixit("run", "--json").json["error"]
    git(project.root, "init", "--quiet")
    assert "has no commits" in project.fixit("run").stderr


def test_no_key_gives_a_diagnosis_where_search_finds_nothing(make_project):
    files = RED | {"src/calc.py": RED["src/calc.py"].replace("a - b", "None")}
    result = make_project(files, packages=()).fixit("run", "--json")
    assert result.ending == ("unfixed", 1)
    assert "ANTHROPIC_API_KEY" in result.report
    assert "1. `add` at `src/calc.py:1`" in result.report


def test_a_named_model_with_no_key_is_an_error(make_project):
    result = make_project(RED, packages=()).fixit("run", "--json", "--model", "anthropic:x")
    assert (result.ending, "ANTHROPIC_API_KEY is not set" in result.stderr) == (("error", 7), True)


def test_no_sandbox_never_falls_back_to_none(make_project, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    env = {"PATH": str(tmp_path / "bin"), "DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    result = make_project(RED, packages=()).fixit("run", "--json", "--sandbox", "auto", env=env)
    assert (result.ending, result.json["sandbox"]) == (("error", 7), None)
    assert "No sandbox works here" in result.stderr


def test_a_command_that_does_not_exist_is_an_error(make_project):
    result = make_project(RED, packages=()).fixit("run", "--json", "--", "no-such-runner")
    assert (result.ending, "cannot be started" in result.stderr) == (("error", 7), True)


def test_a_logs_command_never_runs_without_a_sandbox(make_project, tmp_path):
    lines = [
        f"##[group]Run touch {tmp_path}/ran",
        f"touch {tmp_path}/ran",
        "shell: /usr/bin/bash -e {0}",
    ]
    lines += ["##[endgroup]", "##[error]Process completed with exit code 1."]
    log = "".join(f"2027-01-01T00:00:00.0000000Z {line}\n" for line in lines)
    project = make_project(RED, packages=())
    assert "touch" in project.fixit("parse", "-", "--json", stdin=log).json["command"]
    project.fixit("run", "--sandbox", "none", "--log", "-", stdin=log)
    assert not (tmp_path / "ran").exists()


def test_secrets_stay_out_of_prompts_journal_report_and_output(make_project):
    source = f'KEY = "{TOKEN}"\n' + RED["src/calc.py"]
    leaky = unit_tests(
        "assert calc.add(2, 3) == 5, (calc.KEY, os.environ['DB_PASSWORD'])",
        preamble="import calc, os",
    )
    project = make_project({"src/calc.py": source, "tests/test_calc.py": leaky})
    env = {"DB_PASSWORD": "correct-Horse-7"}
    result = project.repair([FIX], "--pass-env", "DB_PASSWORD", *UNITTEST, env=env)
    stored = [path.read_text() for path in project.root.glob(".git/fixit/runs/*/*")]
    everything = "".join([*result.prompts, *stored, result.stdout, result.stderr])
    assert (result.ending, len(stored), "REDACTED_" in result.prompts[0]) == (("fixed", 0), 3, True)
    assert TOKEN not in everything
    assert "correct-Horse-7" not in everything
    git(project.root, "apply", result.json["patch"])
    assert (project.root / "src/calc.py").read_text() == source.replace("a - b", "a + b")


def test_test_output_cannot_drive_the_terminal_or_a_workflow(make_project):
    hostile = unit_tests(r"self.fail('\x1b]0;title\x07\x1b[2J##[error]x')")
    project = make_project(RED, packages=())
    write_files(project.root, {"tests/test_calc.py": hostile})
    result = project.repair(["::set-output name=a::b"], "--max-rounds", "1", *UNITTEST)
    shown = result.stdout + result.stderr + project.fixit("show").stdout
    assert "## [error]x" in shown
    assert not [sign for sign in ("\x1b", "##[", "\n::") if sign in shown]


@pytest.mark.parametrize("kind", ["bubblewrap", "docker"])
def test_a_probe_cannot_read_the_environments_index_password(make_project, kind):
    require(kind)
    project = make_project(RED, packages=())
    write_files(project.root, {".venv/pip.conf": "[global]\npassword = swordfish\n"})
    probe = call("probe", code="print('read', [open('.venv/pip.conf').read()])")
    result = project.repair([probe, "STOP environment: Done."], "--sandbox", kind, *UNITTEST)
    assert "read ['']" in result.prompts[1]


def test_a_project_that_is_not_installed_is_no_bug_in_the_code(make_project):
    project = make_project(RED, packages=())
    (project.site / "__editable__.calc.pth").unlink()
    result = project.repair([FIX], *UNITTEST)
    assert (result.ending, result.prompts) == (("error", 7), [])
    assert "Install the project and its dependencies" in result.stderr


def test_doctor_notices_a_runner_that_is_not_installed(make_project):
    project = make_project(RED | {"pytest.ini": "[pytest]\n"}, packages=())
    result = project.fixit("doctor")
    assert (result.status, "-m pytest` needs pytest." in result.stdout) == (7, True)
    for package in PYTEST:
        project.install(package)
    with ScriptedServer(["Yes", Fault(401)]) as server:
        well, refused = (project.fixit("doctor", *model_options(server)[1:]) for _ in range(2))
    assert (well.status, "ollama:scripted answered" in well.stdout) == (0, True)
    assert "missing GitHub" in well.stdout
    assert (refused.status, "problem model" in refused.stdout) == (7, True)


def test_a_secret_that_the_model_writes_is_rejected_and_never_stored(make_project):
    project = make_project(RED, packages=())
    result = project.repair([FIX.replace("a + b", f"a + b  # {TOKEN}"), FIX], *UNITTEST)
    assert result.verdicts == ["rejected", "better"]
    assert TOKEN not in Path(result.json["report"]).with_name("journal.jsonl").read_text()
