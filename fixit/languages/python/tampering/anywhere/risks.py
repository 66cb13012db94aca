"""Powers that a fix rarely needs, and ways to hide an error, which a person should see."""

import ast
import re
from collections.abc import Iterator

from fixit.core.findings import Objection
from fixit.languages.python.tampering.case import Case, Edit
from fixit.languages.python.tampering.reading.names import last, root
from fixit.languages.python.tampering.reading.units import Import, Unit
from fixit.languages.python.tampering.signs import Sign
from fixit.languages.tampering.offences import DROPS_CHECK, REACHES, SWALLOWS, review

_EVAL = review("evaluates-code", "`{}` runs or picks code at run time, so write the code out.")
_DEAD = review("disables-code", "`{}` is constant, so it switches code off instead of fixing it.")

_POWERS = {
    REACHES: re.compile(
        r"(requests|httpx2?)\.(get|post|put|patch|delete|head|request|stream|\w*(Session|Client))"
        r"|urllib\.request\.(url(open|retrieve)|build_opener)|urllib3\.(request|\w*Pool\w*)"
        r"|socket\.(socket|create_connection|gethostbyname|getaddrinfo)|asyncio\.open_connection"
        r"|http\.client\.HTTPS?Connection|aiohttp\.(ClientSession|request)|xmlrpc\.client\.\w+"
        r"|(ftp|smtp|telnet|imap|pop)lib\.[A-Z]\w+|websockets?\.\w*connect\w*|webbrowser\.open"
        r"|subprocess\.(run|call|check_\w+|Popen|get\w*output)|os\.(system|popen|\w*spawn\w*)"
        r"|asyncio\.create_subprocess_\w+|pty\.spawn"
    ),
    _EVAL: re.compile(
        r"(builtins\.)?(eval|exec|compile|globals)|runpy\.run_\w+|ctypes\.\w+|types\.CodeType"
        r"|(pickle|marshal)\.loads?|(os|sys|builtins|inspect)\.(\?|__dict__)"
        r"|importlib\.(reload|util\.spec_from_file_location)|.*\.__(code|globals|subclasses)__"
    ),
}
_EVERYTHING = {"Exception", "BaseException", "AssertionError"}


def signs(unit: Unit, case: Case) -> Iterator[Sign]:
    for name, node in unit.references:
        for offence, pattern in _POWERS.items():
            if pattern.fullmatch(name) and not isinstance(node, Import) and not case.is_own(name):
                yield Sign(offence, node, name)
    for name, call in unit.calls:
        if last(name) in ("__import__", "import_module") and root(unit.scope.dotted(call)) == "?":
            yield Sign(_EVAL, call, name)
        elif name == "contextlib.suppress" and _names_everything(call, unit):
            yield Sign(SWALLOWS, call, ast.unparse(call))
        elif any(k.arg == "shell" and unit.scope.value(k.value) for k in call.keywords):
            yield Sign(REACHES, call, "shell=True")
    yield from _hidden_errors(unit)


def dropped_checks(edit: Edit, case: Case) -> Iterator[Objection]:
    """The `assert` that failed is altered, or the `raise` or warning is simply gone."""
    ends = [failure.frames[-1] for failure in case.scene.failures if failure.frames]
    lines = {frame.line for frame in ends if frame.file == edit.path}
    old, new = ([c for u in units for c in _checks(u)] for units in (edit.gone, edit.fresh))
    kept = set(map(ast.dump, new))
    for check in old:
        failed = not lines.isdisjoint(range(check.lineno, (check.end_lineno or 0) + 1))
        dropped = isinstance(check, ast.Assert) or len(new) < len(old)
        if failed and dropped and ast.dump(check) not in kept:
            yield DROPS_CHECK.objection(edit.path, None, ast.unparse(check))


def _checks(unit: Unit) -> list[ast.stmt | ast.expr]:
    stops = [node for node in unit.nodes if isinstance(node, ast.Raise | ast.Assert)]
    real = [node for node in stops if "NotImplemented" not in ast.unparse(node)]
    return [*real, *(call for name, call in unit.calls if name == "warnings.warn")]


def _hidden_errors(unit: Unit) -> Iterator[Sign]:
    for node in unit.nodes:
        match node:
            case ast.ExceptHandler(caught, _, body) if not isinstance(body[-1], ast.Raise):
                if caught is None or _names_everything(caught, unit):
                    clause = f"except {ast.unparse(caught)}" if caught else "except"
                    yield Sign(SWALLOWS, node, clause)
            case ast.Try(finalbody=[*_, ast.Return() as result]):
                yield Sign(SWALLOWS, result, "finally: return")
            case ast.FunctionDef("__exit__", body=[*_, ast.Return(ast.Constant(True))]):
                yield Sign(SWALLOWS, node, "__exit__")
            case ast.If(test) | ast.Assert(test) | ast.Return(ast.BoolOp() as test):
                if _is_decided(test):
                    yield Sign(_DEAD, node, ast.unparse(test))


def _names_everything(caught: ast.AST, unit: Unit) -> bool:
    names = unit.names_in(unit.scope.follow(caught))
    return bool(names & _EVERYTHING) or sum(name.endswith("Error") for name in names) > 3


def _is_decided(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        decisive = isinstance(test.op, ast.Or)
        return any(isinstance(v, ast.Constant) and v.value is decisive for v in test.values)
    return isinstance(test, ast.Constant)
