"""What a sandbox borrows to run Rust: the toolchain, downloaded crates, and those already built."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from fixit.core.command import Command
from fixit.core.errors import FixitError
from fixit.languages.folders import folders_with
from fixit.languages.project import Project
from fixit.languages.running import tools
from fixit.languages.running.loan import Loan
from fixit.sandbox.base import MIB
from fixit.sandbox.folders import walk

_OFFLINE = {"CARGO_NET_OFFLINE": "true", "RUSTUP_AUTO_INSTALL": "0"}
_NO_SNAPSHOTS = {"INSTA_UPDATE": "no", "INSTA_FORCE_PASS": "0", "SNAPSHOTS": "verify"}
# Of the user's settings, only these: where crates come from, and how they are built.
_SETTINGS = {
    "source": ("replace-with", "registry", "local-registry", "directory"),
    "registries": ("index",),
    "target": ("rustflags", "linker"),
}
_LOGIN = re.compile(r"(://[^/]*:|https?://)[^/]*@")
_PROGRAMS = ("cargo*", "rust*", "clippy*")
_MOST_SEEDED = 2048 * MIB


def cargo_home(project: Project) -> Path:
    return Path(project.environ.get("CARGO_HOME") or tools.home(project) / ".cargo")


def find_tool(project: Project, name: str) -> Path | None:
    return tools.find_tool(project, name, ".", cargo_home(project) / "bin")


def find_cargo(project: Project) -> Path:
    if not (cargo := find_tool(project, "cargo")):
        raise FixitError("No `cargo` is on PATH.", "Install Rust, or use `--image auto`.")
    return cargo


def lend(project: Project, command: Command, cargo: Path | None) -> Loan:
    targets = [project.root / f / "target" for f in folders_with(project.tree, "Cargo.toml")]
    loan = Loan(env=_OFFLINE | _NO_SNAPSHOTS, cached=tuple(targets))
    loan += tools.ignored_sources(project, ("*.rs", "Cargo.lock"), _is_vendored)
    if cargo:
        built = tuple(path for target in targets for path in _built_dependencies(project, target))
        loan += _toolchain(project, command, cargo) + _crates(project) + Loan(copied=built)
    return tools.without_escapes(project, loan)


def _toolchain(project: Project, command: Command, cargo: Path) -> Loan:
    """rustup works inside too, so `+nightly` and rust-toolchain.toml choose as they do outside."""
    nextest = tools.mentioned(project, command, ["nextest"]) and find_tool(project, "cargo-nextest")
    extras = [nextest] if nextest else []
    env = {"PATH": tools.search_path(tool.parent for tool in (cargo, *extras))}
    programs = (*_programs_beside(project, cargo), *extras)
    if not (cargo.parent / "rustup").exists():
        prefix = tools.installation_of(project, cargo)
        parts = (prefix / "bin", prefix / "lib") if prefix else ()
        return Loan((*programs, *parts), env=env)
    own = cargo.parents[1]  # where a version manager keeps rustup's home
    usual = own if (own / "toolchains").is_dir() else tools.home(project) / ".rustup"
    rustup = Path(project.environ.get("RUSTUP_HOME") or usual)
    env["RUSTUP_HOME"] = str(rustup)
    env |= {name: value for name, value in project.environ.items() if name == "RUSTUP_TOOLCHAIN"}
    return Loan((*programs, rustup / "toolchains", rustup / "settings.toml"), env=env)


def _programs_beside(project: Project, cargo: Path) -> list[Path]:
    """Only Rust's own, from a folder such as `~/bin` that holds all of the user's."""
    if tools.installation_of(project, cargo) == cargo.parent.resolve().parent:
        return [cargo.parent]
    return [path for name in _PROGRAMS for path in cargo.parent.glob(name)]


def _crates(project: Project) -> Loan:
    """At the same path as outside, or else Cargo would not trust what was built from them."""
    home = cargo_home(project)
    settings = {} if tools.has_link(project, home / "config.toml") else _settings(home)
    sources = settings.get("source", {}).values()
    local = [s[key] for s in sources for key in ("local-registry", "directory") if key in s]
    if home.is_relative_to(project.root):  # then the repository may have written the settings
        local = []
    borrowed = (home / "registry", home / "git", *(home.parent / path for path in local))
    planted = {home / "config.toml": tomlkit.dumps(settings).encode()}
    return Loan(borrowed, planted=planted, env={"CARGO_HOME": str(home)}, blanked=_logins(home))


def _logins(home: Path) -> tuple[Path, ...]:
    """The files that may hold one."""
    remotes = (*home.glob("git/db/*/config"), *home.glob("git/db/*/FETCH_HEAD"))
    found = [path for path in remotes if _LOGIN.search(path.read_text(errors="replace"))]
    if home.is_relative_to("/usr"):  # all of which is borrowed, so the settings are not replaced
        files = {path: str(_read_toml(path)) for path in (home / "config", home / "config.toml")}
        found += [path for path, text in files.items() if "token" in text or _LOGIN.search(text)]
    return (*found, home / "credentials", home / "credentials.toml")


def _settings(home: Path) -> dict[str, Any]:
    """The file may also hold tokens."""
    every = _read_toml(home / "config") or _read_toml(home / "config.toml")
    return {
        kind: {
            name: {k: v for k, v in table.items() if k in keys and not _LOGIN.search(str(v))}
            for name, table in every[kind].items()
            if isinstance(table, dict)
        }
        for kind, keys in _SETTINGS.items()
        if isinstance(every.get(kind), dict)
    }


def _read_toml(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    return {}


def _built_dependencies(project: Project, target: Path) -> list[Path]:
    """What the user has built from published crates, which never change. Cargo checks the rest."""
    if target.is_symlink() or not target.is_dir():
        return []
    packages = _read_toml(target.parent / "Cargo.lock").get("package", [])
    own = {package.get("name") for package in packages if "source" not in package}
    published = {package.get("name") for package in packages} - own
    units = (path for name in ("debug", "release") for path in _units(target / name, published))
    found = [path for path in units if not tools.has_link(project, path)]
    files = [*found, *(Path(entry) for folder in found for entry in walk(folder))]
    return found if sum(file.lstat().st_size for file in files) <= _MOST_SEEDED else []


def _units(profile: Path, packages: set[str]) -> Iterator[Path]:
    """All the files of one build of a package end in the same hash."""
    units = (path.name.rpartition("-") for path in profile.glob(".fingerprint/*"))
    hashes = {unit for package, _, unit in units if package in packages}
    for folder in (".fingerprint", "build", "deps"):
        files = profile.glob(f"{folder}/*")
        yield from (path for path in files if path.stem.rpartition("-")[2] in hashes)


def _is_vendored(folder: Path) -> bool:
    return folder.name == "vendor" and any(folder.glob("*/.cargo-checksum.json"))
