"""What GitHub's failures and refusals mean, and what to do about each."""

import time
from collections.abc import Mapping

import httpx2
import msgspec

from fixit.core.errors import FixitError

_REMEDIES = {
    401: "Set GITHUB_TOKEN to a valid token, or run `gh auth login`.",
    403: "Give the token `contents: write`, `pull-requests: write` and `actions: read`.",
    404: "Check the repository's name, and that the token may read it.",
}
_ACTIONS_SETTING = (
    'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions >'
    " General, or use an App's token."
)


class GitHubError(FixitError):
    """GitHub could not be reached, or failed. `wait` is the pause that it asked for."""

    def __init__(self, cause: str, remedy: str = "Try again later.", wait: float = 0) -> None:
        super().__init__(cause, remedy)
        self.wait = wait


class RateLimited(GitHubError):
    """The request was not carried out, so even a POST can be sent again."""


class Refused(GitHubError):
    """The same request would get the same answer."""

    def __init__(self, status: int, detail: str, request: str) -> None:
        remedy = _REMEDIES.get(status, "Mend that and try again.")
        cause = f"GitHub refused {request} ({status}): {detail.rstrip('.')}."
        super().__init__(cause, _ACTIONS_SETTING if "not permitted to create" in detail else remedy)
        self.status = status


class NotFound(Refused):
    """It is not there, or the token may not see it."""


class _Problem(msgspec.Struct):
    message: str = ""
    errors: list[str | dict[str, object]] = []


def raise_for_status(response: httpx2.Response, request: str) -> None:
    if response.is_success:
        return
    status, detail = response.status_code, _detail(response)
    if status in (403, 429) and (wait := _rate_limit_wait(response, detail)) is not None:
        remedy = f"Try again in {wait / 60:.0f} minutes." if wait > 90 else "Try again later."
        raise RateLimited("GitHub's rate limit has been reached.", remedy, wait)
    if status >= 500:
        raise GitHubError(f"GitHub failed on {request} ({status}).")
    raise (NotFound if status == 404 else Refused)(status, detail, request)


def _rate_limit_wait(response: httpx2.Response, detail: str) -> float | None:
    after, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return int(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return int(reset) - time.time()
    return 60 if response.status_code == 429 or "secondary rate limit" in detail else None


def _detail(response: httpx2.Response) -> str:
    """What is wrong is usually in `errors`, and often as no more than a field and a code."""
    try:
        problem = msgspec.json.decode(response.read(), type=_Problem)
    except msgspec.DecodeError:
        return response.reason_phrase
    return "; ".join(map(_reason, problem.errors)) or problem.message or response.reason_phrase


def _reason(error: str | Mapping[str, object]) -> str:
    if isinstance(error, str):
        return error
    return str(error.get("message") or f"{error.get('field')} is {error.get('code')}")
