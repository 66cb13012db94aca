"""Go's side of the `Ecosystem` and `Toolchain` protocols."""

import re
from contextlib import suppress
from pathlib import Path
from posixpath import relpath

from fixit.core.command import Command, Generated
from fixit.core.errors import FixitError
from fixit.languages.folders import folders_with, is_under, text_of
from fixit.languages.go.running.harness import GoHarness
from fixit.languages.go.running.lending import find_go, find_tool
from fixit.languages.project import Project
from fixit.languages.toolchain import Recipe, Role

_CHECKERS = ("gofmt", "goimports", "gofumpt", "golangci-lint", "staticcheck")
_IN_EACH = 'red=0; for m; do (cd "./$m" && go test ./...) || red=1; done; exit $red'
_EACH_MODULE = ("sh", "-c", _IN_EACH, "sh")
_ASIDE = re.compile(r"(^|/)(_|\.\w|(docs?|examples?|samples?|fixtures?|third.party)\b)")
_MANIFESTS = ("go.mod", "go.sum", "go.work", "go.work.sum")


class GoEcosystem:
    litter = ()

    def is_environment(self, folder: Path) -> bool:
        return False

    def owns(self, program: str) -> bool:
        return program in ("go", "gotestsum", *_CHECKERS)

    def is_present(self, project: Project) -> bool:
        return bool(folders_with(project.tree, "go.mod"))

    def detect_command(self, project: Project, directory: str) -> Command | None:
        tree = project.tree
        tests = [path for path in tree.entries if path.endswith("_test.go")]
        if not any(is_under(path, directory) for path in tests):
            return None
        if used := _workspace_modules(text_of(tree, directory, "go.work")):
            return Command(("go", "test", *(f"{folder}/..." for folder in used)), directory)
        modules = _tested_modules(folders_with(tree, "go.mod"), tests, directory)
        if len(modules) > 1:  # `./...` stops at another module's go.mod
            return Command((*_EACH_MODULE, *(relpath(f, directory) for f in modules)), directory)
        return Command(("go", "test", "./..."), modules[0]) if modules else None

    def installed(self, project: Project, command: Command) -> dict[str, str]:
        if not self.is_present(project):
            return {}
        return {"go": find_go(project, command.directory).goversion.removeprefix("go")}

    def harness(self, project: Project, command: Command, borrow: bool) -> GoHarness:
        return GoHarness(project, command, find_go(project, command.directory) if borrow else None)


def _tested_modules(modules: list[str], tests: list[str], directory: str) -> list[str]:
    owners = {next((f for f in modules[::-1] if is_under(test, f)), None) for test in tests}
    below = (folder for folder in modules if folder in owners and is_under(folder, directory))
    return [folder for folder in below if not _ASIDE.search(relpath(folder, directory))]


def _workspace_modules(workspace: str) -> list[str]:
    uses = re.findall(r"(?m)^use\s*(\([^)]*\)|.+)", re.sub("//.*", "", workspace))
    folders = (folder.rstrip("/") for use in uses for folder in re.findall(r'[^\s()"]+', use))
    inside = (folder for folder in folders if not folder.startswith(("..", "/")))
    return [folder if folder.startswith(".") else f"./{folder}" for folder in inside]


class GoToolchain:
    def role(self, command: Command) -> Role | None:
        program, *arguments = command.argv
        if {"--version", "version", "-c", "-w"} & {*arguments} or "-fuzz" in str(command):
            return None
        if program == "gotestsum" or command.argv[:2] == ("go", "test"):
            return Role.TESTS
        checks = program in _CHECKERS or command.argv[:2] in (("go", "vet"), ("go", "build"))
        return Role.CHECK if checks else None

    def offline(self, project: Project, command: Command) -> Command | None:
        is_ours = command.argv[: len(_EACH_MODULE)] == _EACH_MODULE
        program = "go" if is_ours else command.argv[0]
        if not (is_ours or self.role(command)):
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
