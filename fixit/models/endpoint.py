"""Where a model lives, and what differs between the vendors."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Provider:
    name: str
    api: str  # the module that speaks its wire format, imported only when needed
    default_url: str
    url_variable: str
    key_variable: str
    default_model: str | None = None
    output_cap: str = "max_tokens"  # the parameter that limits a reply's length
    local: bool = False  # needs no key, has no price, and cuts a long prompt without saying so


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    url: str = field(repr=False)
    key: str | None = field(repr=False)

    @property
    def name(self) -> str:
        return f"{self.provider.name}:{self.model}"

    @property
    def host(self) -> str:
        """The part of the URL that is safe to show."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def credential(self) -> str:
        """Without one, the SDKs fail or go looking for the user's other credentials."""
        return self.key or "unused"
