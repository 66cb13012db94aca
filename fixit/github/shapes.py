"""The fields that fixit reads of what GitHub sends."""

from msgspec import Struct


class Repo(Struct, frozen=True):
    full_name: str = ""


class Ref(Struct, frozen=True):
    ref: str = ""
    repo: Repo | None = Repo()  # None when a fork has been deleted


class Pull(Struct, frozen=True):
    number: int
    html_url: str = ""
    node_id: str = ""
    state: str = "open"
    draft: bool = False
    merged_at: str | None = None
    body: str | None = None
    head: Ref = Ref()
    base: Ref = Ref()


class Build(Struct, frozen=True):
    id: int = 0
    conclusion: str | None = None
    head_sha: str = ""
    head_branch: str | None = None
    head_repository: Repo | None = Repo()
    html_url: str = ""


class Job(Struct, frozen=True):
    id: int
    name: str = ""
    conclusion: str | None = None
    head_sha: str = ""
    head_branch: str | None = None
    labels: tuple[str, ...] = ()


def is_same(repo: Repo | None, name: str) -> bool:
    return repo is not None and repo.full_name.lower() in ("", name.lower())
