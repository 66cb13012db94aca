"""Reads a YAML file of the repository, with every scalar kept as the text that was written."""

from typing import Any, TypeVar

import msgspec

from fixit.core.trees import Tree

T = TypeVar("T")

MOST_BYTES = 2**20
MOST_NODES = 200_000  # with every alias counted as all that it stands for
MOST_DEPTH = 64


def read_yaml(tree: Tree, path: str, shape: type[T]) -> T | None:
    """None for a file that is broken, too large or of another shape: CI could not use it either."""
    import yaml

    # The base loader keeps `3.10` and `on` as text, where others make them 3.1 and True.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    content = tree.read(path)
    try:
        if len(content) > MOST_BYTES or not _is_modest(yaml.parse(content, loader)):
            return None
        return msgspec.convert(_merged(yaml.load(content, loader)), shape)
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError):
        return None


def _is_modest(events: Any) -> bool:
    import yaml

    nodes, sizes, unclosed = 0, dict[str | None, int](), []
    for event in events:
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = nodes - before
        if nodes > MOST_NODES or len(unclosed) > MOST_DEPTH:
            return False
    return True


def _merged(node: Any) -> Any:
    """Apply `<<` keys, which the base loader takes for ordinary ones."""
    if isinstance(node, list):
        return [_merged(item) for item in node]
    if not isinstance(node, dict):
        return node
    own = {key: _merged(value) for key, value in node.items()}
    parents = own.pop("<<", [])
    for parent in parents if isinstance(parents, list) else [parents]:
        own = parent | own if isinstance(parent, dict) else own
    return own
