import pickle
import subprocess
import sys
import time

import pytest
from fake_server import KINDS, FakeServer
from replies import ask, request

from react_engine.models import DeadlinePassed, ModelError, load_model


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("gpt-4", {}, "unknown model 'gpt-4': use gguf:"),
        ("", {}, "unknown model"),
        (7, {}, "not int"),
        ("ollama:", {}, "needs the model's name"),
        ("hf: ", {}, "needs the model's name"),
        ("http://127.0.0.1:1", {}, "goes in base_url"),
        ("hf:gpt2", {"base_url": "http://127.0.0.1:1"}, "takes no base URL"),
        ("llamacpp:", {"chat_format": "chatlm"}, "choose from auto, plain, chatml"),
        ("llamacpp:", {"context_size": 0}, "context_size"),
        ("llamacpp:", {"retries": -1}, "retries"),
        ("llamacpp:", {"timeout": float("nan")}, "timeout"),
        ("llamacpp:", {"grammar": "yes"}, "grammar"),
        ("llamacpp:", {"base_url": "ftp://127.0.0.1"}, "not an http or https address"),
        ("llamacpp:", {"base_url": "127.0.0.1:port"}, "not an http or https address"),
        ("ollama:tiny", {"grammar": True}, "takes no grammar"),
        ("openai-chat:tiny", {"chat_format": "chatml"}, "its own chat format"),
    ],
)
def test_bad_spec_or_option_is_refused_at_once(spec, options, message):
    with pytest.raises(ValueError, match=message):
        load_model(spec, **options)


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "llguidance", None)
    with pytest.raises(ValueError, match=r'llguidance: run pip install "\.\[local\]"'):
        load_model("hf:any")


def test_making_a_local_model_imports_no_torch():
    code = "import sys, contextlib, react_engine.models as m\nwith contextlib.suppress(ValueError): m.load_model()\n"
    subprocess.run([sys.executable, "-c", code + "assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize("kind", KINDS)
def test_model_connects_only_when_used_and_can_be_pickled(kind):
    with FakeServer() as server:
        model = server.model(kind)
        assert load_model(model) is model
        assert not server.connections
        ask(model)
        assert ask(pickle.loads(pickle.dumps(model))).text == "ok"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", ["{}", " http://{}/ ", "http://{}/v1/"])
def test_base_url_as_people_type_it(kind, form):
    with FakeServer() as server:
        assert ask(server.model(kind, base_url=form.format(server.url.removeprefix("http://")))).text == "ok"


def test_ollama_host_is_the_default_address(monkeypatch):
    with FakeServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
        assert ask(load_model("Ollama: tiny")).text == "ok"


@pytest.mark.parametrize(
    ("kind", "owner"), [("llamacpp", ""), ("ollama", ""), ("openai", "llamacpp"), ("openai", "vllm")]
)
def test_identity_follows_the_weights_and_not_the_port(kind, owner):
    with FakeServer(owner=owner) as first, FakeServer(owner=owner) as restarted:
        model = first.model(kind)
        before = model.identity()
        assert restarted.model(kind).identity() == before
        first.weights = "two"
        assert model.identity() != before


def test_function_gets_plain_text_and_is_cut_at_a_stop_word():
    prompts = []
    model = load_model(lambda text: prompts.append(text) or " Because.\nObservation: made up")
    assert ask(model, start="Thought:").text == " Because."
    assert prompts == [request(start="Thought:").prompt.text()]
    assert not model.abilities().samples


def test_functions_of_one_name_differ_in_identity():
    first = load_model(lambda text: "a")
    second = load_model(lambda text: "b")
    assert first.identity() != second.identity()


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda text: 1 / 0, "ZeroDivisionError"), (lambda text: None, "not NoneType"), (lambda text: [1], "not int")],
)
def test_function_that_fails_gives_a_model_error(function, message):
    with pytest.raises(ModelError, match=message):
        ask(load_model(function))


def test_endless_function_meets_the_cap_or_the_deadline():
    model = load_model(lambda text: iter(lambda: " more", None))
    assert ask(model).last.finish == "length"
    with pytest.raises(DeadlinePassed):
        ask(model, max_tokens=10**9, deadline=time.monotonic() + 0.02)
