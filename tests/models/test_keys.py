import logging
import traceback

import pytest
from fake_server import KINDS, Answer, FakeServer
from replies import ask

from react_engine.models import ModelError, load_model, load_models

KEY = "sk-very-secret"


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in (
        "REACT_ENGINE_API_KEY",
        "OPENAI_API_KEY",
        "DEEPSEEK_API_KEY",
        "REACT_ENGINE_API_KEYS",
        "REACT_ENGINE_BASE_URL",
    ):
        monkeypatch.delenv(name, raising=False)


def authorizations(server):
    return {seen.headers.get("Authorization") for seen in server.seen}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("given", [None, " argument\n"])
def test_key_comes_trimmed_from_the_argument_or_the_environment(kind, given, monkeypatch):
    monkeypatch.setenv("REACT_ENGINE_API_KEY", "environment\r\n")
    with FakeServer() as server:
        ask(server.model(kind, api_key=given))
    assert authorizations(server) == {"Bearer argument" if given else "Bearer environment"}


def test_general_key_goes_to_the_first_server_alone(monkeypatch):
    monkeypatch.setenv("REACT_ENGINE_API_KEY", KEY)
    with FakeServer() as main, FakeServer() as other, FakeServer() as listed:
        monkeypatch.setenv("REACT_ENGINE_API_KEYS", f"{listed.url}/v1=own==")
        for model in load_models([str, main.model(), other.model(), listed.model(), main.model("openai")]):
            ask(model)
        with pytest.raises(ValueError, match="set OPENAI_API_KEY"):
            load_models([main.model(), "openai-chat:any"])
    assert [authorizations(server) for server in (main, other, listed)] == [{f"Bearer {KEY}"}, {None}, {"Bearer own=="}]


def test_general_key_stays_with_the_environments_address(monkeypatch):
    monkeypatch.setenv("REACT_ENGINE_API_KEY", KEY)
    with FakeServer() as main, FakeServer() as other:
        monkeypatch.setenv("REACT_ENGINE_BASE_URL", f"{main.url}/v1")
        ask(main.model())
        ask(other.model())
    assert (authorizations(main), authorizations(other)) == ({f"Bearer {KEY}"}, {None})


def test_providers_keys_and_netrc_stay_at_home(monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    with FakeServer() as server:
        ask(server.model("openai-chat"))
    assert authorizations(server) == {None}


def test_provider_needs_its_own_variable(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    with pytest.raises(ValueError, match="set OPENAI_API_KEY"):
        load_model("openai-chat:any")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert load_model("openai-chat:any").name == "openai-chat:any"  # made, and never used


def test_redirect_is_not_followed():
    with FakeServer() as elsewhere:
        redirect = Answer(307, headers={"Location": f"{elsewhere.url}/completion?token=hidden"})
        with FakeServer(faults=[redirect]) as server, pytest.raises(ModelError, match=r"redirects to \S+/completion: "):
            ask(server.model(api_key=KEY))
    assert not elsewhere.connections


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 500])
@pytest.mark.parametrize("in_url", [False, True])
def test_echoed_key_reaches_no_error_log_or_record(status, in_url, caplog):
    caplog.set_level(logging.DEBUG)
    with FakeServer(faults=[Answer(status, {"error": {"message": f"bad key {KEY}"}})] * 2) as server:
        options = {"base_url": server.url.replace("//", f"//me:{KEY}@")} if in_url else {"api_key": KEY}
        model = server.model("openai", retries=1, **options)
        with pytest.raises(ModelError) as caught:
            ask(model)
        shown = [*traceback.format_exception(caught.value), caplog.text, repr(model), str(model.identity())]
    assert KEY not in "".join(shown)
    assert None not in authorizations(server)


@pytest.mark.parametrize(
    "options",
    [{"api_key": f"{KEY}\nX-Evil: 1"}, {"api_key": f"“{KEY}”"}, {"base_url": f"http://127.0.0.1:1/v1?key={KEY}"}],
)
def test_misplaced_key_is_refused_without_being_shown(options):
    with pytest.raises(ValueError, match="key") as caught:
        load_model("llamacpp:", **options)
    assert KEY not in str(caught.value)
