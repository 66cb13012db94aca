"""The TypeScript compiler's "Did you mean"."""

import re
from collections.abc import Sequence

from fixit.core.checks import Failure
from fixit.languages.javascript.grammar import JavaScriptGrammar
from fixit.languages.mending import Mend, Site

# The wrong name is the first in quotes. A module's name is in double quotes as well.
_SUGGESTION = re.compile(r"'([\w$]+)'.*\. Did you mean (?:to write )?'([\w$]+)'\?")


def mend(failure: Failure, site: Site) -> Sequence[Mend]:
    found, path = _SUGGESTION.search(failure.message), failure.file
    if not (found and failure.line and path and path in site.tree.entries):
        return ()
    (wrong, right), lines = found.groups(), site.tree.read(path).splitlines(keepends=True)
    start, end = (sum(map(len, lines[:n])) for n in (failure.line - 1, failure.line))
    word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(wrong.encode()))
    if len(spans := [match.span() for match in word.finditer(b"".join(lines), start, end)]) != 1:
        return ()
    # The compiler also suggests names that are only somewhat alike.
    is_sure = site.is_slip(wrong, right) and not JavaScriptGrammar().is_test(path)
    edits = {path: [(*spans[0], right.encode())]}
    return [Mend(f"The compiler suggests `{right}` for `{wrong}`.", edits, is_sure)]
