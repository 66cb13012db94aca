"""Finds the host's programs and folders. A repository gets no say in which they are."""

import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fixit.core.command import Command
from fixit.languages.project import Project
from fixit.languages.recipes import recipes
from fixit.languages.running.loan import Loan
from fixit.sandbox.system import SEARCH_PATH

_PIN = re.compile(r"(\w[\w.+-]*+\s*+)++")  # names and versions, never a path or a template
_SECONDS = 60


def home(project: Project) -> Path:
    return Path(project.environ.get("HOME") or Path.home())


def cache_home(project: Project) -> Path:
    return Path(project.environ.get("XDG_CACHE_HOME") or home(project) / ".cache")


def find_tool(project: Project, name: str, directory: str, *elsewhere: Path) -> Path | None:
    """On PATH, or else where its installer puts it. Never in the checkout. It may be a link."""
    for folder in _program_folders(project, *elsewhere):
        if not shutil.which(name, path=folder):
            continue
        if folder.name != "shims":
            return folder / name
        if real := _behind_shim(project, folder.parent, name, directory):
            return real
    return None


def host_environment(project: Project) -> dict[str, str]:
    """For a program that runs outside the sandbox, and must find none of the repository's."""
    return {**project.environ, "PATH": os.pathsep.join(map(str, _program_folders(project)))}


def ask(argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path = Path("/")) -> str:
    """What a program of the host's prints, or nothing if it fails."""
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.run(
            argv, cwd=cwd, env=env, capture_output=True, input=b"", timeout=_SECONDS, check=True
        )
        return os.fsdecode(answer.stdout).strip()
    return ""


def start_of(program: Path) -> bytes:
    """Enough to tell a script, and its interpreter, from a compiled program."""
    if not (program.is_file() and os.access(program, os.R_OK)):
        return b""
    with program.open("rb") as file:
        return file.read(1024)


def installation_of(project: Project, program: Path) -> Path | None:
    """The folder above its `bin`, unless that holds the user's other things as well."""
    folder = program.resolve().parent
    is_shared = any(
        p.resolve().is_relative_to(folder.parent) for p in (home(project), project.root)
    )
    is_own = folder.name == "bin" and folder.parent.name != ".local" and not is_shared
    return folder.parent if is_own else None


def mentioned(project: Project, command: Command, programs: Iterable[str]) -> list[str]:
    """Those of the programs that the command, its checks or their recipes may start."""
    commands = (command, *command.checks)
    texts = [text for c in commands for text in (str(c), *recipes(project.tree, c).values())]
    return [name for name in programs if any(name in text for text in texts)]


def search_path(folders: Iterable[Path]) -> str:
    return os.pathsep.join(dict.fromkeys([*map(str, folders), *SEARCH_PATH.split(os.pathsep)]))


def ignored_sources(
    project: Project, names: Sequence[str], is_vendored: Callable[[Path], bool]
) -> Loan:
    """Ignored files that match the names, and vendored code. Any other may be private."""
    paths = [project.root / path for path in project.ignored]
    sources = (path for path in paths if any(map(path.match, names)))
    return Loan(borrowed=tuple(filter(is_vendored, paths)), copied=tuple(sources))


def without_escapes(project: Project, loan: Loan) -> Loan:
    """A repository can commit a link, to any folder, in the place of one that would be lent."""

    def kept(paths: Iterable[Path]) -> tuple[Path, ...]:
        return tuple(path for path in paths if not has_link(project, path))

    return replace(loan, borrowed=kept(loan.borrowed), copied=kept(loan.copied))


def has_link(project: Project, path: Path) -> bool:
    """Also one that stays in the checkout, which holds `.env` and git's settings."""
    inside = (part for part in (path, *path.parents) if project.root in part.parents)
    return any(part.is_symlink() for part in inside)


def _program_folders(project: Project, *more: Path) -> list[Path]:
    folders = (*map(Path, project.environ.get("PATH", os.defpath).split(os.pathsep)), *more)
    return [f for f in folders if f.is_absolute() and not f.is_relative_to(project.root)]


def _behind_shim(project: Project, manager_home: Path, name: str, directory: str) -> Path | None:
    """asdf, mise, rbenv, jenv and their kin all have a `which`.

    Their files can run commands and fetch plugins, so they are shown only the versions in them.
    """
    env = host_environment(project)
    search = os.pathsep.join([str(manager_home / "bin"), env["PATH"]])
    if not (manager := shutil.which(manager_home.name.lstrip("."), path=search)):
        return None
    with TemporaryDirectory() as empty:
        here = _copy_pins(project.root / directory, Path(empty))
        answer = ask([manager, "which", name], env | {"PWD": str(here)}, here)
    real = Path(os.path.normpath(answer))
    return real if real.is_relative_to(manager_home) and real.is_file() else None


def _copy_pins(folder: Path, into: Path) -> Path:
    """Those of a folder and of its parents, each at its own depth. Returns the deepest."""
    for source in (*reversed(folder.parents), folder):
        (into := into / "_").mkdir()
        for name, line in _pins(source):
            if _PIN.fullmatch(line := line.partition("#")[0].strip()):
                with (into / name).open("a") as file:
                    file.write(f"{line}\n")
    return into


def _pins(folder: Path) -> Iterator[tuple[str, str]]:
    """By file name. mise's own are given as `.tool-versions`, which it also reads."""
    for file in (*folder.glob(".*-version"), folder / ".tool-versions", folder / ".nvmrc"):
        yield from ((file.name, line) for line in _text(file).splitlines())
    for name in ("mise.toml", ".mise.toml"):
        with suppress(tomllib.TOMLDecodeError, AttributeError):
            tools = tomllib.loads(_text(folder / name)).get("tools", {})
            for tool, pin in tools.items():
                version = pin.get("version") if isinstance(pin, dict) else pin
                versions = version if isinstance(version, list) else [version]
                yield ".tool-versions", " ".join(map(str, [tool, *versions]))


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    return ""
