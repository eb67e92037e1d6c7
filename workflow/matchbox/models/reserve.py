"""The most that a call can cost, by its request and by what the model's earlier bills show."""

from functools import lru_cache

from matchbox.config.model import token_limit
from matchbox.config.price import Price
from matchbox.core.files import canonical, plain
from matchbox.core.reply import Rate, Usage
from matchbox.core.request import Picture, Request
from matchbox.models.pricing import listed_usd, worst_usd
from matchbox.models.store.answers import Store
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.ledger import Bills, Shape

FRAMING_TOKENS = 64  # for each message
PICTURE_TOKENS = 2000
# Until a bill shows what a picture costs. The dearest known, gpt-4o-mini's, is 48,169.
UNKNOWN_PICTURE_TOKENS = 50_000
INPUT_MARGIN = 2  # over the most input that was billed for a request of the same shape


class Reserves:
    """One entry's reserves. What an endpoint billed under any settings, it may bill again."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._model = model = store.model
        self._asks_for_cache = "cache_control" in (params := canonical(model.parameters))
        self._asks_for_cache |= "prompt_cache_options" in params
        self._related: tuple[int, list[tuple[ModelFolder, Bills]]] = (0, [])

    def known_input(self, shape: Shape) -> int | None:
        """None until a request of this shape has been answered under the entry's settings."""
        seen = (self._store.ledger.bills[name].most_input.get(shape) for name in self._store.same)
        return max((tokens for tokens in seen if tokens is not None), default=None)

    def worst(
        self, request: Request, rate: Rate, shape: Shape, picture_tokens: int = PICTURE_TOKENS
    ) -> tuple[Usage, float | None]:
        """The usage and its cost, for an entry that has a token limit."""
        input_tokens = self._most_input(request, shape, picture_tokens)
        usage = Usage(input_tokens, self._most_output(), rate=rate)
        if not (price := self._model.price):
            return usage, None
        caches = self._asks_for_cache or any(message.cache for message in request.messages)
        usd = max(
            worst_usd(input_tokens, usage.output_tokens, each, rate, writes_cache=caches)
            for each in (price, *self._at_unasked_tiers(price))
        )
        reported = filter(None, (bills.dearest_reported for _, bills in self._of_this_model()))
        tokens = input_tokens + usage.output_tokens
        return usage, max([usd, *(_marked_up(usd, tokens, each, price) for each in reported)])

    def _most_input(self, request: Request, shape: Shape, picture_tokens: int) -> int:
        # No token is shorter than a byte.
        text = _text_bytes(request) + len((self._model.system or "").encode(errors="replace"))
        pictures, billed = len(request.pictures), self.known_input(shape) or 0
        if pictures and not billed:
            billed = max(bills.most_input.get(shape, 0) for _, bills in self._of_this_model())
        assumed = text + pictures * picture_tokens
        return max(assumed, text + billed * bool(pictures), INPUT_MARGIN * billed)

    def _most_output(self) -> int:
        """Some endpoints leave reasoning outside the limit."""
        past_a_limit = (
            bills.most_output
            for folder, bills in self._of_this_model()
            if bills.most_output > (token_limit(folder.asked["params"]) or float("inf"))
        )
        return max([self._model.token_limit or 0, *past_a_limit])

    def _at_unasked_tiers(self, price: Price) -> list[Price]:
        """An account can have a dearer tier as its default."""
        tiers = {
            tier
            for folder, bills in (self._of_this_model() if price.listed_as else ())
            for tier in bills.tiers - {str(folder.asked["params"].get("service_tier"))}
        }
        contexts = ((price.context or {}) | {"service_tier": tier} for tier in tiers)
        return [price.model_copy(update={"context": context}) for context in contexts]

    def _of_this_model(self) -> list[tuple[ModelFolder, Bills]]:
        """The folders of the entry's model id and endpoint, whatever their settings."""
        store = self._store
        if self._related[0] != len(store.folders):
            related = [
                (folder, store.ledger.bills[name])
                for name, folder in store.folders.items()
                if folder.asked["model"] == store.own.asked["model"]
                and store.sources.has_endpoint_of(folder)
            ]
            self._related = len(store.folders), related
        return self._related[1]


def _text_bytes(request: Request) -> int:
    texts = [canonical(plain(request.tools))] if request.tools else []
    for message in request.messages:
        texts += [message.text, *(call.name + call.arguments for call in message.tool_calls)]
        texts += map(canonical, message.native)
    framing = FRAMING_TOKENS * (len(request.messages) + len(request.tools))
    return framing + sum(len(text.encode(errors="replace")) for text in texts)


def _marked_up(usd: float, tokens: int, billed: Usage, price: Price) -> float:
    """A reserve of `usd`, raised as far as an endpoint's own figure has passed the price."""
    reported_usd = billed.reported_usd or 0
    if listed := listed_usd(billed, price):
        return usd * reported_usd / listed
    return tokens * reported_usd / max(billed.input_tokens + billed.output_tokens, 1)


@lru_cache(maxsize=4096)
def pixels(picture: Picture) -> int:
    from PIL import Image  # only a budget needs it

    try:
        with Image.open(picture.path) as image:
            return image.width * image.height
    except (OSError, ValueError, Image.DecompressionBombError):
        return 0
