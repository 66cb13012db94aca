"""Requests to one repository: paging, redirects, rate limits and refusals."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import BinaryIO, TypeVar

import httpx2
import msgspec
import tenacity

from fixit.core.errors import FixitError
from fixit.github.access import Access

T = TypeVar("T")

_ATTEMPTS = 4
_LONGEST_WAIT = 120  # seconds
_MOST_PAGES = 50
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


class Api:
    """A path that starts with a slash counts from the API's root, any other from the repository."""

    def __init__(self, access: Access, client: httpx2.Client) -> None:
        self.access, self._client = access, client

    def get(self, path: str, shape: type[T], **query: str | int) -> T:
        return _decoded(self._send("GET", self._url(path), query=query), shape)

    def pages(self, path: str, shape: type[T], **query: str | int) -> Iterator[T]:
        response = self._send("GET", self._url(path), query={"per_page": 100, **query})
        for _ in range(_MOST_PAGES):
            yield _decoded(response, shape)
            following = response.links.get("next", {}).get("url", "")
            if not following.startswith(f"{self.access.api_url}/"):  # the token goes nowhere else
                return
            response = self._send("GET", following)

    def items(self, path: str, shape: type[list[T]], **query: str) -> list[T]:
        """A list that is not there is empty. The write that follows explains a 404 better."""
        try:
            return [item for page in self.pages(path, shape, **query) for item in page]
        except NotFound:
            return []

    def post(self, path: str, shape: type[T], /, **body: object) -> T:
        return _decoded(self._send("POST", self._url(path), body=body), shape)

    def patch(self, path: str, **body: object) -> None:
        self._send("PATCH", self._url(path), body=body)

    def mutate(self, query: str, **variables: str) -> None:
        url = f"{self.access.api_url.removesuffix('/v3')}/graphql"
        self._send("POST", url, body={"query": query, "variables": variables})

    def download(self, path: str, file: BinaryIO) -> None:
        def fetch() -> None:
            with self._client.stream("GET", self._url(path)) as response:
                _check(response, f"GET {path}")
                file.seek(0)
                file.truncate()
                file.writelines(response.iter_bytes())

        self._patiently(fetch, GitHubError)

    def _url(self, path: str) -> str:
        under = "" if path.startswith("/") else f"/repos/{self.access.repository}/"
        return f"{self.access.api_url}{under}{path}"

    def _send(
        self,
        method: str,
        url: str,
        query: Mapping[str, str | int] | None = None,
        body: object = None,
    ) -> httpx2.Response:
        def send() -> httpx2.Response:
            response = self._client.request(method, url, params=query or None, json=body)
            _check(response, f"{method} {httpx2.URL(url).path}")
            return response

        # A POST that failed may have been carried out all the same.
        return self._patiently(send, RateLimited if method == "POST" else GitHubError)

    def _patiently(self, work: Callable[[], T], passing: type[GitHubError]) -> T:
        def attempt() -> T:
            try:
                return work()
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                # Its text could hold a signed download address.
                cause = f"{self.access.api_url} gave no answer ({type(error).__name__})."
                raise GitHubError(cause, "Check the network and GITHUB_API_URL.") from None

        def may_pass(error: BaseException) -> bool:
            is_final = isinstance(error, Refused)
            return isinstance(error, passing) and not is_final and error.wait <= _LONGEST_WAIT

        retry, stop = tenacity.retry_if_exception(may_pass), tenacity.stop_after_attempt(_ATTEMPTS)
        return tenacity.Retrying(retry=retry, stop=stop, wait=_pause, reraise=True)(attempt)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return max(
        error.wait if isinstance(error, GitHubError) else 0, 0.25 * 2.0**state.attempt_number
    )


def _check(response: httpx2.Response, request: str) -> None:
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


def _decoded(response: httpx2.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except msgspec.DecodeError as error:
        cause = f"The reply from {response.url.path} is not GitHub's: {error}."
        raise GitHubError(cause, "Check GITHUB_API_URL.") from None


@contextmanager
def open_api(access: Access) -> Iterator[Api]:
    headers = {
        "Accept": "application/vnd.github+json",
        "Authorization": f"Bearer {access.token}",  # dropped on a redirect to another host
        "User-Agent": "fixit",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    with closing(httpx2.Client(headers=headers, follow_redirects=True, timeout=30)) as client:
        yield Api(access, client)
