"""Small jobs that need the project's own interpreter. Run as a script, with no test running."""

from __future__ import annotations

import marshal
import os
import sys


def refresh(writes: dict[str, bytes | None]) -> None:
    """Bring the installed copy of the project up to date."""
    for path, content in writes.items():
        if content is None:
            os.unlink(path)
        else:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)


def check_syntax(sources: list[bytes]) -> None:
    """Print the position in the list, and the error, of each source that does not compile."""
    for position, source in enumerate(sources):
        try:
            compile(source, "<patched>", "exec", dont_inherit=True)
        except SyntaxError as error:
            print(position, f"line {error.lineno}: {error.msg}: {(error.text or '').strip()!a}")
        except (ValueError, RecursionError, MemoryError) as error:
            print(position, ascii(error))


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as _file:
        _chore, _argument = marshal.loads(_file.read())
    globals()[_chore](_argument)
