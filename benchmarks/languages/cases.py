"""A bug in third-party code, and the steps that build it into a red repository.

Each language is a module that gives:

    CASES                          a sequence of Case
    COMMAND                        the plain test command
    fetch(package, version, into)  unpack a release's sources as the new folder `into`
    prepare(case, root)            make such a folder a green project, with its .gitignore

It may also give ENV: variables for that command and for fixit.
"""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fixit.core.text import digest
from fixit.languages.parsing import syntax
from tests.support.files import commit, git

_TIMEOUT = 600
_FUNCTIONS = ("function", "method", "constructor")


@dataclass(frozen=True)
class Case:
    id: str
    package: str
    version: str
    file: str
    function: str  # the faulty one; only what follows the last dot is looked for
    search: str = ""  # right code, which occurs once in the file or else once in the function
    replacement: str = ""
    earlier: str = ""  # in place of those two: the release to take the function from


class BadCaseError(Exception):
    pass


def environment(language):
    return os.environ | getattr(language, "ENV", {})


def right_patch(root):
    """Where the patch that mends a case is kept. It is written last, so it marks a whole case."""
    return root.with_name(f"{root.name}.gold")


def build(language, case, root):
    """The repository has one commit, so its history says nothing of the fault."""
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(_release(language, case.package, case.version, root), root, symlinks=True)
    language.prepare(case, root)
    path = root / case.file
    right = path.read_bytes()
    path.write_bytes(_put_back(language, case, root) if case.earlier else _seeded(case, right))
    commit(root, {}, f"Add {case.package}")
    with _restored(root):
        path.write_bytes(right)
        patch = subprocess.check_output(["git", "diff"], cwd=root)
        _confirm_green(language, root)
    with _restored(root):
        if not _test(language, root).returncode:
            raise BadCaseError("green with the fault")
    right_patch(root).write_bytes(patch)


def turns_green(language, root, patch):
    with _restored(root):
        git(root, "apply", patch)
        return not _test(language, root).returncode


def faulty_lines(case, root):
    """The faulty function's body, less comments and lines with nothing to read."""
    source = (root / case.file).read_bytes()
    changed = _first_changed_line(right_patch(root).read_text(errors="replace"))
    around = [f for f in _functions(case.file, source) if f.start_point[0] < changed]
    around = [f for f in around if changed <= f.end_point[0] + 1]
    function = next((f for f in around if _is_named(f, case)), around[-1])
    lines = syntax.text(function.child_by_field_name("body")).splitlines()
    return {line.strip() for line in lines if not line.strip().startswith(("//", "/*", "*"))} - {""}


def _confirm_green(language, root):
    """Once for each tree and command: without their faults, a release's cases are the same."""
    tree = git(root, "rev-parse", git(root, "stash", "create") + "^{tree}")
    mark = root.parent / "releases" / f"{digest((tree, language.COMMAND))}.green"
    if not mark.exists() and (done := _test(language, root)).returncode:
        raise BadCaseError(f"red without the fault:\n{done.stdout[-3000:]}")
    mark.touch()


def _release(language, package, version, root):
    folder = root.parent / "releases" / f"{package}-{version}".replace("/", "+")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            language.fetch(package, version, Path(scratch, "release"))
            Path(scratch, "release").rename(folder)
    return folder


def _seeded(case, source):
    search = case.search.encode()
    places = [(0, len(source)), *(f.byte_range for f in _named(case, source))]
    for start, end in places:
        if source.count(search, start, end) == 1:
            return source[:start] + source[start:].replace(search, case.replacement.encode(), 1)
    raise BadCaseError(f"{case.search!r} is not found exactly once")


def _put_back(language, case, root):
    source = (root / case.file).read_bytes()
    earlier = (_release(language, case.package, case.earlier, root) / case.file).read_bytes()
    namesakes = zip(_named(case, source), _named(case, earlier), strict=False)
    for new, old in namesakes:
        if new.text != old.text:
            return source[: new.start_byte] + old.text + source[new.end_byte :]
    raise BadCaseError(f"{case.function} is no different in {case.earlier}")


def _functions(path, source):
    nodes = (n for n in syntax.walk(syntax.parse(path, source)) if n.child_by_field_name("body"))
    return [node for node in nodes if any(kind in node.type for kind in _FUNCTIONS)]


def _named(case, source):
    return [function for function in _functions(case.file, source) if _is_named(function, case)]


def _is_named(function, case):
    """By its own name, or by that of the variable or property which holds it."""
    names = [function.child_by_field_name("name")]
    names += map(function.parent.child_by_field_name, ("name", "key", "left"))
    return case.function.rpartition(".")[2] in {syntax.text(n).rpartition(".")[2] for n in names}


def _first_changed_line(patch):
    header, *lines = patch.partition("\n@@ -")[2].splitlines()
    return int(header.split()[0].partition(",")[0]) + next(
        index for index, line in enumerate(lines) if line.startswith(("+", "-"))
    )


def _test(language, root):
    return subprocess.run(
        language.COMMAND,
        cwd=root,
        env=environment(language),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=_TIMEOUT,
    )


@contextmanager
def _restored(root):
    try:
        yield
    finally:
        git(root, "restore", ".")
        git(root, "clean", "--force", "-d", "--quiet")
