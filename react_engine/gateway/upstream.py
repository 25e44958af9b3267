"""The model, as one request uses it."""

import sys
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace

from ..models import Abilities, Chunk, ContextOverflow, Model, Request, Retry
from ..prompting import Prompt, estimate_tokens
from .errors import ClientGone, TooLong

# Our estimate of a prompt's tokens leans high. At this share of it, it leans low, so what we refuse can't have fitted.
_SURE_SHARE = 2 / 3


class Upstream(Model):
    """Stops when the client has gone, and refuses a prompt that is too long where an agent would shorten it."""

    def __init__(self, model: Model, client_gone: Callable[[], bool]) -> None:
        self.name = model.name
        self._model, self._client_gone = model, client_gone

    def prepare(self, deadline: float | None = None) -> Generator[Retry, None, None]:
        return self._model.prepare(deadline)

    def framed(self, prompt: Prompt) -> str:
        return self._model.framed(prompt)

    def abilities(self) -> Abilities:
        # The conversation is the client's, who would never learn of a cut. So the agent is given no reason for one.
        return replace(self._model.abilities(), context_size=sys.maxsize)

    def stream(self, request: Request) -> Generator[Chunk | Retry, None, None]:
        context_size = self._model.abilities().context_size
        estimate = estimate_tokens(request.prompt.text())
        if estimate * _SURE_SHARE >= context_size:
            raise TooLong(context_size)
        room = max(context_size - estimate, context_size // 8, 1)
        self._check_client()
        try:
            with closing(self._model.stream(replace(request, max_tokens=min(request.max_tokens, room)))) as chunks:
                for chunk in chunks:
                    self._check_client()
                    yield chunk
        except ContextOverflow as error:
            raise TooLong(error.context_size or context_size) from None

    def _check_client(self) -> None:
        if self._client_gone():
            raise ClientGone
