"""What fixit asked of this run, and how paths and ids look to fixit."""

from __future__ import annotations

import marshal
import os
from functools import lru_cache

TYPE_CHECKING = False  # importing `typing` would slow every interpreter's start
if TYPE_CHECKING:
    from typing import Any

EXCHANGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def read_orders() -> Any:
    # marshal, because every Python process reads this, and importing json takes longer.
    with open(os.path.join(EXCHANGE, "orders"), "rb") as file:
        return marshal.loads(file.read())


ORDERS: dict[str, Any] = read_orders()
ROOT: str = ORDERS["root"]
# Tests that start a runner of their own inherit this, and their results are not the project's.
RECORDING = "FIXIT_RECORDER_SESSION"
_FOREIGN = ("/site-packages/", "/dist-packages/")


@lru_cache(maxsize=None)
def project_path(filename: str) -> str | None:
    """The path from the repository's root, or None for a file that is not the project's own."""
    if filename.startswith("<"):
        return None
    try:
        path = os.path.abspath(filename)
    except OSError:  # the working directory is gone
        return None
    for installed, source in ORDERS["copies"].items():
        if (path + "/").startswith(installed + "/"):
            return str(source + path[len(installed) :])
    if not path.startswith(ROOT + "/") or path.startswith(ORDERS["borrowed"]):
        return None
    return None if any(part in path for part in _FOREIGN) else path[len(ROOT) + 1 :]


def shown_path(filename: str) -> str:
    return project_path(filename) or filename


class Selection:
    """The tests to run, by id or by prefix, in the order given."""

    def __init__(self, ids: list[str], prefixes: list[str]) -> None:
        self._places = {check: place for place, check in enumerate(ids)}
        self._prefixes = tuple(prefixes)
        self._paths = {"."}
        for check in (*ids, *prefixes):
            parts = check.partition("::")[0].split("/")
            self._paths.update("/".join(parts[: n + 1]) for n in range(len(parts)))

    def __contains__(self, check: str) -> bool:
        return check in self._places or check.startswith(self._prefixes)

    def place(self, check: str) -> int:
        return self._places.get(check, len(self._places))

    def reaches_into(self, path: str) -> bool:
        return path in self._paths or path.startswith(self._prefixes)


@lru_cache(maxsize=None)
def selection() -> Selection | None:
    """Not to be called before a warm process has forked and read its new orders."""
    return Selection(*ORDERS["selection"]) if ORDERS["selection"] else None
