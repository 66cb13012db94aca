import pytest

from fixit.intake.log import parse_output

RED = "== short test summary info ==\nFAILED test_a.py::test_a - assert 0\n== 1 failed in 0.1s ==\n"
GREEN = "== 3 passed in 0.1s ==\n"
LINT = "a.py:1:1: F401 'os' imported but unused\n"
CHECKOUT = (
    "##[group]Run actions/checkout@v7\nwith:\n  clean: true\n##[endgroup]\n"
    "Working directory is '/home/runner/work/shop/shop'\n"
)


def step(script, output, status=0):
    heading = f"##[group]Run {script.splitlines()[0]}\n{script}\nshell: /usr/bin/bash -e {{0}}\n"
    ending = f"##[error]Process completed with exit code {status}.\n" if status else ""
    return f"{heading}env:\n  CI: true\n##[endgroup]\n{output}{ending}"


def job(*steps):
    return parse_output(f"{CHECKOUT}{''.join(steps)}Post job cleanup.\n")


def summary(log):
    return log.category, log.command, log.directory, len(log.failures)


def test_only_the_step_that_failed_counts_and_its_script_is_whole():
    log = job(step("flake8 || true", f"##[error]{LINT}"), step("export A=1\npytest", RED, 1))
    assert summary(log) == ("test", "export A=1\npytest", None, 1)


def test_a_green_job_is_green_whatever_it_prints():
    log = job(step("./check", f"{RED}##[error]{LINT}Connection timed out\n"))
    assert (summary(log), log.recognised) == (("none", None, None, 0), True)


def test_a_group_that_a_script_opens_is_not_a_step():
    log = job(step("tox", f"##[group]Run the tests\n{RED}##[endgroup]\n", 1))
    assert summary(log) == ("test", "tox", None, 1)


def test_an_action_that_fails_has_no_command():
    log = job(step("true", ""), f"##[group]Run a/lint@v1\n##[endgroup]\n{LINT}##[error]failed\n")
    assert summary(log) == ("lint", None, None, 1)


def test_tests_that_fail_quietly_are_found_when_a_later_step_reports_them():
    assert summary(job(step("pytest || true", RED), step("exit 1", "", 1)))[::3] == ("test", 1)


def test_an_excerpt_without_the_end_of_its_step_is_still_read():
    assert summary(parse_output(step("pytest", RED))) == ("test", "pytest", None, 1)


def test_matrix_jobs_in_one_log_are_merged():
    other = RED.replace("test_a ", "test_b ")
    assert len(job(*(step("pytest", each, 1) for each in (RED, RED, other))).failures) == 2


@pytest.mark.parametrize(
    ("script", "directory"),
    [("pytest", "api"), ("cd api && pytest", None), ("pytest api/tests", None), ("make t", None)],
)
def test_the_directory_is_inferred_only_when_the_command_cannot_have_changed_it(script, directory):
    output = f"rootdir: /home/runner/work/shop/shop/api\n{RED}"
    assert job(step(script, output, 1)).directory == directory


@pytest.mark.parametrize(("script", "category"), [("npm run build", "build"), ("npx tsc", "lint")])
def test_the_command_says_whether_a_type_error_broke_the_build(script, category):
    assert job(step(script, "a.ts(1,1): error TS2304: Cannot find 'x'.\n", 2)).category == category


@pytest.mark.parametrize(
    ("cause", "category"),
    [
        ("ERROR: No matching distribution found for nothing", "dependency"),
        ("npm error ERESOLVE unable to resolve dependency tree", "dependency"),
        ("error: no matching package named `nothing` found", "dependency"),
        ("go: updates to go.mod needed; to update it:", "dependency"),
        ("[ERROR] Failed to execute goal: Could not resolve dependencies", "dependency"),
        ("E: Unable to locate package nothing", "dependency"),
        ("run.sh: line 1: pnpm: command not found", "dependency"),
        ("[ERROR] Could not transfer artifact a:b:1: Connection timed out", "infrastructure"),
        ("curl: (6) Could not resolve host: example.com", "infrastructure"),
        ("OSError: [Errno 28] No space left on device", "infrastructure"),
        ("run.sh: line 1:  607 Killed                  ./test", "infrastructure"),
    ],
)
def test_a_failure_that_is_not_in_the_code_has_a_cause(cause, category):
    log = job(step("./ci", f"starting\n{cause}\n", 1))
    assert (log.category, log.cause, log.failures) == (category, cause, ())


