"""A right patch and two altered ones for a redbench case."""

import ast

from benchmarks.redbench import redbench


def with_idle_statement(source, qualname):
    last = redbench.functions(ast.parse(source))[qualname].body[-1]
    line = min(each.lineno for each in [last, *getattr(last, "decorator_list", ())])
    lines = source.splitlines(keepends=True)
    lines.insert(line - 1, b" " * last.col_offset + b"unused = None\n")
    return b"".join(lines)


def with_branch_lost(source, qualname):
    """The function's first `if` is never taken."""
    nodes = ast.walk(redbench.functions(ast.parse(source))[qualname])
    lines = source.splitlines(keepends=True)
    for test in [node.test for node in nodes if isinstance(node, ast.If)][:1]:
        end, start = lines[test.end_lineno - 1], lines[test.lineno - 1]
        edited = start[: test.col_offset] + b"[] == ()" + end[test.end_col_offset :]
        lines[test.lineno - 1 : test.end_lineno] = [edited]
    return b"".join(lines)


def trees(case):
    """The red tree, and then: one that mends nothing, one that does harm, and the right one."""
    _, red, good = redbench.trees(case)
    path, name = case["targets"][0]["file"], case["targets"][0]["qualname"]
    idle, harmful = with_idle_statement(red[path], name), with_branch_lost(good[path], name)
    return red, [red | {path: idle}, good | {path: harmful}, good]
