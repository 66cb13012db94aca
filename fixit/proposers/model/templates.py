"""Renders the prompts, which are the files in `prompts/`."""

import string
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

_WORD = string.ascii_letters + string.digits + "_-+/=."


def render(name: str, **variables: object) -> str:
    return _environment().get_template(f"{name}.jinja").render(variables).strip()


def clip(text: str, limit: int) -> str:
    """Keep both ends, since errors come last. Words stay whole, lest half a secret be left."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit * 2 // 3], text[-(limit // 3) :]
    return f"{head.rstrip(_WORD)}[...]{tail.lstrip(_WORD)}"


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
