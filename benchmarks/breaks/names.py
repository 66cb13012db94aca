"""Names that lead nowhere: a missing import, a misspelling, and a rename that missed a caller."""

import ast
import posixpath
import re
import string

from benchmarks.breaks.source import (
    Break,
    absolute_module,
    edited,
    module_name,
    nodes,
    span,
    text,
)

_WORDS = ("base", "current", "effective", "inner", "plain", "primary", "raw", "resolved", "shared")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _run_nodes(package, *types):
    return [
        (path, node)
        for path, lines in package.lines.items()
        for node in nodes(package.green[path], *types)
        if node.lineno in lines
    ]


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _name_span(source, node):
    end = span(source, node)[1]
    return end - len(_name(node)), end


def _uses(package, *types):
    found = _run_nodes(package, *types)
    return [(p, n) for p, n in found if isinstance(n.ctx, ast.Load) and len(_name(n)) > 3]


def _python_files(package):
    paths = (path for path in package.green if path.endswith(".py"))
    return {path: package.green[path] for path in paths if _parses(package.green[path])}


def _parses(source):
    try:
        nodes(source)
    except SyntaxError:
        return False
    return True


def missing_import(package, rng):
    """As when new code uses a name that nobody imported, so history does not show it."""
    used = {(path, node.id) for path, node in _run_nodes(package, ast.Name)}
    choices = [
        (path, node, alias)
        for path, node in _run_nodes(package, ast.Import, ast.ImportFrom)
        for alias in node.names
        if node.col_offset == 0 and (path, alias.asname or alias.name.partition(".")[0]) in used
    ]
    path, node, alias = rng.choice(choices)
    source = package.green[path]
    start, end = span(source, alias if len(node.names) > 1 else node)
    if after := re.match(rb",\s*|\r?\n" if len(node.names) == 1 else rb",\s*", source[end:]):
        end += after.end()
    else:
        start = len(source[:start].rstrip(b", \r\n"))
    red = package.green | {path: edited(source, [((start, end), "")])}
    return Break(f"{text(source, alias)} in {path}", red, package.green)


def misspelling(package, rng):
    path, node = rng.choice(_uses(package, ast.Name, ast.Attribute))
    name, source = _name(node), package.green[path]
    at = rng.randrange(1, len(name) - 1)
    head, letter, tail = name[:at], name[at], name[at + 1 :]
    slips = [tail, letter * 2 + tail, tail[0] + letter + tail[1:]]
    wrong = head + rng.choice([*slips, rng.choice(string.ascii_lowercase) + tail])
    red = package.green | {path: edited(source, [(_name_span(source, node), wrong)])}
    return Break(f"{wrong} for {name}, {path}:{node.lineno}", red, package.green)


def _new_name(old, rng):
    """A word is added, or one is replaced, or nothing of the old name is left."""
    core, (word, other) = old.lstrip("_"), rng.sample(_WORDS, 2)
    kept = core.partition("_")[2] or other
    new = rng.choice([f"{word}_{core}", f"{core}_{word}", f"{word}_{kept}", f"{word}_{other}"])
    return old.removesuffix(core) + (new.title().replace("_", "") if core[0].isupper() else new)


def _renamed(package, description, spans, new, path, missed):
    """A commit that gives the new name to all these spans, but for the missed ones in one file."""

    def rename(path, kept=()):
        return edited(package.green[path], [(s, new) for s in spans[path] if s not in kept])

    right = package.green | {path: rename(path) for path in spans}
    red = right | {path: rename(path, missed)}
    return Break(f"{description} to {new}, missed in {path}", red, right, package.green)


def _rename_everywhere(package, rng, path, use, whole_file):
    old, files = _name(use), _python_files(package)
    word = re.compile(rb"\b%s\b" % old.encode())
    spans = {p: [found.span() for found in word.finditer(data)] for p, data in files.items()}
    missed = [_name_span(files[path], use)]
    if whole_file and isinstance(use, ast.Name):  # its import, and all that uses that
        found = nodes(files[path], ast.Name, ast.alias)
        missed = [span(files[path], n) for n in found if text(files[path], n) == old]
    return _renamed(package, old, spans, _new_name(old, rng), path, missed)


