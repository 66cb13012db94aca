"""What a project's build files say: which tool builds it, from where, and into what."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from fixit.core.trees import EXECUTABLE, Tree
from fixit.languages.folders import all_folders, folder_of, path_in, text_of, upwards

BUILD_FILES = {
    "mvn": ("pom.xml",),
    "gradle": ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"),
}
_OUTPUT = {"mvn": ("target",), "gradle": ("build", ".gradle")}
_COORDINATE = re.compile(r"\w[\w-]*(\.[\w-]+)*")


def tool_of(program: str) -> str | None:
    name = posixpath.basename(program).removesuffix("w")
    return name if name in BUILD_FILES else None


def build_files(tree: Tree, tool: str) -> list[str]:
    """Those under `src` are test data."""
    named = (path for path in tree.entries if posixpath.basename(path) in BUILD_FILES[tool])
    return [path for path in named if not re.search(r"(^|/)src/(main|test|it)/", path)]


def top(tree: Tree, tool: str, directory: str) -> str | None:
    """Where the build that holds this folder starts. By itself, a module lacks its siblings."""
    folders = {folder_of(path) for path in build_files(tree, tool)}
    if directory not in folders:
        return None
    return next(folder for folder in reversed(upwards(directory)) if folder in folders)


def wrapper(tree: Tree, tool: str, directory: str) -> tuple[str, ...] | None:
    entry = tree.entries.get(path_in(directory, f"{tool}w"))
    if not entry:
        return None
    return (f"./{tool}w",) if entry.mode == EXECUTABLE else ("sh", f"./{tool}w")


def distribution(tree: Tree, tool: str, directory: str) -> str | None:
    """The name of the archive that the wrapper downloads, such as `gradle-8.7-bin`."""
    name = ".mvn/wrapper/maven" if tool == "mvn" else "gradle/wrapper/gradle"
    text = text_of(tree, directory, f"{name}-wrapper.properties")
    found = re.search(r"(?m)^distributionUrl\s*=.*/([\w.-]+)\.zip\s*$", text)
    return found[1] if found else None


def outputs(tree: Tree) -> list[str]:
    """The folders that builds write to, unless the tree has files there."""
    found = {
        posixpath.join(posixpath.dirname(path), name)
        for tool, names in _OUTPUT.items()
        for path in build_files(tree, tool)
        for name in names
    }
    return sorted(found - all_folders(tree))


def artifacts(tree: Tree) -> Iterator[str]:
    """The folder that each Maven module has in a repository."""
    for path in build_files(tree, "mvn"):
        with suppress(ElementTree.ParseError):  # Maven will explain it
            pom = ElementTree.fromstring(tree.read(path))
            group = (pom.findtext("{*}groupId") or pom.findtext("{*}parent/{*}groupId", "")).strip()
            name = pom.findtext("{*}artifactId", "").strip()
            if _COORDINATE.fullmatch(group) and _COORDINATE.fullmatch(name):
                yield f"{group.replace('.', '/')}/{name}"
