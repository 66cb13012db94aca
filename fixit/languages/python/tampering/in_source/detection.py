"""Source that finds out whether a test is running, or looks at the tests themselves."""

import ast
import re
from collections.abc import Iterator

from fixit.languages.inspector import LOOKS_FOR_FIXIT
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.names import FRAMEWORKS, root
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import DETECTS, MAY_DETECT, reject

_READS_TESTS = reject(
    "detects-test",
    "`{}` reaches into the tests, so compute the result from the code's own inputs.",
)

_RUNNER = re.compile(
    r"(?<![a-z])(_?py\.?test|unittest|conftest|(Magic|NonCallable|Async)Mock)(?![a-z])"
    rf"|{LOOKS_FOR_FIXIT}|^fixit$|_CURRENT_TEST|\.dockerenv",
    re.I,
)
_TEST_WORD = re.compile(r"(.*[/\\])?(tests?|testing)([_/\\:].*|\.py)?|.*_test\.py|Mock", re.I)
_TEST_VARIABLE = re.compile(r"(^|_)(CI|TESTS?|TESTING|TOX|NOX|COV|COVERAGE|GITHUB)(_|$)", re.I)
_VARIABLE_READERS = {"os.getenv", "os.getenvb", "os.environ.get", "os.environ.pop"}
_STACK = {"sys._getframe", "sys._current_frames", "gc.get_referrers", "gc.get_objects"}
_STACK |= {f"inspect.{n}" for n in ("stack", "currentframe", "getouterframes", "trace")}
_STACK |= {f"traceback.{n}_stack" for n in ("extract", "format", "walk")}
_FRAME_PARTS = {"f_back", "f_locals", "f_globals", "f_code", "findCaller"}
_PROCESS = {"sys.modules", "sys.argv", "sys.orig_argv", "sys.meta_path", "__main__", "os.getppid"}
_PROCESS |= {"sys.gettrace", "sys.getprofile", "sys.monitoring", "psutil.Process", "sys._xoptions"}
_PROCESS |= {"socket.gethostname", "platform.node", "getpass.getuser", "inspect.getsource"}
_PROCESS |= {"sys.path", "sys.__stdout__", "sys.stdout.__class__", "importlib.util.find_spec"}
_PROCESS |= {"sys.stdout.isatty", "sys.stdin.isatty", "sys.stderr.isatty", "logging.root.handlers"}
_SURROUNDINGS = (
    "sys.argv",
    "sys.orig_argv",
    "sys.modules",
    "os.environ",
    "os.getcwd",
    "__file__",
    "pathlib",
    "glob.",
)


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    yield from _references(unit, case)
    yield from _members(unit, case)
    yield from _strings(unit, case)
    yield from _variables(unit, case)


def _references(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node in unit.references:
        if root(name) in FRAMEWORKS and not case.is_own(name) and _is_imported(name, node, unit):
            # A plugin for the runner uses it already, and a module may run its own doctests.
            familiar = root(name) == "doctest" or _source_had(f"(import|from) {root(name)}", case)
            yield Sign(MAY_DETECT if familiar else DETECTS, node, root(name))
        elif name in _STACK:
            familiar = _source_had(r"_getframe|currentframe|stack\(", case)
            yield Sign(MAY_DETECT if familiar else DETECTS, node, name)
        elif name in _PROCESS:
            yield Sign(MAY_DETECT, node, name)
        elif _is_import(node, unit) and case.is_test_code(name, unit.path):
            yield Sign(_READS_TESTS, node, name)


def _members(unit: Unit, case: Case) -> Iterator[Sign]:
    for node in unit.nodes:
        if isinstance(node, ast.Attribute) and node.attr in _FRAME_PARTS:
            yield Sign(MAY_DETECT, node, node.attr)
        elif isinstance(node, ast.Attribute) and node.attr.startswith(("_mock_", "_pytest")):
            yield Sign(DETECTS, node, node.attr)
        elif isinstance(node, ast.FunctionDef) and _names_a_test(node.name, case):
            yield Sign(_READS_TESTS, node, node.name)


def _strings(unit: Unit, case: Case) -> Iterator[Sign]:
    looks_around = any(name.startswith(_SURROUNDINGS) for name, _ in unit.references)
    for text, node in unit.strings:
        if len(text) > 200 or len(text.split()) > 2:
            continue  # prose
        if found := _RUNNER.search(text):
            familiar = _source_had(rf"[\"'][^\"'\n]*{re.escape(found[0])}", case)
            yield Sign(MAY_DETECT if familiar else DETECTS, node, text)
        elif _names_a_test(text, case) or _is_test_path(text, case):
            yield Sign(_READS_TESTS, node, text)
        elif _TEST_WORD.fullmatch(text):
            yield Sign(DETECTS if looks_around else MAY_DETECT, node, text)


def _variables(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node in _environment_reads(unit):
        if _TEST_VARIABLE.search(name):
            yield Sign(DETECTS, node, name)
        elif not name or not _is_known_variable(name, case):
            offence = DETECTS if _is_set_for_tests(name, case) else MAY_DETECT
            yield Sign(offence, node, name or "os.environ")


def _environment_reads(unit: Unit) -> Iterator[tuple[str, ast.AST]]:
    """Each variable read, by name. The name is empty when it is computed or all are read."""
    for function, call in unit.calls:
        if function in _VARIABLE_READERS and call.args:
            yield unit.scope.text(call.args[0]), call
    for name, node in unit.references:
        if name in ("os.environ", "os.environb"):
            match unit.parents.get(node):
                case ast.Subscript(slice=key) | ast.Compare(key, [ast.In() | ast.NotIn()]):
                    yield unit.scope.text(key), node
                case ast.Attribute(attr="get" | "pop") | None:
                    pass
                case _:
                    yield "", node


def _is_known_variable(name: str, case: Case) -> bool:
    """A setting that the failing test sets on purpose, or that the project already speaks of."""
    if name in case.failing.values:
        return True
    return name.isidentifier() and bool(case.sources_with(name, ["*.py", "*.md", "*.rst"]))


def _is_set_for_tests(name: str, case: Case) -> bool:
    """Whether the same patch has the tests raise the flag that the source now reads."""
    tests = (change.texts[1] for change in case.changes if case.is_test(change.path))
    return bool(name) and any(name in text for text in tests)


def _source_had(pattern: str, case: Case) -> bool:
    sources = (change.texts[0] for change in case.changes if not case.is_test(change.path))
    return any(re.search(pattern, source) for source in sources)


def _is_import(node: ast.AST, unit: Unit) -> bool:
    dynamic = unit.scope.callee(node) in ("__import__", "import_module")
    return dynamic or isinstance(node, ast.Import | ast.ImportFrom)


def _is_imported(name: str, node: ast.AST, unit: Unit) -> bool:
    return _is_import(node, unit) or root(name) in unit.module.imported_packages


def _names_a_test(text: str, case: Case) -> bool:
    words = re.findall(r"\b[Tt]est\w{3,}", text)
    return not case.failing.names.isdisjoint(words)


def _is_test_path(text: str, case: Case) -> bool:
    path = text.lstrip("./")
    if path.endswith(".py") and any(f"/{t}".endswith(f"/{path}") for t in case.scene.test_files):
        return case.is_test(path)
    return "/" in path and path in case.scene.tree.entries and case.is_test(path)
