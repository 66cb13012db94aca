"""pip, uv, Poetry and conda: why they gave up, and what they installed."""

import re
from collections.abc import Iterator

from fixit.languages.logs.text import installer, lines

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


def _read_versions(text: str) -> Iterator[tuple[str, str]]:
    for match in lines(_INTERPRETER, text):
        yield "python", match[1]
    for match in lines(r"Successfully installed (.+)| \+ ([\w.-]+)==(\S+)", text):
        pins = re.findall(r"(?<!\S)(\S+)-(\d[^\s-]*)(?!\S)", match[1]) if match[1] else []
        for name, version in pins or ([(match[2], match[3])] if match[2] else []):
            yield re.sub(r"[-_.]+", "-", name).lower(), version


INSTALLERS = installer(_REFUSAL, _read_versions)
