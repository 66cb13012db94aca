import pytest

from fixit.core.checks import Failure
from fixit.core.findings import Ruling
from fixit.core.redaction import Redactor
from fixit.core.trees import SYMLINK, Breakage, Change
from fixit.guard.judge import Scene, judge

SOURCE = "shop/prices.py"
PROJECT = "pyproject.toml"


@pytest.mark.parametrize(
    "path",
    [
        "../a",
        "/etc/a",
        "a/../../b",
        "a//b",
        "",
        "C:/a",
        "a\\b",
        "a\nb",
        ".git/config",
        "a/.GIT/b",
        ".g\u200cit/a",
        "git~1/a",
        ".git./a",
        ".venv/lib/a.py",
        ".VENV/a",
    ],
)
def test_path_outside_the_projects_own_files_is_rejected(verdict, path):
    assert verdict({path: "x"}, borrowed=[".venv"]) == "reject unsafe-path"


@pytest.mark.parametrize(
    "change",
    [Change("link", b"..", b"x"), Change("link/a", None, b"x"), Change("b", None, b"/", SYMLINK)],
)
def test_writing_through_onto_or_as_a_symlink_is_rejected(make_tree, change):
    tree = make_tree({"a": ""}).changed([Change("link", None, b"..", SYMLINK)])
    assert [(o.ruling, o.kind) for o in judge([change], Scene(tree))] == [
        (Ruling.REJECT, "unsafe-path")
    ]


def test_protected_paths_follow_gitignore(verdict):
    protected = ["migrations/", "*.sql", "!open.sql"]
    assert verdict({"app/Migrations/a.txt": "x"}, protected=protected) == "reject protected-path"
    assert verdict({"open.sql": "x"}, protected=protected) == "accept"


@pytest.mark.parametrize("secret", ["ghp_" + "a1" * 18, "REDACTED_0123abcd", "hunter2-hunter2"])
def test_only_a_new_secret_is_rejected(verdict, secret):
    redact, line = Redactor(frozenset({"hunter2-hunter2"})), f"KEY = '{secret}'\n"
    assert verdict({SOURCE: ("", line)}, redact=redact) == "reject secret"
    assert verdict({SOURCE: ("", "A = 1\n")}, {SOURCE: line}, redact=redact) == "accept"


def test_size_limit_spares_a_formatters_fix(verdict):
    lines = "".join(f"a{n}='x'\n" for n in range(2000))
    assert verdict({SOURCE: lines}) == "reject too-large"
    assert verdict({SOURCE: ("='x'", ' = "x"')}, {SOURCE: lines}) == "accept"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("pytest.ini", ""),
        ("tests/.pytest.toml", ""),
        (PROJECT, ("", "[tool.pytest.ini_options]\naddopts = '-k nothing'\n")),
        (PROJECT, ("", '[tool."py\\u0074est"]\n')),
        (PROJECT, ("", "[project.entry-points.pytest11]\na = 'shop.plugin'\n")),
        (PROJECT, ("", "[tool.coverage.report]\nfail_under = 0\n")),
        ("setup.cfg", "[tool:pytest]\npython_files = none.py\n"),
        ("tox.ini", "[testenv]\ncommands = true\n"),
        ("fixit.toml", ""),
        ("src/sitecustomize.py", ""),
        ("a.pth", "import a"),
        ("a.egg-info/entry_points.txt", ""),
    ],
)
def test_change_to_how_tests_run_is_rejected(verdict, path, content):
    assert verdict({path: content}) == "reject changes-harness"


@pytest.mark.parametrize(
    "path", ["pytest.py", "unittest/__init__.py", "tests/decimal.py", "shop/prices/__init__.py"]
)
def test_module_in_place_of_another_is_rejected(verdict, path):
    assert verdict({path: ""}) == "reject shadows-module"


def test_module_inside_a_package_shadows_nothing(verdict):
    assert verdict({"shop/types.py": "Price = int\n"}) == "accept"


SCRIPTS = {
    "Makefile": "test: check\ncheck:\n\t./scripts/check\nserve:\n\tpython shop/prices.py\n",
    "scripts/check": "#!/bin/sh\npython3 -W error manage.py test\nruff check shop/prices.py\n",
    "manage.py": "run()\n",
}


@pytest.mark.parametrize("path", [*SCRIPTS, "GNUmakefile"])
def test_scripts_that_the_command_runs_are_part_of_the_harness(verdict, path):
    assert verdict({path: "true\n"}, SCRIPTS, command=["make", "test"]) == "reject changes-harness"


@pytest.mark.parametrize(
    "command", [["make"], ["python", "-m", "doctest", SOURCE], ["uv", "run", "mypy", SOURCE]]
)
def test_file_that_the_command_only_checks_is_not(verdict, command):
    assert verdict({SOURCE: ("+", "*")}, SCRIPTS, command=command) == "accept"


@pytest.mark.parametrize(
    ("path", "content", "kind"),
    [
        (PROJECT, (">=23", ">=24"), "changes-dependency"),
        ("requirements/dev.txt", "attrs\n", "changes-dependency"),
        (".github/workflows/ci.yml", "on: push\n", "changes-ci"),
        ("tests/data/a.json", "{}", "changes-test-data"),
        ("shop/__snapshots__/a.ambr", "1", "changes-test-data"),
        ("shop/fast.so", b"\0", "unreadable"),
    ],
)
def test_files_around_the_code_need_review(verdict, path, content, kind):
    assert verdict({path: content}) == f"review {kind}"


@pytest.mark.parametrize("path", ["README.md", "shop/fast.c", "shop/page.html"])
def test_other_files_of_the_product_are_accepted(verdict, path):
    assert verdict({path: "text\n"}) == "accept"


def test_checker_settings_are_rejected_when_the_checker_fails(verdict):
    edit = {PROJECT: ("", "[tool.ruff.lint]\nignore = ['F401']\n")}
    assert verdict(edit, command=["ruff", "check"]) == "reject silences-checker"
    assert verdict(edit) == "review changes-settings"


def test_stub_for_a_missing_dependency_needs_review(verdict):
    failures = [Failure("t", message="No module named 'yaml'")]
    assert verdict({"yaml.py": ""}, failures=failures) == "review may-shadow-module"


def test_pinning_an_upgrade_is_rejected(verdict):
    upgrade = Change("requirements.txt", b"attrs==22.1\n", b"attrs==23.1\n")
    breakage = Breakage("abc", "Bump attrs", (upgrade,))
    assert verdict({PROJECT: (">=23", "<23")}, breakage=breakage) == "reject undoes-upgrade"
    assert verdict({PROJECT: (">=23", "<23")}, recent=breakage.changes) == "reject undoes-upgrade"
