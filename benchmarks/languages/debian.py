"""Source packages from this machine's Debian mirror, fetched without changing apt's own state."""

import subprocess
from pathlib import Path

_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


def fetch(package, version, into):
    """Unpack the upstream sources, which Debian must have at this upstream version."""
    apt = _apt(into.parent.parent / "apt")
    _run([*apt, "source", "--download-only", "--only-source", package], into.parent)
    (description,) = into.parent.glob(f"{package}_{version}-*.dsc")
    _run(["dpkg-source", "--extract", "--skip-debianization", description, into], into.parent)


def _apt(state):
    options = {"State::Lists": "lists", "Cache": ".", "Etc::SourceParts": "sources"}
    apt = ["apt-get", *(f"-oDir::{name}={state / path}" for name, path in options.items())]
    if not any(state.glob("lists/*Sources*")):
        for folder in ("lists/partial", "sources"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        sources = _SOURCES.read_text().replace("Types: deb\n", "Types: deb-src\n")
        (state / "sources" / _SOURCES.name).write_text(sources)
        _run([*apt, "update"], state)
    return apt


def _run(argv, folder):
    subprocess.run(argv, cwd=folder, check=True, capture_output=True)
