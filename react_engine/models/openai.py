"""Any server with OpenAI's completions or chat route. llama.cpp and vLLM are known by name, and can do more."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .base import Chunk, ModelError, Request
from .chat_template import Messages
from .endpoint import find_endpoint
from .faults import Passing
from .framing import learn_format
from .llamacpp import inspect_llamacpp, list_models, llamacpp_fields
from .options import ModelOptions
from .probabilities import MOST_ALTERNATIVES, read_tokens
from .remote import RemoteModel, Server
from .transport import Client, Json
from .until import Until

_MOST_STOP_WORDS = 4


class OpenAIModel(RemoteModel):
    def __init__(
        self, model: str, base_url: str | None, api_key: str | None, options: ModelOptions, chat: bool
    ) -> None:
        if chat and options.chat_format != "auto":
            raise ValueError("on openai-chat: the server applies its own chat format; use openai: to choose one")
        endpoint = find_endpoint(base_url or "https://api.openai.com/v1", api_key)
        client = Client(endpoint, options.timeout, "start the server, check the network")
        super().__init__(f"{'openai-chat' if chat else 'openai'}:{model}", client, options)
        self._model = model
        self._chat = chat
        self._base = endpoint.path.removesuffix("/completions").removesuffix("/chat") or "/v1"

    def _inspect(self, until: Until) -> Server:
        listed = list_models(self._client, self._base, until)
        owners = {entry.get("owned_by") for entry in listed.values()}
        entry, root = listed.get(self._model, {}), self._base.removesuffix("/v1")
        if "llamacpp" in owners:
            server = inspect_llamacpp(self._client, root, self._model, listed, until)
        elif "vllm" in owners:
            chat_format = learn_format(lambda messages: self._render_on_vllm(root, messages, until))
            server = Server("vllm", entry.get("root"), entry.get("max_model_len"), chat_format, grammar=True)
        else:
            server = Server(context_size=entry.get("max_model_len") or entry.get("context_length"))
        return replace(server, chat=self._chat)

    def _render_on_vllm(self, root: str, messages: Messages, until: Until) -> str | None:
        body = {"model": self._model, "messages": messages, "add_generation_prompt": True}
        if not (tokens := self._client.ask(f"{root}/tokenize", until, body).get("tokens")):
            return None
        return self._client.ask(f"{root}/detokenize", until, {"model": self._model, "tokens": tokens}).get("prompt")

    def _request(self, server: Server, request: Request, prompt: Json) -> tuple[str, Json]:
        body: Json = {
            "model": self._model,
            **prompt,
            **vars(request.sampling),
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": request.max_tokens,
            "stop": list(request.stop[:_MOST_STOP_WORDS]),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if server.kind == "llamacpp":
            body |= {**llamacpp_fields(server, request), "timings_per_token": True}
        elif request.grammar:
            body["structured_outputs"] = {"grammar": request.grammar}
        if request.alternatives is not None and server.kind != "llamacpp":
            count = min(request.alternatives, MOST_ALTERNATIVES)
            body |= {"logprobs": True, "top_logprobs": count} if self._chat else {"logprobs": count}
        if server.kind == "vllm":
            body["stream_options"]["continuous_usage_stats"] = True
            body |= {"top_k": -1, "repetition_penalty": 1.0}
            if server.format.name == "template" and not self._chat:
                body["add_special_tokens"] = False  # the template wrote them
        return f"{self._base}{'/chat' if self._chat else ''}/completions", body

    def _chunks(self, events: Iterable[Json]) -> Iterator[Chunk]:
        """The finish waits for the end of the stream, since the usage comes after it."""
        reason = None
        counts = Chunk()
        for event in events:
            choice = (event.get("choices") or [{}])[0]
            message = choice.get("delta") or choice.get("message") or {}
            reason = choice.get("finish_reason") or reason or ("stop" if event.get("done") else None)
            if reason == "content_filter":
                raise ModelError(f"the content filter of {self._client.endpoint.origin} withheld the reply")
            if reason in ("error", "abort", "insufficient_system_resource"):
                raise Passing(f"{self._client.endpoint.origin} broke off the reply ({reason})")
            counts = _counts(event) or counts
            yield replace(
                counts,
                text=choice.get("text") or message.get("content") or "",
                reasoning=message.get("reasoning_content") or message.get("reasoning") or "",
                tokens=read_tokens(choice.get("logprobs")),
            )
        if reason:
            yield replace(counts, finish="length" if reason == "length" else "stop")

    def _model_names(self, until: Until) -> list[str]:
        return list(list_models(self._client, self._base, until))


def _counts(event: Json) -> Chunk | None:
    if usage := event.get("usage"):
        return Chunk(prompt_tokens=usage.get("prompt_tokens"), completion_tokens=usage.get("completion_tokens"))
    if timings := event.get("timings"):
        read = timings.get("prompt_n", 0) + timings.get("cache_n", 0)
        return Chunk(prompt_tokens=read, completion_tokens=timings.get("predicted_n"))
    return None
