"""Builds an image with the `docker` program, which unlike the SDK knows BuildKit and logins."""

import re
import shutil
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from fixit.core.command import Dockerfile
from fixit.core.errors import SandboxError
from fixit.core.text import printable
from fixit.core.trees import Entry, Tree
from fixit.sandbox.folders import is_direct
from fixit.sandbox.mirror import Mirror, Plan, place

_SECONDS = 3600
_LINES_SHOWN = 15
# As the classic builder and BuildKit announce one.
_STEP = re.compile(r"(?:Step |#\d+ \[(?:\S+ +)? *)(\d+/\d+)(?: :|\]) (.*)")

OnStep = Callable[[str], None]


def recipe_file(name: str) -> Path:
    """A wheel holds `sandbox-images` inside the package, and a checkout beside it."""
    package = Path(str(resources.files("fixit")))
    files = (
        folder / "sandbox-images" / name / "Dockerfile" for folder in (package, package.parent)
    )
    return next(file for file in files if file.is_file())


def write_tree(folder: Path, tree: Tree, entries: Mapping[str, Entry]) -> None:
    plan: Plan = {}
    for path, entry in entries.items():
        place(plan, f"/{path}", entry)
    Mirror(folder).sync(plan, tree)


def build(folder: Path, image: Dockerfile, tag: str, host_network: bool, on_step: OnStep) -> str:
    """The image's id. The paths in `image` are relative to `folder`."""
    context, dockerfile = folder.resolve() / image.context, folder.resolve() / image.path
    if not (is_direct(context) and is_direct(dockerfile)):
        cause = f"{image.path} is reached through a link, which could lead out of the repository."
        raise SandboxError(cause, "Name the file itself, or build it yourself and pass `--image`.")
    options = [f"--build-arg={name}={value}" for name, value in image.arguments.items()]
    options += [f"--target={image.target}"] if image.target else []
    options += ["--network=host"] if host_network else []
    with tempfile.TemporaryDirectory() as scratch:
        receipt = Path(scratch, "id")
        options += [f"--iidfile={receipt}", f"--tag={tag}", f"--file={dockerfile}", "--force-rm"]
        _docker(["build", *options, str(context)], on_step)
        return receipt.read_text().strip()


def _docker(arguments: Sequence[str], on_step: OnStep) -> None:
    if not (program := shutil.which("docker")):
        raise SandboxError("Building an image needs the `docker` program.", "Install it.")
    last_lines: deque[str] = deque(maxlen=_LINES_SHOWN)
    with _started([program, *arguments]) as process:
        assert process.stdout
        for line in process.stdout:
            last_lines.append(printable(line))
            if step := _STEP.match(last_lines[-1]):
                on_step(f"{step[1]} {step[2]}")
        status = process.wait()
    if status:
        raise SandboxError(
            "".join(["The image for the tests did not build:\n", *last_lines]),
            "Pass an image with the dependencies as `--image`, or use `--sandbox bubblewrap`.",
        )


@contextmanager
def _started(argv: Sequence[str]) -> Iterator[subprocess.Popen[str]]:
    """It is killed when its time is up, or when the block is left."""
    with subprocess.Popen(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        timer = threading.Timer(_SECONDS, process.kill)
        try:
            timer.start()
            yield process
        finally:
            timer.cancel()
            process.kill()
