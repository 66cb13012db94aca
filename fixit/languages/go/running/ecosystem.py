"""Go's side of the `Ecosystem` protocol."""

import re
from pathlib import Path
from posixpath import relpath

from fixit.core.command import Command
from fixit.languages.folders import folders_with, is_under, text_of
from fixit.languages.go.running.harness import GoHarness
from fixit.languages.go.running.lending import find_go
from fixit.languages.project import Project

CHECKERS = ("gofmt", "goimports", "gofumpt", "golangci-lint", "staticcheck")
_IN_EACH = 'red=0; for m; do (cd "./$m" && go test ./...) || red=1; done; exit $red'
EACH_MODULE = ("sh", "-c", _IN_EACH, "sh")
_ASIDE = re.compile(r"(^|/)(_|\.\w|(docs?|examples?|samples?|fixtures?|third.party)\b)")


class GoEcosystem:
    litter = ()

    def is_environment(self, folder: Path) -> bool:
        return False

    def owns(self, program: str) -> bool:
        return program in ("go", "gotestsum", *CHECKERS)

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
            return Command((*EACH_MODULE, *(relpath(f, directory) for f in modules)), directory)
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
