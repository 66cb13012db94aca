"""What a sandbox borrows to run Go: the toolchain, the module cache, and ignored sources."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.folders import text_of
from fixit.languages.go.modules import modules_near
from fixit.languages.go.running.seeding import built_entries
from fixit.languages.project import Project
from fixit.languages.running import tools
from fixit.languages.running.loan import Loan
from fixit.sandbox.system import HOME

_TOOLS = ("gotestsum", "ginkgo", "golangci-lint", "staticcheck", "goimports", "gofumpt", "mage")
_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GONOPROXY": "none", "GOSUMDB": "off"}
_RELEASE = re.compile(r"(?m)^(?:go +|toolchain +go)(1(?:\.\d{1,4}){1,2})(?![\w.])")
_SOURCES = ("*.go", "go.sum", "go.work", "go.work.sum")
_CACHE = HOME / ".cache/go-build"


class Installation(msgspec.Struct, frozen=True, rename="upper"):
    """As `go env` tells it."""

    goroot: str
    goversion: str
    goos: str
    goarch: str
    gopath: str
    gobin: str
    gomodcache: str
    gocache: str
    goflags: str
    cgo_enabled: str


def find_go(project: Project, directory: str) -> Installation:
    """Go is asked outside the project, since a go.mod can make it run another program."""
    go = tools.find_tool(project, "go", directory, Path("/usr/local/go/bin"))
    if not (found := go and _ask(project, go, {"GOPROXY": "off", "GONOPROXY": "none"})):
        raise FixitError("No working `go` is on PATH.", "Install Go, or use `--image auto`.")
    newer = _downloaded(project, directory, found)
    return (newer and _ask(project, newer, _OFFLINE | {"GOROOT": ""})) or found


def _ask(project: Project, go: Path, env: dict[str, str]) -> Installation | None:
    argv = [str(go), "env", "-json", *Installation.__struct_encode_fields__]
    answer = tools.ask(argv, tools.host_environment(project) | env)
    with suppress(ValueError):
        return msgspec.json.decode(answer, type=Installation)
    return None


def _downloaded(project: Project, directory: str, go: Installation) -> Path | None:
    """The newer release that the project asks for, if Go has put it in the user's module cache."""
    texts = [text_of(project.tree, f, "go.mod") for f in modules_near(project.tree, directory)]
    asked = _RELEASE.findall("\n".join([*texts, text_of(project.tree, directory, "go.work")]))
    newest, cache = max(asked, key=_numbers, default=""), Path(go.gomodcache)
    if _numbers(newest) <= _numbers(go.goversion) or cache.is_relative_to(project.root):
        return None
    release = newest if newest.count(".") == 2 else f"{newest}.0"
    return next(
        cache.glob(f"golang.org/toolchain@*-go{release}.{go.goos}-{go.goarch}/bin/go"), None
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def find_tool(project: Project, go: Installation, name: str) -> Path | None:
    folders = [go.gobin, *(f"{path}/bin" for path in go.gopath.split(":"))]
    return tools.find_tool(project, name, ".", *map(Path, folders))


def lend(project: Project, command: Command, go: Installation | None) -> Loan:
    flags = command.env.get("GOFLAGS", go.goflags if go else "")
    env = _OFFLINE | ({"GOFLAGS": flags} if flags else {})
    loan = tools.ignored_sources(project, _SOURCES, _is_vendored) + Loan(env=env, cached=(_CACHE,))
    if go:
        loan += _toolchain(project, command, go) + _built_packages(project, command, go)
    return tools.without_escapes(project, loan)


def _built_packages(project: Project, command: Command, go: Installation) -> Loan:
    cache = Path(go.gocache)
    if not (cache.is_absolute() and cache.is_dir()) or cache.is_relative_to(project.root):
        return Loan()
    env = tools.host_environment(project) | _OFFLINE | {"GOROOT": go.goroot}
    entries = built_entries(project, command, cache, env | {"GOMODCACHE": go.gomodcache})
    return Loan(planted={_CACHE / entry.relative_to(cache): entry for entry in entries})


def _toolchain(project: Project, command: Command, go: Installation) -> Loan:
    root, modules = Path(go.goroot), Path(go.gomodcache)
    wanted = tools.mentioned(project, command, _TOOLS)
    programs = [tool for name in wanted if (tool := find_tool(project, go, name))]
    env = {
        "PATH": tools.search_path([root / "bin", *(tool.parent for tool in programs)]),
        "GOROOT": go.goroot,
        "CGO_ENABLED": command.env.get("CGO_ENABLED", go.cgo_enabled),
    }
    if modules.is_dir():
        env["GOMODCACHE"] = go.gomodcache
    remotes = (*modules.glob("cache/vcs/*/config"), *modules.glob("cache/vcs/*.info"))  # logins
    return Loan((root, root / "bin/go", modules, *programs), env=env, blanked=remotes)


def _is_vendored(folder: Path) -> bool:
    return (folder / "modules.txt").is_file()
