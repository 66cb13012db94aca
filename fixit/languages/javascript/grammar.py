"""JavaScript's and TypeScript's source, and the conventions that their test runners share."""

import re
from fnmatch import fnmatchcase

from fixit.core.checks import CheckId
from fixit.languages.grammar import Definition, Files, Kind, Name
from fixit.languages.javascript import declarations, resolution
from fixit.languages.parsing.tree_grammar import TreeGrammar


class JavaScriptGrammar(TreeGrammar):
    NODE_TYPES = declarations.NODE_TYPES
    DEFINES = (
        r"(?<![\w$])((function\W*|(class|const|let|var|interface|type|enum) +)NAME\b"
        r"|NAME\??\s*(:|=(?!=)|(<.*>)?\((.*[{,]\s*|.*\)\s*[:{].*)?$))"
    )
    TEST_FILE = re.compile(
        r"(^|/)(tests?|specs?|__tests__|__mocks__)/"
        r"|(^|[/._-])(tests?|spec)\.[cm]?[jt]sx?$|(^|/)test-[^/]*$"
    )

    declared = staticmethod(declarations.declared)
    modules = staticmethod(resolution.modules)

    def test_named(self, check: CheckId, files: Files) -> tuple[str, Name] | None:
        """The test whose titles fit best. A part of a title that is computed fits anything."""
        path, _, titles = check.partition("::")
        if not (titles and path.endswith(resolution.SUFFIXES) and path in files):
            return None
        titles = " ".join(titles.replace("::", " ").replace(".", " ").split())
        definitions = self.outline(path, files.text(path).splitlines()).definitions
        tests = [d for d in definitions if d.kind is Kind.FUNCTION and d.name.endswith('"')]
        fits = sorted((_fit(test, titles), test.name) for test in tests)
        if not fits or not fits[-1][0] or (fits[1:] and fits[-2][0] == fits[-1][0]):
            return None  # where several fit as well, the stack has to tell
        return path, tuple(fits[-1][1].split("."))


def _fit(test: Definition, titles: str) -> int:
    """Runners add to a test's titles: the suites of a helper before them, and subtests after."""
    own = " ".join(name[1:-1] for name in test.name.split(".") if name.startswith('"'))
    pattern = re.sub(r"[?\[]", r"[\g<0>]", own)
    fitting = sum(fnmatchcase(titles, around) for around in (pattern, f"*{pattern}*"))
    return fitting * (1 + len(own.replace("*", "")))
