"""What a failed call means: whether to try again, and what to tell the user."""

import re
from collections.abc import Mapping
from enum import Enum, auto

import msgspec

from fixit.core.errors import ContextOverflow, ModelError
from fixit.core.redaction import Redactor
from fixit.models.endpoint import Endpoint


class Kind(Enum):
    BUSY = auto()
    UNREACHABLE = auto()
    GARBLED = auto()
    TIMED_OUT = auto()
    BAD_KEY = auto()
    NO_CREDIT = auto()
    NOT_FOUND = auto()
    OVERFLOW = auto()
    NO_TOOLS = auto()
    NO_OUTPUT_CAP = auto()
    REJECTED = auto()


_ATTEMPTS = {Kind.BUSY: 7, Kind.UNREACHABLE: 3, Kind.GARBLED: 3}
_LONGEST_DETAIL = 300

# These arrive under any status, 200 included, so the body decides. The first match wins.
_WORDINGS = [
    (Kind.NO_CREDIT, r"insufficient_quota|credit.balance|billing_error"),
    (Kind.NO_CREDIT, r"spend_limit_(exceeded|reached)"),
    (Kind.BAD_KEY, r"invalid_api_key|authentication_error"),
    (Kind.NOT_FOUND, r"model_not_found"),
    (Kind.OVERFLOW, r"request too large"),  # more than a whole minute's allowance of tokens
    (Kind.BUSY, r"overloaded|rate.limit"),
    (Kind.NO_OUTPUT_CAP, r"max_(completion_)?tokens\W* is (too large|not supported)"),
    (Kind.OVERFLOW, r"context.(length|size|window|limit)|prompt is too long"),
    (Kind.NO_TOOLS, r"support.{0,20}\btool|\btools?\b.{0,20}(support|require)"),
]
_STATUSES = {
    200: Kind.GARBLED,
    401: Kind.BAD_KEY,
    402: Kind.NO_CREDIT,
    403: Kind.BAD_KEY,
    404: Kind.NOT_FOUND,
    408: Kind.BUSY,
    409: Kind.BUSY,
    413: Kind.OVERFLOW,
    429: Kind.BUSY,
}
_EXPLANATIONS = {
    Kind.BUSY: ("{host} is busy or failing", "Try again later with `fixit resume`."),
    Kind.UNREACHABLE: ("The connection to {host} failed", "Check the network and --base-url."),
    Kind.GARBLED: ("{host} sent something other than a reply", "Check --base-url and any proxy."),
    Kind.TIMED_OUT: ("{name} did not reply in time", "Allow more time, or use a faster model."),
    Kind.BAD_KEY: ("{host} refused the key", "Check {key_variable}."),
    Kind.NO_CREDIT: ("The account at {host} is out of credit", "Add some, then `fixit resume`."),
    Kind.NOT_FOUND: ("{host} does not serve {name}", "Check --model and --base-url."),
    Kind.OVERFLOW: (
        "The prompt does not fit the context window of {name}",
        "Use a model with a larger one (for Ollama, raise OLLAMA_CONTEXT_LENGTH on the server).",
    ),
}
_REJECTION = ("{host} rejected the request", "Check that {name} is a chat model.")


class Fault(Exception):
    """One attempt that brought no reply."""

    def __init__(self, kind: Kind, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.retry_after = retry_after

    @property
    def attempts(self) -> int:
        """How many are worth making in all."""
        return _ATTEMPTS.get(self.kind, 1)

    def explain(self, endpoint: Endpoint) -> ModelError:
        cause, remedy = (
            text.format(
                host=endpoint.host, name=endpoint.name, key_variable=endpoint.provider.key_variable
            )
            for text in _EXPLANATIONS.get(self.kind, _REJECTION)
        )
        # Servers quote the key that they refuse. Hide it before cutting, or half of it survives.
        detail = self.detail.replace(endpoint.key, "[key]") if endpoint.key else self.detail
        detail = " ".join(Redactor()(detail).split())[:_LONGEST_DETAIL].rstrip(".")
        error = ContextOverflow if self.kind is Kind.OVERFLOW else ModelError
        return error(f"{cause} ({detail})." if detail else f"{cause}.", remedy)


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> Fault:
    text = body[:20_000].decode(errors="replace")
    if text.lstrip().startswith("<"):
        text = "a web page"  # a proxy's words say nothing about the model
    detail = f"HTTP {status}: {_message(text)}".removesuffix(": ")
    return Fault(_kind(status, text), detail, _retry_after(headers))


def _kind(status: int, text: str) -> Kind:
    for kind, wording in _WORDINGS:
        if re.search(wording, text, re.IGNORECASE):
            return kind
    if status >= 500 or (status == 200 and re.search(r"server_error|api_error", text)):
        return Kind.BUSY
    if status in _STATUSES:
        return _STATUSES[status]
    if re.search(r"\btool|function.call", text, re.IGNORECASE):
        return Kind.NO_TOOLS
    return Kind.NO_OUTPUT_CAP if "max_completion_tokens" in text else Kind.REJECTED


def _message(text: str) -> str:
    try:
        data = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text
    match data:
        case {"error": {"message": str(said)}} | {"error": str(said)} | {"message": str(said)}:
            return said
    return text


def _retry_after(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("retry-after", "")
    return float(seconds) if re.fullmatch(r"\d+(\.\d+)?", seconds) else None
