"""Money, calls and tokens, counted together."""

from decimal import Decimal
from typing import Self

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.settings import ModelLimits

MILLION = Decimal(1_000_000)


class Spend(Frozen):
    usd: Decimal = Decimal(0)
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @classmethod
    def priced(cls, model: ModelLimits, input_tokens: int, output_tokens: int, calls: int = 1) -> Self:
        usd = (input_tokens * model.input_price + output_tokens * model.output_price) / MILLION
        return cls(usd=usd, calls=calls, input_tokens=input_tokens, output_tokens=output_tokens)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            usd=self.usd + other.usd,
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )

    def within(self, limit: "Spend") -> bool:
        return self.usd <= limit.usd and self.calls <= limit.calls and self.tokens <= limit.tokens


class Ceiling(Frozen):
    """A realistic estimate, with every reply at its cap, plus a declared reserve."""

    input: Spend = Spend()
    output: Spend = Spend()
    reserve: Spend = Spend()

    @property
    def estimate(self) -> Spend:
        return self.input + self.output

    @property
    def limit(self) -> Spend:
        return self.estimate + self.reserve
