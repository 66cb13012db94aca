"""Edits git trees without starting git, at a cost that follows the edits and not the tree.

A search makes hundreds of trees a run. Through an index, each would cost every file's entry.
"""

import hashlib
import os
import re
import threading
import zlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from fixit.core.files import write_atomically
from fixit.core.trees import Entry
from fixit.workspace.commands import Git

_FOLDER = 0o40000
_REFUSED = re.compile(r"(^|/)(|\.|\.\.|\.git)(/|\Z)|\0", re.IGNORECASE)


def is_storable(path: str) -> bool:
    return not _REFUSED.search(path)


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._writing = threading.Lock()  # two threads would share a draft

    def write(self, kind: str, content: bytes) -> str:
        data = b"%s %d\0%s" % (kind.encode(), len(content), content)
        algorithm, folder = self._layout
        name = hashlib.new(algorithm, data).hexdigest()
        with self._writing:
            if not (path := folder / name[:2] / name[2:]).exists():
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, zlib.compress(data, level=1))
        return name

    def edited(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """None removes a file. A file takes the place of a folder, and a folder that of a file."""
        return self._write_tree(self._edit(self._read_tree(tree), edits))

    def _edit(self, held: dict[str, Entry], edits: Mapping[str, Entry | None]) -> dict[str, Entry]:
        deeper: defaultdict[str, dict[str, Entry | None]] = defaultdict(dict)
        for path, entry in edits.items():
            name, _, rest = path.partition("/")
            if rest:
                deeper[name][rest] = entry
            elif entry:
                held[name] = entry
            elif not _is_folder(held.get(name)):
                held.pop(name, None)
        for name, inner in deeper.items():
            before = self._read_tree(held.pop(name).blob) if _is_folder(held.get(name)) else {}
            if after := self._edit(before, inner):
                held[name] = Entry(_FOLDER, self._write_tree(after))
        return held

    def _read_tree(self, name: str) -> dict[str, Entry]:
        rows = re.findall(rb"(?s)(\d+) (.*?)\0(.{%d})" % (len(name) // 2), self._git.blob(name))
        return {os.fsdecode(path): Entry(int(mode, 8), raw.hex()) for mode, path, raw in rows}

    def _write_tree(self, held: Mapping[str, Entry]) -> str:
        # git sorts a folder as if its name ended in a slash.
        names = sorted(held, key=lambda name: os.fsencode(name + "/" * _is_folder(held[name])))
        rows = (os.fsencode(f"{held[n].mode:o} {n}\0") + bytes.fromhex(held[n].blob) for n in names)
        return self.write("tree", b"".join(rows))

    @cached_property
    def _layout(self) -> tuple[str, Path]:
        return self._git.object_format(), self._git.path("objects")


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.mode == _FOLDER
