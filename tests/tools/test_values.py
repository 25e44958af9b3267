"""A value reaches the tool or the output as the model wrote it, or is refused."""

import collections
import copy
import dataclasses
import datetime
import enum
import itertools
import json
import pickle
import sqlite3
import uuid
from decimal import Decimal
from typing import Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict, Field, RootModel, SecretStr, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import to_jsonable_python

from react_engine import Action, Finish, parse
from react_engine.tools import ArgumentError, OutputType, Tool, Toolbox, tool


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Price(BaseModel):
    amount: Decimal
    at: datetime.datetime | None = None


@dataclasses.dataclass
class Release:
    version: str
    prices: list[Price]


def taking(hint, *default):
    def put(value):
        return value

    put.__annotations__, put.__defaults__ = {"value": hint}, default
    return tool(put)


def received(made, reply):
    step = parse(reply, [made.name])
    if not isinstance(step, Action):
        raise ArgumentError(())
    return made.apply(made.bind(step.input))


def as_json(value):
    """JSON in which a Decimal is a number, with all its digits."""
    if isinstance(value, BaseModel | Release):
        value = vars(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_json, value))}]"
    return str(value) if isinstance(value, Decimal) else json.dumps(to_jsonable_python(value), ensure_ascii=False)


def as_text(value):
    """As chat templates write a value between tags."""
    written = as_json(value)
    return json.loads(written) if written.startswith('"') else written


def as_python(value):
    return repr(value) if isinstance(value, str | bool | None) else as_json(value)


def tag(text):
    return f"<tool_call>\n<function=put>\n<parameter=value>\n{text}\n</parameter>\n</function>\n</tool_call>"


CALLS = [
    lambda value: f'Action: put\nAction Input: {{"value": {as_json(value)}}}',
    lambda value: f"Action: put\nAction Input: value={as_json(value)}",
    lambda value: f'Action: put[{{"value": {as_json(value)}}}]',
    lambda value: f"Action: put(value={as_json(value)})",
    lambda value: f"[put(value={as_python(value)})]",
    lambda value: f"<tool_call>put(value: {as_json(value)})</tool_call>",
    lambda value: f'{{"action": "put", "action_input": {{"value": {as_json(value)}}}}}',
    lambda value: f'行动：put\n行动输入：{{"value": {as_json(value)}}}',
    lambda value: f'<tool_call>{{"name": "put", "value": {as_json(value)}}}</tool_call>',
    lambda value: "[TOOL_CALLS] " + json.dumps([{"name": "put", "arguments": as_json({"value": value})}]),
    lambda value: f'[TOOL_CALLS]put[ARGS]{{"value": {as_json(value)}}}',
    lambda value: tag(as_text(value)),
]
ANSWERS = [
    lambda value: f'Final Answer: {{"answer": {as_json(value)}}}',
    lambda value: f"Action: finish(answer={as_json({'answer': value})})",
    lambda value: f'{{"action": "Final Answer", "action_input": {as_json({"answer": {"answer": value}})}}}',
]
DECIMALS = st.from_regex(r"-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?", fullmatch=True).map(Decimal)
TEXTS = st.text() | st.text("\\nux\"' 0=:,[]{}") | DECIMALS.map(str)
PRICES = st.builds(Price, amount=DECIMALS, at=st.none() | st.datetimes())
TYPES = [
    (str, TEXTS),
    (int, st.integers()),
    (float, st.floats(allow_nan=False, allow_infinity=False)),
    (bool, st.booleans()),
    (Decimal, DECIMALS),
    (Decimal | None, st.none() | DECIMALS),
    (datetime.date, st.dates()),
    (datetime.datetime, st.datetimes()),
    (datetime.time, st.times()),
    (uuid.UUID, st.uuids()),
    (Size, st.sampled_from(Size)),
    (Literal["3.1", "3.10", "None"], st.sampled_from(["3.1", "3.10", "None"])),
    (list[str], st.lists(TEXTS, max_size=3)),
    (tuple[Decimal, float], st.tuples(DECIMALS, st.floats(-9, 9))),
    (dict[str, Decimal], st.dictionaries(st.text("abc"), DECIMALS, max_size=2)),
    (Release, st.builds(Release, TEXTS, st.lists(PRICES, max_size=2))),
]


