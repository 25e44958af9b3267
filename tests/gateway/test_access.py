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
