"""The WSGI application: its routes, and what becomes of each failure."""

import json
import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from http import HTTPStatus
from itertools import chain
from os import PathLike
from typing import Any

from ..agent import Settings
from ..models import DEFAULT_MODEL, ContextOverflow, DeadlinePassed, Model, ModelError, load_model
from ..prompting import Template, load_template
from .access import Access
from .calling import call_or_answer
from .chat_api import ChatApi
from .chatting import chat, has_chat_format
from .errors import ApiError, TooLong
from .fields import read_body
from .line import Line
from .replies import Completion, Json
from .request import ChatRequest
from .responses_api import STATELESS, ResponsesApi

MAX_BODY_BYTES = 2 * 1024 * 1024
PARALLEL, QUEUE = 8, 64

Environ = dict[str, Any]
Headers = list[tuple[str, str]]
StartResponse = Callable[[str, Headers], object]

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # or Python would print warnings itself

_APIS: dict[str, type[ChatApi | ResponsesApi]] = {"/v1/chat/completions": ChatApi, "/v1/responses": ResponsesApi}
_METHODS = {"/health": "GET", "/v1/models": "GET", "/v1/models/{id}": "GET", **dict.fromkeys(_APIS, "POST")}
_STREAM_HEADERS = [("Content-Type", "text/event-stream; charset=utf-8"), ("Cache-Control", "no-cache")]


class Gateway:
    """Serves one model at the address `host`. Other keywords are fields of the agent's `Settings`.

    `parallel` requests use the model at once, and `queue` more may wait. A client's own sampling settings and
    token cap replace ours.
    """

    def __init__(
        self,
        model: Model | str | Callable[[str], str | Iterable[str]] = DEFAULT_MODEL,
        *,
        template: str | PathLike[str] | Template | None = None,
        instructions: str = "",
        host: str = "127.0.0.1",
        api_key: str | None = None,
        allowed_hosts: Iterable[str] = (),
        parallel: int = PARALLEL,
        queue: int = QUEUE,
        **settings: Any,
    ) -> None:
        self.host, self.instructions = host, instructions
        self._access = Access(host, api_key, allowed_hosts)
        self.line = Line(parallel, queue)
        self.settings = Settings(**settings)
        if "max_steps" not in settings:  # Here, it counts the replies with bad arguments.
            self.settings = replace(self.settings, max_steps=self.settings.max_corrections + 1)
        self.template = None if template is None else load_template(template)
        self.model = load_model(model)
        self._entry = {
            "id": self.model.name,
            "object": "model",
            "created": int(time.time()),
            "owned_by": "react-engine",
        }
        self._framed: bool | None = None  # learnt at the first plain chat

    def __call__(self, environ: Environ, start_response: StartResponse) -> Iterator[bytes]:
        with closing(self._respond(environ, start_response)) as body:
            yield from (piece for piece in body if environ["REQUEST_METHOD"] != "HEAD")

    def _respond(self, environ: Environ, start_response: StartResponse) -> Generator[bytes, None, None]:
        try:
            path = self._path(environ)
            if path in _APIS:
                yield from self._generate(_APIS[path], environ, start_response)
            else:
                yield _json(start_response, 200, self._look_up(path))
        except Exception as error:
            failure = _explained(error)
            yield _json(start_response, failure.status, failure.to_dict(), failure.headers)

    def _path(self, environ: Environ) -> str:
        """The request's path, if it is a route that this client may take."""
        self._access.check_source(environ)
        path: str = environ.get("PATH_INFO", "").encode("latin-1").decode(errors="replace").rstrip("/")
        if path != "/health":
            self._access.check_key(environ)
        if path.startswith("/v1/responses/"):
            raise ApiError(404, "unknown_url", f"There is no route below /v1/responses: {STATELESS}.")
        route = "/v1/models/{id}" if path.startswith("/v1/models/") else path
        if route not in _METHODS:
            raise ApiError(404, "unknown_url", f"The routes are {', '.join(_METHODS)}. Does the base URL end in /v1?")
        if environ["REQUEST_METHOD"].replace("HEAD", "GET") != _METHODS[route]:
            raise ApiError(405, "method_not_allowed", f"{route} takes {_METHODS[route]}.")
        return path

    def _look_up(self, path: str) -> Json:
        if path == "/health":
            return {"status": "ok"}
        if path == "/v1/models":
            return {"object": "list", "data": [self._entry]}
        if path != f"/v1/models/{self.model.name}".rstrip("/"):
            raise ApiError(404, "model_not_found", f"The only model here is {self.model.name!r}.", "model")
        return self._entry

    def _generate(
        self, kind: type[ChatApi | ResponsesApi], environ: Environ, start_response: StartResponse
    ) -> Iterator[bytes]:
        size = int(environ.get("CONTENT_LENGTH") or 0)
        if size > MAX_BODY_BYTES:
            raise ApiError(413, "request_too_large", f"The body is larger than {MAX_BODY_BYTES} bytes.")
        api = kind(read_body(environ["wsgi.input"].read(size)), self.model.name)
        with closing(self._parts(api.request, environ.get("waitress.client_disconnected", lambda: False))) as parts:
            first = next(parts)  # Nothing is sent before this, so most failures can have a status of their own.
            if not api.request.stream:
                assert isinstance(first, Completion)
                yield _json(start_response, 200, api.whole(first))
                return
            start_response("200 OK", list(_STREAM_HEADERS))
            try:
                yield from api.events(chain([first], parts))
            except Exception as error:
                yield api.failure(_explained(error))

    def _parts(self, request: ChatRequest, client_gone: Callable[[], bool]) -> Generator[str | Completion, None, None]:
        """Any pieces of text that can be sent early, and then the completion, by when the model is free again."""
        instructions = f"{self.instructions}\n\n{request.conversation.instructions}".strip()
        request = replace(request, conversation=replace(request.conversation, instructions=instructions))
        model, settings = self.model, replace(self.settings, **request.settings)
        started = time.monotonic()
        with self.line.turn(client_gone):
            if request.tools or request.output:
                completion = yield from call_or_answer(model, request, self.template, settings, client_gone)
            else:
                if self._framed is None:
                    self._framed = has_chat_format(self.model)
                completion = yield from chat(model, request, settings, client_gone, framed=self._framed)
        log.info(
            "200 %s: %d tokens, %.1f s", completion.finish, completion.usage.total_tokens, time.monotonic() - started
        )
        yield completion


def _explained(error: Exception) -> ApiError:
    """Logs a failure, and gives what the client is told of it."""
    if isinstance(error, DeadlinePassed):
        error = ApiError(504, "timeout", "The model did not finish within the gateway's time limit.")
    elif isinstance(error, ContextOverflow):
        error = TooLong(error.context_size)
    elif isinstance(error, ModelError):
        error = ApiError(502, "model_failed", f"The model failed: {error}")
    if not isinstance(error, ApiError):
        log.error("500 internal_error", exc_info=error)
        return ApiError(500, "internal_error", "The gateway failed. Its log has the cause.")
    # The message may quote the client or the model, so it is logged as a literal.
    log.log(logging.WARNING if error.status >= 500 else logging.INFO, "%d %s: %r", error.status, error.code, str(error))
    return error


def _json(start_response: StartResponse, status: int, data: Json, headers: Iterable[tuple[str, str]] = ()) -> bytes:
    body = json.dumps(data).encode()
    content = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
    start_response(f"{status} {HTTPStatus(status).phrase}", [*content, *headers])
    return body
