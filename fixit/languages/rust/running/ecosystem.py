"""Rust's side of the `Ecosystem` and `Toolchain` protocols."""

import re
from pathlib import Path

from fixit.core.command import Command, Generated
from fixit.languages.folders import folders_with, is_under, text_of, top_folder
from fixit.languages.project import Project
from fixit.languages.rust.running.harness import RustHarness
from fixit.languages.rust.running.lending import find_cargo, find_tool
from fixit.languages.toolchain import Recipe, Role

_EXTENSIONS = ("nextest", "clippy", "fmt")  # each is a program of its own, named cargo-NAME


class RustEcosystem:
    litter = ()

    def is_environment(self, folder: Path) -> bool:
        return (folder / ".rustc_info.json").exists()

    def owns(self, program: str) -> bool:
        return program in ("cargo", "rustc", "rustfmt", "rustup", "cargo-nextest")

    def is_present(self, project: Project) -> bool:
        return bool(folders_with(project.tree, "Cargo.toml"))

    def detect_command(self, project: Project, directory: str) -> Command | None:
        packages = folders_with(project.tree, "Cargo.toml")
        if not (top := top_folder(packages, directory)):
            return None
        manifest = text_of(project.tree, top, "Cargo.toml")
        # In a workspace whose root is also a package, Cargo would test that one alone.
        has_members = sum(is_under(folder, top) for folder in packages) > 1
        whole = has_members and "[workspace" in manifest and "default-members" not in manifest
        return Command(("cargo", "test", "--workspace") if whole else ("cargo", "test"), top)

    def installed(self, project: Project, command: Command) -> dict[str, str]:
        return {}

    def harness(self, project: Project, command: Command, borrow: bool) -> RustHarness:
        return RustHarness(project, command, find_cargo(project) if borrow else None)


class RustToolchain:
    def role(self, command: Command) -> Role | None:
        if {"--no-run", "--version", "--help", "--fix"} & {*command.argv}:
            return None
        match _subcommand(command):
            case ["test", *_] | ["nextest", "run", *_]:
                return Role.TESTS
            case ["clippy" | "check", *_]:
                return Role.CHECK
            case ["fmt", *options] if "--check" in options:
                return Role.CHECK
        return None

    def offline(self, project: Project, command: Command) -> Command | None:
        """Another toolchain or target may not be installed."""
        if not self.role(command) or re.search(r" \+| --target[ =]", str(command)):
            return None
        name = _subcommand(command)[0]
        if command.image:
            return None if name == "nextest" else command
        needed = f"cargo-{name}" if name in _EXTENSIONS else "cargo"
        return command if find_tool(project, needed) else None

    def in_image(self, project: Project, command: Command) -> Command:
        return command

    def recipe(self, project: Project, directory: str, image: Generated) -> Recipe:
        asked = re.match(r"1\.\d+(\.\d+)?", image.versions.get("rust", ""))
        base = image.base or f"rust:{asked[0] if asked else 1}"
        return Recipe("rust", {"BASE": base, "FOLDER": directory}, ())


def _subcommand(command: Command) -> list[str]:
    program, *words = command.argv
    return [word for word in words if not word.startswith("+")] if program == "cargo" else []
