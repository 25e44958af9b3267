"""The options of `load_model`, checked."""

import math
from dataclasses import dataclass

from .framing import CHAT_FORMATS


@dataclass(frozen=True)
class ModelOptions:
    chat_format: str
    context_size: int | None
    grammar: bool | None
    reasoning_tokens: int
    retries: int
    backoff: float
    timeout: float
    total_timeout: float

    def __post_init__(self) -> None:
        if self.chat_format not in CHAT_FORMATS:
            raise ValueError(f"unknown chat format {self.chat_format!r}: choose from {', '.join(CHAT_FORMATS)}")
        if self.grammar not in (None, True, False):
            raise ValueError(f"grammar must be True, False or None, not {self.grammar!r}")
        if self.context_size is not None:
            _check_count("context_size", self.context_size, least=1)
        _check_count("reasoning_tokens", self.reasoning_tokens, least=0)
        _check_count("retries", self.retries, least=0)
        for name in ("backoff", "timeout", "total_timeout"):
            seconds = getattr(self, name)
            if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
                raise ValueError(f"{name} must be a number of seconds above 0, not {seconds!r}")

    def uses_grammar(self, by_default: bool) -> bool:
        return by_default if self.grammar is None else self.grammar


def _check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
