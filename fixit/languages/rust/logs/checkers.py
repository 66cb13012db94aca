"""rustc, Clippy, rustfmt, and Cargo's own complaints."""

import re
from collections.abc import Iterator

from fixit.core.checks import Category, Failure
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, diagnostic, diagnostics, installer, lines, runtime

_ERROR = (
    r"error(?:\[(?P<code>E\d+)\])?: (?P<message>.+(?:\n {7}\S.*)*)"
    rf"\n *--> (?P<file>.+\.rs):(?P<line>{NUMBER}):\d+(?P<more>(?:\n(?!error|warning).+)*)"
)
_LINT = r"clippy/\S+#(\w+)|`-D ([\w-]+)`|#\[deny\(([\w:]+)\)\]"
_UNFORMATTED = rf"Diff in (?:\\\\\?\\)?(?P<file>.+\.rs)(?: at line |:)(?P<line>{NUMBER}):"
_REFUSAL = (
    r"error: (?:failed to (?:select a version|get `|download|load source|parse lock file)"
    r"|no matching package|the lock file .* needs to be updated|cannot update the lock file"
    r"|package `.*` cannot be built because|rustc \S+ is not supported by)"
)


def _read_errors(text: str) -> list[Failure]:
    """Lints run only on code that compiles, so one denied lint shows that all errors are lints."""
    return [] if _denies_lints(text) else list(_findings(text, hides=""))


def _read_lints(text: str) -> Iterator[Failure]:
    if _denies_lints(text):
        yield from _findings(text, hides=None)
    yield from diagnostics(text, _UNFORMATTED)


def _denies_lints(text: str) -> bool:
    errors = list(lines(_ERROR, text))
    return not any(e["code"] for e in errors) and any(re.search(_LINT, e["more"]) for e in errors)


def _findings(text: str, hides: str | None) -> Iterator[Failure]:
    for error in lines(_ERROR, text):
        lint = re.search(_LINT, error["more"])
        code = error["code"] or (lint and lint[lint.lastindex or 0].replace("-", "_"))
        message = error["message"] + error["more"]
        yield diagnostic(error["file"], int(error["line"]), code, message, hides)


COMPILER = LogFormat(Category.BUILD, (".rs:",), _read_errors, signature=r" +Finished .* target")
LINTS = LogFormat(Category.LINT, (".rs:", "Diff in "), _read_lints)
CARGO = installer(_REFUSAL, runtime("rust", r"rustc (\d+\.\d+\.\S+)"))
