"""What is worked out from a JavaScript project's files, with no toolchain."""

import json

import pytest

from fixit.core.checks import Failure
from fixit.core.command import Command, Generated
from fixit.core.errors import FixitError
from fixit.languages.javascript.running.builds import Builds
from fixit.languages.javascript.running.dependencies import copies, missing_dependency
from fixit.languages.javascript.running.ecosystem import NodeEcosystem
from fixit.languages.javascript.running.packages import packages_in
from fixit.languages.javascript.toolchain import NodeToolchain
from fixit.languages.project import Project
from fixit.languages.toolchain import Role
from tests.support.files import write_files

TESTED = {"scripts": {"test": "jest"}}
UNTESTED = {"scripts": {"test": 'echo "Error: no test specified" && exit 1'}}


@pytest.fixture
def project(make_tree, tmp_path):
    """Of the package managers, npm and pnpm are on its PATH."""
    for name in ("npm", "pnpm", "node"):
        write_files(tmp_path, {f"bin/{name}": '#!/bin/sh\necho "$0"\n'})
        (tmp_path / "bin" / name).chmod(0o755)
    (root := tmp_path / "project").mkdir()

    def make(manifest, files={}):  # noqa: B006
        text = manifest if isinstance(manifest, str) else json.dumps(manifest)
        tree = make_tree({"package.json": text, **files})
        return Project(root, tree, (), {"PATH": str(tmp_path / "bin")})

    return make


@pytest.mark.parametrize(
    ("manifest", "files", "line"),
    [
        (TESTED, {}, "npm test"),
        ("\ufeff" + json.dumps(TESTED), {}, "npm test"),
        (TESTED, {"pnpm-lock.yaml": ""}, "pnpm test"),
        (TESTED | {"packageManager": "pnpm@9.0.0"}, {"package-lock.json": ""}, "pnpm test"),
        (TESTED, {"yarn.lock": ""}, "npm test"),
        ({"scripts": {"test:unit": "vitest"}}, {}, "npm run test:unit"),
        (UNTESTED | {"devDependencies": {"mocha": "*"}}, {}, "npx mocha"),
        ({"workspaces": ["a"]}, {}, "npm test --workspaces --if-present"),
        (UNTESTED, {"a.test.js": 'import test from "node:test";'}, "node --test"),
        (UNTESTED, {}, "None"),
        ('{"scripts": ["test"]}', {}, "None"),
        ("{", {}, "None"),
    ],
)
def test_the_command_is_detected(project, manifest, files, line):
    assert str(NodeEcosystem().detect_command(project(manifest, files), ".")) == line


@pytest.mark.parametrize(
    ("line", "role"),
    [
        ("npm test", Role.TESTS),
        ("pnpm --filter lint-rules test", Role.TESTS),
        ("yarn workspace app test:unit", Role.TESTS),
        ("npx vitest run", Role.TESTS),
        ("node --test", Role.TESTS),
        ("npm run lint", Role.CHECK),
        ("npx tsc --noEmit", Role.CHECK),
        ("node_modules/.bin/prettier --check .", Role.CHECK),
        ("npx prettier --write .", None),
        ("npm run test:e2e", None),
        ("npm install jest", None),
        ("npm run build", None),
        ("make test", None),
    ],
)
def test_a_workflows_command_has_a_role(line, role):
    assert NodeToolchain().role(Command.from_line(line, ".")) is role


def test_a_script_that_installs_is_not_taken_to_work_offline(project):
    command = Command(("npm", "test"))
    assert NodeToolchain().offline(project(TESTED), command) == command
    installing = {"scripts": {"pretest": "npm ci", "test": "jest"}}
    assert NodeToolchain().offline(project(installing), command) is None


def test_packages_that_are_not_installed_are_named_as_the_cause(project):
    bare = project({"devDependencies": {"jest": "*"}}, {"pnpm-lock.yaml": ""})
    with pytest.raises(FixitError, match=r"not installed\. Run `pnpm install`"):
        NodeEcosystem().harness(bare, Command(("pnpm", "test")), borrow=True)


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("Cannot find module '@a/b/sub' from 'x.js'", "@a/b"),
        ("Cannot find module 'there/wrong'", None),
        ("Cannot find module 'misspelt'", None),
        ("sh: 1: tsc: not found", "typescript"),
    ],
)
def test_only_a_declared_package_can_be_missing(project, message, name):
    made = project({"dependencies": dict.fromkeys(["@a/b", "there", "typescript"], "*")})
    write_files(made.root, {"node_modules/there/index.js": ""})
    failure = Failure("x", message=message)
    assert missing_dependency(failure, made.root, packages_in(made.tree)) == name


def test_a_copied_local_package_is_told_from_a_linked_one(project):
    files = {f"{name}/package.json": json.dumps({"name": name}) for name in ("copy", "link")}
    made = project({"dependencies": {"copy": "file:copy", "link": "file:link"}}, files)
    write_files(made.root, {**files, "node_modules/copy/index.js": ""})
    (made.root / "node_modules/link").symlink_to("../link")
    assert [package.name for package, _ in copies(made.root, packages_in(made.tree))] == ["copy"]


def test_the_image_installs_a_member_from_its_workspaces_lock_file(project):
    files = {
        "app/package.json": "{}",
        "app/a.js": "",
        "package-lock.json": "",
        ".nvmrc": "v20.9\r\n",
    }
    recipe = NodeToolchain().recipe(project({}, files), "app", Generated())
    install = "npm ci --no-audit --no-fund"
    assert recipe.arguments == {"BASE": "node:20.9", "FOLDER": ".", "INSTALL": install}
    assert sorted(recipe.manifests) == ["app/package.json", "package-lock.json", "package.json"]


@pytest.mark.parametrize(
    ("entry", "lent"),
    [("esm/a.js", ["esm"]), ("link/private/a.js", []), (".env", []), (".git/a.js", [])],
)
def test_a_manifest_can_have_only_built_code_lent(project, tmp_path, entry, lent):
    made = project({"main": entry}, {"link": str(tmp_path)})
    write_files(tmp_path, {"private/a.js": ""})
    write_files(made.root, {"esm/a.js": "", ".env": "", ".git/a.js": ""})
    (made.root / "link").symlink_to(tmp_path)
    packages = packages_in(made.tree)
    loan = Builds(made, packages, missed=packages).loan
    assert loan.copied == tuple(made.root / path for path in lent)
