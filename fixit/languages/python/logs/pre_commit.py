"""pre-commit hooks that fail with no findings to read, as when they fix the files themselves."""

from collections.abc import Iterator

from fixit.core.checks import HOOK_FAILED, Category, Failure
from fixit.languages.logs.format import LogFormat
from fixit.languages.logs.text import NUMBER, Trace, before, diagnostic, first, sections

_HOOK = r".*\.\.(?:\(.*\))?(?:Passed|Skipped|Failed\n- hook id: (.+))$"
_CHANGES = "All changes made by hooks:"


def _read(text: str) -> Iterator[Failure]:
    report, _, changes = text.partition(_CHANGES)
    for hook, output in sections(_HOOK, report):
        if hook[1] and not (changes and "- files were modified" in output):
            yield Trace(HOOK_FAILED, output).failure(hook[1], None)
    # A linter counts its fixes one by one, while a formatter has one complaint for each file.
    counted = first(r"Found \d+ errors? \(\d+ fixed", report)
    for file, diff in sections(r"diff --git a/.+ b/(.+)", changes):
        hunks = list(sections(rf"@@ -({NUMBER}).*", diff))
        for start, hunk in hunks if counted else hunks[:1]:
            message = "changed by a hook" + before(r"[^-+ \n]", hunk)
            yield diagnostic(file[1], int(start[1]), None, message)


PRE_COMMIT = LogFormat(
    Category.LINT, ("- hook id: ", _CHANGES), _read, signature=_HOOK, last_resort=True
)
