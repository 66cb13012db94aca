"""Rust in CI: its commands, and the recipe for `sandbox-images/rust`."""

import re

from fixit.core.command import Command, Generated
from fixit.languages.project import Project
from fixit.languages.rust.running.lending import find_tool
from fixit.languages.toolchain import Recipe, Role

_EXTENSIONS = ("nextest", "clippy", "fmt")  # each is a program of its own, named cargo-NAME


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
