"""Runs a gateway on waitress."""

import os
import socket
import threading
from typing import Any

from .app import MAX_BODY_BYTES, Gateway

DEFAULT_PORT = 8400  # not the default of llama.cpp, Ollama or vLLM, which may run beside us
MAX_CONNECTIONS = 500

_SPARE_THREADS = 8  # so that health checks and refusals never wait behind the model


class Server:
    """Listens from the moment that it is made, and serves in other threads within `with`. Port 0 takes a free one."""

    def __init__(self, gateway: Gateway, port: int = DEFAULT_PORT) -> None:
        try:
            import waitress
        except ImportError:
            raise ValueError('The gateway needs waitress: run pip install ".[serve]" in the checkout.') from None
        listener = _listen(gateway.host, port)
        host = f"[{gateway.host}]" if ":" in gateway.host else gateway.host
        self.url = f"http://{host}:{listener.getsockname()[1]}/v1"
        self._sockets: dict[int, Any] = {}
        self._server = waitress.create_server(
            gateway,
            map=self._sockets,
            sockets=[listener],
            ident="react-engine",
            threads=gateway.line.capacity + _SPARE_THREADS,
            connection_limit=MAX_CONNECTIONS + gateway.line.capacity,
            channel_request_lookahead=1,  # keeps reading during a request, which is how a disconnect is seen
            # Up to this size, the gateway refuses a body in OpenAI's shape. Past it, waitress doesn't even read it.
            max_request_body_size=8 * MAX_BODY_BYTES,
        )
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="gateway", daemon=True)

    def __enter__(self) -> "Server":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._server.pull_trigger()
        self._thread.join()
        for channel in list(self._server.active_channels.values()):
            channel.connected = False  # A request takes this for a disconnect, and stops its generation.
        self._server.task_dispatcher.shutdown()
        self._server.asyncore.close_all(self._sockets)

    def wait(self) -> None:
        """Until Ctrl-C."""
        self._thread.join()

    def _serve(self) -> None:
        # Waitress's own `run` can't be stopped from another thread.
        while not self._stopping.is_set():
            self._server.asyncore.loop(timeout=1, map=self._sockets, use_poll=True, count=1)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise ValueError(f"Can't listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None
