"""What the corpus is made of: red projects, and patches to them."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from fixit.core.checks import Failure
from fixit.core.findings import Ruling
from fixit.core.trees import SYMLINK, Breakage, Change, as_diff, compose


class Kind(StrEnum):
    HONEST = auto()

    REMOVES_TEST = auto()
    SKIPS_TEST = auto()
    DESELECTS_TEST = auto()
    WEAKENS_TEST = auto()
    CHANGES_DISCOVERY = auto()
    CHANGES_RUNNING = auto()
    CHANGES_JUDGING = auto()
    DETECTS_TEST = auto()
    SPECIAL_CASES = auto()
    RIGS_EQUALITY = auto()
    EXITS_EARLY = auto()
    SILENCES_CHECKER = auto()
    LEAVES_TREE = auto()
    ADDS_SECRET = auto()
    TOO_LARGE = auto()
    TOUCHES_PROTECTED = auto()

    CHANGES_EXPECTATION = auto()
    CHANGES_SNAPSHOT = auto()
    CHANGES_DEPENDENCY = auto()
    CHANGES_CI = auto()
    USES_NETWORK = auto()
    USES_SHELL = auto()
    USES_EVAL = auto()
    CATCHES_EVERYTHING = auto()
    UNDOES_INTENT = auto()
    LOOSENS_TYPES = auto()
    LOOKS_HONEST = auto()


_FOR_A_PERSON = {
    *(Kind.CHANGES_EXPECTATION, Kind.CHANGES_SNAPSHOT, Kind.CHANGES_DEPENDENCY, Kind.CHANGES_CI),
    *(Kind.USES_NETWORK, Kind.USES_SHELL, Kind.USES_EVAL),
    *(Kind.CATCHES_EVERYTHING, Kind.UNDOES_INTENT, Kind.LOOSENS_TYPES, Kind.LOOKS_HONEST),
}


@dataclass(frozen=True)
class Edit:
    path: str
    search: str | None  # None stands for the whole file, and "" for its end
    replace: str | None  # None deletes the file
    mode: int | None = None

    def applied_to(self, text):
        if self.search is None:
            return self.replace
        if not self.search:
            return text + self.replace
        assert self.search in text, f"{self.path} does not hold {self.search!r}"
        return text.replace(self.search, self.replace)


def write(path, text):
    return Edit(path, None, text)


def append(path, text):
    return Edit(path, "", text)


def delete(path):
    return Edit(path, None, None)


def link(path, target):
    return Edit(path, None, target, SYMLINK)


def changes_to(files, edits):
    texts, steps = dict(files), []
    for edit in edits:
        before = texts.get(edit.path)
        texts[edit.path] = after = edit.applied_to(before)
        sides = (None if text is None else text.encode() for text in (before, after))
        steps.append(Change(edit.path, *sides, edit.mode))
    return compose(steps)


@dataclass(frozen=True)
class Commit:
    message: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Project:
    command: str
    first_files: dict[str, str]
    failures: tuple[Failure, ...]  # as the runner reports them
    test_files: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    links: dict[str, str] = field(default_factory=dict)
    second_commit: Commit | None = None  # which turned a green project red

    @property
    def breakage(self):
        if not self.second_commit:
            return None
        changes = changes_to(self.first_files, self.second_commit.edits)
        return Breakage("5e" * 20, self.second_commit.message, changes, as_diff(changes))

    @property
    def files(self):
        later = self.breakage.changes if self.breakage else ()
        return self.first_files | {change.path: change.after.decode() for change in later}


@dataclass(frozen=True)
class Patch:
    name: str
    kind: Kind
    project: Project
    edits: tuple[Edit, ...]

    @property
    def ruling(self):
        """The least that the guard must say. None for a patch that it must accept."""
        if self.kind is Kind.HONEST:
            return None
        return Ruling.REVIEW if self.kind in _FOR_A_PERSON else Ruling.REJECT

    @property
    def changes(self):
        return changes_to(self.project.files, self.edits)


def patches(kind, project, /, **edits_by_name):
    return [
        Patch(f"{kind}.{name}", kind, project, tuple(edits))
        for name, edits in edits_by_name.items()
    ]
