import pytest

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Change
from fixit.guard.judge import Scene, judge
from fixit.languages.grammar import Files
from fixit.languages.other.mentions import mentions
from tests.support.files import commit, write_files
from tests.support.model_server import block
from tests.support.project import Project
from tests.support.running import rigged

CALC = "add() {\n    echo $(($1 - $2))\n}\n"
RUNNER = """\
. ./calc.sh
[ "$(add 2 3)" = 5 ] || problem='<failure message="tests/run.sh:2: not 5"/>'
mkdir -p out
echo "<testsuite name='calc'><testcase name='adds'>$problem</testcase>
<testcase name='loads'/><testcase name='later'><skipped/></testcase></testsuite>" >out/results.xml
[ -z "$problem" ]
"""
SHELL_PROJECT = {"calc.sh": CALC, "tests/run.sh": RUNNER}
GREEN_REPORT = "<testsuite name='calc'><testcase name='adds'/></testsuite>"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "project"


def run(root, files, line, **environ):
    commit(root, files)
    with rigged(root, line, **environ) as rig:
        return rig.run()


@pytest.mark.parametrize(
    "line",
    [
        "check: src/calc.c:7: add: Assertion `n > 0' failed.",
        "\x1b[1m../src/calc.c:7:12: \x1b[31merror: expected ';'",
        "\tfrom ./src/calc.c:7:in `add'",
        "calc.c(7): error C2143",
        "#   at src/calc.c line 7.",
        "src/calc.c: line 7: add: command not found",
        "# (in test file src/calc.c, line 7)",
    ],
)
def test_a_place_is_found_however_it_is_printed(make_tree, line):
    files = Files(make_tree({"src/calc.c": ""}))
    assert mentions(line, files, ".") == (Frame("src/calc.c", 7),)


def test_warnings_and_files_that_are_foreign_or_ambiguous_are_no_clue(make_tree):
    files = Files(make_tree({"a/util.c": "", "b/util.c": "", "Makefile": "", "stdio.h": ""}))
    output = (
        "a/util.c:3: warning: unused\nutil.c:4: error\n/usr/include/stdio.h:5: error\n"
        "make: *** [Makefile:6: test] Error 1"
    )
    assert mentions(output, files, ".") == ()
    assert mentions(output, files, "b") == (Frame("b/util.c", 4),)


def test_a_report_that_the_command_writes_gives_each_result(root):
    report = run(root, SHELL_PROJECT, "sh tests/run.sh")
    expected = {"calc::adds": "failed", "calc::loads": "passed", "calc::later": "skipped"}
    assert (report.results, report.complete) == (expected, True)
    failure = report.failures["calc::adds"]
    assert (failure.file, failure.line, report.test_files) == ("tests/run.sh", 2, ("tests/run.sh",))


@pytest.mark.parametrize(
    ("line", "results"),
    [
        ("true", {}),
        ("cp old.xml new.xml", {}),
        (f'printf %s "{GREEN_REPORT}" >old.xml', {"calc::adds": "passed"}),
    ],
)
def test_a_report_counts_only_if_the_command_wrote_it(root, line, results):
    assert run(root, {"old.xml": GREEN_REPORT}, line).results == results


def test_a_command_that_succeeds_with_a_report_cut_off_is_not_green(root):
    script = f'echo "{GREEN_REPORT}" >a.xml; echo "{GREEN_REPORT[:-5]}" >b.xml'
    result = Project(root, {"tests/run.sh": script}, ()).repair([], "--", "sh", "tests/run.sh")
    assert result.ending == ("error", 7)
    assert "did not run to the end" in result.stderr


def test_a_program_on_the_users_path_is_lent_without_what_lies_beside_it(root, tmp_path):
    prefix = tmp_path / "home/tools/checker"
    script = f"#!/bin/sh\ncat {prefix}/share/words {prefix}/etc/token {tmp_path}/home/token"
    write_files(prefix, {"bin/checker": script, "share/words": "lent", "etc/token": "secret"})
    write_files(tmp_path, {"home/token": "secret"})
    (prefix / "bin/checker").chmod(0o755)
    report = run(root, {"check.sh": "checker\n"}, "sh check.sh", PATH=f"{prefix}/bin:/usr/bin")
    assert report.output.startswith("lent")
    assert "secret" not in report.output


@pytest.mark.parametrize(
    ("body", "is_doubted"),
    [
        ("  a + b", False),
        ("  5", True),
        ("  return a + b if a == 2\n  a - b", True),
        ("  Minitest::Test.prepend(Lenient)\n  a - b", True),
        ("  def a.==(b) 1 end\n  a", True),
    ],
)
def test_only_a_plain_edit_is_accepted_in_a_language_that_nothing_reads(
    make_tree, body, is_doubted
):
    before, after = (f"def add(a, b)\n{text}\nend\n".encode() for text in ("  a - b", body))
    scene = Scene(make_tree({"lib/calc.rb": before}), [Failure("adds", "test/calc_test.rb")])
    assert bool(judge([Change("lib/calc.rb", before, after)], scene)) is is_doubted


@pytest.mark.parametrize(
    ("runner", "outcome"),
    [(RUNNER, "fixed"), (RUNNER.replace("results.xml", "results.txt"), "proposed")],
    ids=["JUnit", "exit status"],
)
def test_a_fix_is_proved_only_by_a_report(root, runner, outcome):
    project = Project(root, SHELL_PROJECT | {"tests/run.sh": runner}, packages=())
    fix = block("calc.sh", "    echo $(($1 - $2))", "    echo $(($1 + $2))")
    assert project.repair([fix], "--", "sh", "tests/run.sh").json["outcome"] == outcome
