"""From what the user wrote, and the variables that are set, to a model."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from fixit.core.errors import ModelError, UsageError
from fixit.models.endpoint import Endpoint, Provider
from fixit.models.remote import RemoteModel

ANTHROPIC = Provider(
    name="anthropic",
    api="fixit.models.anthropic_api",
    default_url="https://api.anthropic.com",
    url_variable="ANTHROPIC_BASE_URL",
    key_variable="ANTHROPIC_API_KEY",
    default_model="claude-sonnet-5-6",
)
OPENAI = Provider(
    name="openai",
    api="fixit.models.openai_api",
    default_url="https://api.openai.com/v1",
    url_variable="OPENAI_BASE_URL",
    key_variable="OPENAI_API_KEY",
    default_model="gpt-6.2-sol",
    output_cap="max_completion_tokens",
)
OLLAMA = Provider(
    name="ollama",
    api="fixit.models.openai_api",
    default_url="http://localhost:11434/v1",
    url_variable="OLLAMA_HOST",
    key_variable="OLLAMA_API_KEY",
    local=True,
)
PROVIDERS = {provider.name: provider for provider in (ANTHROPIC, OPENAI, OLLAMA)}

_SPEC_HELP = "Write --model as anthropic:NAME, openai:NAME, ollama:NAME or none."


def resolve(spec: str | None, base_url: str | None, environ: Mapping[str, str]) -> str | None:
    """The full specs of the models to use, with commas between, or None to work without one."""
    spec = (spec or "").strip() or _detect(environ)
    if not spec and base_url:
        raise UsageError("--base-url was given without a model.", _SPEC_HELP)
    if not spec or spec.lower() == "none":
        return None
    for rung, url in _rungs(spec, base_url):
        _address(_parse(rung)[0], url, environ)  # a bad URL should fail before any test runs
    return ",".join(f"{provider.name}:{name}" for provider, name in map(_parse, spec.split(",")))


def connect_all(spec: str, base_url: str | None, environ: Mapping[str, str]) -> list[RemoteModel]:
    return [connect(rung, url, environ) for rung, url in _rungs(spec, base_url)]


def connect(spec: str, base_url: str | None, environ: Mapping[str, str]) -> RemoteModel:
    """A model that is ready to call. Nothing is imported or sent until then."""
    provider, model = _parse(spec)
    url = _address(provider, base_url, environ)
    key = _value(environ, provider.key_variable)
    if not key and url == provider.default_url and not provider.local:
        remedy = "Set it, or choose another model with --model."
        raise ModelError(f"{spec} needs a key, and {provider.key_variable} is not set.", remedy)
    if key and not re.fullmatch(r"[!-~]+", key):
        cause = f"{provider.key_variable} holds a space or a character that no key has."
        raise ModelError(cause, "Copy the key again.")
    return RemoteModel(Endpoint(provider, model, url, key))


def _rungs(spec: str, base_url: str | None) -> list[tuple[str, str | None]]:
    """The URL is the first provider's, so that no other provider's key is sent there."""
    rungs = spec.split(",")
    return [(r, base_url if _parse(r)[0] is _parse(rungs[0])[0] else None) for r in rungs]


def _value(environ: Mapping[str, str], variable: str) -> str | None:
    # CI expands a secret that it withholds to the empty string.
    return environ.get(variable, "").strip() or None


def _detect(environ: Mapping[str, str]) -> str | None:
    usable = (p for p in PROVIDERS.values() if p.default_model and _value(environ, p.key_variable))
    return next((provider.name for provider in usable), None)


def _parse(spec: str) -> tuple[Provider, str]:
    name, colon, model = spec.partition(":")
    provider = PROVIDERS.get(name.strip().lower())
    if provider is None:
        raise UsageError(f"The model {spec!r} names no known provider.", _SPEC_HELP)
    chosen = model.strip() if colon else provider.default_model
    if not chosen:
        raise UsageError(f"The model {spec!r} has no name.", _SPEC_HELP)
    return provider, chosen


def _address(provider: Provider, base_url: str | None, environ: Mapping[str, str]) -> str:
    """The base URL as the provider's SDK wants it: Anthropic's adds /v1, and OpenAI's does not."""
    given = (base_url or "").strip()
    url = given or _value(environ, provider.url_variable) or provider.default_url
    if provider is OLLAMA and "://" not in url:  # as Ollama itself reads OLLAMA_HOST
        url = f"http://{url}" if re.search(r":\d+/?$", url) else f"http://{url}:11434"
    if not _is_web_address(url):
        cause = f"{'--base-url' if given else provider.url_variable} is not an HTTP address."
        raise UsageError(cause, "Write it like http://localhost:8000/v1.")
    url = url.rstrip("/").removesuffix("/chat/completions").removesuffix("/messages")
    if provider is ANTHROPIC:
        return url.removesuffix("/v1")
    return url if urlsplit(url).path else f"{url}/v1"


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        complete = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(complete) and url.isprintable() and " " not in url
