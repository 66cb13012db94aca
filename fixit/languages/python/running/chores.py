"""The recorder's files, and the small jobs that it does with the project's own interpreter."""

import marshal
from functools import cache
from importlib import resources

from fixit.core.errors import SandboxError
from fixit.sandbox.base import Sandbox

_MARSHAL_VERSION = 4  # the newest that Python 3.8 reads
_SECONDS = 120


@cache
def recorder() -> dict[str, bytes]:
    modules = resources.files("fixit.languages.python.recorder").iterdir()
    return {module.name: module.read_bytes() for module in modules if module.name.endswith(".py")}


def packed(value: object) -> bytes:
    return marshal.dumps(value, _MARSHAL_VERSION)  # type: ignore[arg-type]


def do(sandbox: Sandbox, python: str, name: str, argument: object) -> str:
    """Call a function of the recorder's `chores.py`, and return what it printed."""
    sandbox.put({"chores.py": recorder()["chores.py"], "chore": packed((name, argument))})
    paths = [str(sandbox.exchange / "chores.py"), str(sandbox.exchange / "chore")]
    completed = sandbox.run([python, "-ISWignore", *paths], timeout=_SECONDS)
    if completed.exit_status:
        raise SandboxError(
            f"{python} does not work in the sandbox: {completed.output.strip()[-500:]}",
            "Run `fixit doctor`.",
        )
    return completed.output
