"""One HTTP exchange through either SDK. Neither validates a reply, so msgspec does."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Protocol, TypeVar

import httpx2
import msgspec

from fixit.models.faults import Fault, Kind, from_response

_CONNECT_SECONDS = 5
_LARGEST_BODY = 16 << 20

Body = TypeVar("Body")


class Response(Protocol):
    def iter_bytes(self) -> Iterator[bytes]: ...


def exchange(
    sdk: ModuleType,
    post: Callable[..., AbstractContextManager[Response]],
    shape: type[Body],
    deadline: float,
) -> Body:
    """The decoded body, or else a Fault."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise Fault(Kind.TIMED_OUT)
    try:
        timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        with post(timeout=timeout) as response:
            body = _read(response, deadline)
    except sdk.APIStatusError as error:
        answer = error.response
        raise from_response(answer.status_code, answer.headers, answer.content) from None
    except (sdk.APIConnectionError, httpx2.RequestError) as error:
        if time.monotonic() >= deadline:
            raise Fault(Kind.TIMED_OUT) from None
        raise Fault(Kind.UNREACHABLE, str(error.__cause__ or error)) from None
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise from_response(200, {}, body) from None


def _read(response: Response, deadline: float) -> bytes:
    """The timeout bounds each read alone, and gateways send blanks to keep a call alive."""
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if time.monotonic() > deadline:
            raise Fault(Kind.TIMED_OUT)
        if len(body) > _LARGEST_BODY:
            raise Fault(Kind.GARBLED, f"more than {_LARGEST_BODY >> 20} MB")
    return bytes(body)
