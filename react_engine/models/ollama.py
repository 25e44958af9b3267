"""Ollama's native API, the only one that can set the context and refuse to cut a prompt."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .base import Chunk, ContextOverflow, Request
from .control_tokens import find_tokens
from .endpoint import find_endpoint
from .framing import NAMED, PLAIN, ChatFormat
from .llamacpp import NEUTRAL_SAMPLERS
from .options import ModelOptions
from .probabilities import MOST_ALTERNATIVES, read_tokens
from .reasoning import CLOSING
from .remote import RemoteModel, Server
from .tool_calls import ToolCalls
from .transport import Client, Json
from .until import Until

_USUAL_CONTEXT = 8192  # a model's whole context can take more memory than its weights
_MOST_REPEATS = 30  # after so many equal tokens, Ollama ends a reply without a word


class OllamaModel(RemoteModel):
    def __init__(self, model: str, base_url: str | None, api_key: str | None, options: ModelOptions) -> None:
        if options.grammar:
            raise ValueError("Ollama takes no grammar: serve the model with llama.cpp for that")
        endpoint = find_endpoint(base_url or _default_address(), api_key)
        super().__init__(f"ollama:{model}", Client(endpoint, options.timeout, "start `ollama serve`"), options)
        self._model = model
        self._api = f"{endpoint.path.removesuffix('/v1').removesuffix('/api')}/api"

    def _inspect(self, until: Until) -> Server:
        shown = self._client.ask(f"{self._api}/show", until, {"model": self._model})
        digests = {name.lower(): digest for name, digest in self._digests(until).items()}
        facts = shown.get("model_info") or {}
        trained = facts.get(f"{facts.get('general.architecture')}.context_length")
        in_modelfile = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters") or "", re.MULTILINE)
        wanted = self._options.context_size or (int(in_modelfile[1]) if in_modelfile else _USUAL_CONTEXT)
        reasons = "thinking" in (shown.get("capabilities") or ())
        built_in = re.search(r"^RENDERER ", shown.get("modelfile") or "", re.MULTILINE)
        known = None if reasons or built_in else _recognise(shown.get("template") or "")
        return Server(
            kind="ollama",
            weights=digests.get(self._model.lower()) or digests.get(f"{self._model.lower()}:latest"),
            context_size=min(wanted, trained or wanted),
            format=known or PLAIN.knowing(find_tokens(shown.get("template") or "")),
            chat=known is None,
            hides_template=not reasons and any(opening in (shown.get("template") or "") for opening in CLOSING),
            reasons=reasons and self._options.thinks is not False,
        )

    def _request(self, server: Server, request: Request, prompt: Json) -> tuple[str, Json]:
        options = {
            **{name: value for name, value in vars(request.sampling).items() if value is not None},
            **NEUTRAL_SAMPLERS,
            "num_ctx": server.context_size,
            "num_predict": request.max_tokens,
            "stop": list(request.stop),
        }
        body = {"model": self._model, **prompt, "options": options, "truncate": False, "shift": False, "stream": True}
        # Ollama refuses to turn thinking on for a model that has none.
        think = self._options.reasoning_effort or self._options.think
        body |= {"format": request.schema, "think": think if server.reasons or think is False else None}
        if request.alternatives is not None:
            body |= {"logprobs": True, "top_logprobs": min(request.alternatives, MOST_ALTERNATIVES)}
        return (f"{self._api}/chat", body) if server.chat else (f"{self._api}/generate", {**body, "raw": True})

    def _chunks(self, events: Iterable[Json]) -> Iterator[Chunk]:
        previous, repeats, calls = "", 0, ToolCalls()
        for event in events:
            message = event.get("message") or {}
            calls.add(message)
            text = event.get("response") or message.get("content") or ""
            reasoning = event.get("thinking") or message.get("thinking") or ""
            chunk = Chunk(text, reasoning, tokens=read_tokens(event.get("logprobs")))
            if event.get("done"):
                self._check_not_cut(read := event.get("prompt_eval_count"))
                chunk = replace(chunk, prompt_tokens=read, completion_tokens=event.get("eval_count"))
                cut = event.get("done_reason") == "length"
                yield replace(chunk, text=text + calls.text(cut=cut), finish="length" if cut else "stop")
                return
            token = (text + reasoning).strip()
            previous, repeats = token, repeats + 1 if token == previous else 1
            yield chunk
        if repeats >= _MOST_REPEATS:
            yield Chunk(finish="length")

    def _check_not_cut(self, read: int | None) -> None:
        """Versions from before `truncate` cut a long prompt to the context's size."""
        size = self._server.context_size if self._server else None
        if read and size and read >= size:
            raise ContextOverflow(f"Ollama cut the prompt to its context of {size} tokens", None, size)

    def _digests(self, until: Until) -> dict[str, str | None]:
        models = self._client.ask(f"{self._api}/tags", until).get("models") or []
        return {model["name"]: model.get("digest") for model in models}

    def _model_names(self, until: Until) -> list[str]:
        return list(self._digests(until))

    def _how_to_get(self) -> str:
        return f". Get it with `ollama pull {self._model}`"


def _default_address() -> str:
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    return host if "://" in host or re.search(r":\d+$", host) else f"{host}:11434"


def _recognise(template: str) -> ChatFormat | None:
    """The format that a Go template writes, by its control tokens. None leaves the framing to Ollama."""
    if re.fullmatch(r"\s*({{-?\s*\.Prompt\s*-?}})?\s*", template):
        return PLAIN
    used = set(re.findall(r"<\|\w+\|>", template))
    for known in NAMED.values():
        if known.tokens and all(token in template for token in known.tokens) and used <= set(known.tokens):
            return known
    return None
