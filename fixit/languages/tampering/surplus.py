"""What one side of a patch has more of than the other. An item that only moved is in neither."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")


def surplus(items: Iterable[T], others: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """The items that are left when each of the others has cancelled one with its key."""
    spare, found = Counter(map(key, others)), []
    for item in items:
        spare[key(item)] -= 1
        if spare[key(item)] < 0:
            found.append(item)
    return found


def differences(
    old: list[T], new: list[T], *keys: Callable[[T], Hashable]
) -> tuple[list[T], list[T]]:
    """What is left of each side when items have cancelled by each key in turn."""
    for key in keys:
        old, new = surplus(old, new, key), surplus(new, old, key)
    return old, new
