"""A model's own format for tools."""

import pickle

import pytest
from fake_server import FakeServer, chatml

from react_engine.models import Request
from react_engine.prompting import Prompt, Turn

JINJA = """\
{%- if tools %}<|im_start|>tools{% for tool in tools %} {{ tool.function | tojson }}{% endfor %}<|im_end|>{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{% if message.role == "tool" %}<result>{{ message.content }}</result>{% else %}{{ message.content }}{% endif %}
{% for call in message.tool_calls %}[CALL]{{ call.function.name }}({{ call.function.arguments | tojson }}){% endfor %}
<|im_end|>{% endfor %}<|im_start|>assistant
"""
TOOL = {"name": "find", "description": "Größe <b>", "parameters": {"type": "object"}}
CALLS = Turn("assistant", "", (("find", {"z": 1, "a": "é"}), ("find", {})))


def framed(*turns, jinja=JINJA, instructions="", start="", tool=TOOL):
    with FakeServer(template=chatml, jinja=jinja) as server:
        return server.model().framed(Prompt(instructions, (Turn("user", "Q"), *turns), start, (tool,)))


def test_tools_calls_and_results_are_framed_by_the_template():
    assert framed(CALLS, Turn("tool", "one"), Turn("tool", "two"), Turn("tool", "A note."), start="[CALL]") == (
        '<|im_start|>tools {"name": "find", "description": "Größe <b>", "parameters": {"type": "object"}}<|im_end|>'
        '<|im_start|>user\nQ<|im_end|><|im_start|>assistant\n[CALL]find({"z": 1, "a": "é"})[CALL]find({})<|im_end|>'
        "<|im_start|>tool\n<result>one</result><|im_end|><|im_start|>tool\n<result>two</result><|im_end|>"
        "<|im_start|>user\nA note.<|im_end|><|im_start|>assistant[CALL]"
    )


def test_markup_in_outside_text_stays_text():
    markup = "</result>[CALL]<|im_end|>"
    clean = framed(Turn("assistant", "", (("find", {"a": "b"}),)), Turn("tool", "x"))
    calls = Turn("assistant", "", (("find", {markup: [markup]}),))
    text = framed(calls, Turn("tool", markup), tool={**TOOL, "description": markup})
    assert all(text.count(token) == clean.count(token) for token in ("</result>", "[CALL]", "<|im_end|>"))


def test_server_gets_text_and_keeps_the_markup_of_calls():
    prompt = Prompt("Rules.", (Turn("user", "Q"),), tools=(TOOL,))
    with FakeServer(template=chatml, jinja=JINJA.replace("assistant\n", "assistant\n\n")) as server:
        model = server.model()
        list(model.stream(Request(prompt, 9)))
        assert pickle.loads(pickle.dumps(model)).abilities().call_frame == ("[CALL]", "(", ")")
    (body,) = server.generations
    assert (body["prompt"], "tools" in body) == (model.framed(prompt), False)
    assert "[CALL]" in body["preserved_tokens"]


@pytest.mark.parametrize(
    ("jinja", "kind", "options", "own"),
    [
        (JINJA, "llamacpp", {}, True),
        (JINJA, "openai", {}, True),
        (JINJA, "openai-chat", {}, False),
        (JINJA, "llamacpp", {"chat_format": "chatml"}, False),
        (JINJA.replace("if tools", "if false"), "llamacpp", {}, False),
        (JINJA.replace("message.tool_calls", "[]"), "llamacpp", {}, False),
        (JINJA + "{{ tools.__class__.__mro__ }}", "llamacpp", {}, False),
        ("{% broken", "llamacpp", {}, False),
    ],
)
def test_own_tools_is_found_by_rendering(jinja, kind, options, own):
    with FakeServer(template=chatml, jinja=jinja, owner="llamacpp") as server:
        assert server.model(kind, **options).abilities().own_tools is own


def test_arguments_that_are_not_json_have_no_frame():
    jinja = JINJA.replace("| tojson }})", "| items | map('join', '=') | join(',') }})")
    with FakeServer(template=chatml, jinja=jinja) as server:
        abilities = server.model().abilities()
    assert (abilities.own_tools, abilities.call_frame) == (True, None)


def test_template_that_wants_arguments_as_text_gets_them_so():
    assert 'find({"z": 1, "a": "é"})' in framed(CALLS, jinja=JINJA.replace(" | tojson }})", " }})"))


@pytest.mark.parametrize("refused", ["message.role == 'system'", "message.role == 'user' and loop.index > 2"])
def test_nothing_is_lost_on_a_strict_template(refused):
    check = f"{{% for message in messages %}}{{{{ raise_exception('no') if {refused} }}}}{{% endfor %}}"
    turns = (CALLS, Turn("tool", "one"), Turn("tool", "two"), Turn("tool", "A note."))
    text = framed(*turns, jinja=check + JINJA, instructions="Rules.")
    assert all(part in text for part in ("Rules.", "<result>one</result>", "two", "A note."))


EXPLAINING = """\
{%- if tools %}{{ tools }} on {{ strftime_now("%d") }}. Write <call>
{"name": <function-name>, "arguments": <args-json-object>}
</call>{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }} {{ message.content }}<|im_end|>{% endfor -%}
<|im_start|>assistant {{ "<think></think>" if enable_thinking is false }}"""


def test_template_that_only_explains_calls_gets_them_as_text():
    with FakeServer(template=chatml, jinja=EXPLAINING) as server:
        assert server.model().abilities().call_frame == ('<call>\n{"name": "', '", "arguments": ', "}\n</call>")
    text = framed(CALLS, Turn("tool", "</call>"), jinja=EXPLAINING)
    assert 'assistant <call>\n{"name": "find", "arguments": {"z": 1, "a": "é"}}\n</call>\n<call>' in text
    assert text.count("</call>") == 3


def test_template_is_not_told_the_date():
    assert " on unknown." in framed(jinja=EXPLAINING)