@pytest.mark.parametrize(("hint", "values"), TYPES, ids=[str(hint) for hint, _ in TYPES])
def test_any_value_in_any_dialect_arrives_equal_or_is_refused(hint, values):
    made, output, outcomes = taking(hint), OutputType(hint), collections.Counter()

    def read_answer(reply):
        if not isinstance(step := parse(reply), Finish):
            raise ArgumentError(())
        return output.read(step.answer)

    @settings(derandomize=True, deadline=None, database=None, max_examples=25)
    @given(values)
    def check(value):
        for write in CALLS + ANSWERS:
            try:
                got = received(made, write(value)) if write in CALLS else read_answer(write(value))
            except ArgumentError:
                outcomes["refused"] += 1
            else:
                outcomes["read"] += 1
                assert (type(got), got) == (type(value), value), write(value)

    check()
    assert outcomes["refused"] < outcomes["read"] / 10


@pytest.mark.parametrize("write", CALLS)
@pytest.mark.parametrize("digits", ["3.10", "1.0", "0.123456789012345678901", "9007199254740993.50", "100"])
def test_a_number_keeps_its_digits_for_a_string_and_a_decimal(write, digits):
    reply = write(Decimal(digits))
    assert received(taking(str), reply) == str(received(taking(Decimal), reply)) == digits
    assert type(received(taking(float), reply)) is float
    assert type(received(taking(Any), reply)) in (int, float, str)


def test_digits_survive_copies_and_bound_arguments_survive_json():
    step = parse('Action: put({"value": {"version": 3.10, "prices": [{"amount": 0.123456789012345678}]}})')
    made, release = taking(Release), Release("3.10", [Price(amount="0.123456789012345678")])
    for twin in (pickle.loads(pickle.dumps(step)), copy.deepcopy(step)):
        assert made.apply(made.bind(json.loads(json.dumps(made.bind(twin.input))))) == release


def test_calls_that_differ_past_a_floats_digits_are_two_calls():
    box = Toolbox([tool(taking(Decimal), cache_ttl=60)])
    amounts = ["0.10000000000000000001", "0.10000000000000000002"]
    assert [box.call("put", amount).text for amount in amounts] == amounts


@pytest.mark.parametrize(
    ("hint", "text"),
    [(int, "1.0000000000000000001"), (float, "1e-999"), (datetime.date, '"0"'), (Price, '{"amount": 1, "at": "2031"}')],
)
def test_what_would_change_is_refused(hint, text):
    with pytest.raises(ArgumentError):
        taking(hint).bind(parse(f"Action: put(value={text})").input)
    with pytest.raises(ArgumentError):
        OutputType(hint).read(text)


@pytest.mark.parametrize(
    ("hint", "default", "text", "expected"),
    [
        (str | list[str], (), '["a", "b"]', ["a", "b"]),
        (str | list[str], (), "[draft] a", "[draft] a"),
        (str, (), '["a", "b"]', '["a", "b"]'),
        (list[str], (), "['a', 'b',]", ["a", "b"]),
        (list[str], (), "", []),
        (dict[str, bool], (), "{a: True}", {"a": True}),
        (Any, (), '{"level": 3}', {"level": 3}),
        (Any, (), "007", "007"),
        (int | str, (), "7", 7),
        (float | str, (), "3.10", "3.10"),
        (str | None, (), "null", None),
        (str | None, (None,), "None", None),
        (str | None, ("x",), "null", None),
        (str, ("x",), "None", "None"),
        (str, (), "null", "null"),
        (Literal["None", "All"] | None, (None,), "None", "None"),
    ],
)
def test_text_in_a_tag_is_read_by_the_schema(hint, default, text, expected):
    got = received(taking(hint, *default), tag(text))
    assert (type(got), got) == (type(expected), expected)


