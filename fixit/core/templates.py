"""Jinja templates, rendered strictly: a missing variable raises, and leaves no hole."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2


@dataclass(frozen=True)
class Templates:
    """The files in one folder of a package."""

    package: str
    folder: str
    filters: Mapping[str, Callable[..., str]]

    def render(self, name: str, variables: Mapping[str, object]) -> str:
        return self._environment.get_template(f"{name}.jinja").render(variables)

    @cached_property
    def _environment(self) -> "jinja2.Environment":
        import jinja2

        loader = jinja2.PackageLoader(self.package, self.folder)
        environment = jinja2.Environment(
            loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        environment.filters |= self.filters
        return environment
