"""Builds an image with the `docker` program, which unlike the SDK knows BuildKit and logins."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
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


def build(folder: Path, image: Dockerfile, tag: str, host_network: bool) -> str:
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
        _docker("build", *options, str(context))
        return receipt.read_text().strip()


def _docker(*arguments: str) -> None:
    if not (program := shutil.which("docker")):
        raise SandboxError("Building an image needs the `docker` program.", "Install it.")
    try:
        subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        lines = printable((error.stdout or b"").decode(errors="replace")).splitlines()
        raise SandboxError(
            "\n".join(["The image for the tests did not build:", *lines[-_LINES_SHOWN:], ""]),
            "Pass an image with the dependencies as `--image`, or use `--sandbox bubblewrap`.",
        ) from error
