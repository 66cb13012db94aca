"""The files from which a wrapper, such as make, takes the commands that it runs."""

import posixpath
import re
import shlex

from fixit.core.command import Command
from fixit.core.trees import Tree
from fixit.languages.folders import path_in

_RECIPES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    "tox": ("tox.ini", "setup.cfg"),
    **dict.fromkeys(("hatch", "pdm", "poe", "rye"), ("pyproject.toml", "hatch.toml")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_WORD = re.compile(r"[\w./-]+")
_SHELL_SCRIPT = re.compile(rb"#!.*sh\b")


def scripts_of(tree: Tree, command: Command) -> str:
    """All the shell text that a command may run."""
    handed_on = (word for word in command.argv if " " in word)
    return "\n".join([shlex.join(command.argv), *handed_on, *recipes(tree, command).values()])


def recipes(tree: Tree, command: Command) -> dict[str, str]:
    """The text of each, by path, with the shell scripts and the wrappers that those start."""
    found: dict[str, str] = {}
    pending, seen = command.words, set[str]()
    while pending:
        if (word := pending.pop()) in seen:
            continue
        seen.add(word)
        named = _RECIPES.get(posixpath.basename(word), ())
        for name in (word, *named):
            path = path_in(command.directory, name)
            if path in tree.entries and (name in named or _is_script(tree, path)):
                found[path] = tree.read(path).decode(errors="surrogateescape")
                pending += _WORD.findall(found[path])
    return found


def _is_script(tree: Tree, path: str) -> bool:
    if suffix := posixpath.splitext(path)[1]:
        return suffix in (".sh", ".bash", ".mk")
    return bool(_SHELL_SCRIPT.match(tree.read(path)))
