"""Decides when an image stands in for this machine's toolchain, and gets that image."""

import shutil
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from fixit.app.languages import toolchain_for
from fixit.core.command import Command, Dockerfile, Generated, Image, Prebuilt
from fixit.core.errors import SandboxError
from fixit.core.events import Building
from fixit.core.settings import Settings
from fixit.languages.project import Project
from fixit.runs.journal import Listener
from fixit.sandbox.building import build, recipe_file, write_tree


def choose_image(settings: Settings, generated: Generated, own: Image | None) -> Image | None:
    """`own` is the image of a Compose service. None means borrowing, which needs no set-up."""
    if settings.image:
        return generated if settings.image == "auto" else Prebuilt(settings.image)
    if settings.sandbox not in ("auto", "docker"):
        return None
    has_bubblewrap = settings.sandbox == "auto" and shutil.which("bwrap")
    if sys.platform != "linux":
        return own or generated
    return None if has_bubblewrap and not (own or generated.base) else _ask_engine(generated, own)


def _ask_engine(generated: Generated, own: Image | None) -> Image | None:
    from fixit.sandbox import engine

    # With no engine, or a container that cannot be pulled, borrowing is still worth a try.
    with suppress(SandboxError), closing(engine.connect()) as api:
        if own:
            return own
        if generated.base:
            engine.image_variables(api, generated.base)
        with engine.reported("The Docker engine does not answer"):
            return generated if generated.base or not engine.is_local(api, api.info()) else None
    return None


def obtain_image(
    project: Project, command: Command, settings: Settings, listener: Listener
) -> str | None:
    """A build has a network, so it is only ever given the tree that the run started from."""
    image = command.image
    if not isinstance(image, Dockerfile | Generated):
        return image.name if image else None
    from fixit.sandbox import engine

    with tempfile.TemporaryDirectory(prefix="fixit-build-") as scratch:
        folder = Path(scratch)
        write_tree(folder / "project", project.tree, project.tree.entries)
        if isinstance(image, Generated):
            image = _lay_out_recipe(folder, project, command, image, settings)
        else:
            folder /= "project"
        tag = f"fixit-project:{engine.label(project.root)}"
        return build(folder, image, tag, settings.network, lambda step: listener(Building(step)))


def _lay_out_recipe(
    folder: Path, project: Project, command: Command, image: Generated, settings: Settings
) -> Dockerfile:
    recipe = toolchain_for(project, command).recipe(project, command.directory, image)
    tree = project.tree
    write_tree(folder / "manifests", tree, {path: tree.entries[path] for path in recipe.manifests})
    shutil.copy(recipe_file(recipe.name), folder)
    base = {"BASE": settings.base_image} if settings.base_image else {}
    return Dockerfile(".", "Dockerfile", {**recipe.arguments, **base, "ROOT": str(project.root)})
