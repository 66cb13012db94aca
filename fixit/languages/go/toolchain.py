"""Go in CI: its commands, and the recipe for `sandbox-images/go`."""

import re
from contextlib import suppress

from fixit.core.command import Command, Generated
from fixit.core.errors import FixitError
from fixit.languages.folders import folders_with
from fixit.languages.go.running.ecosystem import CHECKERS, EACH_MODULE
from fixit.languages.go.running.lending import find_go, find_tool
from fixit.languages.project import Project
from fixit.languages.toolchain import Recipe, Role

_MANIFESTS = ("go.mod", "go.sum", "go.work", "go.work.sum")


class GoToolchain:
    def role(self, command: Command) -> Role | None:
        program, *arguments = command.argv
        if {"--version", "version", "-c", "-w"} & {*arguments} or "-fuzz" in str(command):
            return None
        if program == "gotestsum" or command.argv[:2] == ("go", "test"):
            return Role.TESTS
        checks = program in CHECKERS or command.argv[:2] in (("go", "vet"), ("go", "build"))
        return Role.CHECK if checks else None

    def offline(self, project: Project, command: Command) -> Command | None:
        is_module_loop = command.argv[: len(EACH_MODULE)] == EACH_MODULE
        program = "go" if is_module_loop else command.argv[0]
        if not (is_module_loop or self.role(command)):
            return None
        if command.image:
            return command if program in ("go", "gofmt") else None
        with suppress(FixitError):
            go = find_go(project, command.directory)
            can_race = go.cgo_enabled == "1" or "-race" not in command.argv
            if can_race and (program in ("go", "gofmt") or find_tool(project, go, program)):
                return command
        return None

    def in_image(self, project: Project, command: Command) -> Command:
        return command

    def recipe(self, project: Project, directory: str, image: Generated) -> Recipe:
        tree = project.tree
        asked = re.match(r"1\.\d+(\.\d+)?", image.versions.get("go", ""))
        base = image.base or f"golang:{asked[0] if asked else 1}"
        manifests = [path for path in tree.entries if path.rpartition("/")[2] in _MANIFESTS]
        vendored = any(path.endswith("vendor/modules.txt") for path in tree.entries)
        modules = "" if vendored else "\n".join(folders_with(tree, "go.mod"))
        return Recipe("go", {"BASE": base, "MODULES": modules}, manifests)
