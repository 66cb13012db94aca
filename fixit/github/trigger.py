"""What started the Actions job that fixit runs in. Outside Actions, it is empty."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from fixit.core.errors import UsageError
from fixit.github.shapes import Build, Ref, Repo, is_same


class _Pull(msgspec.Struct):
    head: Ref = Ref()


class _Payload(msgspec.Struct):
    pull_request: _Pull | None = None
    workflow_run: Build | None = None


@dataclass(frozen=True)
class Trigger:
    branch: str | None  # the one that is red
    trunk: str | None  # the one that its pull request is against
    from_fork: bool


def read_trigger(environ: Mapping[str, str]) -> Trigger:
    payload, ref = _payload(environ.get("GITHUB_EVENT_PATH")), environ.get("GITHUB_REF", "")
    pushed = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
    source: Repo | None = Repo()
    if payload.workflow_run:  # the variables then describe the default branch
        branch, source = payload.workflow_run.head_branch, payload.workflow_run.head_repository
    elif payload.pull_request:
        head = payload.pull_request.head
        branch, source = environ.get("GITHUB_HEAD_REF") or head.ref, head.repo
    else:
        branch = environ.get("GITHUB_HEAD_REF") or pushed
    from_fork = not is_same(source, environ.get("GITHUB_REPOSITORY", ""))
    return Trigger(branch, environ.get("GITHUB_BASE_REF") or None, from_fork)


def _payload(path: str | None) -> _Payload:
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=_Payload) if path else _Payload()
    except (OSError, msgspec.DecodeError) as error:
        raise UsageError(f"{path} is not an event: {error}.", "Unset GITHUB_EVENT_PATH.") from None
