"""A Docker engine: reaching it, its images, and removing containers."""

import io
import socket
import sys
import tarfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound

from fixit.core.errors import SandboxError
from fixit.core.text import digest

LABEL = "fixit.scratch"
_GREETING_SECONDS = 10
_REQUEST_SECONDS = 60
_IMPORTING = threading.Lock()


@contextmanager
def reported(cause: str, remedy: str = "Check it with `docker info`.") -> Iterator[None]:
    """The SDK lets the errors of `requests` through, and each of those is an OSError."""
    try:
        yield
    except (DockerException, OSError) as error:
        detail = error.explanation if isinstance(error, APIError) else _first_cause(error)
        if isinstance(detail, PermissionError):
            remedy = "Join the group that owns its socket: `sudo usermod -aG docker $USER`."
        raise SandboxError(f"{cause} ({detail}).", remedy) from error


def _first_cause(error: BaseException) -> BaseException:
    earlier = error.__cause__ or error.__context__
    return _first_cause(earlier) if isinstance(earlier, Exception) else error


def connect() -> docker.APIClient:
    with reported("No Docker engine answers", "Start one, or point DOCKER_HOST at one."):
        api = docker.from_env(timeout=_GREETING_SECONDS).api
    api.timeout = _REQUEST_SECONDS
    return api


def is_local(api: docker.APIClient, info: Mapping[str, Any]) -> bool:
    """A socket can be forwarded from another machine, or lent to a container, so names count."""
    through_socket = api.base_url == "http+docker://localhost"
    return sys.platform == "linux" and through_socket and info.get("Name") == socket.gethostname()


def label(scratch: Path) -> str:
    return digest(str(scratch.resolve()), 16)


def has_image(api: docker.APIClient, image: str) -> bool:
    with suppress(DockerException):  # a name that is not valid is no image either
        return bool(_inspect(api, image))
    return False


def image_variables(api: docker.APIClient, image: str) -> dict[str, str]:
    """The variables that an image sets. It is pulled if the engine lacks it."""
    remedy = f"Check its name, and that `docker pull {image}` works."
    with reported(f"Docker could not get the image {image}", remedy):
        if not _inspect(api, image):
            for event in api.pull(image, stream=True, decode=True):
                if "error" in event:
                    raise DockerException(event["error"])
        settings = (_inspect(api, image).get("Config") or {}).get("Env") or []
    return dict(setting.partition("=")[::2] for setting in settings)


def empty_image(api: docker.APIClient, links: Mapping[str, str]) -> str:
    """An image that holds only these links, such as `bin` to `usr/bin`."""
    name, tag = "fixit-empty", digest(sorted(links.items()), 12)
    with _IMPORTING:
        if not _inspect(api, f"{name}:{tag}"):
            api.import_image_from_data(_archive_of(links), repository=name, tag=tag)
    return f"{name}:{tag}"


def _archive_of(links: Mapping[str, str]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, target in links.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            tar.addfile(member)
    return archive.getvalue()


def _inspect(api: Any, image: str) -> dict[str, Any]:
    try:
        return dict(api.inspect_image(image))
    except NotFound:
        return {}


def remove_container(api: docker.APIClient, container: str) -> None:
    with suppress(NotFound):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError as error:
            if error.status_code != HTTPStatus.CONFLICT:
                raise
            # The engine is already removing it.
            api.wait(container, timeout=_REQUEST_SECONDS, condition="removed")


def remove_containers(scratch: Path) -> None:
    wanted = f"{LABEL}={label(scratch)}"
    with closing(connect()) as api, reported("Docker could not remove a container"):
        for container in api.containers(all=True, filters={"label": wanted}):
            remove_container(api, container["Id"])
