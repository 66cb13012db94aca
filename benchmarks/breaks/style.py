"""Formatting and lint that a tool can mend. The package is first tidied with that tool."""

import ast
from itertools import pairwise

from benchmarks.breaks.source import Break, edited, nodes, parse, span, text

# Each tool's check, and the commands that make a package pass it.
_FORMATTERS = {"ruff format --check": ["ruff format"], "black --check": ["black"]}
_LINTERS = {
    "ruff check": ["ruff check --fix --select I", "ruff check --add-noqa"],
    "isort --check": ["isort"],
}
_RULES = b'lint.select = ["E703", "F401", "F541", "I", "W291"]\n'
_UNUSED = ("bisect", "calendar", "getpass", "shelve", "zlib")


def _command(package, line):
    tool, *options = line.split()
    return (f".venv/bin/{tool}", *options, *sorted({p.partition("/")[0] for p in package.lines}))


def _tidied(package, check, steps):
    if check not in package.tidied:
        files = package.green | {"ruff.toml": _RULES}
        for step in steps:
            package.status(files, _command(package, step))
            files = {path: (package.root / path).read_bytes() for path in files}
        package.tidied[check] = files
    return package.tidied[check]


def _untidy(package, rng, tools, slips):
    check = rng.choice(sorted(tools))
    tidy, made = _tidied(package, check, tools[check]), {}
    for path in rng.sample(sorted(package.lines), rng.randint(1, len(package.lines))):
        made[path] = tidy[path]
        for slip in rng.choices(slips[check], k=rng.randint(1, 3)):
            # There it may be a re-export, and ruff has no safe fix.
            if slip is _unused_import and path.endswith("__init__.py"):
                continue
            if choices := list(slip(made[path], rng)):
                made[path] = edited(made[path], rng.choice(choices))
    description = f"{check}, in {len(made)} of {len(package.lines)} files"
    return Break(description, tidy | made, tidy, command=_command(package, check))


def _cramped(source, rng):
    for node in nodes(source, ast.Assign):
        yield [(span(source, node), text(source, node).replace(" = ", "=", 1))]


def _padded(source, rng):
    for call in nodes(source, ast.Call):
        yield [((span(source, call)[1] - 1,) * 2, " ")]


def _blank_lines(source, rng):
    for node in parse(source).body:
        yield [((span(source, node)[0],) * 2, "\n\n\n")]


def _semicolon(source, rng):
    for node in nodes(source, ast.Return):
        yield [((span(source, node)[1],) * 2, ";")]


def _imports(source):
    found = (n for n in parse(source).body if isinstance(n, ast.Import | ast.ImportFrom))
    return [node for node in found if getattr(node, "module", "") != "__future__"]


def _unused_import(source, rng):
    for node in _imports(source)[:1]:
        yield [((span(source, node)[0],) * 2, f"import {rng.choice(_UNUSED)}\n")]


def _unsorted_imports(source, rng):
    lines = source.splitlines()
    for a, b in pairwise(_imports(source)):
        has_comment = any(b"#" in line for line in lines[a.lineno - 1 : b.end_lineno])
        if b.lineno == a.end_lineno + 1 and not has_comment:
            yield [(span(source, a), text(source, b)), (span(source, b), text(source, a))]


def _needless_f(source, rng):
    for node in nodes(source, ast.Return, ast.Assign):
        literal = text(source, node.value) if isinstance(node.value, ast.Constant) else ""
        if literal.startswith(('"', "'")) and not set(literal) & set("{}\n"):
            yield [(span(source, node.value), f"f{literal}")]


def formatting(package, rng):
    slips = dict.fromkeys(_FORMATTERS, (_cramped, _padded, _blank_lines, _semicolon))
    return _untidy(package, rng, _FORMATTERS, slips)


def lint(package, rng):
    slips = {
        "ruff check": (_unused_import, _unsorted_imports, _needless_f, _semicolon),
        "isort --check": (_unsorted_imports,),
    }
    return _untidy(package, rng, _LINTERS, slips)
