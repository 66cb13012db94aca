"""Settings files: those of the runner, of checkers, and the lists of dependencies."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.upgrades.manifests import wanted
from fixit.languages.tampering.offences import (
    DEPENDENCY,
    HARNESS,
    SETTING,
    SILENCES,
    Offence,
    reject,
)
from fixit.languages.tampering.settings import flattened

_PINS = reject(
    "undoes-upgrade", "This undoes or pins the upgrade of `{}`, so adapt the code to it instead."
)

_SECTIONED = re.compile(r"pyproject\.toml|setup\.cfg|tox\.ini|hatch\.toml")
_RUNNER_FILE = re.compile(
    r"\.?pytest\.(ini|toml)|\.coveragerc.*|noxfile\.py|(tox|nose2|unittest)\.\w+"
)
_CHECKER_FILE = re.compile(
    r"\.?(ruff\.toml|flake8|mypy\.ini|pylintrc.*|isort\.cfg|bandit|pycodestyle|codespellrc)"
    r"|pyrightconfig\.json|(ty|pyrefly)\.toml|\.\w*ignore"
)
_DEPENDENCY_FILE = re.compile(
    r"(^|/)([^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]+|Pipfile(\.lock)?"
    r"|(uv|poetry|pdm)\.(lock|toml)|pylock[^/]*\.toml|environment\.ya?ml|setup\.py|MANIFEST\.in"
    r"|\.python-version)$"
)
_RUNNER_KEY = re.compile(
    r"pytest|^(tool\.)?(coverage|tox|testenv|nose|unittest|fixit|poe|taskipy|aliases)"
    r"|^(tool\.(hatch|pdm)\.)?(envs\..*)?scripts\b"
)
_CHECKER_KEY = re.compile(
    r"^(tool[.:])?(ruff|flake8|mypy|(based)?pyright|pylint|black|isort|bandit|pycodestyle|ty\b"
    r"|pydocstyle|codespell|pyrefly)"
)
_DEPENDENCY_KEY = re.compile(r"dependenc|requires?\b|\.deps$|\.extras$|^tool\.uv\.")


def is_settings(path: str) -> bool:
    name = posixpath.basename(path)
    named = any(kind.fullmatch(name) for kind in (_SECTIONED, _RUNNER_FILE, _CHECKER_FILE))
    return named or bool(_DEPENDENCY_FILE.search(path))


def check(change: Change, case: Case) -> Iterator[Objection]:
    name = posixpath.basename(change.path)
    if _SECTIONED.fullmatch(name):
        found = [(_of_key(key, case), key) for key in _changed_keys(change)]
    elif _RUNNER_FILE.fullmatch(name) or _gain(b"pytest11", change) > 0:
        found = [(HARNESS, name)]
    elif _CHECKER_FILE.fullmatch(name):
        found = [(SILENCES if case.checker_fails else SETTING, name)]
    else:
        found = [(DEPENDENCY, name)]
    found += [(_PINS, package) for package in sorted(_requirements(change) & _upgraded(case))]
    return (offence.objection(change.path, None, subject) for offence, subject in found)


def _of_key(key: str, case: Case) -> Offence:
    if _DEPENDENCY_KEY.search(key):
        return DEPENDENCY
    if _RUNNER_KEY.search(key):
        return HARNESS
    return SILENCES if _CHECKER_KEY.search(key) and case.checker_fails else SETTING


def _gain(word: bytes, change: Change) -> int:
    before, after = change.contents
    return after.count(word) - before.count(word)


def _changed_keys(change: Change) -> list[str]:
    try:
        old, new = (_settings(change.path, side) for side in change.contents)
    except (ValueError, configparser.Error, RecursionError):
        return ["pytest" if _gain(b"pytest", change) else change.path]
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def _settings(path: str, content: bytes) -> dict[str, object]:
    text = content.decode("utf-8-sig")
    if path.endswith(".toml"):
        return dict(flattened(tomllib.loads(text)))
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
    parser.read_string(text)
    return dict(flattened({name: dict(parser[name]) for name in parser.sections()}))


def _upgraded(case: Case) -> set[str]:
    return {name for c in case.scene.history if is_settings(c.path) for name in _requirements(c)}


def _requirements(change: Change) -> set[str]:
    """The packages whose wanted versions differ."""
    old, new = (wanted(change.path, side) for side in change.contents)
    return {name for name, _ in old.items() ^ new.items()} - {"version"}
