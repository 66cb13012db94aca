"""A stand-in for GitHub's API on loopback, in front of a real bare repository.

Requests and replies are checked against GitHub's OpenAPI description where that is installed.
Without it, replies hold only a few fields.
"""

import json
import re
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support import openapi
from tests.support.files import git

REPOSITORY = "acme/calc"
TOKEN = "token-0f-the-test"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PAGE = 2  # far less than fixit asks for, so that lists come in pages


@dataclass
class Reply:
    status: int
    body: object = None
    headers: dict | None = None


def invalid(*errors):
    errors = [{"code": "custom", "message": e} if isinstance(e, str) else e for e in errors]
    return Reply(422, {"message": "Validation Failed", "errors": errors})


class Loopback(ThreadingHTTPServer):
    """`answer(method, address, headers, body)` gives each reply."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.answer = f"http://127.0.0.1:{self.server_port}", answer
        self.complaints = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.complaints


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        try:
            reply = self.server.answer(self.command, self.path, self.headers, data)
        except Exception as error:
            self.server.complaints.append(f"{self.command} {self.path}: {error!r:.600}")
            raise
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **(reply.headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = _serve

    def log_message(self, *_):
        pass


class GitHub(Loopback):
    def __init__(self, bare):
        super().__init__(self._answer)
        self.bare = bare
        self.pulls, self.comments, self.runs, self.jobs = [], [], [], []
        self.logs = {}  # by job: the address that a request for it is sent on to
        self.requests = []  # such as "POST pulls"
        self.faults = {}  # by request: replies, or functions of the real work, to use up first
        self._ids, self._lock = count(1), threading.Lock()

    @property
    def env(self):
        return {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_TOKEN": TOKEN}

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith("GET")]

    def add_pull(self, head, base, source=REPOSITORY, **fields):
        number = next(self._ids)
        pull = {"number": number, "node_id": f"PR_{number}", "state": "open", "draft": False}
        pull["html_url"] = f"{self.url}/{REPOSITORY}/pull/{number}"
        pull |= {"head": {"ref": head, "repo": {"full_name": source}}, "base": {"ref": base}}
        self.pulls.append(pull | fields)
        return self.pulls[-1]

    def add_comment(self, thread, body, user=BOT, **place):
        number = next(self._ids)
        comment = {"id": number, "html_url": f"{self.url}/c/{number}", "body": body, "user": user}
        self.comments.append(comment | {"thread": thread, "place": place})
        return comment

    def _answer(self, method, address, headers, data):
        assert headers["X-GitHub-Api-Version"] == "2022-11-28"
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply(401, {"message": "Bad credentials"})
        url, body = urlsplit(address), json.loads(data) if data else None
        request = f"{method} {url.path.removeprefix(f'/repos/{REPOSITORY}/')}"
        with self._lock:
            self.requests.append(request)

            def work():
                return self._checked(request, url.path, dict(parse_qsl(url.query)), body)

            fault = self.faults[request].pop(0) if self.faults.get(request) else None
            return fault(work) if callable(fault) else fault or work()

    def _checked(self, request, path, query, body):
        if request == "POST /graphql":
            [pull] = [p for p in self.pulls if p["node_id"] == body["variables"]["id"]]
            pull["draft"] = "convertPullRequestToDraft" in body["query"]
            return Reply(200, {"data": {}})
        operation = openapi.FILE.exists() and openapi.Operation(request.split()[0], path)
        if operation:
            operation.check_request(query, body)
        reply = self._route(request, query, body)
        if isinstance(reply, list | tuple):
            reply = self._page(reply, path, query)
        if operation and reply.status not in (404, 410):  # which it leaves out for most requests
            reply.body = operation.full_reply(reply.status, reply.body)
        return reply

    def _route(self, request, query, body):
        if len((body or {}).get("body", "")) > 65_536:
            return invalid("Body is too long (maximum is 65536 characters)")
        routes = {
            r"GET /user": lambda: Reply(403, {"message": "Resource not accessible by integration"}),
            r"GET pulls": lambda: self._list_pulls(query),
            r"POST pulls": lambda: self._open_pull(**body),
            r"PATCH pulls/(\d+)": lambda n: Reply(200, _edit(self.pulls, "number", n, body)),
            r"GET (\w+/\w+)/comments": self._list_comments,
            r"POST (\w+/\w+)/comments": lambda thread: self._comment(thread, **body),
            r"PATCH (?:\w+/)?comments/(\d+)": lambda n: Reply(
                200, _shown(_edit(self.comments, "id", n, body))
            ),
            r"GET actions/runs": lambda: ("workflow_runs", self._list_runs(query)),
            r"GET actions/runs/(\d+)(?:/attempts/\d+)?": self._run,
            r"GET actions/runs/(\d+)(?:/attempts/\d+)?/jobs": self._list_jobs,
            r"GET actions/jobs/(\d+)/logs": self._log,
        }
        pattern = next(pattern for pattern in routes if re.fullmatch(pattern, request))
        return routes[pattern](*re.fullmatch(pattern, request).groups())

    def _page(self, listing, path, query):
        key, items = listing if isinstance(listing, tuple) else (None, listing)
        page = int(query.get("page", 1))
        size = 100 if key == "workflow_runs" else PAGE
        shown = items[(page - 1) * size : page * size]
        link = f'<{self.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        body = {"total_count": len(items), key: shown} if key else shown
        return Reply(200, body, {"Link": link} if page * size < len(items) else {})

    def _list_pulls(self, query):
        def matches(pull):
            head = f"{pull['head']['repo']['full_name'].split('/')[0]}:{pull['head']['ref']}"
            return (
                query.get("state", "open") in ("all", pull["state"])
                and query.get("base") in (None, pull["base"]["ref"])
                and (":" not in query.get("head", "") or query["head"] == head)
            )

        return [pull for pull in reversed(self.pulls) if matches(pull)]

    def _open_pull(self, head, base, **fields):
        branches = git(self.bare, "for-each-ref", "--format=%(refname:short)").split()
        for field, branch in {"head": head, "base": base}.items():
            if branch not in branches:
                return invalid({"resource": "PullRequest", "field": field, "code": "invalid"})
        if self._list_pulls({"head": f"acme:{head}", "base": base}):
            return invalid(f"A pull request already exists for acme:{head}.")
        if not git(self.bare, "rev-list", f"{base}..{head}"):
            return invalid(f"No commits between {base} and {head}")
        return Reply(201, self.add_pull(head, base, **fields))

    def _list_comments(self, thread):
        return [_shown(comment) for comment in self.comments if comment["thread"] == thread]

    def _comment(self, thread, body, **place):
        if thread.startswith("pulls/") and not self._is_in_diff(int(thread[6:]), place):
            return invalid("pull_request_review_thread.line must be part of the diff")
        return Reply(201, self.add_comment(thread, body, **place))

    def _is_in_diff(self, number, place):
        [pull] = [pull for pull in self.pulls if pull["number"] == number]
        span = f"{pull['base']['ref']}...{place['commit_id']}"
        diff = subprocess.check_output(["git", "diff", span, "--", place["path"]], cwd=self.bare)
        hunks = [(int(a), int(b or 1)) for a, b in re.findall(rb"\+(\d+),?(\d*) @@", diff)]
        first, last = place.get("start_line", place["line"]), place["line"]
        return any(start <= first and last < start + length for start, length in hunks)

    def _list_runs(self, query):
        wanted = {"head_branch": query.get("branch"), "head_sha": query.get("head_sha")}
        return [r for r in self.runs[::-1] if all(v in (None, r[k]) for k, v in wanted.items())]

    def _run(self, number):
        found = [run for run in self.runs if run["id"] == int(number)]
        return Reply(200, found[0]) if found else Reply(404, {"message": "Not Found"})

    def _list_jobs(self, number):
        jobs = [job for job in self.jobs if job["run_id"] == int(number)]
        return ("jobs", jobs) if self._run(number).status == 200 else self._run(number)

    def _log(self, job):
        if address := self.logs.get(int(job)):
            return Reply(302, headers={"Location": address})
        return Reply(410, {"message": "Gone"})


def _edit(items, key, number, fields):
    [item] = [item for item in items if item[key] == int(number)]
    item.update(fields)
    return item


def _shown(comment):
    return {key: value for key, value in comment.items() if key not in ("thread", "place")}
