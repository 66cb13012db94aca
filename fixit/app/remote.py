"""Opens the repository on GitHub, and finds the branch that is red."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from fixit.core.errors import FixitError, UsageError
from fixit.core.events import Started
from fixit.delivery.offer import PREFIX
from fixit.github import pulls
from fixit.github.access import find_access
from fixit.github.api import Api, open_api
from fixit.github.trigger import read_trigger
from fixit.workspace.location import Location
from fixit.workspace.origin import Origin, open_origin, origin_url


@dataclass(frozen=True)
class Remote:
    api: Api
    origin: Origin
    branch: str  # the one that is red
    tip: str


class Trunk(NamedTuple):
    """The branch that a pull request is against."""

    name: str
    tip: str


def find_trunk(location: Location, start: Started) -> Trunk | None:
    """None unless the red branch is a pull request. A repair does not wait for GitHub to be up."""
    with suppress(FixitError), open_remote(location, start) as remote:
        name = read_trigger(os.environ).trunk or next(
            (pull.base.ref for pull in pulls.from_branch(remote.api, remote.branch)), ""
        )
        if tip := remote.origin.branches().get(name):
            remote.origin.fetch(tip)
            return Trunk(name, tip)
    return None


@contextmanager
def open_remote(location: Location, start: Started) -> Iterator[Remote]:
    if start.route.from_fork or read_trigger(os.environ).from_fork:
        raise UsageError(
            "The branch is in a fork, where fixit cannot publish.",
            "Check it out, run `fixit run` and `fixit apply`, and push.",
        )
    if os.environ.get("GITHUB_ACTOR") == "dependabot[bot]":
        raise UsageError(
            "Dependabot's builds get no Actions secrets, and a token that cannot write.",
            "Check the branch out, and run `fixit run --pr`.",
        )
    access = find_access(origin_url(location), os.environ)
    with open_api(access) as api, open_origin(location, access.git_settings()) as origin:
        tips = origin.branches()
        branch = _red_branch(start, tips)
        if branch.startswith(PREFIX):
            raise UsageError(f"{branch} is one of fixit's own branches.", "Use `fixit apply`.")
        origin.fetch(tips[branch])
        yield Remote(api, origin, branch, tips[branch])


def _red_branch(start: Started, tips: Mapping[str, str]) -> str:
    given = [start.route.branch] if start.route.branch else []
    named = given or list(filter(None, [start.branch, read_trigger(os.environ).branch]))
    if known := [name for name in named if name in tips]:
        return known[0]
    if named:
        cause = f"`origin` has no branch {named[0]}."
        raise UsageError(cause, "Push it, or name the branch that is red with --base.")
    if len(here := [name for name, tip in tips.items() if tip == start.commit]) == 1:
        return here[0]
    raise UsageError("The checkout is not on a branch.", "Name the one that is red with --base.")
