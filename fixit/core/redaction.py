"""Keeps secrets out of prompts, journals, reports and output."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import TypeVar

import msgspec

T = TypeVar("T")

PLACEHOLDER = re.compile(r"REDACTED_[0-9a-f]{8}")

_SECRET_NAME = re.compile(
    r"(TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|APIKEY|(^|_)(KEY|PAT|PASS))($|_)", re.I
)
_PLAIN_WORD, _PATH = re.compile(r"[a-z_]{,15}"), re.compile(r"/[\w./-]*")
_SHORTEST_SECRET, _SHORTEST_END = 8, 12
# Each pattern starts with a literal, which lets `re` skip through long text quickly.
_SHAPES = [
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",
    r"sk-(?<![\w-]sk-)(?=[\w-]{0,80}\d)[\w-]{24,}",
    r"[sr]k_live_[A-Za-z0-9]{16,}",
    r"A(?<![A-Za-z0-9]A)[KS]IA[A-Z0-9]{16}\b",
    r"AIza[\w-]{35}",
    r"xox[abeprs]-[A-Za-z0-9-]{16,}",
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[\w-]{40,}",
    r"hf_[A-Za-z0-9]{34,}",
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}",
    r"://[^\s:/@'\"]{0,100}:(?P<secret>(?!REDACTED_)[^\s/@'\"{}$%<*]{8,200})@",
    r"earer (?P<secret>(?!REDACTED_)(?=[\w.~+/-]{0,80}\d)[\w.~+/-]{24,}=*)",
    r"(?:SECRET_ACCESS_KEY|secret_access_key)['\"]?\s*[=:]\s*['\"]?(?P<secret>[A-Za-z0-9/+]{40})",
]
_LONGEST_KEY = 16000
_PRIVATE_KEY = re.compile(
    rf"-----BEGIN [A-Z ]*PRIVATE KEY-----(.{{40,{_LONGEST_KEY}}}?)(?:-----END |\Z)", re.DOTALL
)
_KEY_END = re.compile(r"-----END [A-Z ]*PRIVATE KEY")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_KEY_LINE = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/=]{31,}")  # a leading + may be a diff's
_TOKENS = [re.compile(shape) for shape in _SHAPES]


def _find_secrets(text: str) -> Iterator[str]:
    """Strings shaped like credentials. None spans lines, so redaction keeps line numbers."""
    for pattern in _TOKENS:
        for match in pattern.finditer(text):
            yield match["secret"] if pattern.groupindex else match[0]
    for match in _PRIVATE_KEY.finditer(text):
        yield from _KEY_LINE.findall(match[1])
    for end in _KEY_END.finditer(text):  # a long text may have lost the key's start
        above = text[max(end.start() - _LONGEST_KEY, 0) : end.start()].split()
        lines = takewhile(_BASE64.fullmatch, reversed(above))
        yield from (key for line in lines if len(key := line.lstrip("+")) >= _SHORTEST_END)


def secret_values(variables: Mapping[str, str]) -> frozenset[str]:
    """The values of variables whose names mark them as credentials."""
    return frozenset(
        line
        for name, value in variables.items()
        if _SECRET_NAME.search(name)
        for line in value.splitlines()
        # A path or a plain word, such as the password `postgres`, would blank out ordinary code.
        if len(line) >= _SHORTEST_SECRET
        and not (_PLAIN_WORD.fullmatch(line) or _PATH.fullmatch(line))
    )


class Redactor:
    """Replaces each secret with a placeholder that is the same in every text and process."""

    def __init__(self, known: frozenset[str] = frozenset()) -> None:
        self._known = known

    def secrets_in(self, text: str) -> dict[str, str]:
        """Each secret in the text by its placeholder, longest first."""
        found = {*_find_secrets(text), *(part for s in self._known for part in _parts_in(text, s))}
        return {_placeholder(s): s for s in sorted(found, key=lambda s: (-len(s), s))}

    def __call__(self, text: str) -> str:
        return _replace(text, self.secrets_in(text))

    def within(self, value: T) -> T:
        """A copy of a struct with every string in it redacted."""
        plain = msgspec.to_builtins(value)
        secrets = self.secrets_in("\n".join(_strings(plain)))
        return msgspec.convert(_scrubbed(plain, secrets), type(value)) if secrets else value

    def restore(self, text: str, original: str) -> str:
        """Undo redaction in an edited copy of `original`. Other placeholders stay as they are."""
        secrets = self.secrets_in(original)
        return PLACEHOLDER.sub(lambda match: secrets.get(match[0], match[0]), text)


def as_written(secret: str, text: str) -> str:
    """A plain word, as in `user:password@host`, is a secret there, and ordinary code elsewhere."""
    in_url = f":{secret}@"
    return in_url if _PLAIN_WORD.fullmatch(secret) and in_url in text else secret


def _parts_in(text: str, secret: str) -> Iterator[str]:
    """The secret, and any end of it that is left where a runner cut a long value short."""
    if secret in text:
        yield secret
    if len(secret) > 2 * _SHORTEST_END:
        yield from _starts_in(text, secret)
        if secret[-_SHORTEST_END:] in text:
            yield from (end[::-1] for end in _starts_in(text[::-1], secret[::-1]))


def _starts_in(text: str, secret: str) -> Iterator[str]:
    for match in re.finditer(re.escape(secret[:_SHORTEST_END]), text):
        pairs = zip(secret, text[match.start() : match.start() + len(secret)], strict=False)
        yield "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def swaps(secrets: Mapping[str, str], text: str) -> list[tuple[str, str]]:
    """What to replace in this text, and with what."""
    found = ((as_written(s, text), s, placeholder) for placeholder, s in secrets.items())
    return [(written, written.replace(secret, hidden)) for written, secret, hidden in found]


def _replace(text: str, secrets: Mapping[str, str]) -> str:
    for old, new in swaps(secrets, text):
        text = text.replace(old, new)
    return text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _strings(item)


def _scrubbed(value: object, secrets: Mapping[str, str]) -> object:
    if isinstance(value, dict):
        return {_scrubbed(key, secrets): _scrubbed(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_scrubbed(item, secrets) for item in value]
    return _replace(value, secrets) if isinstance(value, str) else value


def _placeholder(secret: str) -> str:
    digest = hashlib.sha256(secret.encode(errors="replace")).hexdigest()
    return f"REDACTED_{digest[:8]}"
