"""Source packages from this machine's Debian mirror, fetched without changing apt's own state."""

import re
from functools import partial
from pathlib import Path
from subprocess import check_output

_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")
_LATER = "trixie"  # a second suite, so that a package comes in two releases


def fetch(package, version, into):
    """Unpack the upstream sources, which Debian must have at this upstream version."""
    options = _apt(into.parent.parent / "apt")
    run = partial(check_output, cwd=into.parent, text=True)
    known = run(["apt-cache", *options, "showsrc", "--only-source", package])
    exact = re.search(rf"(?m)^Version: ((\d+:)?{re.escape(version)}-.*)", known)
    wanted = f"{package}={exact[1] if exact else version}"
    run(["apt-get", *options, "source", "--download-only", "--only-source", wanted])
    (description,) = into.parent.glob(f"{package}_{version}-*.dsc")
    run(["dpkg-source", "--extract", "--skip-debianization", description, into])


def _apt(state):
    options = {"State::Lists": "lists", "Cache": ".", "Etc::SourceParts": "sources"}
    apt = [f"-oDir::{name}={state / path}" for name, path in options.items()]
    if not any(state.glob(f"lists/*{_LATER}*Sources*")):
        for folder in ("lists/partial", "sources"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        sources = _SOURCES.read_text().replace("Types: deb\n", "Types: deb-src\n")
        sources = sources.replace("Suites: ", f"Suites: {_LATER} ", 1)
        (state / "sources" / _SOURCES.name).write_text(sources)
        check_output(["apt-get", *apt, "update"], cwd=state)
    return apt
