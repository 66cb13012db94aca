"""A repository chooses no program that the host runs, and no folder that a sandbox borrows."""

from pathlib import Path

import pytest

from fixit.app.languages import runner_for
from fixit.core.command import Command
from fixit.languages.running.tools import find_tool
from tests.support.files import commit, write_files
from tests.support.running import opened

CRATE = {
    "Cargo.toml": "[package]\n",
    "Cargo.lock": '[[package]]\nname = "dep"\nsource = "registry"\n',
    "target/debug/.fingerprint/dep-1/lib": "",
}


def install(folder, **scripts):
    write_files(folder, {name: f"#!/bin/sh\n{script}\n" for name, script in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)


def loan_for(root, program, **environ):
    with opened(root, **environ) as (_, project):
        return runner_for(project, Command((program, "test"))).loan


def lends(loan, secret):
    return any(secret.is_relative_to(path.resolve()) for path in (*loan.borrowed, *loan.copied))


@pytest.fixture
def secret(tmp_path):
    write_files(tmp_path, {"home/private/key": "sesame"})
    install(tmp_path / "tools/bin", cargo="", java="", mvn="")
    return tmp_path / "home/private/key"


@pytest.mark.parametrize(
    ("program", "link", "variables"),
    [
        ("cargo", "target/debug/deps/dep-1", {}),
        ("cargo", ".cargo/registry", {"CARGO_HOME": "ROOT/.cargo"}),
        ("mvn", ".m2/repository", {"MAVEN_OPTS": "-Dmaven.repo.local=.m2/repository"}),
        ("mvn", "cache/caches/modules-2", {"GRADLE_USER_HOME": "cache"}),
    ],
)
def test_a_committed_link_lends_nothing(tmp_path, secret, program, link, variables):
    root = tmp_path / "project"
    (root / link).parent.mkdir(parents=True)
    (root / link).symlink_to(secret.parent)
    commit(root, CRATE)
    environ = {name: value.replace("ROOT", str(root)) for name, value in variables.items()}
    assert not lends(loan_for(root, program, PATH=f"{tmp_path}/tools/bin", **environ), secret)


def test_cargo_settings_inside_the_checkout_lend_nothing(tmp_path, secret):
    root = tmp_path / "project"
    commit(root, CRATE | {".cargo/config.toml": f'[source.x]\ndirectory = "{secret.parent}"\n'})
    loan = loan_for(root, "cargo", PATH=f"{tmp_path}/tools/bin", CARGO_HOME=f"{root}/.cargo")
    assert not lends(loan, secret)


@pytest.mark.parametrize("program", ["cargo", "mvn"])
def test_a_tool_in_the_users_own_bin_folder_brings_nothing_else(tmp_path, secret, program):
    install(tmp_path / "home/bin", **{program: "", "deploy": "TOKEN=sesame"})
    commit(tmp_path / "project", CRATE)
    loan = loan_for(tmp_path / "project", program, PATH=f"{tmp_path}/home/bin:{tmp_path}/tools/bin")
    assert not (lends(loan, secret) or lends(loan, tmp_path / "home/bin/deploy"))


def test_a_registry_address_that_holds_a_token_stays_out(tmp_path, secret):
    settings = '[registries.own]\nindex = "https://sesame@example.com/index"\n'
    write_files(tmp_path, {"home/.cargo/config.toml": settings})
    commit(tmp_path / "project", CRATE)
    [planted] = loan_for(
        tmp_path / "project", "cargo", PATH=f"{tmp_path}/tools/bin"
    ).planted.values()
    assert b"registries" in planted and b"sesame" not in planted


def test_a_version_manager_is_shown_the_projects_versions_and_nothing_else(tmp_path):
    mise, root = tmp_path / "mise", tmp_path / "project"
    install(mise / "shims", go="")
    install(mise / "1.22", go="")
    seen = f"cat ../.tool-versions ../*.toml >{tmp_path}/seen"
    install(mise / "bin", mise=f"{seen}; echo {mise}/1.22/go")
    pins = {
        "mise.toml": '[tools]\ngo = "1.22"\n"asdf:a/b" = "1"\n[env]\nA = "{{exec()}}"\n',
        ".tool-versions": "ruby 3.3.0 # pinned\r\nnode path:./bin\r\n",
    }
    commit(root, pins | {"server/go.mod": ""})
    with opened(root, PATH=f"{mise}/shims:/usr/bin:/bin") as (_, project):
        assert find_tool(project, "go", "server") == Path(mise, "1.22/go")
    assert (tmp_path / "seen").read_text() == "ruby 3.3.0\ngo 1.22\n"
