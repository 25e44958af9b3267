"""Ending a request from outside. A socket's time-out counts only silence, and knows nothing of cancellation."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from requests.adapters import HTTPAdapter

from .until import Until

_POLL = 0.1
_sending = threading.local()


@contextmanager
def hanging_up(until: Until) -> Iterator[None]:
    """Shuts the socket of the request that this thread sends next, if `until` comes before the block's end."""
    over = threading.Event()
    _sending.sockets = sockets = list[socket.socket]()

    def watch() -> None:
        while not over.wait(min(_POLL, until.left()) or _POLL):
            if sockets and not until.left():
                with suppress(OSError):  # the reply ended just now
                    sockets[0].shutdown(socket.SHUT_RDWR)
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()


class WatchedAdapter(HTTPAdapter):
    """Shows `hanging_up` the socket before the headers come, which llama.cpp sends only with the first token."""

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        pool.ConnectionCls = _watched(type(pool).ConnectionCls)
        return pool


@cache
def _watched(connection: Any) -> type:
    def getresponse(self: Any) -> Any:
        _sending.sockets.append(self.sock)
        return connection.getresponse(self)

    return type(connection.__name__, (connection,), {"getresponse": getresponse})
