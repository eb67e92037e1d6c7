"""A model's price: typed, or looked up offline in the genai-prices package."""

from datetime import UTC, datetime, time
from typing import TYPE_CHECKING

from pydantic import Field

from matchbox.config.section import Section

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

_LISTED_AS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}


class Price(Section):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)
    batch_factor: float = Field(default=0.5, ge=0)
    source: str | None = None
    date: str | None = None


def listed_price(model: str, url: str, service_tier: object) -> Price | None:
    """Today's price at this endpoint, or at the model's maker if the endpoint is not listed."""
    import genai_prices  # its data takes half a second to load

    listing = genai_prices.data_snapshot.get_snapshot()
    try:
        provider = listing.find_provider(None, None, url)
    except LookupError:
        provider = None
    try:
        provider, entry = listing.find_provider_model(model, provider, None, None)
    except LookupError:
        return None

    today = datetime.now(UTC).date()
    # Flex is a rate that each answer remembers. Other tiers change the price itself.
    tier = {"service_tier": str(service_tier)} if service_tier not in (None, "flex") else {}
    # Where prices vary by the hour the dearest counts, so that a budget stays a ceiling.
    hours = (datetime.combine(today, time(hour), UTC) for hour in range(24))
    hour = max(hours, key=lambda hour: _rates(entry.get_prices(hour)).get("output", 0))
    rates = _rates(entry.get_prices(hour, tier))
    if "input" not in rates or not rates.get("output"):
        return None
    in_batch = _rates(entry.get_prices(hour, {"processing": "batch"}))["output"]
    # With no batch price listed, the standard one comes back.
    if in_batch < _rates(entry.get_prices(hour))["output"]:
        rates["batch_factor"] = round(in_batch / rates["output"], 6)
    source = f"genai-prices {genai_prices.__version__}: {entry.id} at {provider.name}"
    return Price.model_validate({**rates, "source": source, "date": today.isoformat()})


def _rates(prices: "ModelPrice") -> dict[str, float]:
    """A tiered price starts at its base, which holds up to some 100,000 tokens of input."""
    listed = {ours: getattr(prices, theirs) for ours, theirs in _LISTED_AS.items()}
    return {name: float(getattr(v, "base", v)) for name, v in listed.items() if v is not None}
