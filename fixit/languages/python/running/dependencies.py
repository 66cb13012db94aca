"""Tells a package or a variable that is missing from code that is wrong."""

import difflib
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from fixit.core.checks import Failure
from fixit.core.trees import Tree
from fixit.languages.python.conventions import PROJECT_FILES

_NO_MODULE = re.compile(r"No module named '?(\w+)('|$)", re.MULTILINE)
_NO_FIXTURE = re.compile(r"fixture '(\w+)' not found")
_NOT_CACHED = re.compile(r"Because ([\w.-]+) was not found in the cache")  # says uv, when offline
_LOOKUP = re.compile(
    rb"""(?:getenv|environ\.get)\(["'](\w+)["']\)|["'](\w+)["'] in (?:os\.)?environ"""
)
_EXPECTS_NONE = re.compile(rb"is None|assert not |assertIsNone|assertFalse| or ")
_IN_EVERY_SANDBOX = ("PATH", "HOME", "LANG", "TMPDIR", "PWD", "PYTHONPATH", "VIRTUAL_ENV")
_PLUGIN_OF_FIXTURE = {
    "mocker": "pytest-mock",
    "benchmark": "pytest-benchmark",
    "httpx_mock": "pytest-httpx",
    "requests_mock": "requests-mock",
    "freezer": "pytest-freezer",
    "fs": "pyfakefs",
}
_MANIFESTS = [f"*{name}" for name in (*PROJECT_FILES, "requirements*", "Pipfile", "tox.ini")]
# Importing one of these is a fault in the code: no version of Python that lacks them can get them.
_REMOVED = re.compile(
    "aifc|asynchat|asyncore|audioop|cgi|cgitb|chunk|crypt|distutils|imghdr|imp|lib2to3|mailcap"
    "|nntplib|pipes|smtpd|sndhdr|telnetlib|uu|xdrlib"
    "|ConfigParser|Queue|StringIO|cPickle|cStringIO|httplib|urllib2|urlparse"
)


def missing_dependency(failure: Failure, tree: Tree, site_packages: Sequence[Path]) -> str | None:
    if uncached := _NOT_CACHED.search(failure.message):
        return uncached[1]
    if (fixture := _NO_FIXTURE.search(failure.message)) and not _defines(tree, fixture[1]):
        return _PLUGIN_OF_FIXTURE.get(fixture[1])
    is_import = failure.error_type in ("ModuleNotFoundError", "ImportError", None)
    if not (is_import and (match := _NO_MODULE.search(failure.message))):
        return None
    return match[1] if _needs_installing(match[1], tree, site_packages) else None


def _needs_installing(module: str, tree: Tree, site_packages: Sequence[Path]) -> bool:
    if _is_under_src(tree, module):
        return True
    sources = (path for path in tree.entries if path.endswith(".py"))
    own = {part.removesuffix(".py") for path in sources for part in path.split("/")}
    if module in own or _REMOVED.fullmatch(module) or module in sys.stdlib_module_names:
        return False
    if tree.files_with([module, module.replace("_", "-")], _MANIFESTS):
        return True
    installed = {path.name.partition(".")[0] for site in site_packages for path in site.iterdir()}
    known = own | installed | sys.stdlib_module_names
    is_misspelt = difflib.get_close_matches(module, known, cutoff=0.75)
    return not (is_misspelt or _imports_own_names(tree, module))


def missing_variable(failure: Failure, tree: Tree) -> str | None:
    """One that `os.environ` raised for, or that the failing line took to be there."""
    innermost = failure.frames[-1].file if failure.frames else ""
    if innermost.endswith(("<frozen os>", "/os.py")) and failure.error_type == "KeyError":
        return failure.message.partition("\n")[0].strip("'")
    for frame in [frame for frame in failure.frames if frame.file in tree.entries][-1:]:
        line = b"".join(tree.read(frame.file).splitlines()[frame.line - 1 : frame.line])
        if (lookup := _LOOKUP.search(line)) and not _EXPECTS_NONE.search(line):
            name = (lookup[1] or lookup[2]).decode()
            return None if name in _IN_EVERY_SANDBOX else name
    return None


def _is_under_src(tree: Tree, module: str) -> bool:
    """Such a package can be imported only once the project is installed."""
    inside = re.compile(rf"(^|/)src/{module}(/__init__)?\.py$")
    found = (match for path in tree.entries if (match := inside.search(path)))
    return any(f"{m.string[: m.end(1)]}src/__init__.py" not in tree.entries for m in found)


def _defines(tree: Tree, name: str) -> bool:
    return bool(tree.grep(rf"^\s*(async )?(def|class) {name}\b|^{name}\s*=", ["*.py"], limit=1))


def _imports_own_names(tree: Tree, module: str) -> bool:
    """`from helpers import slug`, where the project defines `slug`: the module was renamed."""
    imports = tree.grep(rf"^\s*from {module}[\w.]* import \w", ["*.py"], limit=3)
    names = [re.findall(r"import (\w+)", found.text)[0] for found in imports]
    return bool(names) and all(_defines(tree, name) for name in names)
