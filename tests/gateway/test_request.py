import socket

import pytest
import requests


def function(**fields):
    return {"type": "function", "function": {"name": "f", **fields}}


BAD_FIELDS = [
    ("n", 2),
    ("response_format", "json"),
    ("functions", [{"name": "f"}]),
    ("logprobs", True),
    ("temperature", 3),
    ("temperature", "hot"),
    ("top_p", True),
    ("seed", 2**70),
    ("max_tokens", 0),
    ("max_completion_tokens", 1.5),
    ("stop", 1),
    ("stop", ["x"] * 17),
    ("stream", "yes"),
    ("stream_options", 1),
    ("tools", {}),
    ("tools", [function(), function()]),
    ("tools", [function(name="a\nb")]),
    ("tools", [function(parameters={"type": "string"})]),
    ("tools", [function(name=f"f{number}") for number in range(257)]),
    ("tools", [{"type": "namespace", "name": "n", "tools": [function(name=f"f{n}") for n in range(1025)]}]),
    ("tool_choice", "required"),
    ("tool_choice", "sometimes"),
    ("tool_choice", function()),
]


def test_a_bad_field_is_named(serve):
    served = serve()
    for name, value in BAD_FIELDS:
        error = served.error(400, **{name: value})
        assert error["param"] == name and name in error["message"]


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"stop": [1]}, "stop[0]"),
        ({"stop": "x" * 201}, "stop[0]"),
        ({"tools": [function(), function(name=7)]}, "tools[1].function.name"),
        ({"messages": [{"role": "user", "content": [7] * 500_000}]}, "messages[0].content[0]"),
    ],
)
def test_a_bad_item_is_named_by_its_path(serve, fields, param):
    assert serve().error(400, **fields)["param"] == param


def test_256_tools_are_taken(serve):
    served = serve(" Hm.\nAction: f255\nAction Input: {}")
    choice = served.choice(tools=[function(name=f"f{number}") for number in range(256)])
    assert choice["message"]["tool_calls"][0]["function"]["name"] == "f255"


def test_what_clients_send_by_default_is_taken(serve):
    neutral = {"n": 1, "logprobs": False, "logit_bias": {}, "response_format": {"type": "text"}, "top_p": 0}
    unset = dict.fromkeys(("tools", "tool_choice", "stop", "seed", "max_tokens", "stream", "stream_options"))
    choice = serve("Yes.").choice(**neutral, **unset, user="me", frequency_penalty=0, parallel_tool_calls=True)
    assert choice["message"]["content"] == "Yes."


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[]", 400),
        (b"\xff{", 400),
        (b"[" * 100_000, 400),
        (b'{"a":' * 99 + b"1" + b"}" * 99, 400),
        (b" " * 3_000_000, 413),
    ],
    ids=["empty", "array", "not text", "very deep", "deep", "large"],
)
def test_a_bad_body_is_refused(serve, body, status):
    response = requests.post(f"{serve().url}/chat/completions", data=body, timeout=10)
    assert response.status_code == status
    assert response.json()["error"]["code"] in ("invalid_json", "request_too_large")


def test_a_huge_body_is_refused_unread(serve):
    assert serve().post("x" * 17_000_000).status_code == 413


def test_a_remote_ref_is_refused_and_not_fetched(serve):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reference = {"$ref": f"http://127.0.0.1:{listener.getsockname()[1]}/schema.json"}
        error = serve().error(400, tools=[function(parameters={"properties": {"a": reference}})])
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "$ref" in error["message"]


def test_a_local_ref_is_followed(serve):
    schema = {"properties": {"a": {"$ref": "#/$defs/count"}}, "$defs": {"count": {"type": "integer"}}}
    choice = serve(' Hm.\nAction: f\nAction Input: {"a": "3"}').choice(tools=[function(parameters=schema)])
    assert choice["message"]["tool_calls"][0]["function"]["arguments"] == '{"a": 3}'
