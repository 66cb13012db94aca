"""Go, as whichever `go` is on PATH."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from fixit.app.languages import runner_for
from fixit.core.command import Command
from fixit.core.coverage import span
from fixit.languages.go.running.lending import find_go
from fixit.languages.running.orders import Selection
from fixit.repair.explain import explained
from fixit.repair.progress import is_proved
from tests.support.files import commit, write_files
from tests.support.running import opened, rigged

CALC = """\
package calc

func Add(a, b int) int {
	return a - b
}

func Double(a int) int {
	return 2 * a
}

func First(items []int) int {
	return items[0]
}
"""
TESTS = """\
package calc

import (
	"fmt"
	"testing"
)

func TestAdd(t *testing.T) {
	t.Run("zero", func(t *testing.T) { Add(0, 0) })
	t.Run("two (2)", func(t *testing.T) {
		if got := Add(1, 1); got != 2 {
			t.Errorf("got %d, want 2", got)
		}
	})
}

func TestFirst(t *testing.T) {
	First(nil)
}

func TestAfterThePanic(t *testing.T) { Double(1) }

func TestSkipped(t *testing.T) { t.Skip() }

func ExampleAdd() {
	fmt.Println(Add(2, 3))
	// Output: 5
}
"""
USES_DEPENDENCY = """\
package text

import (
	"os"
	"testing"

	"example.com/dep"
)

func TestDependency(t *testing.T) {
	if os.WriteFile(os.Getenv("GOMODCACHE")+"/written", nil, 0o644) == nil || dep.One != 1 {
		t.Fail()
	}
}
"""
LEAVES_MIDWAY = """\
package calc

import (
	"syscall"
	"testing"
)

func TestChatters(t *testing.T) { print("no line break") }