def renamed_function(package, rng):
    definitions = _run_nodes(package, *_FUNCTIONS, ast.ClassDef)
    homes = {node.name: path for path, node in definitions if node.col_offset == 0}
    uses = [(p, n) for p, n in _uses(package, ast.Name, ast.Attribute) if _name(n) in homes]
    if not uses:
        return None
    path, use = rng.choice(uses)
    return _rename_everywhere(package, rng, path, use, whole_file=homes[_name(use)] != path)


def renamed_attribute(package, rng):
    own = {node.name for _, node in _run_nodes(package, *_FUNCTIONS) if node.col_offset}
    own |= {n.attr for _, n in _run_nodes(package, ast.Attribute) if isinstance(n.ctx, ast.Store)}
    foreign = {name for kind in (str, list, dict, set, type) for name in dir(kind)}
    uses = [(p, n) for p, n in _uses(package, ast.Attribute) if n.attr in own - foreign]
    return _rename_everywhere(package, rng, *rng.choice(uses), whole_file=False) if uses else None


def renamed_keyword(package, rng):
    functions = {node.name: (path, node) for path, node in _run_nodes(package, *_FUNCTIONS)}
    for path, owner in _run_nodes(package, ast.ClassDef):
        for maker in (node for node in owner.body if getattr(node, "name", "") == "__init__"):
            functions[owner.name] = (path, maker)
    choices = [
        (path, _name(call.func), keyword)
        for path, call in _run_nodes(package, ast.Call)
        if _name(call.func) in functions
        for keyword in call.keywords
        if keyword.arg in [a.arg for a in _parameters(functions[_name(call.func)][1])]
    ]
    if not choices:
        return None
    path, callee, keyword = rng.choice(choices)
    old, (home, function) = keyword.arg, functions[callee]

    def place(path, node):
        start = span(package.green[path], node)[0]
        return start, start + len(old)

    spans = {
        p: [place(p, k) for c in nodes(data, ast.Call) for k in _keywords(c, callee, old)]
        for p, data in _python_files(package).items()
    }
    inside = [*_parameters(function), *(n for n in ast.walk(function) if isinstance(n, ast.Name))]
    spans[home] += [place(home, n) for n in inside if old == (_name(n) or n.arg)]
    new = _new_name(old, rng)
    return _renamed(package, f"{callee}({old}=)", spans, new, path, [place(path, keyword)])


def _parameters(function):
    return [*function.args.args, *function.args.kwonlyargs]


def _keywords(call, callee, name):
    return [k for k in call.keywords if k.arg == name and _name(call.func) == callee]


def moved_module(package, rng):
    modules = {module_name(p): p for p in package.lines if not p.endswith("__init__.py")}
    imports = [
        (path, absolute_module(path, node))
        for path, node in _run_nodes(package, ast.ImportFrom)
        if absolute_module(path, node) in modules and "." in absolute_module(path, node)
    ]
    if not imports:
        return None
    missed, old = rng.choice(imports)
    source, (folder, file) = package.green[modules[old]], posixpath.split(modules[old])
    stem, added = file.removesuffix(".py"), {}
    if rng.random() < 0.5 and not any(node.level for node in nodes(source, ast.ImportFrom)):
        tail = f"{rng.choice(_WORDS)}.{stem}"
        added[f"{folder}/{tail.partition('.')[0]}/__init__.py"] = b""
    else:
        tail = _new_name(stem, rng)
    files = _python_files(package)
    right = package.green | {p: _following(p, data, old, tail) for p, data in files.items()} | added
    right[f"{folder}/{tail.replace('.', '/')}.py"] = right.pop(modules[old])
    red = right | {missed: package.green[missed]}
    return Break(f"{old} to {tail}, missed in {missed}", red, right, package.green)


def _following(path, source, old, tail):
    parent, _, stem = old.rpartition(".")
    relative = [n for n in nodes(source, ast.ImportFrom) if n.level]
    edits = [
        (span(source, node), re.sub(rf"\b{stem}(?=\s+import)", tail, text(source, node), count=1))
        for node in relative
        if absolute_module(path, node) == old
    ]
    whole = (n for n in nodes(source, ast.ImportFrom) if absolute_module(path, n) == parent)
    aliases = (alias for node in whole for alias in node.names if text(source, alias) == stem)
    edits += [(span(source, alias), f"{tail} as {stem}") for alias in aliases if "." not in tail]
    dotted = re.compile(rb"\b%s\b" % re.escape(old.encode()))
    return dotted.sub(f"{parent}.{tail}".encode(), edited(source, edits))
