"""What a sandbox borrows to run Go: the toolchain, the module cache, and ignored sources."""

import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.binaries import host
from fixit.languages.go.running.seeding import built_entries
from fixit.languages.runner import Loan, Project
from fixit.sandbox.system import HOME

TOOLS = ("gotestsum", "ginkgo", "golangci-lint", "staticcheck", "goimports", "gofumpt", "mage")
_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GONOPROXY": "none", "GOSUMDB": "off"}
_CACHE = HOME / ".cache/go-build"


class Installation(msgspec.Struct, frozen=True, rename="upper"):
    """As `go env` tells it."""

    goroot: str
    goversion: str
    gopath: str
    gobin: str
    gomodcache: str
    gocache: str
    goflags: str
    cgo_enabled: str


def find_go(project: Project, directory: str) -> Installation:
    """Asked in the project, whose go.mod may choose a newer toolchain from the module cache."""
    go = host.which(project, "go", directory, Path("/usr/local/go/bin"))
    for folder, env in ((project.root / directory, {}), (Path("/"), _OFFLINE)) if go else ():
        with suppress(OSError, subprocess.SubprocessError, msgspec.DecodeError):
            answer = subprocess.check_output(
                [str(go), "env", "-json", *Installation.__struct_encode_fields__],
                cwd=folder,
                env={**project.environ, "GOPROXY": "off", **env},
                stderr=subprocess.DEVNULL,
                timeout=60,
            )
            return msgspec.json.decode(answer, type=Installation)
    raise FixitError("No working `go` is on PATH.", "Install Go, or use `--image auto`.")


def find_tool(project: Project, go: Installation, name: str) -> Path | None:
    folders = [go.gobin, *(f"{path}/bin" for path in go.gopath.split(":"))]
    return host.which(project, name, ".", *map(Path, folders))


def lend(project: Project, command: Command, go: Installation | None) -> Loan:
    flags = command.env.get("GOFLAGS", go.goflags if go else "")
    env = _OFFLINE | ({"GOFLAGS": flags} if flags else {})
    loan = _ignored_sources(project) + Loan(env=env, cached=(_CACHE,))
    return loan + _toolchain(project, command, go) + _built(project, command, go) if go else loan


def _built(project: Project, command: Command, go: Installation) -> Loan:
    cache, program = Path(go.gocache), Path(go.goroot, "bin/go")
    if not (cache.is_absolute() and cache.is_dir()):
        return Loan()
    entries = built_entries(program, cache, project.root, command, {**project.environ, **_OFFLINE})
    return Loan(planted={_CACHE / entry.relative_to(cache): entry for entry in entries})


def _toolchain(project: Project, command: Command, go: Installation) -> Loan:
    root, modules = Path(go.goroot), Path(go.gomodcache)
    wanted = host.mentioned(project, command, TOOLS)
    tools = [tool for name in wanted if (tool := find_tool(project, go, name))]
    env = {
        "PATH": host.search_path([root / "bin", *(tool.parent for tool in tools)]),
        "GOROOT": go.goroot,
        "CGO_ENABLED": command.env.get("CGO_ENABLED", go.cgo_enabled),
    }
    if modules.is_dir():
        env["GOMODCACHE"] = go.gomodcache
    remotes = tuple(modules.glob("cache/vcs/*/config")) + tuple(modules.glob("cache/vcs/*.info"))
    return Loan(
        (root, root / "bin/go", modules, *tools), env=env, blanked=remotes
    )  # URLs hold logins


def _ignored_sources(project: Project) -> Loan:
    """Generated code and vendored modules. Any other ignored file may be private, and stays out."""
    paths = [project.root / path for path in project.ignored]
    names = ("go.sum", "go.work", "go.work.sum")
    sources = [path for path in paths if path.suffix == ".go" or path.name in names]
    vendored = [path for path in paths if (path / "modules.txt").is_file()]
    return Loan(borrowed=tuple(vendored), copied=tuple(sources))
