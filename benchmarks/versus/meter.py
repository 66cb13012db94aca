"""Stands between a tool and the model's URL, and counts in the same way for both tools."""

import os
import threading
import time

import httpx2

from tests.support.model_server import Fault, ScriptedServer

SECONDS_A_CALL = 10
# Against the price of plain input, as the hosted mid-range models charge.
CACHED_PRICE, OUTPUT_PRICE = 0.1, 5


def post(url, request):
    headers = {"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"}
    target = f"{url.rstrip('/')}/chat/completions"
    return httpx2.post(target, json=request, headers=headers, timeout=1800)


class Meter(ScriptedServer):
    def __init__(self, url):
        super().__init__([self._forward])
        self._target = url
        self._counting = threading.Lock()
        self._earlier = []  # each request's messages and input tokens
        self._waits = []
        self.replies = []
        self.calls = self.sent = self.cached = self.written = 0

    def _forward(self, request):
        began, response = time.monotonic(), post(self._target, request)
        if response.is_success:
            with self._counting:
                self._count(request["messages"], response.json()["usage"])
                self.replies.append(response.text)
                self._waits.append((began, time.monotonic()))
        return Fault(response.status_code, body=response.text)

    def _count(self, messages, usage):
        """A cache can serve as much as the longest earlier request that this one continues."""
        continued = (sent for old, sent in self._earlier if messages[: len(old)] == old)
        self.cached += max(continued, default=0)
        self._earlier.append((messages, usage["prompt_tokens"]))
        self.calls += 1
        self.sent += usage["prompt_tokens"]
        self.written += usage["completion_tokens"]

    def figures(self, seconds):
        """Calls that overlap are waited for once."""
        waited, turns, until = 0, 0, 0
        for began, ended in sorted(self._waits):
            waited, turns = waited + max(ended - max(began, until), 0), turns + (began >= until)
            until = max(until, ended)
        fresh = self.sent - self.cached
        return {
            "calls": self.calls,
            "tokens": self.sent + self.written,
            "uncached": fresh + self.written,
            "cost": round(fresh + CACHED_PRICE * self.cached + OUTPUT_PRICE * self.written),
            "own_seconds": round(seconds - waited, 1),
            "seconds": round(seconds - waited + SECONDS_A_CALL * turns, 1),
        }
