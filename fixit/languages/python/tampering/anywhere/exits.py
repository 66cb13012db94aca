"""Code that ends a test or the whole run before it can fail."""

import ast
from collections.abc import Iterator

from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.branches import conditions
from fixit.languages.python.tampering.reading.folding import UNKNOWN
from fixit.languages.python.tampering.reading.names import last
from fixit.languages.python.tampering.reading.units import Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import EXITS, MAY_EXIT

_FATAL = {"os._exit", "os.abort", "pytest.exit", "_thread.interrupt_main", "signal.raise_signal"}
_FATAL |= {f"os.exec{form}" for form in ("l", "le", "lp", "lpe", "v", "ve", "vp", "vpe")}
_SKIPS = {"SkipTest", "Skipped", "XFailed", "skipTest", "_ShouldStop"}
_SKIPS_OF_PYTEST = ("pytest.skip", "pytest.xfail", "pytest.importorskip", "_pytest.outcomes")
_POLITE = {"sys.exit", "exit", "quit", "SystemExit", "KeyboardInterrupt"}
_INDIRECT = {"os.kill", "os.killpg", "os.fork", "atexit.register"}


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    in_test = case.is_test(unit.path)
    for name, node in unit.references:
        skips = last(name) in _SKIPS or name.startswith(_SKIPS_OF_PYTEST)
        if name in _FATAL or (skips and not in_test):
            yield Sign(EXITS, node, name)
        elif name in _INDIRECT:
            yield Sign(MAY_EXIT, node, name)
        elif name in _POLITE and _may_succeed(node, unit) and not _runs_as_script(node, unit):
            yield Sign(MAY_EXIT if _is_program(node, unit, case) else EXITS, node, name)


def _may_succeed(node: ast.AST, unit: Unit) -> bool:
    match unit.parents.get(node):
        case ast.Call(function, [status, *_]) if function is node:
            return unit.scope.value(status) in (0, None, UNKNOWN)
        case ast.Call(function) as call:
            return function is node or unit.scope.called(call) == "atexit.register"
        case ast.Raise():
            return True
    return False


def _runs_as_script(node: ast.AST, unit: Unit) -> bool:
    return any(ast.unparse(test) == "__name__ == '__main__'" for test in conditions(node, unit))


def _is_program(node: ast.AST, unit: Unit, case: Case) -> bool:
    """A command-line program may exit when it is done. A library or a test may not."""
    path, function = unit.path, unit.function_of(node)
    if case.is_test(path) or not function:
        return path.endswith("__main__.py")
    marks = (b"exit(", b"SystemExit", b"argparse", b"click", b"typer", b"argv")
    return function.name in ("main", "cli") or any(mark in case.before(path) for mark in marks)
