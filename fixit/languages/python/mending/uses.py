"""A variable, an attribute or a keyword that does not exist."""

import ast
from collections.abc import Iterator, Sequence

from fixit.languages.mending import Edit, Mend, Site
from fixit.languages.python.mending import missing_imports
from fixit.languages.python.mending.module_names import (
    loaded_file,
    module_name,
)
from fixit.languages.python.mending.source import (
    Function,
    Source,
    bound_name,
    holds,
    mentioning,
    read,
)
from fixit.languages.python.mending.spelling import misspelt, renamed, respelling

Place = tuple[Source, int]  # with a line

_MARK = "members:"
# Importing the file that failed loads the class or the module, wherever it comes from.
_MEMBERS = """
import contextlib, importlib, sys
with contextlib.suppress(BaseException):
    importlib.import_module({importer!r})
found, classes, seen = set(), [object], set()
for cls in classes:
    fresh = [each for each in type.__subclasses__(cls) if id(each) not in seen]
    seen.update(map(id, fresh))
    classes += fresh
for owner in [cls for cls in classes if cls.__name__ == {owner!r}.rpartition(".")[2]]:
    found.update(dir(owner))
    for member in (each for cls in owner.__mro__ for each in vars(cls).values()):
        found.update(member.__code__.co_names if type(member) is type(lambda: 0) else ())
found.update(dir(sys.modules.get({owner!r})))
print("\\n{mark}", *(name for name in found if abs(len(name) - {length}) < 2))
"""


def variable(site: Site, places: Sequence[Place], name: str) -> list[Mend]:
    for source, line in places:
        uses = [node for node in source.every(ast.Name) if node.id == name]
        if name not in (visible := source.visible_at(line)) and any(holds(n, line) for n in uses):
            return _unbound(site, source, name, uses, visible | _starred(site, source))
    return []


def _unbound(
    site: Site, source: Source, name: str, uses: Sequence[ast.Name], visible: set[str]
) -> list[Mend]:
    scopes = {node: source.visible_at(node.lineno) for node in uses}
    loose = [node for node in uses if name not in scopes[node]]
    starred = visible.difference(*scopes.values())

    def respell(new: str) -> dict[str, list[Edit]]:
        seeing = (node for node in loose if new in scopes[node] or new in starred)
        return {source.path: [source.respelt(node, name, new) for node in seeing]}

    return renamed(site, name, visible, respell) or [
        *missing_imports.mends(site, source, name, loose),
        *misspelt(site, name, visible, respell),
    ]


def _starred(site: Site, source: Source) -> set[str]:
    stars = (node for node in source.every(ast.ImportFrom) if node.names[0].name == "*")
    modules = ("." * node.level + (node.module or "") for node in stars)
    homes = (loaded_file(site.tree, source.path, module) for module in modules)
    return {name for home in homes if home for name in read(site.tree, home).offered}


def attribute(site: Site, places: Sequence[Place], name: str, owner: str) -> list[Mend]:
    if mends := missing_imports.exported(site, owner, name):
        return mends
    for source, line in places:
        uses = [node for node in source.every(ast.Attribute) if node.attr == name]
        if failing := [node for node in uses if holds(node, line)]:
            return _absent(site, source, name, owner, _on_same_object(source, uses, failing))
    return []


def _on_same_object(
    source: Source, uses: Sequence[ast.Attribute], failing: Sequence[ast.Attribute]
) -> list[ast.Attribute]:
    """`self` is one object only within a class, and a local variable only within a function."""
    receivers, line = {ast.unparse(node.value) for node in failing}, failing[0].lineno
    root = ast.unparse(failing[0].value).partition(".")[0]
    kind = ast.ClassDef if root in ("self", "cls") else () if root in source.offered else Function
    scopes = [n for n in source.nodes if isinstance(n, ast.stmt) and isinstance(n, kind)]
    around = [scope for scope in scopes if holds(scope, line)][-1:]
    near = (node for node in uses if all(holds(scope, node.lineno) for scope in around))
    return [node for node in near if ast.unparse(node.value) in receivers]


def _absent(
    site: Site, source: Source, name: str, owner: str, uses: Sequence[ast.Attribute]
) -> list[Mend]:
    respell = respelling(source, uses, name)
    if mends := renamed(site, name, site.renames(name), respell):
        return mends
    # If something else has this attribute, the fault is more likely that the object is wrong.
    if owner == "NoneType" or any(name in _attributes(s) for s in mentioning(site.tree, name)):
        return []
    return misspelt(site, name, _members(site, source, name, owner), respell)


def _members(site: Site, source: Source, name: str, owner: str) -> set[str]:
    """With some to spare, such as all that its methods mention. A trial tells which it has."""
    importer = module_name(site.tree, source.path)
    script = _MEMBERS.format(importer=importer, owner=owner, mark=_MARK, length=len(name))
    printed = site.probe(script).rpartition(_MARK)[2].partition("\n")[0]
    return {*printed.split(), *_attributes(source)}


def _attributes(source: Source) -> set[str]:
    bodies = (statement for cls in source.every(ast.ClassDef) for statement in cls.body)
    members = (bound_name(n) for s in bodies for n in (s, *ast.iter_child_nodes(s)))
    return {*source.stored, *filter(None, members), *source.defined}


def keyword(site: Site, places: Sequence[Place], name: str, function: str) -> list[Mend]:
    for source, line in places:
        calls = [(call, keyword) for call in source.every(ast.Call) for keyword in call.keywords]
        passing = [(call, keyword) for call, keyword in calls if keyword.arg == name]
        if failing := [call for call, _ in passing if holds(call, line)]:
            named = [call for call in failing if _last_name(call.func) in function.split(".")]
            callee = ast.unparse((named or failing)[0].func)
            keywords = [k for call, k in passing if ast.unparse(call.func) == callee]
            accepted, respell = set(_parameters(site, function)), respelling(source, keywords, name)
            return renamed(site, name, accepted, respell) or misspelt(site, name, accepted, respell)
    return []


def _parameters(site: Site, function: str) -> Iterator[str]:
    """A dataclass has its fields."""
    names = function.split(".")
    for source in mentioning(site.tree, names[-1] if names[-1][:2] != "__" else names[0]):
        for node in source.nodes:
            if isinstance(node, Function) and node.name == names[-1]:
                yield from (a.arg for a in (*node.args.args, *node.args.kwonlyargs))
            elif isinstance(node, ast.ClassDef) and node.name in names:
                yield from (_last_name(s.target) for s in node.body if isinstance(s, ast.AnnAssign))


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]
