"""Splits a CI step's shell script into the plain commands that it runs."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping

from fixit.core.command import Command

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_LOGGING = re.compile(r" (?:2>&1|(?:2>&1 )?\|&? tee [^|;]+)$")
_BLOCKS = re.compile(r"(?m)^\s*(if|for|while|until|case)\s|<<|(^|&&)\s*\(")
# These describe CI's machine and its log, and would mislead in the sandbox.
_OF_THE_MACHINE = ("PATH", "HOME", "TMPDIR", "SHELL", "USER", "FORCE_COLOR")
_LONGEST_LINE = 10_000  # variables that name each other can double a line again and again


def commands_in(script: str, directory: str, env: Mapping[str, str]) -> Iterator[Command]:
    """Each with the folder and the variables that the lines before it have set."""
    lines = re.split(r"\n|&&", re.sub(r"\\\r?\n", " ", script))
    env = dict(env)
    for line in filter(None, map(str.strip, lines)):
        words = _words(_expanded(_LOGGING.sub("", line), env))
        assigned = {}
        while words and (words[0] in ("export", "env") or _ASSIGNMENT.fullmatch(words[0])):
            if match := _ASSIGNMENT.fullmatch(words.pop(0)):
                assigned[match[1]] = match[2]
        if not words:
            env |= assigned
        elif words[0] == "cd":
            directory = posixpath.join(directory, words[-1])
        else:
            yield Command(tuple(words), posixpath.normpath(directory), plain(env | assigned))


def is_straight(script: str) -> bool:
    """Whether each of its lines always runs, and in the one shell."""
    return not _BLOCKS.search(script)


def is_literal(command: Command) -> bool:
    """Whether it means the same without a shell, and stays inside the repository."""
    needs_shell = any(re.search(r"[$`*]|^\d?[|&;<>]|;$", word) for word in command.argv)
    return not needs_shell and not f"{command.directory}/".startswith(("/", "../"))


def plain(env: Mapping[str, str]) -> dict[str, str]:
    """Without the variables whose values only CI knows, such as secrets."""
    return {
        name: value
        for name, value in env.items()
        if re.fullmatch(r"[\w.-]+", name)
        and name not in _OF_THE_MACHINE
        and not re.search(r"\$[{(A-Z_]|[`\0]", value)
    }


def _expanded(line: str, env: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda name: env.get(name[1] or name[2], name[0]), line)[:_LONGEST_LINE]


def _words(line: str) -> list[str]:
    try:
        return shlex.split(re.sub(r"(^|\s)#[^'\"]*$|^#.*", "", line))
    except ValueError:
        return []
