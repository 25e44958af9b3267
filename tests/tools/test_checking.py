import pickle
import random

import jsonschema
import pytest

from react_engine.tools import ArgumentError, Problem, Tool

INTEGER, NUMBER, STRING = {"type": "integer"}, {"type": "number"}, {"type": "string"}


def taking(schema, **root):
    return Tool("t", "", {"properties": {"x": schema}, "required": ["x"], **root})


def problems(tool, input):
    with pytest.raises(ArgumentError) as caught:
        tool.bind(input)
    return pickle.loads(pickle.dumps(caught.value)).problems


@pytest.mark.parametrize(
    ("schema", "given", "expected"),
    [
        (INTEGER, "3", 3),
        (INTEGER, 3.0, 3),
        (INTEGER, " 1,200 ", 1200),
        (INTEGER, "9007199254740993", 9007199254740993),
        (NUMBER, "2.5", 2.5),
        (STRING, 7, "7"),
        (STRING, "007", "007"),
        ({"type": "boolean"}, "False", False),
        ({"enum": ["Red", "Blue"]}, "red", "Red"),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "array", "items": INTEGER}, "1, 2", [1, 2]),
        ({"type": "array", "items": INTEGER}, '["1", 2]', [1, 2]),
        ({"type": "array", "items": STRING}, "one", ["one"]),
        ({"anyOf": [INTEGER, STRING]}, "3", "3"),
        ({"anyOf": [INTEGER, {"type": "null"}]}, "3", 3),
        ({"type": "object", "properties": {"n": INTEGER}}, '{"n": "1"}', {"n": 1}),
    ],
)
def test_conversions(schema, given, expected):
    assert repr(taking(schema).bind({"x": given})) == repr({"x": expected})


@pytest.mark.parametrize(
    ("schema", "given"),
    [
        *((INTEGER, value) for value in (3.7, "3.7", True, "1,2", "3 apples", None, "1.0000000000000000001")),
        *((NUMBER, value) for value in ("nan", float("inf"), "1e-999", False)),
        ({"type": "boolean"}, 1),
        (STRING, True),
        (STRING, {"a": 1}),
        ({"type": "array", "items": STRING}, "Ghent, Belgium"),
        ({"type": "array", "items": INTEGER}, "1,000"),
    ],
)
def test_nothing_is_lost_or_guessed(schema, given):
    assert problems(taking(schema), {"x": given}) == (Problem("wrong_type", "x", schema["type"], given),)


def test_problems_are_codes_and_data():
    stop = {"type": "object", "properties": {"nights": {"type": "integer", "minimum": 1}}}
    properties = {"by": {"enum": ["bus"]}, "stops": {"type": "array", "items": stop}, "who": STRING}
    tool = Tool("t", "", {"properties": properties, "required": ["who", "by"]})
    assert problems(tool, {"by": "air", "stops": [{"nights": 0}], "when": 1}) == (
        Problem("not_in_enum", "by", ("bus",), "air"),
        Problem("constraint", "stops[0].nights", "minimum: 1", 0),
        Problem("unexpected", "when", ("by", "stops", "who"), 1),
        Problem("missing", "who", ("who", "by")),
    )
    assert tool.text_parameter is None
    assert problems(tool, "bus") == (Problem("needs_object", "", ("by", "stops", "who"), "bus"),)


def test_a_string_binds_to_the_only_required_parameter():
    tool = Tool("t", "", {"properties": {"limit": INTEGER, "query": STRING}, "required": ["query"]})
    assert (tool.text_parameter, tool.bind("cats")) == ("query", {"query": "cats"})
    assert problems(tool, " ")[0].code == problems(tool, None)[0].code == "missing"


def test_text_for_a_tool_with_no_parameters_is_dropped_only_where_that_is_harmless():
    assert Tool("t", "", {}, side_effects=False).bind("now") == {}
    assert [Tool("t", "", {}).bind(input) for input in ("None", "null", "()", "{}", "-", [])] == [{}] * 6
    assert {problems(Tool("t", "", {}), input)[0].code for input in ("only the first", "第一个", "0")} == {"unexpected"}


def nested(depth):
    return {"properties": {"x": nested(depth - 1)}} if depth else {}


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"type": "str"}, "properties/x/type"),
        ({"required": "a"}, "required"),
        ({"minimum": "1"}, "minimum"),
        ({"anyOf": [3]}, "anyOf/0"),
        ({"pattern": "("}, "not valid"),
        ({"pattern": "((a{999}){999}){999}"}, "too large"),
        ({"$ref": "other.json"}, "not local"),
        ({"$ref": "#/nowhere"}, "points to nothing"),
        ({"$ref": "#/required"}, "#/required"),
        ({"$ref": "#/properties/x"}, "cycle"),
        ({"anyOf": [{"not": {"$ref": "#/properties/x"}}]}, "cycle"),
        ({"unevaluatedProperties": False}, "not supported"),
        ({"default": object()}, "not JSON"),
        (nested(40), "nested"),
    ],
)
def test_a_bad_schema_is_refused_when_the_tool_is_made(schema, message):
    with pytest.raises(ValueError, match=message):
        taking(schema)


