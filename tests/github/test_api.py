"""Credentials, rate limits and refusals."""

import base64
import time

import pytest

from fixit.core.errors import FixitError, UsageError
from fixit.github import pulls
from fixit.github.access import find_access
from fixit.github.api import open_api
from fixit.github.errors import GitHubError, RateLimited, Refused
from fixit.workspace.location import locate
from fixit.workspace.origin import open_origin
from tests.support import openapi
from tests.support.files import commit, git, write_files
from tests.support.github_server import Loopback, Reply

ENTERPRISE = {"GITHUB_API_URL": "https://git.example.com/api/v3/"}


@pytest.fixture
def api(github):
    with open_api(find_access("", github.env)) as opened:
        yield opened


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": asked.append}))
    return asked


@pytest.mark.parametrize(
    ("url", "env", "server"),
    [
        ("https://github.com/acme/calc.js", {}, "https://github.com"),
        ("https://x:y@GitHub.com/acme/calc.js.git/", {}, "https://github.com"),
        ("git@github.com:acme/calc.js.git", {}, "https://github.com"),
        ("ssh://git@ssh.github.com:443/acme/calc.js.git", {}, "https://github.com"),
        ("git@git.example.com:acme/calc.js.git", ENTERPRISE, "https://git.example.com"),
        ("/srv/bare.git", {"GITHUB_REPOSITORY": "acme/calc.js"}, "https://github.com"),
    ],
)
def test_the_repository_is_named_by_origin_or_the_environment(url, env, server):
    access = find_access(url, env | {"GH_TOKEN": "secret"})
    assert (access.repository, access.server_url) == ("acme/calc.js", server)
    assert "secret" not in repr(access)


@pytest.mark.parametrize("host", ["gitlab.com", "notgithub.com"])
def test_a_remote_on_another_host_is_not_taken_for_github(host):
    with pytest.raises(UsageError, match=r"not a repository on github\.com"):
        find_access(f"git@{host}:acme/calc.git", {"GITHUB_TOKEN": "secret"})


def test_the_gh_login_is_the_last_resort(tmp_path, monkeypatch):
    write_files(tmp_path, {"gh": '#!/bin/sh\necho "$1-$2-for-$4"\n'})
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_access("git@github.com:a/b", {}).token == "auth-token-for-github.com"


def test_git_sends_the_token_in_place_of_the_one_that_checkout_left(tmp_path):
    sent = []

    def answer(_method, _address, headers, _body):
        sent.append(headers.get_all("Authorization"))
        return Reply(404)

    with Loopback(answer) as server:
        commit(tmp_path, {})
        git(tmp_path, "remote", "add", "origin", f"{server.url}/acme/calc")
        git(tmp_path, "config", f"http.{server.url}/.extraheader", "AUTHORIZATION: basic old")
        env = {"GITHUB_API_URL": f"{server.url}/api/v3", "GITHUB_TOKEN": "new"}
        settings = find_access(f"{server.url}/acme/calc", env).git_settings()
        with open_origin(locate(tmp_path), settings) as origin, pytest.raises(FixitError):
            origin.branches()
    assert sent == [[f"Basic {base64.b64encode(b'x-access-token:new').decode()}"]]


@pytest.mark.parametrize("status", [403, 429])
def test_each_kind_of_rate_limit_is_waited_out(api, github, waits, status):
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 100}
    github.faults["GET pulls"] = [
        Reply(status, {}, {"retry-after": 7, **spent}),
        Reply(status, {}, spent),
        Reply(status, {"message": "You have exceeded a secondary rate limit."}),
    ]
    assert pulls.into_branch(api, "main") == []
    assert waits == [7, pytest.approx(85, abs=15), 60]


def test_a_long_rate_limit_is_reported_and_not_waited_for(api, github, waits):
    github.faults["GET pulls"] = [Reply(403, {}, {"retry-after": 1800})]
    with pytest.raises(RateLimited, match="in 30 minutes"):
        pulls.into_branch(api, "main")
    assert waits == []


def test_any_other_403_is_final(api, github):
    github.faults["GET pulls"] = [Reply(403, {"message": "Resource not accessible"})]
    with pytest.raises(Refused, match=r"not accessible\. Give the token"):
        pulls.into_branch(api, "main")
    assert len(github.requests) == 1


def test_a_read_is_tried_again_after_an_outage_but_not_for_ever(api, github, waits):
    github.faults["GET pulls"] = [Reply(503, b"<html>")] * 5
    with pytest.raises(GitHubError, match="503"):
        pulls.into_branch(api, "main")
    assert (pulls.into_branch(api, "main"), len(waits)) == ([], 4)


def test_a_page_that_is_not_githubs_is_explained(api, github):
    github.faults["GET pulls"] = [Reply(200, b"<html>Sign in</html>")]
    with pytest.raises(GitHubError, match="Check GITHUB_API_URL"):
        pulls.into_branch(api, "main")


def test_a_next_page_on_another_host_is_not_asked_for(api, github):
    asked = []
    with Loopback(lambda *request: asked.append(request) or Reply(200, [])) as other:
        github.faults["GET pulls"] = [Reply(200, [], {"Link": f'<{other.url}/2>; rel="next"'})]
        assert (pulls.into_branch(api, "main"), asked) == ([], [])


def test_a_filter_that_was_ignored_yields_no_strangers_pull_request(api, github):
    github.faults["GET pulls"] = [Reply(200, [github.add_pull("other", "main")])]
    assert pulls.from_branch(api, "fixit/ours") == []


@pytest.mark.usefixtures("red")
@pytest.mark.parametrize(
    ("head", "base", "reason"),
    [
        ("unpushed", "main", "head is invalid"),
        ("main", "0123abc", "base is invalid"),
        ("main", "main", "No commits between main and main"),
    ],
)
def test_the_detail_of_a_422_is_shown(api, head, base, reason):
    with pytest.raises(Refused, match=reason):
        pulls.create(api, head, base, "Title", "Body", draft=False)


@pytest.mark.skipif(not openapi.FILE.exists(), reason="scripts/test installs the description")
@pytest.mark.parametrize("body", [{"head": "a"}, {"head": "a", "base": "b", "is_draft": True}])
def test_the_stand_in_refuses_what_githubs_description_does_not_allow(body):
    with pytest.raises(Exception, match=r"required property|not allowed"):
        openapi.Operation("POST", "/repos/acme/calc/pulls").check_request({}, body)
