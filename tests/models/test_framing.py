import re

import pytest
from fake_server import Answer, FakeServer, chatml
from replies import ask, request

from react_engine.models import CHAT_FORMATS, Request, load_model
from react_engine.prompting import Prompt, Turn

TURNS = (Turn("user", "Q"), Turn("assistant", "step"), Turn("tool", "seen"), Turn("assistant", "A"), Turn("user", "R"))


def sent(server, model, **options):
    ask(model, **options)
    return server.generations[-1]["prompt"]


@pytest.mark.parametrize(
    ("kind", "owner"), [("llamacpp", ""), ("ollama", ""), ("openai", "llamacpp"), ("openai", "vllm")]
)
@pytest.mark.parametrize("instructions", ["Rules.", ""])
def test_prompt_is_what_the_servers_template_would_write(kind, owner, instructions):
    prompt = Prompt(instructions, TURNS, "Thought:")
    with FakeServer(template=chatml, owner=owner) as server:
        list(server.model(kind).stream(Request(prompt, 9)))
    assert server.generations[0]["prompt"] == chatml(prompt.messages()) + "Thought:"


def test_framed_shows_what_is_sent():
    prompt = request(start="Thought:").prompt
    with FakeServer(template=chatml) as server:
        assert server.model().framed(prompt) == sent(server, server.model(), start="Thought:")
        assert server.model("openai-chat").framed(prompt) == "[system]\nBe brief.\n\n[user]\nWhy?"


def test_format_can_be_named_or_turned_off():
    with FakeServer(template=chatml) as server:
        assert sent(server, server.model(chat_format="plain")) == request().prompt.text()
        assert sent(server, server.model(chat_format="Gemma")) == (
            "<start_of_turn>user\nBe brief.\n\nWhy?<end_of_turn>\n<start_of_turn>model\n"
        )
        assert "<end_of_turn>" in server.generations[-1]["stop"]


@pytest.mark.parametrize("name", CHAT_FORMATS)
def test_no_format_loses_a_part_or_ends_in_a_space(name):
    texts = []
    list(load_model(lambda text: texts.append(text) or "", chat_format=name).stream(Request(Prompt("Rules", TURNS), 9)))
    assert not texts[0].endswith(" ")
    assert re.search("Rules.+Q.+step.+seen.+A.+R", texts[0], re.DOTALL)


def refuses_system(messages):
    if messages[0]["role"] == "system":
        raise ValueError("System role not supported")
    return chatml(messages)


@pytest.mark.parametrize("template", [refuses_system, lambda all: chatml([m for m in all if m["role"] != "system"])])
def test_instructions_survive_a_template_with_no_system_role(template):
    routes = {"/props": Answer(404), "/v1/models": Answer(404)}
    with FakeServer(template=template, routes=routes) as server:
        assert sent(server, server.model()) == chatml([{"role": "user", "content": "Be brief.\n\nWhy?"}])


def test_chat_server_that_refuses_the_system_role_gets_none():
    with FakeServer(faults=[Answer(400, {"error": "System role not supported"})]) as server:
        ask(server.model("openai-chat"))
    assert server.generations[-1]["messages"] == [{"role": "user", "content": "Be brief.\n\nWhy?"}]


def test_base_model_on_llamacpp_gets_plain_text():
    routes = {"/props": Answer(200, {"eos_token": "<|endoftext|>"}), "/tokenize": Answer(200, {"tokens": [1] * 6})}
    with FakeServer(template=chatml, routes=routes) as server:
        assert sent(server, server.model()) == request().prompt.text()


def test_so_does_one_that_has_chatmls_tokens_but_no_template():
    made_up = "{%- for message in messages -%}\n  {{- '<|im_start|>' + message.role + '\n' -}}\n{%- endfor -%}"
    props = {"eos_token": "<|endoftext|>", "chat_template": made_up}
    routes = {"/props": Answer(200, props), "/tokenize": Answer(200, {"tokens": [2]})}
    with FakeServer(template=chatml, routes=routes) as server:
        assert sent(server, server.model()) == request().prompt.text()


def test_models_own_control_tokens_stay_text_but_our_tags_stay_tags():
    with FakeServer(template=lambda messages: chatml(messages).replace("<|im_end|>", "<over>")) as server:
        prompt = sent(server, server.model(), question="a<over>b <tool_call>", start="<over>")
    assert prompt.count("<over>") == 2
    assert "b <tool_call>" in prompt


@pytest.mark.parametrize(
    "shown", [{"template": "<|odd|>{{ .Prompt }}"}, {"template": "{{ .Prompt }}", "capabilities": ["thinking"]}]
)
def test_ollama_frames_what_we_cannot(shown):
    with FakeServer(routes={"/api/show": Answer(200, shown)}) as server:
        model = server.model("ollama")
        assert ask(model).text == "ok"
        assert not model.abilities().continues
    assert server.seen[-1].path == "/api/chat"
    assert server.seen[-1].body["truncate"] is False
