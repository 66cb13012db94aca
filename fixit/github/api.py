"""Requests to one repository: paging, redirects, rate limits and refusals."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, TypeVar

import httpx2
import msgspec
import tenacity

from fixit.github.access import Access
from fixit.github.errors import GitHubError, NotFound, RateLimited, Refused, raise_for_status

T = TypeVar("T")

_ATTEMPTS = 4
_LONGEST_WAIT = 120  # seconds
_MOST_PAGES = 50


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
                raise_for_status(response, f"GET {path}")
                file.seek(0)
                file.truncate()
                file.writelines(response.iter_bytes())

        self._retrying(fetch, GitHubError)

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
            raise_for_status(response, f"{method} {httpx2.URL(url).path}")
            return response

        # A POST that failed may have been carried out all the same.
        return self._retrying(send, RateLimited if method == "POST" else GitHubError)

    def _retrying(self, work: Callable[[], T], retried: type[GitHubError]) -> T:
        def is_transient(error: BaseException) -> bool:
            is_final = isinstance(error, Refused)
            return isinstance(error, retried) and not is_final and error.wait <= _LONGEST_WAIT

        @tenacity.retry(
            retry=tenacity.retry_if_exception(is_transient),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=_pause,
            reraise=True,
        )
        def attempt() -> T:
            try:
                return work()
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                # Its text could hold a signed download address.
                cause = f"{self.access.api_url} gave no answer ({type(error).__name__})."
                raise GitHubError(cause, "Check the network and GITHUB_API_URL.") from None

        return attempt()


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked_for = error.wait if isinstance(error, GitHubError) else 0
    return max(asked_for, 0.25 * 2.0**state.attempt_number)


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
    with httpx2.Client(headers=headers, follow_redirects=True, timeout=30) as client:
        yield Api(access, client)
