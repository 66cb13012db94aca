"""Tells a package that is not installed from an import that is wrong."""

import difflib
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from fixit.core.checks import Failure
from fixit.core.trees import Tree

_NO_MODULE = re.compile(r"No module named '?(\w+)('|$)", re.MULTILINE)
_NO_FIXTURE = re.compile(r"fixture '(\w+)' not found")
_NOT_CACHED = re.compile(r"Because ([\w.-]+) was not found in the cache")  # says uv, when offline
_PLUGIN_OF_FIXTURE = {
    "mocker": "pytest-mock",
    "benchmark": "pytest-benchmark",
    "httpx_mock": "pytest-httpx",
    "requests_mock": "requests-mock",
    "freezer": "pytest-freezer",
    "fs": "pyfakefs",
}
_MANIFESTS = (
    "*pyproject.toml",
    "*setup.cfg",
    "*setup.py",
    "*requirements*",
    "*Pipfile",
    "*tox.ini",
)
# Importing one of these is a fault in the code: no version of Python that lacks them can get them.
_REMOVED = frozenset(
    [
        "aifc",
        "asynchat",
        "asyncore",
        "audioop",
        "cgi",
        "cgitb",
        "chunk",
        "crypt",
        "distutils",
        "imghdr",
        "imp",
        "lib2to3",
        "mailcap",
        "nntplib",
        "pipes",
        "smtpd",
        "sndhdr",
        "telnetlib",
        "uu",
        "xdrlib",
        "ConfigParser",
        "Queue",
        "StringIO",
        "cPickle",
        "cStringIO",
        "httplib",
        "urllib2",
        "urlparse",
    ]
)


def missing_dependency(failure: Failure, tree: Tree, site_packages: Sequence[Path]) -> str | None:
    if uncached := _NOT_CACHED.search(failure.message):
        return uncached[1]
    if (fixture := _NO_FIXTURE.search(failure.message)) and not _defines(tree, fixture[1]):
        return _PLUGIN_OF_FIXTURE.get(fixture[1])
    is_import = failure.error_type in ("ModuleNotFoundError", "ImportError", None)
    if not (is_import and (match := _NO_MODULE.search(failure.message))):
        return None
    module = match[1]
    own = {
        part.removesuffix(".py") for p in tree.entries if p.endswith(".py") for part in p.split("/")
    }
    if module in own or module in _REMOVED or module in sys.stdlib_module_names:
        return None
    if tree.files_with([module, module.replace("_", "-")], _MANIFESTS):
        return module
    installed = {path.name.partition(".")[0] for site in site_packages for path in site.iterdir()}
    known = own | installed | sys.stdlib_module_names
    is_misspelt = difflib.get_close_matches(module, known, cutoff=0.75)
    return None if is_misspelt or _imports_own_names(tree, module) else module


def _defines(tree: Tree, name: str) -> bool:
    return bool(tree.grep(rf"^\s*(async )?(def|class) {name}\b|^{name}\s*=", ["*.py"], limit=1))


def _imports_own_names(tree: Tree, module: str) -> bool:
    """`from helpers import slug`, where the project defines `slug`: the module was renamed."""
    imports = tree.grep(rf"^\s*from {module}[\w.]* import \w", ["*.py"], limit=3)
    names = [re.findall(r"import (\w+)", found.text)[0] for found in imports]
    return bool(names) and all(_defines(tree, name) for name in names)