func TestLeaves(t *testing.T) {
	t.Run("first", func(t *testing.T) {})
	syscall.Exit(0)
}
"""
FILES = {
    "go.mod": "module example.com/calc\n\ngo 1.18\n\nrequire example.com/dep v1.0.0\n",
    "calc.go": CALC,
    "calc_test.go": TESTS,
    "text/text_test.go": USES_DEPENDENCY,
}
UNCOMPILABLE = CALC.replace("a - b", "a - c")
ADDS = {"calc.go": CALC.replace("a - b", "a + b")}
SUM = "".join(f"example.com/dep v1.0.1{part} h1:{'A' * 43}=\n" for part in ("", "/go.mod"))
TWO = ".::TestAdd/two_(2)"


def publish(proxy):
    """One module, in a folder that serves as a proxy."""
    versions = proxy / "example.com/dep/@v"
    versions.mkdir(parents=True)
    (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    (versions / "v1.0.0.mod").write_text("module example.com/dep\n")
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.com/dep@v1.0.0/go.mod", "module example.com/dep\n")
        archive.writestr("example.com/dep@v1.0.0/dep.go", "package dep\n\nconst One = 1\n")


@pytest.fixture(scope="module")
def environ(tmp_path_factory):
    assert shutil.which("go"), "Go is not installed"
    cache = subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()
    modules = str(tmp_path_factory.mktemp("modules"))
    return {"PATH": os.environ["PATH"], "GOMODCACHE": modules, "GOCACHE": cache}


@pytest.fixture(scope="module")
def rig(tmp_path_factory, environ):
    """One for all tests, since Go may first have to build its standard library."""
    folder = tmp_path_factory.mktemp("go")
    commit(root := folder / "my project", FILES)
    publish(folder / "proxy")
    online = {"GOPROXY": (folder / "proxy").as_uri(), "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}
    env = os.environ | environ | online
    subprocess.run(["go", "mod", "download", "example.com/dep"], cwd=root, env=env, check=True)
    with rigged(root, "gotestsum", **environ) as rig:
        rig = rig.under("go test -failfast ./...")
        rig.baseline = rig.run()
        yield rig


def results(report):
    return {check: str(status) for check, status in report.results.items()}


def chosen(*ids):
    return Selection(ids)


def test_every_test_has_a_result_although_one_panics(rig):
    report = rig.baseline
    assert results(report) == {
        ".::TestAdd/zero": "passed",
        TWO: "failed",
        ".::TestFirst": "failed",
        ".::TestAfterThePanic": "passed",
        ".::TestSkipped": "skipped",
        ".::ExampleAdd": "failed",
        "text::TestDependency": "passed",
    }
    assert (report.complete, report.exit_status) == (True, 1)
    assert report.test_files == ("calc_test.go", "text/text_test.go")
    places = {check: (f.file, f.line) for check, f in report.failures.items()}
    lines = {TWO: 12, ".::TestFirst": 18, ".::ExampleAdd": 25}
    assert places == {check: ("calc_test.go", line) for check, line in lines.items()}
    panic = report.failures[".::TestFirst"]
    assert [(f.file, f.line) for f in panic.frames] == [("calc_test.go", 18), ("calc.go", 12)]
    assert "index out of range" in panic.message
    assert report.failures[TWO].message == "line 12: got 0, want 2"


def test_a_same_size_edit_and_its_revert_are_both_seen(rig):
    for patch, status in ((ADDS, "passed"), (None, "failed")):
        report = rig.run(patch, selection=chosen(TWO))
        assert results(report)[TWO] == status
        assert all(check.startswith(".::TestAdd") for check in report.results)
        assert "example.com/calc/text" not in report.output


def test_coverage_tells_a_failing_subtest_from_a_passing_test(rig):
    _, coverage = rig.traced(selection=chosen(TWO, ".::TestAfterThePanic"))
    assert coverage.failing[TWO]["calc.go"] & span(4, 4)
    assert not coverage.failing[TWO]["calc.go"] & span(8, 8)
    assert coverage.passing == {".::TestAfterThePanic": {}}


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("a - b", "a - c", "calc.go:4:13: undefined: c"),
        ("calc\n\n", 'calc; import "fmt"\nvar _ = fmt.Sprintf("%d", "x")\n', "wrong type"),
    ],
    ids=["compiler", "vet"],
)
def test_a_package_that_does_not_build_hides_its_tests(rig, right, wrong, said):
    report = rig.run({"calc.go": CALC.replace(right, wrong)}, selection=chosen(TWO))
    [failure] = report.failures.values()
    assert (failure.name, failure.file, failure.hides) == (".::(tests)", "calc.go", ".::")
    assert said in failure.message
    assert not report.complete


def test_a_test_that_hangs_is_ended_with_its_stack_and_later_ones_run(rig):
    hangs = CALC.replace("return a - b", "for { time.Sleep(1e9) }")
    hangs = hangs.replace("package calc", 'package calc; import "time"')
    selection = chosen(TWO, ".::TestAfterThePanic")
    report = rig.run({"calc.go": hangs}, selection=selection, test_timeout=1)
    assert results(report) == {".::TestAdd/zero": "failed", ".::TestAfterThePanic": "passed"}
    failure = report.failures[".::TestAdd/zero"]
    assert (failure.error_type, failure.line) == ("Timeout", 9)
    assert ("calc.go", 4) in [(frame.file, frame.line) for frame in failure.frames]


def test_code_that_exits_with_success_passes_nothing(rig):
    leaves = {
        "calc_test.go": LEAVES_MIDWAY,
        "text/text.go": 'package text\nimport "os"\nfunc init() { os.Exit(0) }\n',
    }
    report = rig.run(leaves)
    [failed] = report.failed  # before 1.20, a subtest's result is printed only with its parent's
    assert failed.startswith(".::TestLeaves") and ".::TestChatters" in report.passed
    assert results(report)["text::(tests)"] == "skipped"


def test_a_package_that_built_before_is_not_mended_by_losing_its_tests(rig):
    only = chosen(TWO, "text::TestDependency")
    [failure] = rig.run({"calc.go": UNCOMPILABLE}, selection=only).failures.values()
    after = rig.run({"calc_test.go": f"//go:build never\n\n{TESTS}"}, selection=only)
    assert (after.passed, is_proved(failure, after)) == ({"text::TestDependency"}, False)


def test_a_module_that_is_not_downloaded_is_a_missing_dependency(rig):
    report = rig.run({"go.mod": FILES["go.mod"].replace("v1.0.0", "v1.0.1"), "go.sum": SUM})
    said = explained(report, rig.sandbox.root, ".").failures.values()
    assert any(map(rig.runner.missing_dependency, said)), report.output


def test_a_wrapper_gets_the_json_that_it_asked_for_from_a_vendored_module(rig):
    vendor = {
        "vendor/modules.txt": "# example.com/dep v1.0.0\n## explicit\nexample.com/dep\n",
        "vendor/example.com/dep/dep.go": "package dep\n\nconst One = 2\n",
    }
    line = 'cd text && go test -vet=off -json $(go list .) | grep -c \'"Action":"fail"\''
    report = rig.under(line).run(vendor)
    assert (results(report), report.output) == ({"text::TestDependency": "failed"}, "2\n")


def test_only_others_tests_can_show_that_a_package_outside_the_command_is_mended(rig):
    imports = {"text/text.go": 'package text\nimport _ "example.com/calc"\n'}
    report = rig.under("go test -json ./text").run(imports | {"calc.go": UNCOMPILABLE})
    [failure] = report.failures.values()
    assert (failure.name, failure.line, failure.hides) == (".::(tests)", 4, "")


def test_a_script_cannot_hide_a_package_that_does_not_link(rig):
    unlinkable = {"text/a.s": "\n", "text/a.go": "package text\nfunc a()\nfunc init() { a() }\n"}
    [failure] = rig.under("go test -vet=off ./text || true").run(unlinkable).failures.values()
    assert (failure.name, failure.hides) == ("(go test)", "")


def test_a_probe_can_import_the_project(rig):
    code = 'package main\nimport "example.com/calc"\nfunc main() { println(calc.Double(21)) }'
    assert rig.runner.probe(rig.sandbox, rig.tree, code, 300).output == "42\n"


def test_gotestsum_runs_the_chosen_tests(rig):
    report = rig.under("gotestsum ./...").run(selection=chosen(".::ExampleAdd"))
    assert results(report) == {".::ExampleAdd": "failed"}
    assert "DONE 1 tests, 1 failure" in report.output


@pytest.mark.parametrize("replaces", [False, True])
def test_only_this_projects_entries_of_the_users_build_cache_are_lent(tmp_path, environ, replaces):
    root, theirs = tmp_path / "project", tmp_path / "theirs"
    ours = {"go.mod": "module ours\ngo 1.18\n", "a.go": 'package a\nvar A = "ours"\n'}
    write_files(theirs, {name: text.replace("ours", "theirs") for name, text in ours.items()})
    if replaces:
        ours["go.mod"] += "require theirs v0.0.0\nreplace theirs => ../theirs\n"
        ours["b.go"] = 'package a\nimport _ "theirs"\n'
    commit(root, ours)
    environ = environ | {"GOCACHE": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    for folder in (root, theirs):
        subprocess.run(["go", "build", "./..."], cwd=folder, env=environ, check=True)
    with opened(root, **environ) as (_, project):
        loan = runner_for(project, Command(("go", "test", "./..."))).loan
    lent = b"".join(path.read_bytes() for path in loan.planted.values() if isinstance(path, Path))
    assert (b"ours.A" in lent, b"theirs" in lent) == (not replaces, False)


def test_a_toolchain_that_go_mod_names_is_not_run_on_the_host(tmp_path, environ):
    """From 1.21, Go looks for it on PATH."""
    root = tmp_path / "project"
    write_files(root, {"bin/go1.999.0": f"#!/bin/sh\n: >{tmp_path}/ran\n"})
    (root / "bin/go1.999.0").chmod(0o755)
    commit(root, {"go.mod": "module a\ngo 1.999.0\n"})
    environ = environ | {"PATH": f"{root}/bin:{environ['PATH']}", "GOTOOLCHAIN": "path"}
    with opened(root, **environ) as (_, project):
        assert runner_for(project, Command(("go", "test"))).loan.env["GOTOOLCHAIN"] == "local"
    assert not (tmp_path / "ran").exists()


def test_a_newer_release_that_go_has_downloaded_is_used(tmp_path, environ):
    platform = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
    go = tmp_path / f"golang.org/toolchain@v0.0.1-go1.999.0.{'-'.join(platform)}/bin/go"
    write_files(go.parent, {"go": '#!/bin/sh\ngo "$@" | sed \'s/"go1[^"]*/"go1.999.0/\'\n'})
    go.chmod(0o755)
    commit(tmp_path / "project", {"go.mod": "module a\ngo 1.999\n"})
    with opened(tmp_path / "project", **environ | {"GOMODCACHE": str(tmp_path)}) as (_, project):
        assert find_go(project, ".").goversion == "go1.999.0"
