"""What a sandbox needs from the host to run the tests."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fixit.sandbox.base import Spec
from fixit.sandbox.cache import Cache
from fixit.sandbox.system import SEARCH_PATH


@dataclass(frozen=True)
class Loan:
    """The fields are those of `Spec`."""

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
