"""Each language's formatter, linter and compiler suggestions, with no model."""

import json

import pytest

from tests.support.files import git
from tests.support.project import Project

MANIFEST = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
LOCK = 'version = 3\n\n[[package]]\nname = "calc"\nversion = "0.1.0"\n'
CRATE = {"Cargo.toml": MANIFEST, "Cargo.lock": LOCK}


@pytest.fixture
def repaired(tmp_path, tools):
    """The files that a run which ends `fixed` changes."""

    def run(files, *command):
        ignored = {".gitignore": ".venv\nnode_modules\ntarget\n"}
        project = Project(tmp_path / "my project", ignored | files, packages=())
        if "package.json" in files:
            (project.root / "node_modules").symlink_to(tools / "node/node_modules")
        result = project.fixit("run", "--json", "--proposers", "fixers", "--", *command)
        assert result.ending == ("fixed", 0), result.stderr
        git(project.root, "apply", result.json["patch"])
        changed = git(project.root, "diff", "--name-only").splitlines()
        return {path: (project.root / path).read_text() for path in changed}

    return run


def test_eslint_and_prettier_are_run_inside_a_package_script(repaired):
    manifest = {"scripts": {"lint": "eslint --quiet . && prettier --check ."}}
    rules = 'module.exports = [{ rules: { "prefer-const": 2, yoda: 1 } }];\n'
    files = {
        "package.json": json.dumps(manifest, indent=2) + "\n",
        "eslint.config.js": rules,
        "a.js": "let a = 1;\nexports.a = a;\n",
        "b.test.js": "exports.b=2\n",
        "warned.js": "if (1 === exports.c) exports.d = 1;\n",
    }
    assert repaired(files, "npm", "run", "lint") == {
        "a.js": "const a = 1;\nexports.a = a;\n",
        "b.test.js": "exports.b = 2;\n",
    }


def test_the_name_that_tsc_suggests_is_taken(repaired):
    settings = json.dumps({"compilerOptions": {"lib": ["es5"], "types": [], "skipLibCheck": True}})
    files = {"package.json": "{}", "tsconfig.json": settings, "a.ts": "[1].lenght;\n"}
    assert repaired(files, "node_modules/.bin/tsc", "--noEmit") == {"a.ts": "[1].length;\n"}


def test_gofmt_is_run_though_its_check_prints_nothing(repaired):
    files = {"go.mod": "module calc\n", "a.go": "package calc\nvar A=1\n"}
    assert repaired(files, 'test -z "$(gofmt -l .)"') == {"a.go": "package calc\n\nvar A = 1\n"}


def test_rustfmt_is_run(repaired):
    files = CRATE | {"src/lib.rs": "pub const A:u8=1;\n"}
    assert repaired(files, "cargo", "fmt", "--check") == {"src/lib.rs": "pub const A: u8 = 1;\n"}


def test_a_suggestion_that_rustc_vouches_for_is_taken(repaired):
    source = "pub fn f() -> u8 { let a = 1; a += 1; a }\n"
    files = {"src/lib.rs": source, "tests/t.rs": "#[test]\nfn t() { assert_eq!(calc::f(), 2); }\n"}
    changed = repaired(CRATE | files, "cargo", "test", "--test", "t")
    assert changed == {"src/lib.rs": source.replace("let a", "let mut a")}
