import logging

import pytest
import requests

from react_engine.gateway import Gateway


def status_of(gateway, **headers):
    """Calls the application itself, so that no test listens beyond loopback."""
    statuses = []
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": "/health", **{f"HTTP_{k.upper()}": v for k, v in headers.items()}}
    list(gateway(environ, lambda status, headers: statuses.append(int(status[:3]))))
    return statuses[0]


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "127.0.0.1:8400", "[::1]:8400"])
def test_loopback_names_are_ours(host):
    assert status_of(Gateway(str), host=host) == status_of(Gateway(str), host=host, origin=f"http://{host}") == 200


@pytest.mark.parametrize("host", ["", "other.test", "localhost.other.test", "127.0.0.1.other.test:80", "192.0.2.1"])
def test_other_hosts_are_foreign(host):
    assert status_of(Gateway(str), host=host, origin=f"http://{host}") == 403


PAGE = "http://localhost:3000"


def preflight(served, origin):
    headers = {"Origin": origin, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-api-key"}
    return requests.options(f"{served.url}/messages", headers=headers, timeout=5)


def test_an_allowed_page_gets_its_preflight_without_the_key_and_can_read_every_reply(serve):
    served = serve("Hi.", allowed_origins=[f"{PAGE}/"], api_key="k")
    allowed = preflight(served, PAGE)
    assert allowed.headers["Access-Control-Allow-Headers"] == "x-api-key"
    assert "POST" in allowed.headers["Access-Control-Allow-Methods"]
    asked = [("k", False), ("k", True), ("wrong", False)]
    replies = [allowed, *(served.post(headers={"Origin": PAGE, "x-api-key": key}, stream=on) for key, on in asked)]
    assert [reply.status_code for reply in replies] == [204, 200, 200, 401]
    assert {reply.headers["Access-Control-Allow-Origin"] for reply in replies} == {PAGE}


@pytest.mark.parametrize("allowed", [[], ["http://localhost:300", "https://localhost:3000"]])
def test_any_other_page_gets_no_preflight(serve, allowed):
    response = preflight(serve(allowed_origins=allowed), PAGE)
    assert response.status_code == 403 and "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize("origin", ["*", "null", "localhost:3000", "https://*.site.test", "https://site.test/app"])
def test_an_allowed_origin_is_one_site(origin):
    with pytest.raises(ValueError, match="is no origin"):
        Gateway(str, allowed_origins=[origin])


def test_a_foreign_page_never_reaches_the_model(serve):
    served = serve("Hi.")
    for origin in ("https://other.test", "null", "http://localhost:3000"):
        assert served.error(403, headers={"Origin": origin})["code"] == "foreign_origin"
    assert served.error(403, headers={"Host": "other.test"})["code"] == "foreign_host"
    assert not served.model.requests


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "box.test"])
@pytest.mark.parametrize("key", [None, " "])
def test_another_address_needs_a_key(host, key):
    with pytest.raises(ValueError, match="REACT_ENGINE_GATEWAY_KEY"):
        Gateway(str, host=host, api_key=key)


def test_another_address_takes_addresses_and_allowed_names():
    gateway = Gateway(str, host="0.0.0.0", api_key="k", allowed_hosts=["Box.test"])
    assert [status_of(gateway, host=host) for host in ("192.0.2.1:80", "box.test:80", "other.test")] == [200, 200, 403]


def test_the_key_is_checked_and_goes_nowhere(serve, caplog):
    caplog.set_level(logging.DEBUG)
    served = serve("Hi.", api_key="s3cret")
    for given in (None, "Bearer s3cret2", "Basic s3cret", "Bearer s3cré"):
        error = served.error(401, headers={"Authorization": given})
        assert error["code"] == "invalid_api_key" and "s3cr" not in error["message"]
    assert served.choice(headers={"Authorization": "bearer s3cret"})["message"]["content"] == "Hi."
    assert requests.get(f"{served.url}/models", timeout=5).status_code == 401
    assert requests.get(served.url.replace("/v1", "/health"), timeout=5).json() == {"status": "ok"}
    assert "s3cr" not in caplog.text + repr(served.model.requests)
