"""The files that decide how tests are run: the command's own scripts, and CI's."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fixit.core.findings import Objection
from fixit.core.trees import Change
from fixit.languages.inspector import Inspector, Scene
from fixit.languages.registry import language_of
from fixit.languages.tampering.offences import HARNESS, review

_CHANGES_CI = review(
    "changes-ci", "This changes CI or the build's set-up, which a person must approve."
)

_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
_SHELLS = ("sh", "bash", "dash", "zsh", "source", ".", "include", "exec")
_SHELL_SUFFIXES = (".sh", ".bash", ".mk")
_RULE = re.compile(r"^(\w[\w-]*) *:(?!=).*(?:\n[ \t].*)*", re.M)
_OWN_SETTINGS = re.compile(r"(^|/)\.?fixit\.toml$")
_CI = re.compile(
    r"^\.(github|gitlab|circleci|buildkite|ci|woodpecker|devcontainer)/|^ci/"
    r"|(^|/)(\.(gitlab-ci|travis|drone|cirrus|pre-commit-config)|\.?(appveyor|codecov)"
    r"|(azure|bitbucket)-pipelines|action|taskfile|(docker-)?compose[\w.-]*)\.ya?ml$"
    r"|(^|/)((jenkins|docker|container)file[\w.-]*|((gnu)?make|\.?just)file|[^/]*\.mk)$"
    r"|(^|/)\.(git(attributes|modules|ignore)|env[\w.-]*|tool-versions)$",
    re.I,
)


def check(
    changes: Sequence[Change], scene: Scene, inspectors: Sequence[Inspector]
) -> Iterator[Objection]:
    scripts = _scripts(scene, inspectors)
    for change in changes:
        if change.path in scripts or _OWN_SETTINGS.search(change.path):
            yield HARNESS.objection(change.path, None, change.path)
        else:
            yield from in_ci([change])


def in_ci(changes: Sequence[Change]) -> Iterator[Objection]:
    return (_CHANGES_CI.objection(change.path) for change in changes if _CI.search(change.path))


def _scripts(scene: Scene, inspectors: Sequence[Inspector]) -> set[str]:
    """What the command runs, what those scripts run in turn, and names that would replace them."""
    found: set[str] = set()
    pending = [("", " ".join(scene.command))]
    while pending:
        folder, script = pending.pop()
        for words in _commands(script):
            in_shell = set(_shell_scripts(words))
            for name in in_shell.union(*(inspector.scripts(words) for inspector in inspectors)):
                for path in _places(name, folder, script) - found - set(scene.test_files):
                    found.add(path)
                    is_script = name in in_shell and path in scene.tree.entries
                    if is_script and not _tests_shell(path, scene):
                        used = _reachable(scene.text(path), words)
                        pending.append((posixpath.dirname(path), used))
    return found


def _tests_shell(script: str, scene: Scene) -> bool:
    """In a project that is written in shell, what a test script starts is the code under test."""
    return "test" in script.lower() and not any(map(language_of, scene.tree.entries))


def _reachable(script: str, words: Sequence[str]) -> str:
    """A task file without the rules that the command does not lead to, such as `make serve`."""
    rules = {found[1]: found[0] for found in _RULE.finditer(script)}
    pending = [word for word in words if word in rules] or list(rules)[:1]
    kept = [_RULE.sub("", script)]
    while pending:
        if rule := rules.pop(pending.pop(), None):
            kept.append(rule)
            pending += re.findall(r"[\w-]+", rule)
    return "\n".join(kept)


def _commands(script: str) -> Iterator[list[str]]:
    for command in re.split(r"[\n;|&]", script.replace("\\\n", " ")):
        if words := re.findall(r"[\w./=-]+", command.partition("#")[0]):
            yield words


def _shell_scripts(words: Sequence[str]) -> Iterator[str]:
    for previous, word in pairwise(("exec", *words)):
        yield from _TASK_FILES.get(posixpath.basename(word).lower(), ())
        starts_it = previous in _SHELLS and ("/" in word or previous != "exec")
        if starts_it or word.endswith(_SHELL_SUFFIXES):
            yield word


def _places(name: str, folder: str, script: str) -> set[str]:
    """A name is relative to the root, to its script, or to a folder that the script enters."""
    folders = {"", folder, *re.findall(r"(?:\bcd|\s-C) +([\w./-]+)", script)}
    return {posixpath.normpath(posixpath.join(start, name.lstrip("/"))) for start in folders}
