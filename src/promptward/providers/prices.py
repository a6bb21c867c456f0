"""What a call costs: by the user's own prices, else by the genai-prices table."""

from collections.abc import Mapping
from datetime import UTC, datetime

from msgspec import structs

from promptward.core.call import Call, Usage
from promptward.core.model import Model
from promptward.core.money import SIGNS, Currency, Money, Price
from promptward.core.sentence import sentence
from promptward.transport.http import is_loopback

# Off-peak discounts are left out, so that the hour of a run does not look like a change in cost.
_PEAK_HOUR = 8


class Prices:
    """Costs in one currency: the one asked for, else that of the user's prices, else dollars."""

    def __init__(
        self,
        own: Mapping[str, Price],
        yuan_per_dollar: float | None = None,
        currency: Currency | None = None,
    ) -> None:
        self._own = {name.casefold(): price.rates() for name, price in own.items()}
        named = (name for _, name in self._own.values() if name)
        self.currency: Currency = currency or next(named, "USD")
        self._yuan_per_dollar = yuan_per_dollar
        self._day = datetime.now(UTC).replace(hour=_PEAK_HOUR)

    def priced(self, call: Call, model: Model) -> Call:
        cost = call.reply.usage and self.cost(model, call.reply.usage)
        return structs.replace(call, cost=cost) if cost else call

    def cost(self, model: Model, usage: Usage) -> Money | None:
        cost = self._as_listed(model, usage)
        if cost is None or cost.currency == self.currency:
            return cost
        if not (rate := self._yuan_per_dollar):
            return None
        amount = cost.amount * rate if self.currency == "CNY" else cost.amount / rate
        return Money(round(amount, 12), self.currency)

    def lacking(self, model: Model) -> str:
        """Why this model's calls have no cost, and what to add. Empty if they have one."""
        if self.cost(model, Usage()):
            return ""
        if listed := self._as_listed(model, Usage()):
            return sentence(
                '"{name}" is priced in {priced}, and this run counts in {counted}. Set '
                '"yuan_per_dollar" in promptward.yaml.',
                name=model.name,
                priced=SIGNS[listed.currency],
                counted=SIGNS[self.currency],
            )
        return sentence(
            'no price is known for "{name}". Give its price for a million tokens in '
            'promptward.yaml, like prices: {{"{name}": {{input: ¥0.8, output: ¥2}}}}',
            name=model.name,
        )

    def _as_listed(self, model: Model, usage: Usage) -> Money | None:
        cached = min(usage.cached, usage.input)
        if own := self._own.get((model.name or "").casefold()):
            (fresh, output, reused), currency = own
            amount = (usage.input - cached) * fresh + usage.output * output + cached * reused
            return Money(round(amount / 1e6, 12), currency or self.currency)
        # The table is slow to import, and lists no local server.
        if not model.name or not model.base_url or is_loopback(model.base_url):
            return None
        import genai_prices

        try:
            found = genai_prices.calc_price(
                genai_prices.Usage(
                    input_tokens=usage.input, output_tokens=usage.output, cache_read_tokens=cached
                ),
                model.name,
                provider_api_url=model.base_url,
                genai_request_timestamp=self._day,
            )
        except (LookupError, ValueError):
            return None
        return Money(round(float(found.total_price), 12), "USD")
