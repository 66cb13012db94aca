"""Where uv, poetry, hatch and conda keep environments, and how to stop tools from installing.

They are never asked: on the host, they would run the plugins and build hooks of the checkout.
"""

import base64
import hashlib
import os
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from fixit.core.command import Command
from fixit.languages.folders import text_of, upwards
from fixit.languages.project import Project
from fixit.languages.running.tools import home

_CONDA_RUN = re.compile(r"(?:conda|mamba) run .*?(-n|--name|-p|--prefix)[ =]([^\s;&|]+)")
_CONDA_FILES = ("environment.yml", "environment.yaml")
# Test commands often begin by installing what is installed already.
_INSTALLING = {"uv": '"sync "*|"pip install"|"pip sync"|"venv "*', "poetry": '"install "*|"sync "*'}
_SHIM = """#!/bin/sh
[ -n "$FIXIT_RECORDER_SESSION" ] || {instead}
exec {tool} "$@"
"""


def named(project: Project, command: Command) -> Iterator[Path]:
    """The environment that a `conda run` or a variable of uv's names."""
    here = project.root / command.directory
    if run := _CONDA_RUN.search(" ".join(command.argv)):
        option, value = run.groups()
        if option in ("-n", "--name"):
            yield from (prefix for prefix in _conda(project) if prefix.name == value)
        elif here / value in _conda(project):
            yield here / value
    if prefix := project.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield project.root / prefix


def kept_outside(project: Project, directory: str) -> list[Path]:
    """The environments of the nearest project at or above this folder that has any."""
    for folder in upwards(directory):
        digest = hashlib.sha256(os.fsencode(project.root / folder)).digest()
        key = base64.urlsafe_b64encode(digest).decode()[:8]  # poetry's and hatch's alike
        found = [*_poetry_home(project).glob(f"*-{key}-py*")]
        found += _hatch_home(project).glob(f"env/virtual/*/{key}/*")
        if names := set(_conda_names(project, folder)):
            found += (prefix for prefix in _conda(project) if prefix.name in names)
        if found:
            return sorted(found)
    return []


def hatch_records(project: Project) -> Path:
    """Hashes of each environment's dependencies. Without them, hatch installs everything again."""
    return _hatch_home(project) / "env/.metadata"


def offline_variables(project: Project, words: set[str], prefix: Path) -> dict[str, str]:
    """Only for the tools that the command mentions, since tests see these variables too."""
    conda = {"CONDA_ENVS_PATH": str(prefix.parent), "CONDA_OFFLINE": "true"}
    variables = {
        "uv": {"UV_OFFLINE": "1", "UV_NO_SYNC": "1", "UV_PROJECT_ENVIRONMENT": str(prefix)},
        "tox": {"TOX_SKIP_PKG_INSTALL": "1", "TOX_SKIP_ENV_INSTALL": "1"},
        "hatch": {"HATCH_DATA_DIR": str(_hatch_home(project)), "UV_OFFLINE": "1"},
        **dict.fromkeys(("conda", "mamba", "micromamba"), conda),
    }
    return {name: value for t in words & variables.keys() for name, value in variables[t].items()}


def shims(tools: Iterable[Path]) -> dict[str, str]:
    """Scripts that go before these tools on PATH. A test that calls one gets the real thing."""
    instead = {
        name: f'case "$1 $2" in {words}) exit 0 ;; esac' for name, words in _INSTALLING.items()
    }
    instead["nox"] = 'set -- -R "$@"'
    return {
        tool.name: _SHIM.format(instead=instead[tool.name], tool=shlex.quote(str(tool)))
        for tool in tools
        if tool.name in instead
    }


def _xdg(project: Project, kind: str, default: str) -> Path:
    return Path(project.environ.get(f"XDG_{kind}_HOME") or home(project) / default)


def _hatch_home(project: Project) -> Path:
    usual = _xdg(project, "DATA", ".local/share") / "hatch"
    return Path(project.environ.get("HATCH_DATA_DIR") or usual)


def _poetry_home(project: Project) -> Path:
    environ, settings = project.environ, {}
    folder = environ.get("POETRY_CONFIG_DIR") or _xdg(project, "CONFIG", ".config") / "pypoetry"
    with suppress(OSError, ValueError):
        settings = tomllib.loads(Path(folder, "config.toml").read_text(encoding="utf-8"))
    usual = _xdg(project, "CACHE", ".cache") / "pypoetry"
    cache = environ.get("POETRY_CACHE_DIR") or settings.get("cache-dir") or usual
    path = environ.get("POETRY_VIRTUALENVS_PATH") or settings.get("virtualenvs", {}).get("path")
    return Path((path or "{cache-dir}/virtualenvs").replace("{cache-dir}", str(cache))).expanduser()


def _conda(project: Project) -> list[Path]:
    """conda and mamba list here each environment that they make."""
    listing = home(project) / ".conda/environments.txt"
    return [*map(Path, os.fsdecode(listing.read_bytes()).splitlines())] if listing.exists() else []


def _conda_names(project: Project, folder: str) -> Iterator[str]:
    for name in _CONDA_FILES:
        text = text_of(project.tree, folder, name)
        yield from re.findall(r"""(?m)^name:\s*["']?([\w.-]+)""", text)
