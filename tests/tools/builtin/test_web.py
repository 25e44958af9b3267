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
        self.server.headers = self.headers
        status, reply, *waits = self.server.replies.pop(0)
        if status is not None:
            self.send_response(status)
            for wait in waits:
                self.send_header("Retry-After", wait)
            self.end_headers()
            self.wfile.write(reply.encode() if isinstance(reply, str) else json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("REACT_ENGINE_CONTACT", raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies = [], []
        server.url = url = f"http://me:s3cret@127.0.0.1:{server.server_port}"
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
    server.replies = [(200, PLACES), (200, {"current": current, "daily": daily}), (200, PLACES), (200, {})]
    assert server.box.call("weather", "Ghent, belgium").text == server.box["weather"].examples[0].output
    assert (server.asked[0][1]["name"], server.asked[1][1]["latitude"]) == ("Ghent", "51.1")
    assert "try Ghent, United States" in server.box.call("weather", "Ghent, Spain").text


def town(region, country, code, latitude):
    return {
        "name": "X",
        "admin1": region,
        "country": country,
        "country_code": code,
        "latitude": latitude,
        "longitude": 0,
    }


TOWNS = [
    town("British Columbia", "Canada", "CA", 1),
    town("North Holland", "The Netherlands", "NL", 2),
    town("Texas", "United States", "US", 3),
    town("California", "United States", "US", 4),
]
MILD = (200, {"current": {"temperature_2m": 15}})


@pytest.mark.parametrize(
    ("regions", "number"),
    [("TX", 3), ("tx, U.S.A.", 3), ("Netherlands", 2), ("the Netherlands", 2), ("CA", 1), ("CA, US", 4)],
)
def test_regions_as_people_write_them(server, regions, number):
    server.replies = [(200, {"results": TOWNS}), MILD]
    assert server.box.call("weather", f"X, {regions}").text.startswith(f"X, {TOWNS[number - 1]['admin1']}, ")
    assert server.asked[1][1]["latitude"] == str(number)


def test_the_service_is_asked_about_a_region_that_the_results_do_not_name(server):
    server.replies = [(200, {"results": TOWNS}), (200, {"results": TOWNS[:1]}), MILD]
    assert server.box.call("weather", "X, BC, Canada").text == "X, British Columbia, Canada: 15.0 °C."
    assert server.asked[1][1]["name"] == "X, BC"


FERN = (200, {"query": {"pages": [{"title": "Fern", "extract": "A plant."}]}})


def test_wikipedia_is_told_the_contact(server, monkeypatch):
    monkeypatch.setenv("REACT_ENGINE_CONTACT", "ops@example.org")
    server.replies = [FERN, FERN]
    for contact, sent in [(None, "ops@example.org"), ("https://example.org", "https://example.org")]:
        wikipedia(server.url, contact=contact)("fern")
        assert server.headers["User-Agent"].endswith(f" ({sent})")
    with pytest.raises(ValueError, match="contact"):
        wikipedia(contact="a\r\nCookie: b")


def test_retry_after_is_honoured(server, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    monkeypatch.setattr("react_engine.tools.builtin.web._closed_until", {})
    server.replies = [(429, "", "8"), FERN, (429, "", "600")]
    assert server.box.call("wikipedia", "fern").text == "Fern: A plant."
    assert max(waits) > 1
    assert all("asks to wait" in server.box.call("wikipedia", subject).text for subject in ("moss", "oak"))
    assert len(server.asked) == 3


def test_searxng_gets_the_headers_it_needs_and_its_infobox_is_shown(server):
    box = {"infobox": "Ghent", "content": "A city.", "attributes": [{"label": "Population", "value": "265,086"}]}
    server.replies = [(200, {"results": [], "infoboxes": [box]})]
    assert server.box.call("web_search", "Ghent").text == "Ghent: A city. Population: 265,086"
    assert "text/html" in server.headers["Accept"] and server.headers["Accept-Language"]


@pytest.mark.parametrize("name", ["wikipedia", "web_search", "weather"])
def test_an_empty_reply_invites_other_input(server, name):
    server.replies = [(200, {"results": []} if name == "web_search" else {})]
    assert server.box.call(name, "zzz").error == "LookupError"


@pytest.mark.parametrize(
    ("name", "replies", "message"),
    [
        ("wikipedia", [(200, {"error": {"code": "busy", "info": "Too busy"}})], "Too busy"),
        ("wikipedia", [(503, "<html>")], "HTTP 503"),
        ("wikipedia", [(None, None)], "could not be reached"),
        ("wikipedia", [(429, "<html>")], "REACT_ENGINE_CONTACT"),
        ("wikipedia", [(503, "<html>", "soon")], "HTTP 503"),
        ("web_search", [(429, "<html>")], "pass_ip"),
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
    assert (outcome.kind, outcome.error) == ("error", "ServiceError")
    assert message in outcome.text and "s3cret" not in outcome.text
