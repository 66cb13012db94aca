"""What a run of the tests is given: the project, what it borrows, and its orders."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fixit.core.checks import CheckId
from fixit.core.trees import Tree
from fixit.sandbox.base import Sandbox, Spec
from fixit.sandbox.cache import Cache
from fixit.sandbox.system import SEARCH_PATH

FIRST_SEED = 1  # 0 would turn hash randomisation off, which no CI run has


@dataclass(frozen=True)
class Project:
    """The project under repair, as the host has it."""

    root: Path
    tree: Tree
    ignored: Sequence[str]  # what lies in the checkout but not in the tree; folders stand whole
    environ: Mapping[str, str]

    def inside(self, sandbox: Sandbox, text: str) -> str:
        """A path into the checkout must lead into the copy, also where that has another path."""
        return text.replace(f"{self.root}/", f"{sandbox.root}/")


@dataclass(frozen=True)
class Loan:
    """What a sandbox needs from the host to run the tests. The fields are those of `Spec`."""

    borrowed: tuple[Path, ...] = ()
    copied: tuple[Path, ...] = ()
    planted: Mapping[Path, bytes | Path] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    blanked: tuple[Path, ...] = ()
    cached: tuple[Path, ...] = ()  # filled by a run of the unpatched tree, and restored for others

    def __add__(self, other: "Loan") -> "Loan":
        """What both lend. A path that one of them copies is not borrowed as well."""
        copied = dict.fromkeys((*self.copied, *other.copied))
        cached = dict.fromkeys((*self.cached, *other.cached))
        writable = copied | cached
        borrowed = dict.fromkeys(p for p in (*self.borrowed, *other.borrowed) if p not in writable)
        planted, env = {**self.planted, **other.planted}, {**self.env, **other.env}
        if "PATH" in self.env and "PATH" in other.env:
            folders = dict.fromkeys(f"{self.env['PATH']}:{other.env['PATH']}".split(os.pathsep))
            system = SEARCH_PATH.split(os.pathsep)
            env["PATH"] = os.pathsep.join(sorted(folders, key=system.__contains__))
        blanked = self.blanked + other.blanked
        return Loan(tuple(borrowed), tuple(copied), planted, env, blanked, tuple(cached))

    def added_to(self, spec: Spec) -> Spec:
        borrowed, env = (*self.borrowed, *spec.borrowed), {**spec.env, **self.env}
        return replace(
            spec,
            borrowed=borrowed,
            copied=self.copied,
            planted=self.planted,
            blanked=self.blanked,
            cached=self.cached,
            cache=Cache(),
            env=env,
        )


@dataclass(frozen=True)
class Selection:
    """The checks to run, in this order. A runner that cannot choose may run more."""

    ids: tuple[CheckId, ...] = ()
    prefixes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Orders:
    timeout: float
    test_timeout: float
    seed: int  # for whatever the runtime randomises, such as hashing; the baseline has FIRST_SEED
    selection: Selection | None = None
    trace: bool = False  # collect coverage and values; in a whole run, only where that is cheap
    cold: bool = False  # use nothing of the project's that an earlier run built
    excused: tuple[CheckId, ...] = ()  # still reported, but a wrapper goes on as if they had passed
    sought: tuple[str, ...] = ()  # source files, for `Harness.stand_ins`
    listing: bool = False  # a runner may report each test as skipped, and run none
    warm: bool = False  # in a process that stays for the next such run, where a harness has one
    stop_early: bool = False  # a runner may stop at the first failure
    watch: bool = False  # give failures their calls, where a harness can; it is slow
