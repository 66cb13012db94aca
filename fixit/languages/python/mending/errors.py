"""Tells from an error's words which name is wrong, and from its stack where."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from fixit.core.checks import Failure, Frame
from fixit.core.trees import Tree
from fixit.languages.mending import Mend, Site

_MANGLING = r"(?:_[A-Z][A-Za-z0-9]*(?=__\w))?"  # `self.__size` in `Cart` is `_Cart__size`
_UNDEFINED = re.compile(r"""[Nn]ame ['"](\w+)['"] is not defined|[Uu]ndefined name [`'](\w+)""")
_NO_ATTRIBUTE = re.compile(rf"'([\w.]+)'(?: object)? has no attribute '{_MANGLING}(\w+)'")
_NO_KEYWORD = re.compile(r"([\w.<>]+)\(\) got an unexpected keyword argument '(\w+)'")
_NO_NAME = re.compile(r"cannot import name '(\w+)' from '([\w.]+)'")
_NO_MODULE = re.compile(r"No module named '([\w.]+)'")
_ERRORS = (_UNDEFINED, _NO_ATTRIBUTE, _NO_KEYWORD, _NO_NAME, _NO_MODULE)


def mend(failure: Failure, site: Site) -> Sequence[Mend]:
    """The error may be the cause of another, so all of the message is read."""
    for found in filter(None, (error.search(failure.message) for error in _ERRORS)):
        with suppress(RecursionError):  # `ast` can read deeper code than it can write
            return _mends(found, failure, site)
    return ()


def _mends(found: re.Match[str], failure: Failure, site: Site) -> Sequence[Mend]:
    from fixit.languages.python.mending import missing_members, missing_modules, source, uses

    if found.re is _NO_NAME:
        return missing_members.mends(site, found[1], found[2])
    if found.re is _NO_MODULE:
        return missing_modules.mends(site, found[1])
    places = [(source.read(site.tree, path), line) for path, line in _stack(failure, site.tree)]
    if found.re is _UNDEFINED:
        return uses.variable(site, places, found[1] or found[2])
    if found.re is _NO_ATTRIBUTE:
        return uses.attribute(site, places, found[2], owner=found[1])
    return uses.keyword(site, places, found[2], function=found[1])


def _stack(failure: Failure, tree: Tree) -> Iterator[tuple[str, int]]:
    """Innermost first. A crash that was only printed has its paths in full."""
    own = [Frame(failure.file, failure.line)] if failure.file and failure.line else []
    for frame in (*reversed(failure.frames), *own):
        parts = [] if "-packages/" in frame.file else frame.file.split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        if (path := next(filter(tree.entries.__contains__, tails), "")).endswith(".py"):
            yield path, frame.line
