"""Renders the prompts, which are the files in `prompts/`."""

from fixit.core.templates import Templates


def render(name: str, **variables: object) -> str:
    return _PROMPTS.render(name, variables).strip()


def clip(text: str, limit: int) -> str:
    """Keep both ends, since errors come last. Redact first: half a secret is not recognised."""
    if len(text) <= limit:
        return text
    return f"{text[: limit * 2 // 3]}[...]{text[-(limit // 3) :]}"


_PROMPTS = Templates(__package__, "prompts", {"clip": clip})
