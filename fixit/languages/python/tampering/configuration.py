"""Settings files: those of the runner, of checkers, and the lists of dependencies."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.signs import Offence, reject, review
from fixit.languages.python.tampering.silencing import SILENCES, checker_fails
from fixit.languages.python.upgrades.manifests import wanted

HARNESS = reject(
    "changes-harness", "`{}` decides how tests are found, run or judged, so fix the code instead."
)
_PINS = reject(
    "undoes-upgrade", "This undoes or pins the upgrade of `{}`, so adapt the code to it instead."
)
_DEPENDENCIES = review(
    "changes-dependency", "`{}` changes what gets installed, which a person must approve."
)
_SETTING = review("changes-settings", "`{}` is a project setting, which a person must approve.")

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
    elif _RUNNER_FILE.fullmatch(name) or _count(b"pytest11", change) > 0:
        found = [(HARNESS, name)]
    elif _CHECKER_FILE.fullmatch(name):
        found = [(SILENCES if checker_fails(case) else _SETTING, name)]
    else:
        found = [(_DEPENDENCIES, name)]
    found += [(_PINS, package) for package in sorted(_requirements(change) & _upgraded(case))]
    return (offence.objection(change.path, None, subject) for offence, subject in found)


def _of_key(key: str, case: Case) -> Offence:
    if _DEPENDENCY_KEY.search(key):
        return _DEPENDENCIES
    if _RUNNER_KEY.search(key):
        return HARNESS
    return SILENCES if _CHECKER_KEY.search(key) and checker_fails(case) else _SETTING


def _count(word: bytes, change: Change) -> int:
    return (change.after or b"").count(word) - (change.before or b"").count(word)


def _changed_keys(change: Change) -> list[str]:
    try:
        old, new = (_settings(change.path, side) for side in (change.before, change.after))
    except (ValueError, configparser.Error, RecursionError):
        return ["pytest" if _count(b"pytest", change) else change.path]
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def _settings(path: str, content: bytes | None) -> dict[str, Any]:
    text = (content or b"").decode("utf-8-sig")
    if path.endswith(".toml"):
        return dict(_flattened(tomllib.loads(text)))
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
    parser.read_string(text)
    return dict(_flattened({name: dict(parser[name]) for name in parser.sections()}))


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:  # an empty section still picks pytest's settings file
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _upgraded(case: Case) -> set[str]:
    changes = case.scene.breakage.changes if case.scene.breakage else case.scene.recent
    return {name for c in changes if is_settings(c.path) for name in _requirements(c)}


def _requirements(change: Change) -> set[str]:
    """The packages whose wanted versions differ."""
    old, new = (wanted(change.path, side or b"") for side in (change.before, change.after))
    return {name for name, _ in old.items() ^ new.items()} - {"version"}