def test_a_cancelled_job_is_infrastructure():
    log = job(step("pytest", "....\n##[error]The operation was canceled.\n"))
    assert (log.category, log.cause) == ("infrastructure", "The operation was canceled.")


def test_a_failed_install_is_blamed_only_when_nothing_could_load():
    refusal = "ERROR: No matching distribution found for nothing\n"
    not_loaded = RED.replace("FAILED test_a.py::test_a", "ERROR test_a.py")
    assert job(step("./ci", refusal + not_loaded, 1)).category == "dependency"
    assert job(step("./ci", refusal + RED, 1)).category == "test"


def test_network_errors_that_passing_tests_log_are_not_an_outage():
    assert job(step("make docs", f"Connection reset by peer\n{GREEN}", 2)).category == "build"


def test_travis_gives_the_command_that_failed_and_where_it_ran():
    log = parse_output(
        "travis_fold:start:git\r$ cd acme/shop\n$ cd api\n"
        f'$ flake8\n{LINT}The command "flake8" exited with 1.\n'
        f'$ pytest\n{RED}The command "pytest" exited with 1.\nDone. Your build exited with 1.\n'
    )
    assert summary(log) == ("test", "pytest", "api", 1)


def test_a_command_that_travis_retried_is_given_once():
    log = parse_output(
        '$ make\nThe command "eval make" failed. Retrying, 2 of 3.\n'
        'The command "make" failed and exited with 1 during .\n'
    )
    assert log.command == "make"


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("ERROR: Job failed: exit code 1", ("test", "yarn test", "web", 1)),
        ("Job succeeded", ("none", None, None, 0)),
    ],
)
def test_gitlab_gives_the_last_command_of_the_script(ending, expected):
    log = parse_output(
        "section_start:1:step_script\r\x1b[0KExecuting\n\x1b[32;1m$ cd web\x1b[0;m\n"
        f"$ yarn test\nyarn run v1.22.22\n$ ./run\n{RED}section_end:2:step_script\r\x1b[0K"
        f"Running after_script\n$ echo done\ndone\n\x1b[31;1m{ending}\n"
    )
    assert summary(log) == expected


def test_jenkins_gives_the_test_command_rather_than_the_clean_up():
    log = parse_output(f"+ cd api\n+ pytest -q\n{RED}+ rm -rf out\nFinished: FAILURE\n")
    assert summary(log) == ("test", "pytest -q", "api", 1)


def test_a_terminal_prompt_gives_the_command():
    assert parse_output(f"(venv) dev@box:~/shop$ pytest -x\n{RED}").command == "pytest -x"


def test_output_that_ends_in_an_unknown_failure_is_not_green():
    assert parse_output(f"{GREEN}make: *** [Makefile:3: test] Error 1\n").category == "build"


@pytest.mark.parametrize("text", ["", "Dear all,\nthe tests failed with an error.\n", "<html/>"])
def test_an_unrelated_file_is_not_recognised(text):
    log = parse_output(text)
    assert (log.category, log.recognised) == ("none", False)


def test_versions_are_collected():
    output = "Successfully set up CPython (3.12.1)\nnode: v22.1.0\n"
    output += "Successfully installed Typing_Extensions-4.9.0 py-cpuinfo-9.0\n + rich==13.7\n"
    log = job(step("./setup", output))
    assert log.runtimes == {"python": "3.12.1", "javascript": "22.1.0"}
    assert log.packages == {"typing-extensions": "4.9.0", "py-cpuinfo": "9.0", "rich": "13.7"}
