"""pip, uv, Poetry and conda: why they gave up, and what they installed."""

import re
from collections.abc import Iterator

from fixit.languages.logs.text import installer, lines
from fixit.languages.python.conventions import canonical_name

_REFUSAL = (
    r" *(?:ERROR: )?(?:No matching distribution found|Could not find a version that satisfies)"
    r"|ERROR: (?:Cannot install |ResolutionImpossible|Could not (?:build wheels|install packages)"
    r"|Failed to build|Package .* requires a different Python|THESE PACKAGES DO NOT MATCH)"
    r"|error: (?:metadata-generation-failed|failed-wheel-build|The lockfile at .* needs to be)"
    r"| *(?:\xd7|error:) (?:No solution found when|Failed to (?:build|download)"
    r"|Getting requirements to build)"
    r"|.*version solving failed|pyproject\.toml changed significantly"
    r"|(?:PackagesNotFound|(?:LibMamba)?Unsatisfiable)Error|ResolvePackageNotFound"
)
_INTERPRETER = r" *(?:Successfully set ?up CPython \(|Using CPython |Python )(\d+\.\d+\.\d+)\b"
_INSTALLED = r"Successfully installed (?P<pins>.+)| \+ (?P<name>[\w.-]+)==(?P<version>\S+)"
_PIN = re.compile(r"(?<!\S)(\S+)-(\d[^\s-]*)(?!\S)")


def _read_versions(text: str) -> Iterator[tuple[str, str]]:
    for match in lines(_INTERPRETER, text):
        yield "python", match[1]
    for match in lines(_INSTALLED, text):
        by_pip = match["pins"]
        for name, version in _PIN.findall(by_pip) if by_pip else [match.group("name", "version")]:
            yield canonical_name(name), version


INSTALLERS = installer(_REFUSAL, _read_versions)