def test_a_tag_that_says_it_holds_a_string_does():
    reply = '<invoke name="put"><｜DSML｜parameter name="value" string="true">[1]</｜DSML｜parameter></invoke>'
    assert received(taking(Any), reply) == "[1]"


def weather(city: str, days: int = 1):
    pass


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, {"city": "Oslo"}) for text in ("city=Oslo", "city = 'Oslo'", "City: Oslo", '"city": "Oslo"')),
        *(
            (text, {"city": "Oslo", "days": 2})
            for text in ("city=Oslo, days=2", "days: 2\ncity: Oslo", 'city="Oslo" days=2', "city=Oslo&days=2")
        ),
        ("city=Paris, Texas", {"city": "Paris, Texas"}),
        ('city="a, days=2"', {"city": "a, days=2"}),
        ("city: For two days: Rome", {"city": "For two days: Rome"}),
        ("city=http://x/?a=1&b=2", {"city": "http://x/?a=1&b=2"}),
        *((text, {"city": text}) for text in ("x=5", "city == 3", "city = 5\nprint(city)", "city://x")),
        *(
            (text, None)
            for text in ("days=2", "city=Oslo, units=metric", "city=Oslo, city=Rome", "city: Oslo\nunits: metric")
        ),
    ],
)
def test_keywords_in_a_bare_input_are_arguments(text, expected):
    assert Toolbox([weather]).call("weather", text).arguments == expected


class Line(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)
    item: str = ""
    unit_price: float = 0
    parts: list["Line"] = []


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"]
    barks: bool = True


class Home(BaseModel):
    pet: Cat | Dog = Field(discriminator="kind")


@pytest.mark.parametrize(
    ("hint", "value", "where"),
    [
        (Line, {"Item": "mug"}, "Item"),
        (Line, {"unit_price": 4.5}, "unit_price"),
        (Line, {"properties": {"item": "mug"}}, "properties"),
        (Line, {"parts": [{"parts": [{"name": "mug"}]}]}, "parts[0].parts[0].name"),
        (Price | None, {"amount": 1, "when": "2031-01-01"}, "when"),
        (Home, {"pet": {"kind": "cat", "barks": False}}, "pet.barks"),
    ],
)
def test_an_unknown_key_is_never_dropped(hint, value, where):
    with pytest.raises(ArgumentError) as caught:
        OutputType(hint).read(json.dumps(value))
    assert [(each.code, each.parameter) for each in caught.value.problems] == [("unexpected", where)]
    assert Toolbox([taking(hint)]).call("put", {"value": value}).problems[0].parameter == f"value.{where}"


def test_an_answer_under_its_key_is_read_and_an_open_model_keeps_other_keys():
    class Open(BaseModel, extra="allow"):
        name: str = ""

    assert OutputType(Line).read('{"answer": {"item": "mug"}}').item == "mug"
    assert OutputType(Open).read('{"age": 3}').age == 3
    assert OutputType({"properties": {}}).read('{"age": 3}') == {"age": 3}


def test_a_decimal_beside_a_pattern():
    class Payment(BaseModel):
        currency: str = Field(pattern="^[A-Z]+$")
        amount: Decimal

    assert str(OutputType(Payment).read('{"currency": "EUR", "amount": 1.10}').amount) == "1.10"


def test_any_exception_from_a_validator_is_a_problem():
    class Stay(BaseModel):
        nights: int

        @model_validator(mode="after")
        def rate(self):
            return 1 / self.nights and self

    with pytest.raises(ArgumentError, match="division by zero"):
        OutputType(Stay).read('{"nights": 0}')
    outcome = Toolbox([taking(Stay)]).call("put", {"value": {"nights": 0}})
    assert (outcome.kind, outcome.problems[0].expected) == ("bad_arguments", "rule: division by zero")


Point = collections.namedtuple("Point", "x y")


class Account(BaseModel):
    name: str
    pin: SecretStr = SecretStr("1234")
    note: str = Field("hidden", repr=False)


