from __future__ import annotations

import datetime
import enum
import functools
import pickle
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Annotated, Literal, Optional, TypedDict

import pydantic
import pytest

from react_engine.tools import Tool, Toolbox, ToolExample, tool


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class Parcel:
    size: Size
    labels: set[str] = field(default_factory=set)
    inner: Parcel | None = None


class Address(TypedDict):
    town: str
    floor: int


def google(town: str, days: int = 1):
    """Plan a trip.

    Args:
        town (str): Where to go,
            by name.
        days: How long.

    Returns:
        The plan.
    """


def numpy(town: str, days: int = 1):
    """Plan a trip.

    Parameters
    ----------
    town : str
        Where to go,
        by name.
    days : int, optional
        How long.

    Returns
    -------
    str
    """


def sphinx(town: str, days: int = 1):
    """Plan a trip.

    :param str town: Where to go,
        by name.
    :type town: str
    :param days: How long.
    :returns: The plan.
    """


@pytest.mark.parametrize("function", [google, numpy, sphinx])
def test_docstrings_describe_the_tool_and_its_parameters(function):
    made = tool(function)
    assert made.name == function.__name__
    assert made.description.startswith("Plan a trip.")
    assert "eturns" in made.description and "town" not in made.description
    assert made.parameters == {
        "type": "object",
        "properties": {
            "town": {"type": "string", "description": "Where to go, by name."},
            "days": {"type": "integer", "description": "How long.", "default": 1},
        },
        "required": ["town"],
    }


def test_the_function_receives_what_its_hints_name():
    def send(
        parcel: Parcel,
        to: Address,
        on: datetime.date,
        box: tuple[int, float],
        rates: dict[str, Size],
        speed: Literal["slow", "fast"] = "slow",
        copies: Annotated[Optional[int], "How many.", {"minimum": 1}] = None,  # noqa: UP045
    ):
        return parcel, to, on, box, rates, speed, copies

    made = tool(send)
    assert made.parameters["properties"]["copies"] == {"type": "integer", "description": "How many.", "minimum": 1}
    arguments = made.bind(
        {
            "parcel": {"size": "LARGE", "labels": ["a"], "inner": {"size": "small"}},
            "to": {"town": "Ghent", "floor": "3"},
            "on": "2031-03-05",
            "box": ["1", 2],
            "rates": {"a": "small"},
            "copies": None,
        }
    )
    assert made.apply(arguments) == (
        Parcel(Size.LARGE, {"a"}, Parcel(Size.SMALL)),
        {"town": "Ghent", "floor": 3},
        datetime.date(2031, 3, 5),
        (1, 2.0),
        {"a": Size.SMALL},
        "slow",
        None,
    )


def test_pydantic_models_are_parameters_too():
    model = pydantic.create_model("Order", size=(Size, ...), count=(int, ...))

    def order(item):
        return item

    order.__annotations__ = {"item": model}
    made = tool(order)
    assert made.apply(made.bind({"item": {"size": "small", "count": "2"}})) == model(size=Size.SMALL, count=2)
    assert made.parameters["properties"]["item"]["properties"]["size"] == {"type": "string", "enum": ["small", "large"]}


def test_a_pydantic_field_gives_its_bounds_and_its_default():
    def scale(name: str = pydantic.Field(description="Which."), replicas: int = pydantic.Field(2, ge=1, le=10)):
        return replicas

    box = Toolbox([scale])
    assert box["scale"].parameters == {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "Which."},
            "replicas": {"type": "integer", "minimum": 1, "maximum": 10, "default": 2},
        },
        "required": ["name"],
    }
    assert box.call("scale", "web").text == "2"
    assert box.call("scale", {"name": "web", "replicas": 11}).kind == "bad_arguments"


@pytest.mark.parametrize("null", [None, "null", "None"])
def test_null_in_any_spelling_is_no_item_of_a_list(null):
    def find(must: list[str] | None, may: list[str] | None = None, days: int = 3, limit: int | None = 5):
        return must, may, days, limit

    made = tool(find)
    assert made.apply(made.bind(dict.fromkeys(["must", "may", "days", "limit"], null))) == (None, None, 3, None)


def test_a_year_is_not_taken_for_a_timestamp():
    def book(at: datetime.datetime):
        return "booked"

    assert Toolbox([book]).call("book", "2031").problems[0].got == "2031"


def test_text_after_the_parameters_stays_in_the_description():
    def refund(order: int):
        """Refund an order.

        Args:
            order: Its number.

        Never call it twice.

        Note:
            It takes a day.
        """

    assert tool(refund).description == "Refund an order.\n\nNever call it twice.\n\nNote:\n    It takes a day."


def test_a_tool_with_typed_parameters_can_be_pickled():
    cloudpickle = pytest.importorskip("cloudpickle")
    made = pickle.loads(cloudpickle.dumps(tool(weigh)))
    assert made.apply(made.bind({"parcel": {"size": "small"}})) == Parcel(Size.SMALL)


def weigh(parcel: Parcel):
    return parcel


