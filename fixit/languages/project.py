"""The project under repair, as the host has it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fixit.core.trees import Tree
from fixit.sandbox.base import Sandbox


@dataclass(frozen=True)
class Project:
    root: Path
    tree: Tree
    ignored: Sequence[str]  # what lies in the checkout but not in the tree; folders stand whole
    environ: Mapping[str, str]

    def inside(self, sandbox: Sandbox, text: str) -> str:
        """A path into the checkout must lead into the copy, also where that has another path."""
        return text.replace(f"{self.root}/", f"{sandbox.root}/")

    def changed_in(self, tree: Tree) -> list[str]:
        """The paths that a patched tree adds, removes or changes."""
        return sorted({path for path, _ in self.tree.entries.items() ^ tree.entries.items()})
