"""Starts an empty store from what the user's git has already hashed.

Objects are hard-linked, so nothing is copied and `git gc` in the checkout takes none away. The
index is copied for its record of each file's size and times, which the snapshot then checks.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fixit.workspace.commands import Git, GitError, join, rows, split

_OBJECTS = re.compile(r"[0-9a-f]+|pack-[0-9a-f]+\.(pack|idx)")
_UNFILTERED = ":(attr:!filter !ident !working-tree-encoding)"


def adopt(checkout: Git, root: Path, store: Git, index: Path) -> None:
    """Where it fails, as with a split index or no hard links, the snapshot reads every file."""
    draft = index.with_name("index.draft")
    env = {"GIT_INDEX_FILE": str(draft), "GIT_WORK_TREE": str(root)}
    with suppress(OSError, GitError):
        shutil.copy2(checkout.path("index"), draft)  # its own time tells which entries are racy
        _link_objects(checkout.path("objects"), index.with_name("objects"))
        # From the store's own folder, which lies inside the checkout, git would list nothing.
        listed = dict(rows(store("-C", str(root), "ls-files", "-zsv", env=env)))
        # H is a file that git watches: not in conflict, skipped or assumed to be unchanged.
        blobs = {path: blob for path, (tag, _, blob, _) in listed.items() if tag == "H"}
        doubtful = listed.keys() - _verbatim(checkout, root, store, blobs)
        remove = ["-C", str(root), "update-index", "-z", "--force-remove", "--stdin"]
        store(*remove, stdin=join(doubtful), env=env)
        draft.replace(index)


def _link_objects(source: Path, target: Path) -> None:
    for folder in (*source.glob("??"), *source.glob("pack")):
        (own := target / folder.name).mkdir(exist_ok=True)
        for file in list(os.scandir(folder)):
            if _OBJECTS.fullmatch(file.name):
                with suppress(FileExistsError):
                    os.link(file, f"{own}/{file.name}")


def _verbatim(checkout: Git, root: Path, store: Git, blobs: Mapping[str, str]) -> Iterator[str]:
    """The files whose blob is here and held their exact bytes. Changed line ends change a size."""
    unfiltered = set(split(checkout("ls-files", "-z", "--", _UNFILTERED)))
    blobs = {path: blob for path, blob in blobs.items() if path in unfiltered}
    names = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    sizes = store("cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=names).splitlines()
    for path, size in zip(blobs, sizes, strict=True):
        with suppress(OSError):
            if size == b"%d" % os.lstat(f"{root}/{path}").st_size:
                yield path
