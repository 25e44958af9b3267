import socket
import threading

import pytest
from fake_server import Answer, FakeServer
from replies import ask, request

from react_engine.models import DeadlinePassed, load_model


@pytest.mark.parametrize("fault", ["stall", "pings", Answer(429, {}, {"Retry-After": 100})])
def test_cancelling_ends_a_wait(fault):
    cancelled = threading.Event()
    with FakeServer(faults=[fault]) as server:
        stream = server.model().stream(request(cancelled=cancelled))
        next(stream)
        threading.Timer(0.05, cancelled.set).start()
        with pytest.raises(DeadlinePassed, match="cancelled"):
            list(stream)


def test_cancelling_ends_the_wait_for_headers():
    cancelled = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        model = load_model("llamacpp:", base_url=f"127.0.0.1:{silent.getsockname()[1]}")
        threading.Timer(0.05, cancelled.set).start()
        with pytest.raises(DeadlinePassed, match="cancelled"):
            ask(model, cancelled=cancelled)
