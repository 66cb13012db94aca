"""Which GitHub, which repository, and with what token."""

import base64
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fixit.core.errors import UsageError

_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(?P<host>[\w.-]+)(?::\d+(?=/))?[:/]/?"
    r"(?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


@dataclass(frozen=True)
class Access:
    api_url: str
    server_url: str
    repository: str  # owner/name
    token: str = field(repr=False)

    def git_settings(self) -> list[tuple[str, str]]:
        """Make git use the token, on this server alone."""
        key = f"http.{self.server_url}/.extraheader"
        login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        # The empty value drops the header that actions/checkout leaves: GitHub refuses two.
        return [(key, ""), (key, f"Authorization: Basic {login}")]


def find_access(origin_url: str, environ: Mapping[str, str]) -> Access:
    api_url = (environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
    implied = api_url.removesuffix("/api/v3").replace("://api.", "://")
    server_url = (environ.get("GITHUB_SERVER_URL") or implied).rstrip("/")
    host = urlsplit(server_url).hostname or ""
    repository = environ.get("GITHUB_REPOSITORY") or _repository(origin_url, host, environ)
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise UsageError(f"GITHUB_REPOSITORY is {repository!r}.", "Set it to OWNER/NAME.")
    token = (environ.get("GITHUB_TOKEN") or environ.get("GH_TOKEN") or _gh_login(host)).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError("There is no GitHub token.", "Set GITHUB_TOKEN, or run `gh auth login`.")
    return Access(api_url, server_url, repository, token)


def _repository(origin_url: str, host: str, environ: Mapping[str, str]) -> str:
    remote = _REMOTE.fullmatch(origin_url)
    is_on_host = remote and f".{remote['host']}".lower().endswith(f".{host}")
    if remote and (is_on_host or environ.get("GITHUB_API_URL")):
        return remote["repository"]
    raise UsageError(
        f"The remote `origin` is not a repository on {host}.",
        "Set GITHUB_REPOSITORY to OWNER/NAME, and for Enterprise Server set GITHUB_API_URL.",
    )


def _gh_login(host: str) -> str:
    if not shutil.which("gh"):
        return ""
    asking = ["gh", "auth", "token", "--hostname", host]
    return subprocess.run(asking, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout
