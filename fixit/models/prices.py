"""What a call costs, by the price list that genai-prices ships."""

from contextlib import suppress
from typing import Any

from fixit.core.conversation import Usage
from fixit.models.endpoint import Endpoint


def cost(endpoint: Endpoint, usage: Usage, cache_write_tokens: int = 0) -> float | None:
    """Dollars, or None for a model with no known price."""
    if endpoint.provider.local:
        return None
    import genai_prices  # takes over half a second, with its data

    counts = genai_prices.Usage(
        input_tokens=max(usage.input_tokens, usage.cached_tokens + cache_write_tokens),
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=cache_write_tokens,
    )
    # A known host has its own prices. Any other is taken for a proxy in front of the vendor.
    sellers: list[dict[str, Any]] = [
        {"provider_api_url": endpoint.url},
        {"provider_id": endpoint.provider.name},
    ]
    for seller in sellers:
        with suppress(LookupError, ValueError):
            return float(genai_prices.calc_price(counts, endpoint.model, **seller).total_price)
    return None