def test_a_recursive_schema_works():
    node = {"type": "object", "properties": {"n": INTEGER, "next": {"$ref": "#/$defs/node"}}}
    tool = taking({"$ref": "#/$defs/node"}, **{"$defs": {"node": node}})
    assert tool.bind({"x": {"next": {"n": "1"}}}) == {"x": {"next": {"n": 1}}}


def test_references_are_inlined_with_what_stands_beside_them():
    tool = taking({"$ref": "#/$defs/n", "description": "N."}, **{"$defs": {"n": {"$ref": "#/$defs/m"}, "m": INTEGER}})
    assert tool.parameters["properties"] == {"x": {"type": "integer", "description": "N."}}
    assert "$defs" not in tool.parameters
    narrowed = taking({"$ref": "#/$defs/n", "maximum": 9}, **{"$defs": {"n": {"type": "integer", "maximum": 5}}})
    assert problems(narrowed, "7") == (Problem("constraint", "x", "maximum: 5", 7),)


def test_decimal_steps_and_old_tuples():
    assert taking({"type": "number", "multipleOf": 0.01}).bind("19.99") == {"x": 19.99}
    pair = taking({"type": "array", "items": [INTEGER, STRING], "additionalItems": False})
    assert pair.bind(["1", 2]) == {"x": [1, "2"]}
    assert problems(pair, [1, "a", 3])[0].code == "constraint"


@pytest.mark.parametrize("draft", [{}, {"$schema": "http://json-schema.org/draft-07/schema#", "$id": "urn:x"}])
def test_a_runaway_pattern_ends_as_a_problem_in_any_draft(draft):
    tool = taking({**draft, "patternProperties": {"^(a|a)+$": True}, "additionalProperties": False})
    assert problems(tool, {"x": {"a" * 60 + "b": 1}})[0].expected == "maxCheckSeconds: 1"


def test_slow_schemas_end_as_a_problem():
    assert problems(taking({"pattern": "^(a|a)+$"}), "a" * 60 + "b")[0].code == "constraint"
    branching = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 9} for n in range(14)} | {"d14": INTEGER}
    assert problems(taking({"$ref": "#/$defs/d0"}, **{"$defs": branching}), "x")[0].code == "constraint"


ATOMS = [None, True, False, 0, 1, 3, -2, 2.5, 4.0, "", "a", "3", "ab", "true"]


def random_value(rng, depth=2):
    kind = rng.randrange(4) if depth else 0
    if kind == 2:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == 3:
        return {key: random_value(rng, depth - 1) for key in rng.sample("abc", rng.randrange(3))}
    return rng.choice(ATOMS)


def random_schema(rng, depth=2):
    def inner():
        return random_schema(rng, depth - 1) if depth else rng.choice([True, False, INTEGER, STRING])

    keywords = {
        "type": lambda: rng.sample(["string", "integer", "number", "boolean", "array", "object", "null"], 3),
        "enum": lambda: rng.sample(ATOMS, 6),
        "pattern": lambda: "^a",
        "required": lambda: rng.sample("abc", 1),
        "uniqueItems": lambda: True,
        "dependentRequired": lambda: {"a": ["b"]},
        "properties": lambda: {"a": inner()},
        "patternProperties": lambda: {"[ab]": inner()},
    }
    sizes = ["minimum", "exclusiveMaximum", "multipleOf", "minLength", "maxItems", "minProperties"]
    keywords |= dict.fromkeys(sizes, lambda: rng.randint(1, 2))
    keywords |= dict.fromkeys(["items", "additionalProperties", "not", "if", "then", "else", "contains"], inner)
    keywords |= dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], lambda: [inner(), inner()])
    return {key: keywords[key]() for key in rng.sample(sorted(keywords), rng.randint(1, 3))}


def test_agrees_with_the_jsonschema_package():
    rng = random.Random(1)
    for _ in range(500):
        tool = taking(random_schema(rng))
        oracle = jsonschema.Draft202012Validator(tool.parameters)
        for _ in range(10):
            given = {"x": random_value(rng)}
            try:
                bound = tool.bind(given)
            except ArgumentError:
                assert not oracle.is_valid(given), (tool.parameters, given)
            else:
                assert oracle.is_valid(bound), (tool.parameters, given)
                assert bound == given or not oracle.is_valid(given)
