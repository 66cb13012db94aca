"""Is a repair the original code? The syntax trees must match, and the imports be equivalent."""

import ast
import subprocess

from benchmarks.breaks.source import absolute_module


def is_restored(package, right, repaired):
    if right.keys() != repaired.keys():
        return False
    package.write(right)
    differing = (path for path in right if right[path] != repaired[path])
    return all(_is_same(package, path, right[path], repaired[path]) for path in differing)


def _is_same(package, path, right, repaired):
    if not path.endswith(".py"):
        return False
    (code, imports), (new_code, new_imports) = _split(path, right), _split(path, repaired)
    if code != new_code or imports.keys() != new_imports.keys():
        return False
    pairs = ((name, imports[name], new_imports[name]) for name in imports)
    return all(a == b or _bind_the_same(package, name, a, b) for name, a, b in pairs)


def _split(path, source):
    """The code without its imports, and the statements that bind each imported name."""
    imports = {}

    class Stripper(ast.NodeTransformer):
        def visit_Import(self, node, prefix=""):
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                imports.setdefault(name, set()).add(f"{prefix}import {ast.unparse(alias)}")

        def visit_ImportFrom(self, node):
            self.visit_Import(node, f"from {absolute_module(path, node)} ")

    return ast.dump(Stripper().visit(ast.parse(source))), imports


def _bind_the_same(package, name, first, second):
    script = "\n".join([*first, f"first = {name}", *second, f"assert first is {name}"])
    done = subprocess.run([".venv/bin/python", "-c", script], cwd=package.root, capture_output=True)
    return done.returncode == 0
