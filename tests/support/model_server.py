"""A scripted model on loopback, which speaks both the OpenAI and the Anthropic wire format.

with ScriptedServer([Fault(429), call("read", path="calc.py"), "the edit"]) as server:
    run("--model", "openai:scripted", "--base-url", server.url)
assert len(server.requests) == 3
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Message:
    """A reply with more to it than text."""

    text: str = ""
    calls: tuple = ()  # (name, arguments): a dict, or a string to send as it is
    finish: str | None = None  # in the vendor's own word, such as "length" or "max_tokens"
    input_tokens: int | None = None  # by default, a quarter of the request's characters


@dataclass(frozen=True)
class Fault:
    """Any HTTP response. The body is text, JSON data, or an iterator of bytes sent as they come."""

    status: int
    headers: dict = field(default_factory=dict)
    body: object = ""


def call(name, /, **arguments):
    """A reply that is one tool call."""
    return Message(calls=((name, arguments),))


def block(path, search, replace):
    """An edit as a model would write it."""
    parts = [path, "<<<<<<< SEARCH", search, "=======", replace, ">>>>>>> REPLACE"]
    return "".join(part.removesuffix("\n") + "\n" for part in parts if part)


class ScriptedServer(ThreadingHTTPServer):
    """Gives its replies in order, and then repeats the last.

    A reply is a string, a Message, a Fault, or a function from the request's body to one of those.
    """

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.headers = []  # of each request
        self._replies = list(replies)
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may be killed at any time
            super().handle_error(request, client_address)

    def answer(self, path, headers, request):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            number = len(self.requests)
        reply = self._replies[min(number, len(self._replies)) - 1]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Fault):
            return reply
        message = Message(reply) if isinstance(reply, str) else reply
        sent = message.input_tokens or len(json.dumps(request)) // 4
        written = len(message.text) // 4 + 10 * len(message.calls)
        body = _FORMATS[path](message, f"call_{number}", sent, written)
        return Fault(200, body=body | {"id": f"reply_{number}", "model": request["model"]})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("Content-Length") or 0)
        data = self.rfile.read(length)
        if not data or len(data) < length:
            return
        if self.path in _FORMATS:
            self._send(self.server.answer(self.path, self.headers, json.loads(data)))
        else:
            self.send_error(404)

    def _send(self, response):
        body, headers = response.body, {"Content-Type": "application/json"}
        if isinstance(body, dict | list):
            body = json.dumps(body)
        if isinstance(body, str):
            headers["Content-Length"] = len(body.encode())
            body = [body.encode()]
        self.send_response(response.status)
        for name, value in (headers | {k.title(): v for k, v in response.headers.items()}).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def _openai(message, call_id, sent, written):
    calls = [
        {
            "id": f"{call_id}_{index}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for index, (name, a) in enumerate(message.calls)
    ]
    said = {"role": "assistant", "content": message.text or None}
    choice = {
        "index": 0,
        "message": said | ({"tool_calls": calls} if calls else {}),
        "finish_reason": message.finish or ("tool_calls" if calls else "stop"),
    }
    usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
    return {"object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}


def _anthropic(message, call_id, sent, written):
    text = [{"type": "text", "text": message.text}] if message.text else []
    calls = [
        {"type": "tool_use", "id": f"{call_id}_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(message.calls)
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": text + calls,
        "stop_reason": message.finish or ("tool_use" if calls else "end_turn"),
        "usage": {"input_tokens": sent, "output_tokens": written},
    }


_FORMATS = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic}
