"""What needs no toolchain: detection, the commands of CI, and the names in logs."""

from pathlib import Path

import pytest

from fixit.core.command import Command, Generated
from fixit.languages.go.language import GO
from fixit.languages.project import Project
from fixit.languages.rust.language import RUST
from fixit.languages.toolchain import Role
from fixit.repair.logged import match_names

MODULE = {"go.mod": "module a\n", "a_test.go": ""}
PACKAGE = {"Cargo.toml": "[package]\n"}


@pytest.fixture
def project(make_tree):
    return lambda files: Project(Path("/project"), make_tree(files), (), {})


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


@pytest.mark.parametrize(
    ("language", "files", "line", "directory"),
    [
        (GO, MODULE | under("testdata/x", MODULE), "go test ./...", "."),
        (GO, under("server", MODULE), "go test ./...", "server"),
        (GO, {"go.mod": "module a\n", "a.go": ""}, None, None),
        (
            GO,
            {"go.work": "use (\r\n\t./a // one\r\n\t../out\r\n)\r\nuse b\r\n"} | under("a", MODULE),
            "go test ./a/... ./b/...",
            ".",
        ),
        (RUST, PACKAGE | under("fuzz", PACKAGE), "cargo test", "."),
        (RUST, {"Cargo.toml": "[workspace]"} | under("a", PACKAGE), "cargo test --workspace", "."),
        (RUST, under("a", PACKAGE) | under("b", PACKAGE), None, None),
    ],
)
def test_the_command_is_detected(project, language, files, line, directory):
    found = language.ecosystem.detect_command(project(files), ".")
    assert found == (line and Command.from_line(line, directory))


def test_each_go_module_that_has_tests_is_run(project):
    nested = under("api", MODULE) | under("examples/a", MODULE) | {"tools/go.mod": "module t\n"}
    command = GO.ecosystem.detect_command(project(MODULE | nested), ".")
    assert command.argv[-3:] == ("sh", ".", "api")


@pytest.mark.parametrize(
    ("language", "line", "role"),
    [
        (GO, "go test -race ./...", Role.TESTS),
        (GO, "go test -fuzz=FuzzParse", None),
        (GO, "go vet ./...", Role.CHECK),
        (GO, "go mod download", None),
        (RUST, "cargo +nightly nextest run", Role.TESTS),
        (RUST, "cargo test --no-run", None),
        (RUST, "cargo fmt --all -- --check", Role.CHECK),
        (RUST, "cargo fmt", None),
    ],
)
def test_a_step_of_ci_is_known_for_what_it_does(language, line, role):
    assert language.toolchain.role(Command.from_line(line, ".")) is role


@pytest.mark.parametrize(("asked", "base"), [("1.22.x", "golang:1.22"), ("stable", "golang:1")])
def test_the_image_has_the_go_that_ci_asks_for(project, asked, base):
    recipe = GO.toolchain.recipe(project(MODULE), ".", Generated(versions={"go": asked}))
    assert (recipe.arguments["BASE"], recipe.manifests) == (base, ["go.mod"])


@pytest.mark.parametrize(
    ("logged", "check"),
    [
        ("example.com/shop/cart::TestTotal/no_items", "cart::TestTotal/no_items"),
        ("gopkg.in/shop.v2::TestTotal", ".::TestTotal"),
        ("example.com/shop/cart", "cart::(tests)"),
        ("example.com/shop", ".::(tests)"),
        ("cart::tests::adds", "shop/src/lib.rs::cart::tests::adds"),
        ("src/cart.rs - cart::Cart::add (line 12)", "shop/src/cart.rs::doc::cart::Cart::add"),
        ("src/lib.rs - (line 3)", "src/lib.rs::doc::"),
    ],
)
def test_a_name_in_a_log_finds_its_check(logged, check):
    others = ["till::TestTotal/no_items", "src/lib.rs::till::tests::adds", "src/till.rs::doc::"]
    assert match_names([logged], [check, *others]) == {logged: [check]}
