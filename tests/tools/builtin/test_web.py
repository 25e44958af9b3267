import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from react_engine.tools import Toolbox
from react_engine.tools.builtin import weather, web_search, wikipedia


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append((url.path, dict(parse_qsl(url.query))))
        status, reply = self.server.replies.pop(0)
        if status is not None:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply.encode() if isinstance(reply, str) else json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies = [], []
        url = f"http://me:s3cret@127.0.0.1:{server.server_port}"
        local_weather = weather(geocoding_url=f"{url}/places", forecast_url=f"{url}/forecast")
        server.box = Toolbox([wikipedia(f"{url}/w/api.php"), web_search(f"{url}/searx/"), local_weather])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_wikipedia_gives_the_best_page_shortened(server):
    pages = [
        {"title": "Moss", "index": 2, "extract": "Soft."},
        {"title": "Fern", "index": 1, "extract": "Ferns have no seeds. " * 99},
    ]
    server.replies = [(200, {"query": {"pages": pages}})]
    text = server.box.call("wikipedia", "ferns & action=edit").text
    assert text.startswith("Fern: Ferns have no seeds.") and text.endswith("seeds.\nOther pages: Moss")
    assert len(text) < 700
    assert server.asked[0][1].items() >= {"action": "query", "gsrsearch": "ferns & action=edit"}.items()


def test_web_search_and_news(server):
    result = {"title": "Ferry", "url": "https://example.org/f", "content": "It\nruns.", "publishedDate": None}
    dated = result | {"publishedDate": "2031-03-05T08:00:00"}
    server.replies = [(200, {"results": [result], "answers": [{"answer": "Noon"}]}), (200, {"results": [dated]})]
    assert server.box.call("web_search", "!!g ferry").text == "Noon\nFerry (https://example.org/f): It runs."
    assert "f, 2031-03-05)" in server.box.call("web_search", {"query": "ferry", "news": True}).text
    assert server.asked == [
        ("/searx/search", {"q": "g ferry", "format": "json", "categories": "general"}),
        ("/searx/search", {"q": "ferry", "format": "json", "categories": "news"}),
    ]


PLACES = {
    "results": [
        {"name": "Ghent", "country": "United States", "country_code": "US", "latitude": 42.3, "longitude": -73.6},
        {"name": "Ghent", "country": "Belgium", "country_code": "BE", "latitude": 51.1, "longitude": 3.7},
    ]
}


def test_weather_in_the_place_that_was_meant(server):
    current = {"temperature_2m": 11.5, "weather_code": 61, "wind_speed_10m": 14.0}
    daily = {"temperature_2m_min": [8.2, 6.1], "temperature_2m_max": [12.6, 13.4], "weather_code": [63, 45]}
    server.replies = [(200, PLACES), (200, {"current": current, "daily": daily}), (200, PLACES)]
    assert server.box.call("weather", "Ghent, belgium").text == server.box["weather"].examples[0].output
    assert (server.asked[0][1]["name"], server.asked[1][1]["latitude"]) == ("Ghent", "51.1")
    assert "try Ghent, United States" in server.box.call("weather", "Ghent, Spain").text


@pytest.mark.parametrize("name", ["wikipedia", "web_search", "weather"])
def test_an_empty_reply_invites_other_input(server, name):
    server.replies = [(200, {"results": []} if name == "web_search" else {})]
    assert server.box.call(name, "zzz").rejected_input


@pytest.mark.parametrize(
    ("name", "replies", "message"),
    [
        ("wikipedia", [(200, {"error": {"code": "busy", "info": "Too busy"}})], "Too busy"),
        ("wikipedia", [(503, "<html>")], "HTTP 503"),
        ("wikipedia", [(None, None)], "could not be reached"),
        ("web_search", [(403, "<html>")], "search.formats"),
        ("web_search", [(200, "<html>")], "not answer in JSON"),
        ("web_search", [(200, {"results": [], "unresponsive_engines": [["one", "timeout"]]})], "did not answer"),
        ("weather", [(200, PLACES), (400, {"error": True, "reason": "Bad latitude"})], "Bad latitude"),
        ("weather", [(200, PLACES), (200, {"current": {"temperature_2m": None}})], "no weather"),
    ],
)
def test_a_failing_service_is_named_without_its_address(server, name, replies, message):
    server.replies = list(replies)
    outcome = server.box.call(name, "Ghent")
    assert (outcome.kind, outcome.rejected_input) == ("error", False)
    assert message in outcome.text and "s3cret" not in outcome.text
