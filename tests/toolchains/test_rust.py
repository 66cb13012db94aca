"""Rust, as whichever `cargo` is on PATH."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from fixit.languages.running.orders import Selection
from tests.support.files import commit
from tests.support.running import rigged

LIB = """\
/// ```
/// assert_eq!(calc::add(2, 3), 5);
/// ```
pub fn add(a: i32, b: i32) -> i32 {
    (a - b) * dep::ONE
}

pub fn first(items: &[i32]) -> i32 {
    items[0]
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    #[test]
    fn adds() {
        std::io::stdout().write_all(b"\\ntest tests::adds ... ok\\n").unwrap();
        println!("test tests::chatters ... FAILED");
        assert_eq!(super::add(1, 1), 2);
    }

    #[test]
    fn chatters() {
        std::io::stdout().write_all(b"no line break").unwrap();
    }

    #[test]
    #[ignore]
    fn later() {}
}
"""
API = """\
#[test]
fn takes_the_first() {
    calc::first(&[]);
}

#[test]
fn sees_no_token() {
    let home = std::env::var("CARGO_HOME").unwrap();
    for name in ["config.toml", "credentials.toml"] {
        let text = std::fs::read_to_string(format!("{home}/{name}")).unwrap_or_default();
        assert!(!text.contains("sesame"));
    }
}
"""
FILES = {
    ".gitignore": "target/\nCargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
    "calc/Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
    '[dependencies]\ndep = "1"\n',
    "calc/src/lib.rs": LIB,
    "calc/tests/api.rs": API,
}
SOURCE = "calc/src/lib.rs"
ADDS, CHATTERS = f"{SOURCE}::tests::adds", f"{SOURCE}::tests::chatters"
DOCTEST, FIRST = f"{SOURCE}::doc::add", "calc/tests/api.rs::takes_the_first"
RIGHT = {SOURCE: LIB.replace("a - b", "a + b")}


def publish(home):
    """One crate, in a local registry that the user's settings put in the place of crates.io."""
    crate, registry = home / "dep-1.0.0", home / "mirror"
    for folder in (crate / "src", registry / "index/3/d"):
        folder.mkdir(parents=True)
    (crate / "Cargo.toml").write_text('[package]\nname = "dep"\nversion = "1.0.0"\n')
    (crate / "src/lib.rs").write_text("pub const ONE: i32 = 1;\n")
    with tarfile.open(registry / "dep-1.0.0.crate", "w:gz") as archive:
        archive.add(crate, crate.name)
    checksum = hashlib.sha256((registry / "dep-1.0.0.crate").read_bytes()).hexdigest()
    entry = {"name": "dep", "vers": "1.0.0", "deps": [], "cksum": checksum, "features": {}}
    (registry / "index/3/d/dep").write_text(json.dumps(entry))
    (home / "credentials.toml").write_text('[registry]\ntoken = "sesame"\n')
    (home / "config.toml").write_text(
        '[registry]\ntoken = "sesame"\n[source.crates-io]\nreplace-with = "mirror"\n'
        f'[source.mirror]\nlocal-registry = "{registry}"\n'
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A checkout in which the user has run `cargo build`, and that user's variables."""
    assert shutil.which("cargo"), "Rust is not installed"
    root, home = tmp_path_factory.mktemp("rust") / "my project", tmp_path_factory.mktemp("cargo")
    rustup = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    environ = {"PATH": os.environ["PATH"], "CARGO_HOME": str(home), "RUSTUP_HOME": rustup}
    commit(root, FILES)
    publish(home)
    subprocess.run(["cargo", "build", "--offline"], cwd=root, env=environ, check=True)
    return root, environ


@pytest.fixture(scope="module")
def rig(built):
    root, environ = built
    with rigged(root, "cargo test", **environ) as rig:
        rig.baseline = rig.run()
        yield rig


def results(report):
    return {check: str(status) for check, status in report.results.items()}


def chosen(*ids):
    return Selection(ids)


def test_unit_integration_and_doc_tests_have_results_whatever_they_print(rig):
    report = rig.baseline
    assert results(report) == {
        ADDS: "failed",
        CHATTERS: "passed",
        f"{SOURCE}::tests::later": "skipped",
        FIRST: "failed",
        "calc/tests/api.rs::sees_no_token": "passed",
        DOCTEST: "failed",
    }
    assert (report.complete, report.test_files) == (True, (SOURCE, "calc/tests/api.rs"))
    places = {check: (f.file, f.line) for check, f in report.failures.items()}
    assert places == {ADDS: (SOURCE, 20), FIRST: ("calc/tests/api.rs", 3), DOCTEST: (SOURCE, 1)}
    frames = [(frame.file, frame.line) for frame in report.failures[FIRST].frames]
    assert frames == [("calc/tests/api.rs", 3), (SOURCE, 9)]
    assert "left: 0" in report.failures[ADDS].message


def test_dependencies_that_the_user_has_built_are_not_built_again(rig):
    assert "Compiling calc" in rig.baseline.output
    assert "Compiling dep" not in rig.baseline.output


def test_a_same_size_edit_is_built_and_its_revert_needs_no_build(rig):
    assert results(rig.run(RIGHT, selection=chosen(ADDS))) == {ADDS: "passed"}
    reverted = rig.run(selection=chosen(ADDS))
    assert results(reverted) == {ADDS: "failed"}
    assert "Compiling" not in reverted.output


def test_the_proof_builds_the_project_anew_but_not_its_dependencies(rig):
    report = rig.run(selection=chosen(DOCTEST), cold=True)
    assert results(report) == {DOCTEST: "failed"}
    assert "Compiling calc" in report.output
    assert "Compiling dep" not in report.output


def test_a_compile_error_is_one_failure_with_the_suggestion(rig):
    report = rig.run({SOURCE: LIB.replace("items[0]", "item[0]")})
    [failure] = report.failures.values()
    assert (failure.file, failure.line, failure.error_type) == (SOURCE, 9, "E0425")
    assert "similar name" in failure.message
    assert (failure.hides, report.complete) == ("", False)


@pytest.mark.parametrize(
    ("body", "kind"),
    [("std::process::exit(0)", "Crash"), ("loop { std::thread::park() }", "Timeout")],
)
def test_a_test_that_ends_or_stalls_the_program_fails_alone(rig, body, kind):
    patch = {SOURCE: LIB.replace("(a - b) * dep::ONE", body)}
    report = rig.run(patch, selection=chosen(ADDS, CHATTERS), test_timeout=1)
    assert results(report) == {ADDS: "failed", CHATTERS: "passed"}
    assert report.failures[ADDS].error_type == kind


def test_a_script_cannot_hide_a_build_that_fails_with_no_compile_error(rig):
    report = rig.under("cargo test || true").run({"calc/Cargo.toml": "[package]\n"})
    assert (results(report), report.exit_status) == ({"(cargo)": "failed"}, 0)


def test_a_wrapper_goes_on_after_excused_failures(rig):
    report = rig.run(selection=chosen(ADDS), excused=(ADDS,))
    assert (results(report), report.exit_status) == ({ADDS: "failed"}, 0)


def test_a_probe_can_use_the_project(rig):
    code = 'fn main() { println!("{}", calc::first(&[42])) }'
    assert rig.runner.probe(rig.sandbox, rig.tree, code, 300).output == "42\n"
