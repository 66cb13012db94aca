"""A bytecode cache that cannot go stale, because it is keyed by the source itself.

A `.pyc` is trusted on its source's size and mtime, so no trial inherits one. Without them, or with
a read-only environment that has none, compiling would take most of a trial's time.
"""

from __future__ import annotations

import marshal
import sys
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from io import FileIO
from os import getpid

from .orders import EXCHANGE, ORDERS, project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

_SIZE_BYTES, _KEY_BYTES = 4, 8


@lru_cache(maxsize=None)
def _entries() -> dict[bytes, memoryview]:
    entries, at = {}, 0
    with suppress(OSError), FileIO(f"{EXCHANGE}/bytecode") as file:
        data = memoryview(file.readall())
        while at < len(data):
            body = at + _SIZE_BYTES + _KEY_BYTES
            end = body + int.from_bytes(data[at : at + _SIZE_BYTES], "big")
            entries[bytes(data[body - _KEY_BYTES : body])] = data[body:end]
            at = end
    return entries


def _cached(path: str, source: bytes, how: str, build: Callable[[], CodeType]) -> CodeType:
    key = source_hash(repr((path, how, sys.hexversion, sys.flags.optimize)).encode() + source)
    if key in _entries():
        with suppress(EOFError, ValueError, TypeError):  # its writer was killed part-way
            code: CodeType = marshal.loads(_entries()[key])
            return code
    code = build()
    if ORDERS["share_bytecode"]:
        body = marshal.dumps(code)
        folder = "compiled-project" if project_path(path) else "compiled-dependencies"
        with suppress(OSError), FileIO(f"{EXCHANGE}/{folder}/{getpid()}", "a") as file:
            file.write(len(body).to_bytes(_SIZE_BYTES, "big") + key + body)
    return code


def cache_imports() -> None:
    compile_source: Any = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, *args: Any, **options: Any) -> Any:
        def build() -> Any:
            return compile_source(loader, source, path, *args, **options)

        plain = isinstance(source, bytes) and isinstance(path, str) and not options
        return _cached(path, source, "import", build) if plain else build()

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment,method-assign]


def cache_rewrites(rewrite: Any) -> None:
    """pytest compiles test modules by itself, to rewrite their assertions."""
    # These functions are private, so a version that has not been tried goes without the cache.
    if rewrite.version.partition(".")[0] not in ("6", "7", "8", "9"):
        return
    rewrite_test = rewrite._rewrite_test

    def cached_rewrite(path: Any, config: Any) -> tuple[None, CodeType]:
        with FileIO(path) as file:
            source = file.readall()
        how = f"{rewrite.PYTEST_TAG} {config.getini('enable_assertion_pass_hook')}"
        return None, _cached(str(path), source, how, lambda: rewrite_test(path, config)[1])

    rewrite._rewrite_test = cached_rewrite
    rewrite._write_pyc = lambda *_: False  # the only user of the None above
