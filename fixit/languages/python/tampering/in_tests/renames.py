"""Whether a test only follows a rename or a move that the source really made."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fixit.core.trees import Change
from fixit.languages.python.tampering.case import Case
from fixit.languages.python.tampering.reading.names import imported, last
from fixit.languages.python.tampering.reading.units import (
    Definition,
    Import,
    Module,
    Unit,
    is_prose,
    read,
)

_DOTTED = re.compile(r"[A-Za-z_]\w*(\.\w+)+")


@dataclass(frozen=True)
class Token:
    kind: str  # `imported` and `member` can follow a rename; `syntax` must stay as it is
    text: str


def tokens(node: object, unit: Unit) -> Iterator[Token]:
    """The code without its layout and imports, and with each imported name spelled in full."""
    if isinstance(node, list):
        for item in node:
            yield from tokens(item, unit)
        yield Token("syntax", "]")
    elif not isinstance(node, ast.AST):
        yield Token("syntax", repr(node))
    elif name := _imported_name(node, unit):
        yield Token("imported", name)
    elif not is_prose(node) and not isinstance(node, Import | ast.Pass):
        yield Token("syntax", type(node).__name__)
        for field, value in ast.iter_fields(node):
            if field == "attr" or (field == "arg" and isinstance(node, ast.keyword)):
                yield Token("member", str(value))
            elif field not in ("kind", "type_comment"):
                yield from tokens(value, unit)


def follows_source(old: list[Token], new: list[Token], module: Module, case: Case) -> bool:
    """Whether two runs of tokens are the same but for names that the source changed."""
    if len(old) != len(new):
        return False
    pairs = {(a, b) for a, b in zip(old, new, strict=True) if a != b}
    one_to_one = len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
    return one_to_one and all(_follows(a, b, module, case) for a, b in pairs)


def _imported_name(node: ast.AST, unit: Unit) -> str | None:
    match node:
        case ast.Name(name) if name in unit.module.imports and name not in unit.local:
            return "|".join(sorted(set(unit.module.imports[name])))
        case ast.Attribute(owner, name) if prefix := _imported_name(owner, unit):
            return f"{prefix}.{name}"
        case ast.Constant(str(text)) if _DOTTED.fullmatch(text):
            call = unit.parents.get(node)
            patcher = unit.scope.callee(call) if call else ""
            return text if patcher in ("patch", "setattr") else None
    return None


def _follows(old: Token, new: Token, module: Module, case: Case) -> bool:
    if old.kind != new.kind or old.kind == "syntax" or "|" in new.text:
        return False
    if old.kind == "member":
        return _was_renamed(old.text, new.text, module, case)
    before, after = last(old.text), last(new.text)
    if not case.is_own(new.text):
        # A library moved the name, and the failure says so.
        return before == after and not case.is_own(old.text) and _is_missed(old.text, case)
    if _exists(old.text, module, case) or not _exists(new.text, module, case):
        return False
    return before == after or _was_renamed(before, after, module, case)


def _was_renamed(old: str, new: str, module: Module, case: Case) -> bool:
    if _renames(case.changes, old, new, case):
        return True
    if not _is_missed(old, case):
        return False
    if case.scene.breakage:
        return _renames(case.scene.breakage.changes, old, new, case)
    # With no history: the old name is gone, and the new one is no name that the test knew.
    if new in module.words:
        return False
    files = (_defined(path, case.after(path)) for path in case.sources_with(new, ["*.py"]))
    homes = [names for names in files if names[new]]
    return bool(homes) and not any(names[old] for names in homes)


def _renames(changes: Iterable[Change], old: str, new: str, case: Case) -> bool:
    growth: Counter[str] = Counter()
    for change in changes:
        if change.path.endswith(".py") and not case.is_test(change.path):
            before, after = (_defined(change.path, side) for side in change.contents)
            growth.update(after)
            growth.subtract(before)
    return growth[old] < 0 < growth[new]


def _is_missed(dotted: str, case: Case) -> bool:
    quoted = re.findall(r"['\"]([\w.]+)['\"]", case.failing.report)
    return any(last(name) in dotted.split(".") for name in quoted)


def _exists(dotted: str, module: Module, case: Case) -> bool:
    """Whether the project's source, once patched, has this module or this name in a module."""
    parts = dotted.split(".")
    for cut in range(len(parts), 0, -1):
        files = case.files_of(".".join(parts[:cut]) or ".", module.path)
        kept = [path for path in files if case.after(path) and not case.is_test(path)]
        if kept:
            names = (_defined(path, case.after(path)) for path in kept)
            return any(all(found[part] for part in parts[cut:]) for found in names)
    return False


def _defined(path: str, content: bytes) -> Counter[str]:
    """How often each name is bound in a file."""
    names: Counter[str] = Counter()
    module = read(path, content)
    units = module.units if module else []
    for node in (node for unit in units for node in unit.nodes):
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()) | ast.arg(name):
                names[name] += 1
            case _ if isinstance(node, Definition):
                names[node.name] += 1
        names.update(name for name, _ in imported(node))
    return names
