"""Writes to the user's own settings file, and keeps its comments and its layout."""

from collections.abc import Mapping
from pathlib import Path

from fixit.core.files import write_atomically
from fixit.core.settings import Settings, load_settings, user_file

GRANTS = ("pass_env", "mounts", "ports", "network")


def remember(root: Path, settings: Settings, environ: Mapping[str, str]) -> Path:
    """Make these the grants of later runs in this repository. Returns the file that holds them."""
    import tomlkit

    path = user_file(environ).resolve()  # it is often a link into a repository of dotfiles
    load_settings(root, ".", {}, environ)  # a file that is not valid is reported, and left alone
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document = tomlkit.parse(text)
    repositories = document.setdefault("repositories", tomlkit.table(is_super_table=True))
    table = repositories.setdefault(str(root), {})
    for written in [key for key in table if key.lower().replace("-", "_") in GRANTS]:
        del table[written]
    table.update(_grants(settings))
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode if path.exists() else 0o600
    write_atomically(path, tomlkit.dumps(document).encode(), mode)
    return path


def _grants(settings: Settings) -> dict[str, object]:
    """Only the names of variables are kept. A later run may start in another folder."""
    values = {name: getattr(settings, name) for name in GRANTS}
    values["mounts"] = [str(Path(mount).absolute()) for mount in settings.mounts]
    return {name: value for name, value in values.items() if value}
