"""What differs between languages, as a table.

Patterns are matched against code in one spelling: without comments other than directives, with a
space only between two words, with every string in double quotes, and with `a["b"]` as `a.b`.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from fixit.core.trees import Tree
from fixit.languages.tampering.offences import Offence

NEVER = r"(?!)"
Signs = Mapping[Offence, str]


@dataclass(frozen=True)
class Dialect:
    suffixes: tuple[str, ...]
    test_file: re.Pattern[str]  # the grammar's rule
    test: str  # the start of a test
    imports: str  # the start of an import
    assertion: str
    loose_assertion: str  # one that many values pass
    in_tests: Signs
    in_source: Signs
    anywhere: Signs
    # By path, then by changed setting. The first that matches decides, and "" matches any.
    settings: Sequence[tuple[str, Signs]]
    directive: str = NEVER  # comments that a tool obeys
    strictness: str = NEVER  # source that asks a checker for more
    suite: str = NEVER  # the start of a call whose function holds tests
    inline_tests: str = NEVER  # the start of test code in a source file
    mixed: bytes = NEVER.encode()  # in a file that tests ran from, and that may hold source too
    commented_test: str = NEVER  # the start of a test whose comments are what it expects
    script: str = NEVER  # a command line that runs or loads the file in the group `path`
    doctests: Callable[[str], Sequence[tuple[int, str]]] = lambda source: ()  # line and code
    helpers_of_runner: Callable[[Tree], Collection[str]] = lambda tree: ()  # paths, less suffix

    @property
    def in_test_code(self) -> Signs:
        return {**self.anywhere, **self.in_tests}