class Plain:
    def __init__(self):
        self.name, self.api_key, self._inner, self.itself = "Ada", "s3cret", 1, self


def rows():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    return connection.execute("select 'Ada' as name")


async def names():
    yield "Ada"


@pytest.mark.parametrize(
    ("function", "shown"),
    [
        (rows, [{"name": "Ada"}]),
        (lambda: rows().fetchone(), {"name": "Ada"}),
        (lambda: (each for each in [Point(1, 2)]), [{"x": 1, "y": 2}]),
        (lambda: {"all": map(str.upper, "ab"), Size.SMALL: {1: 2}.values()}, {"all": ["A", "B"], "small": [2]}),
        (names, ["Ada"]),
        (lambda: [Account(name="Ada")], [{"name": "Ada", "pin": "**********"}]),
        (lambda: RootModel[list[int]]([1]), [1]),
        (lambda: Plain(), {"name": "Ada", "api_key": "[redacted]", "itself": "..."}),
        (lambda: [object(), Decimal("1.10"), collections.deque([1])], ["<object object>", "1.10", [1]]),
    ],
)
def test_a_result_is_shown_as_its_content(function, shown):
    assert json.loads(Toolbox([tool(function, name="t")]).call("t", None).text) == shown


def test_a_generator_without_an_end_is_cut_visibly():
    assert Toolbox([tool(lambda: itertools.repeat(0), name="t")]).call("t", None).text.endswith('are shown)"]')


@pytest.mark.parametrize(
    ("pattern", "right", "wrong"),
    [
        (r"^[\u{1F300}-\u{1FAFF}]$", "🚀", "a"),
        (r"^\uD83D\uDE80$", "🚀", "a"),
        (r"^[^]+[x]$", "a\nx", "x"),
        (r"^a[]|b", "b", "a"),
        (r"^(?<y>\d{4})-\k<y>$", "2031-2031", "2031-2032"),
        (r"^\cJ\e\/$", "\ne/", "e/"),
        (r"^\p{Script=Greek}+$", "αβ", "ab"),
        (r"^[^]a]\\u{2}$", "b\\uu", "]\\uu"),
    ],
)
def test_patterns_are_javascripts(pattern, right, wrong):
    box = Toolbox([tool(lambda x: x, name="t", parameters={"properties": {"x": {"pattern": pattern}}})])
    assert [box.call("t", {"x": text}).kind for text in (right, wrong)] == ["ok", "bad_arguments"]


def test_a_model_is_shown_no_noise():
    text, null = {"type": "string"}, {"type": "null"}
    parameters = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Log",
        "properties": {
            "title": {"title": "Title", "anyOf": [text, null]},
            "since": {"anyOf": [text, null], "default": None, "description": "When."},
            "limit": {"type": ["integer", "null"], "default": 5, "maximum": 2**53 - 1},
            "style": {"type": "object", "default": {"title": "kept"}, "x-order": 1},
        },
        "required": ["title"],
        "additionalProperties": False,
    }
    made = Tool("t", "", parameters)
    assert made.shown_parameters == {
        "type": "object",
        "properties": {
            "title": {"anyOf": [text, null]},
            "since": {"type": "string", "description": "When."},
            "limit": {"type": ["integer", "null"], "default": 5},
            "style": {"type": "object", "default": {"title": "kept"}},
        },
        "required": ["title"],
    }
    assert made.parameters["title"] == "Log" and made.bind({"title": None, "since": None})["since"] is None


def test_the_names_in_a_composed_schema_are_shown_and_no_others_are_taken():
    minutes, hours = ({"properties": {key: {"type": "integer"}}, "required": [key]} for key in ("minutes", "hours"))
    made = Tool("t", "", {"oneOf": [minutes, hours]})
    assert (list(made.shown_parameters["properties"]), made.required) == (["minutes", "hours"], ())
    assert made.bind("hours=2") == {"hours": 2}
    with pytest.raises(ArgumentError, match="days: unexpected"):
        made.bind({"hours": 2, "days": 1})
