"""What a suspect's file imports or defines, and never uses.

After a half-finished change or a bad merge, that is often just what the fix has to call.
"""

from collections import Counter
from collections.abc import Iterator

from fixit.evidence import excerpts
from fixit.evidence.excerpts import Excerpt
from fixit.evidence.scene import Scene
from fixit.languages.grammar import Definition, Kind
from fixit.symbols.index import WORD, is_test

_MOST = 4  # with more, the file offers them to others, and they tell nothing
_LINES = 60


def leftovers(scene: Scene, path: str) -> Iterator[Excerpt]:
    words = Counter(WORD.findall(scene.graph.files.text(path)))
    for unused in (_unused_imports(scene, path, words), _unused_helpers(scene, path, words)):
        for definition in unused if len(unused) <= _MOST else ():
            caption = definition, f"never used in {path}"
            yield excerpts.brief(scene, definition, _LINES)._replace(caption=caption)


def _unused_imports(scene: Scene, path: str, words: Counter[str]) -> list[Definition]:
    graph = scene.graph
    unused = (i for i in graph.module(path).outline.imports if i.alias and words[i.alias] == 1)
    imported = (definition for item in unused for definition in graph.imported(item, path)[-1:])
    return [definition for definition in imported if definition.kind is not Kind.FILE]


def _unused_helpers(scene: Scene, path: str, words: Counter[str]) -> list[Definition]:
    """Private ones that no other source names either."""
    tree = scene.graph.files.tree
    private = (d for d in scene.graph.module(path).outline.definitions if d.short_name[:1] == "_")
    lone = [d for d in private if words[d.short_name] == 1 and not d.short_name.endswith("__")]
    if not 0 < len(lone) <= 4 * _MOST:
        return []
    others = (p for p in tree.files_with([d.short_name for d in lone]) if p != path)
    text = "".join(scene.graph.files.text(other) for other in others if not is_test(other))
    return [d for d in lone if d.short_name not in text and not scene.ran(d)]
