"""Renders the prompts, which are the files in `prompts/`."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2


def render(name: str, **variables: object) -> str:
    return _environment().get_template(f"{name}.jinja").render(variables).strip()


def clip(text: str, limit: int) -> str:
    """Keep both ends, since errors come last. Redact first: half a secret is not recognised."""
    if len(text) <= limit:
        return text
    return f"{text[: limit * 2 // 3]}[...]{text[-(limit // 3) :]}"


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["clip"] = clip
    return environment