def test_a_partial_hides_what_it_fixed():
    def fetch(base: str, page: str, key: str, **extra: str):
        """Fetch a page."""
        return base + page

    made = tool(functools.partial(fetch, "a/", key="s3cret"))
    assert (made.name, made.description, list(made.parameters["properties"])) == ("fetch", "Fetch a page.", ["page"])
    assert "s3cret" not in repr(made)
    box = Toolbox([made])
    assert box.call("fetch", "b").text == "a/b"
    assert box.call("fetch", {"page": "b", "key": "other"}).kind == "bad_arguments"


def test_methods_objects_lambdas_and_positional_parameters():
    class Scale:
        def __call__(self, size: Size, /):
            """Weigh."""
            return size.name

        def twice(self, value: int, unknown: NotImported = None):  # noqa: F821
            return value * 2

    box = Toolbox([Scale(), Scale().twice, tool(lambda a, b=1: a + b, name="add")])
    assert box["Scale"].description == "Weigh."
    assert box.call("Scale", "small").text == "SMALL"
    assert box.call("twice", "4").text == "8"
    assert box.call("add", {"a": 1, "b": "2"}).text == "3"


def test_the_decorator_takes_options_and_leaves_the_function_callable():
    @tool(name="天气.now-v2", timeout=None, examples=[{"question": "Q?", "input": "x", "output": 3}])
    def shout(text: str):
        return text.upper()

    assert (shout("a"), shout.name, shout.timeout) == ("A", "天气.now-v2", None)
    assert shout.examples == (ToolExample("Q?", "x", "3"),)


def test_an_explicit_schema_gives_its_defaults():
    schema = {"properties": {"a": {"type": "integer"}, "b": {"type": "integer", "default": 5}}, "required": ["a"]}
    assert Toolbox([tool(lambda a, b: a + b, name="add", parameters=schema)]).call("add", "2").text == "7"


def test_an_explicit_schema_keeps_its_order_so_that_the_model_reads_what_was_sent():
    schema = {"required": ["a"], "properties": {"a": {"type": "integer"}}, "type": "object"}
    assert list(tool(lambda a: a, name="same", parameters=schema).parameters) == list(schema)


def needs_an_object(connection: pickle.Pickler):
    pass


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tool(lambda x: x), "name='my_tool'"),
        (lambda: tool(google, name="a\nb"), "can't be a tool's name"),
        (lambda: tool(google, timeout=0), "timeout must be a positive"),
        (lambda: tool(google, examples=["Ghent"]), "list of dicts"),
        (lambda: tool(google, examples=[ToolExample("?", {"city": "x"}, "")]), "example's input"),
        (lambda: tool(needs_an_object), "parameter 'connection'"),
        (lambda: tool("name"), "options go by name"),
        (lambda: tool(Clock.wait), "needs its object"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


class Clock:
    def wait(self):
        pass


def test_a_used_tool_survives_cloudpickle():
    cloudpickle = pytest.importorskip("cloudpickle")
    box = Toolbox([tool(lambda size: size, name="echo"), Tool("bare", "", {})])
    outcome = box.call("echo", "x")
    assert pickle.loads(cloudpickle.dumps(box)).call("echo", "y").text == "y"
    assert pickle.loads(pickle.dumps(outcome)) == outcome


def test_a_tool_changes_things_unless_it_says_otherwise():
    assert tool(google).side_effects is Tool("t", "", {}).side_effects is True
    assert tool(google, side_effects=False).side_effects is tool(google, cache_ttl=5).side_effects is False
    assert tool(tool(google), cache_ttl=5).side_effects is False
    assert tool(tool(google, side_effects=True), cache_ttl=5).side_effects is True
    assert tool(tool(google, cache_ttl=5), cache_ttl=None).side_effects is True


def test_equal_calls_look_the_same_with_defaults():
    def pay(amount: float, to: list[float], currency: str = "EUR", note=None):
        pass

    made = tool(pay)
    short = made.with_defaults(made.bind({"amount": 5, "to": [1.0]}))
    spelt_out = made.with_defaults(made.bind({"note": None, "currency": "EUR", "to": [1], "amount": 5.0}))
    assert repr(short) == repr(spelt_out) == "{'amount': 5, 'currency': 'EUR', 'note': None, 'to': [1]}"


def test_a_default_that_the_schema_hides_counts_too():
    def send(text: str, copy: tuple[str, ...] = ("boss",)):
        pass

    key = tool(send).with_defaults
    assert key({"text": "a"}) == key({"text": "a", "copy": ["boss"]}) != key({"text": "a", "copy": []})


def test_is_async():
    class Fetch:
        async def __call__(self, page: str):
            pass

    @functools.wraps(Fetch().__call__)
    def blocking(page):
        pass

    for function in (Fetch(), Fetch().__call__, functools.partial(Fetch(), "a")):
        assert tool(function, name="t").is_async
    assert not any(each.is_async for each in (tool(google), tool(blocking), Tool("t", "", {})))


def test_the_slow_libraries_load_only_when_a_tool_is_made():
    code = "import sys, react_engine.tools; assert not {'pydantic', 'jsonschema', 'docstring_parser'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
