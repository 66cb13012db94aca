"""A model behind an HTTP API. This is the one place that retries."""

import importlib
import threading
import time
from dataclasses import replace

import msgspec

from fixit.core.conversation import Reply, Request, Usage
from fixit.models import prices
from fixit.models.endpoint import Endpoint
from fixit.models.faults import Fault, Kind
from fixit.models.wire import Answer, Wire

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_SMALLEST_WINDOW = 2048
_LEAST_SHARE_READ = 0.6  # of our estimate, which is rough: a count below it means a cut prompt


class RemoteModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._loading = threading.Lock()
        self._wire: Wire | None = None
        self._unsupported: set[Kind] = set()  # parts of a request that this server has refused

    @property
    def name(self) -> str:
        return self._endpoint.name

    def preload(self) -> None:
        """Start importing the SDK and the prices, which takes seconds, while other work goes on."""
        threading.Thread(target=self._load, name="model-import", daemon=True).start()

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        self._load()
        return prices.cost(self._endpoint, Usage(input_tokens, output_tokens))

    def complete(self, request: Request, timeout: float = 1800) -> Reply:
        deadline = time.monotonic() + timeout
        try:
            answer = self._persist(_encodable(request), deadline)
            if self._endpoint.provider.local:
                _check_all_was_read(request, answer.reply.usage.input_tokens)
        except Fault as fault:
            raise fault.explain(self._endpoint) from None
        usage = _filled_in(request, answer.reply)
        cost = prices.cost(self._endpoint, usage, answer.cache_write_tokens)
        usage = msgspec.structs.replace(usage, cost_usd=cost)
        return msgspec.structs.replace(answer.reply, usage=usage)

    def _load(self) -> Wire:
        # Two threads that import pydantic's lazy modules at once can each see them half made.
        with self._loading:
            if self._wire is None:
                api = importlib.import_module(self._endpoint.provider.api)
                prices.cost(self._endpoint, Usage())
                self._wire = api.Client(self._endpoint)
            return self._wire

    def _persist(self, request: Request, deadline: float) -> Answer:
        import tenacity

        def fault(state: tenacity.RetryCallState) -> Fault:
            error = state.outcome and state.outcome.exception()
            assert isinstance(error, Fault)
            return error

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Fault),
            wait=lambda state: _pause(fault(state), state.attempt_number),
            stop=lambda state: (
                state.attempt_number >= fault(state).attempts
                or time.monotonic() + state.upcoming_sleep >= deadline
            ),
            reraise=True,
        )
        return retrying(self._attempt, request, deadline)

    def _attempt(self, request: Request, deadline: float) -> Answer:
        """Send the request, leaving out from now on any optional part that the server refuses."""
        optional = {Kind.NO_OUTPUT_CAP}
        if not any(isinstance(turn, Reply) and turn.calls for turn in request.turns):
            optional.add(Kind.NO_TOOLS)
        while True:
            if Kind.NO_TOOLS in self._unsupported:
                request = replace(request, tools=())
            capped = Kind.NO_OUTPUT_CAP not in self._unsupported
            try:
                return self._load().send(request, deadline, capped)
            except Fault as fault:
                if fault.kind not in optional - self._unsupported:
                    raise
                self._unsupported.add(fault.kind)


def _pause(fault: Fault, attempt: int) -> float:
    backoff = _FIRST_WAIT_SECONDS * 2.0 ** (attempt - 1)
    return min(backoff if fault.retry_after is None else fault.retry_after, _LONGEST_WAIT_SECONDS)


def _encodable(request: Request) -> Request:
    """File names and test output can hold lone surrogates, which no request can carry."""
    return request.with_prompts_through(lambda text: text.encode(errors="replace").decode())


def _check_all_was_read(request: Request, counted: int) -> None:
    """Ollama drops what does not fit, and answers as if nothing had happened."""
    sent = request.estimated_tokens
    fills_a_window = counted >= _SMALLEST_WINDOW and counted.bit_count() == 1 and counted < sent
    if fills_a_window or (sent > _SMALLEST_WINDOW and 0 < counted < sent * _LEAST_SHARE_READ):
        raise Fault(Kind.OVERFLOW, f"the server read {counted} of about {sent} tokens")


def _filled_in(request: Request, reply: Reply) -> Usage:
    """Budgets must hold with a server that counts nothing, so estimate what it left out."""
    usage = reply.usage
    return Usage(
        usage.input_tokens or request.estimated_tokens,
        usage.output_tokens or reply.estimated_tokens,
        usage.cached_tokens,
    )
