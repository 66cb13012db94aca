"""The project installed as a copy, as by `pip install .` or tox. Tests then never see the tree."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from fixit.core.trees import Tree, content_of
from fixit.languages.folders import is_under
from fixit.languages.python.conventions import PROJECT_FILES, canonical_name

_NAME = re.compile(rb"""(?m)^\s*name\s*=\s*["']?([\w.-]+)""")


def find_copies(tree: Tree, site_packages: Sequence[Path]) -> dict[Path, str]:
    """Each installed package or module, with the path in the tree that it was copied from."""
    manifests = (path for path in tree.entries if PurePosixPath(path).name in PROJECT_FILES)
    declared = (name.decode() for path in manifests for name in _NAME.findall(tree.read(path)))
    names = set(map(canonical_name, declared))
    records = (record for site in site_packages for record in site.glob("*.dist-info/RECORD"))
    own = (r for r in records if canonical_name(r.parent.name.partition("-")[0]) in names)
    return dict(pair for record in own for pair in _sources(record, tree))


def _sources(record: Path, tree: Tree) -> Iterator[tuple[Path, str]]:
    site = record.parents[1]
    with record.open(encoding="utf-8", newline="") as file:
        files = [row[0] for row in csv.reader(file) if row]
    modules = [name for name in files if name.endswith(".py")]
    pending = {module.partition("/")[0] for module in modules}
    # A compiled module may stand alone, or be all that an editable install has copied.
    alone = (n for n in files if n.endswith(".so") and n.partition("/")[0] not in pending)
    yield from ((site / name, name) for name in alone)
    for module in sorted(modules, key=len):
        if (top := module.partition("/")[0]) not in pending:
            continue
        if originals := [path for path in tree.entries if f"/{path}".endswith(f"/{module}")]:
            pending.remove(top)
            yield site / top, min(originals, key=len).removesuffix(module) + top


def outdated(copies: Mapping[Path, str], base: Tree, tree: Tree) -> dict[str, bytes | None]:
    """What to write over the installed files, or None to delete one, so that they match `tree`."""
    writes: dict[str, bytes | None] = {}
    for installed, source in copies.items():
        for path in base.entries.keys() | tree.entries.keys():
            if not is_under(path, source):
                continue
            target = Path(f"{installed}{path.removeprefix(source)}")
            wanted = content_of(tree, path)
            current = target.read_bytes() if target.is_file() else None
            # Data files that the build leaves out must stay out, or a packaging bug would hide.
            if wanted != current and (current is not None or path.endswith(".py")):
                writes[str(target)] = wanted
    return writes
