"""Settings: a flag, then a variable, then the user's file, then the repository's, then defaults."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from fixit.core.errors import UsageError

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(gt=0, le=10**6)]


class Settings(Struct, frozen=True, kw_only=True):
    command: str | tuple[str, ...] | None = None
    model: str | None = None
    base_url: str | None = None
    sandbox: Literal["auto", "docker", "bubblewrap", "none"] = "auto"
    image: str | None = None  # "auto" builds one
    base_image: str | None = None  # what a built image starts from
    proposers: tuple[Literal["fixers", "search", "model"], ...] = ("fixers", "search", "model")
    protected: tuple[str, ...] = ()
    apply: bool = False
    pr: bool = False
    max_rounds: Count = 10
    max_tokens: Count = 500_000
    max_cost: Amount = 5.0
    max_minutes: Amount = 60.0
    search_seconds: Amount = 60.0
    test_timeout: Amount = 120.0
    memory_mb: Annotated[int, Meta(ge=64)] = 4096
    cpus: Count | None = None
    pass_env: tuple[str, ...] = ()
    mounts: tuple[str, ...] = ()
    ports: tuple[Annotated[int, Meta(ge=1, le=65535)], ...] = ()
    network: bool = False


_BUDGETS = ("max_rounds", "max_tokens", "max_cost", "max_minutes")
# Anyone who can open a pull request can edit the repository's file.
_REPOSITORY_MAY_SET = ("command", "protected", "test_timeout", *_BUDGETS)
_CHOICES = {
    "sandbox": "Use auto, docker, bubblewrap or none.",
    "proposers": "Use any of fixers, search and model.",
}
_LISTS = ("proposers", "protected", "pass_env", "mounts", "ports")


def user_file(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "fixit", "config.toml")


def load_settings(
    root: Path, directory: str, flags: Mapping[str, object], environ: Mapping[str, str]
) -> Settings:
    lower = [_from_repository(root), _from_repository(root / directory)]
    lower += _from_user(user_file(environ), root)
    return overridden(Settings(), *lower, flags=flags, environ=environ)


def overridden(
    settings: Settings,
    *lower: dict[str, Any],
    flags: Mapping[str, object],
    environ: Mapping[str, str],
) -> Settings:
    variables = {key: environ.get(f"FIXIT_{key.upper()}") for key in Settings.__struct_fields__}
    layers = [
        *lower,
        _checked({key: value for key, value in variables.items() if value}, "the FIXIT_ variables"),
        _checked({key: v for key, v in flags.items() if v not in (None, [], ())}, "the options"),
    ]
    for layer in layers:
        # No layer can lift another's protection.
        protected = tuple(dict.fromkeys((*settings.protected, *layer.get("protected", ()))))
        settings = msgspec.structs.replace(settings, **layer | {"protected": protected})
    return settings


def _from_user(path: Path, root: Path) -> list[dict[str, Any]]:
    general = _read(path)
    own = _table(_table(general, "repositories", path), str(root), path)
    general.pop("repositories", None)
    return [_checked(general, str(path)), _checked(own, str(path))]


def _from_repository(folder: Path) -> dict[str, Any]:
    path = folder / "fixit.toml"
    if path.exists():
        table = _read(path)
    else:
        path = folder / "pyproject.toml"
        # A broken pyproject.toml may be the very failure to repair.
        mentions_fixit = path.is_file() and b"fixit" in path.read_bytes()
        table = _table(_table(_read(path), "tool", path), "fixit", path) if mentions_fixit else {}
    values = _checked(table, str(path))
    if forbidden := sorted(values.keys() - _REPOSITORY_MAY_SET):
        raise UsageError(
            f"{path} sets {forbidden[0]}, which a repository may not set.",
            "Remove it there, and use an option, a FIXIT_ variable or your own settings file.",
        )
    return values | {k: min(values[k], getattr(Settings(), k)) for k in _BUDGETS if k in values}


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}.", "Correct the file.") from None


def _table(parent: Mapping[str, Any], name: str, path: Path) -> dict[str, Any]:
    if not isinstance(table := parent.get(name, {}), dict):
        raise UsageError(f"In {path}, {name} is not a table.", "Correct the file.")
    return table


def _checked(raw: Mapping[str, Any], source: str) -> dict[str, Any]:
    """The values with their proper names and types."""
    values = {}
    for written, value in raw.items():
        key = written.lower().replace("-", "_")
        if key not in Settings.__struct_fields__:
            close = difflib.get_close_matches(key, Settings.__struct_fields__, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "Remove it."
            raise UsageError(f"There is no setting named {written} (in {source}).", remedy)
        if key in _LISTS and isinstance(value, str):
            value = [item.strip() for item in value.split(",") if item.strip()]
        try:
            values[key] = getattr(msgspec.convert({key: value}, Settings, strict=False), key)
        except msgspec.ValidationError as error:
            problem = str(error).partition(" - at ")[0]
            cause = f"{written} = {value!r} (in {source}) is not valid: {problem}."
            raise UsageError(cause, _CHOICES.get(key, "Correct it.")) from None
    return values
