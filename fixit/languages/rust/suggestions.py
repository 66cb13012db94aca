"""The suggestions that rustc itself rates as safe to apply."""

import posixpath
from collections.abc import Sequence

from msgspec import Struct
from msgspec.json import Decoder

from fixit.core.checks import Failure
from fixit.languages.grammar import Files
from fixit.languages.logs.text import json_lines
from fixit.languages.mending import Edit, Mend, Site

_CHECK = "cargo check --offline --all-targets --message-format=json"
_ERRORS = ("sh", "-c", f'{_CHECK} 2>/dev/null | grep -F \'"level":"error"\'')


class _Span(Struct):
    file_name: str  # from the workspace's root
    byte_start: int
    byte_end: int
    suggested_replacement: str | None
    suggestion_applicability: str | None


class _Diagnostic(Struct):
    message: str
    spans: list[_Span]
    children: list["_Diagnostic"]


class _Line(Struct):
    message: _Diagnostic


def mend(failure: Failure, site: Site) -> Sequence[Mend]:
    is_compile_error = failure.hides is not None and (failure.file or "").endswith(".rs")
    if not (is_compile_error and "help:" in failure.message):
        return ()
    edits: dict[str, set[Edit]] = {}
    errors = json_lines(site.run(_ERRORS).splitlines(), Decoder(_Line))
    advice = [each for error in errors for each in _only_advice(error.message)]
    files = Files(site.tree)
    for span in (span for each in advice for span in each.spans):
        paths = files.ending_with(posixpath.normpath(span.file_name))
        if not (path := min(paths, key=lambda p: (p != failure.file, len(p)), default=None)):
            return ()
        text = (span.suggested_replacement or "").encode()
        edits.setdefault(path, set()).add((span.byte_start, span.byte_end, text))
    said = "; ".join(dict.fromkeys(each.message for each in advice))
    is_sure = "intentional" not in said  # it offers to silence an unused variable, if that is meant
    return [Mend(f"The compiler's own suggestion: {said}.", edits, is_sure)] if edits else []


def _only_advice(error: _Diagnostic) -> list[_Diagnostic]:
    """Two suggestions for one error, or two texts for one place, are alternatives."""
    advice = [c for c in error.children if any(s.suggestion_applicability for s in c.spans)]
    spans = [span for each in advice for span in each.spans]
    is_safe = all(span.suggestion_applicability == "MachineApplicable" for span in spans)
    is_one = len(advice) == 1 and len({span.byte_start for span in spans}) == len(spans)
    return advice if is_safe and is_one else []
