"""llama.cpp's server, on its native route."""

from collections.abc import Iterable, Iterator
from urllib.parse import urlencode

from .base import Chunk, Request
from .chat_template import ChatTemplate
from .endpoint import find_endpoint
from .framing import PLAIN, learn_format
from .options import ModelOptions
from .probabilities import read_tokens
from .remote import RemoteModel, Server
from .transport import Client, Json
from .until import Until

# Its samplers that `Sampling` doesn't have, turned off, so that a temperature means the same on each back end.
NEUTRAL_SAMPLERS = {"top_k": 0, "min_p": 0.0, "repeat_penalty": 1.0}


class LlamaCppModel(RemoteModel):
    def __init__(self, model: str, base_url: str | None, api_key: str | None, options: ModelOptions) -> None:
        endpoint = find_endpoint(base_url or "http://127.0.0.1:8080", api_key)
        client = Client(endpoint, options.timeout, "start it with `llama-server -m MODEL.gguf --port PORT`")
        super().__init__(f"llamacpp:{model}", client, options)
        self._model = model  # matters only to a server that routes between several
        self._root = endpoint.path.removesuffix("/completion").removesuffix("/v1")

    def _inspect(self, until: Until) -> Server:
        listed = list_models(self._client, f"{self._root}/v1", until)
        return inspect_llamacpp(self._client, self._root, self._model, listed, until)

    def _request(self, server: Server, request: Request, prompt: Json) -> tuple[str, Json]:
        return f"{self._root}/completion", {
            **prompt,
            **vars(request.sampling),
            **llamacpp_fields(server, request),
            "model": self._model or None,
            "n_predict": request.max_tokens,
            "stop": list(request.stop),
            "cache_prompt": True,
            "stream": True,
        }

    def _chunks(self, events: Iterable[Json]) -> Iterator[Chunk]:
        for event in events:
            cut = event.get("stop_type") == "limit" or event.get("stopped_limit") or event.get("truncated")
            yield Chunk(
                event.get("content") or "",
                prompt_tokens=event.get("tokens_evaluated"),
                completion_tokens=event.get("tokens_predicted", (event.get("timings") or {}).get("predicted_n")),
                finish=("length" if cut else "stop") if event.get("stop") else None,
                tokens=read_tokens(event.get("completion_probabilities")),
            )

    def _model_names(self, until: Until) -> list[str]:
        return list(list_models(self._client, f"{self._root}/v1", until))


def llamacpp_fields(server: Server, request: Request) -> Json:
    """Its own fields, which it takes on every route."""
    return {
        **NEUTRAL_SAMPLERS,
        "grammar": request.grammar,
        "n_probs": None if request.alternatives is None else max(1, request.alternatives),
        "preserved_tokens": None if server.chat else server.format.reply_tokens,
    }


def list_models(client: Client, base: str, until: Until) -> dict[str, Json]:
    """The entries of an OpenAI-style list of models, by name."""
    return {entry["id"]: entry for entry in client.ask(f"{base}/models", until).get("data") or []}


def inspect_llamacpp(client: Client, root: str, model: str, listed: dict[str, Json], until: Until) -> Server:
    def post(route: str, **body: object) -> Json:
        return client.ask(root + route, until, {"model": model, **body} if model else body)

    props = client.ask(f"{root}/props" + (f"?{urlencode({'model': model})}" if model else ""), until)
    chat_format = learn_format(lambda messages: post("/apply-template", messages=messages).get("prompt"))
    variables = {name: props.get(name) or "" for name in ("bos_token", "eos_token")}
    ends = [token for token in variables.values() if token]
    # For a base model the server makes up ChatML, whose tokens that model doesn't have.
    suspect = ends and chat_format.tokens[:1] == ["<|im_end|>"] and "<|im_end|>" not in ends
    if suspect and len(post("/tokenize", content="<|im_end|>").get("tokens", [])) > 2:
        chat_format = PLAIN
    source = props.get("chat_template_tool_use") or props.get("chat_template") or ""
    meta = (listed.get(model) or next(iter(listed.values()), {})).get("meta") or {}
    weights = {"path": props.get("model_path"), "bytes": meta.get("size"), "parameters": meta.get("n_params")}
    return Server(
        kind="llamacpp",
        weights=weights if any(weights.values()) else None,
        context_size=props.get("default_generation_settings", {}).get("n_ctx"),
        format=chat_format.knowing(ends).with_tools(ChatTemplate(source, variables)),
        grammar=True,
    )
