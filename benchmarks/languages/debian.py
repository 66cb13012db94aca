"""Source packages from this machine's Debian mirror, fetched without changing apt's own state."""

import re
import subprocess
from pathlib import Path

_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")
_LATER = "trixie"  # a second suite, so that a package comes in two releases


def fetch(package, version, into):
    """Unpack the upstream sources, which Debian must have at this upstream version."""
    options = _apt(into.parent.parent / "apt")
    known = _run(["apt-cache", *options, "showsrc", "--only-source", package], into.parent)
    exact = re.search(rf"(?m)^Version: ((\d+:)?{re.escape(version)}-.*)", known)
    wanted = f"{package}={exact[1] if exact else version}"
    _run(["apt-get", *options, "source", "--download-only", "--only-source", wanted], into.parent)
    (description,) = into.parent.glob(f"{package}_{version}-*.dsc")
    _run(["dpkg-source", "--extract", "--skip-debianization", description, into], into.parent)


def _apt(state):
    options = {"State::Lists": "lists", "Cache": ".", "Etc::SourceParts": "sources"}
    apt = [f"-oDir::{name}={state / path}" for name, path in options.items()]
    if not any(state.glob(f"lists/*{_LATER}*Sources*")):
        for folder in ("lists/partial", "sources"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        sources = _SOURCES.read_text().replace("Types: deb\n", "Types: deb-src\n")
        sources = sources.replace("Suites: ", f"Suites: {_LATER} ", 1)
        (state / "sources" / _SOURCES.name).write_text(sources)
        _run(["apt-get", *apt, "update"], state)
    return apt


def _run(argv, folder):
    return subprocess.run(argv, cwd=folder, check=True, capture_output=True, text=True).stdout
