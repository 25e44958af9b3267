"""A GBNF grammar for one step, from the template's own text and the tools' schemas."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..tools import Tool
from .kinds import input_kind
from .template import to_json
from .writer import Writer

Expect = Literal["step", "action", "answer"]

# Free text may span lines: a grammar that ended it early would run half a query.
_SHARED_RULES = r"""
thought ::= " "? [^ \n] [^\n]* "\n"
bare ::= [^ \n{] [^\x00]*
prose ::= [^ \n] [^\x00]*
bracketed ::= ([^\[\]] | "[" [^\[\]]* "]")+
characters ::= ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))*
string ::= "\"" characters "\""
integer ::= "-"? ("0" | [1-9] [0-9]*)
number ::= integer ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | null | array | object
"""
_TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")


@dataclass(frozen=True)
class Narrowing:
    """Leaves the model fewer steps than the tools allow."""

    inputs: Mapping[str, tuple[str, ...] | None]  # by tool; None allows any input
    numbers: tuple[str, ...]  # all that a calculator may use
    answers: tuple[str, ...] = ()  # plain words, which need no escapes; none allows any answer


def reply_start(writer: Writer, expect: Expect, thought: str = "") -> str:
    """The label that is written for the model, and after which the grammar starts."""
    if expect == "step":
        return writer.thought_label
    label = (writer.action_frame if expect == "action" else writer.answer_frame)[0].rstrip()
    return writer.with_thought(label, thought) if thought else label


def step_grammar(writer: Writer, tools: Sequence[Tool], expect: Expect, narrowing: Narrowing | None = None) -> str:
    rules: list[str] = []
    dialect = writer.template.dialect
    written = 0 if expect == "step" else len(reply_start(writer, expect))
    (head, middle, tail), (answer_head, answer_tail) = writer.action_frame, writer.answer_frame
    inputs = {
        tool.name: (narrowing and _narrow_input(tool, dialect, narrowing)) or _input(tool, dialect, rules)
        for tool in tools
        if not narrowing or tool.name in narrowing.inputs
    }
    options = []
    if expect != "answer" and inputs:
        calls = (f"{_literal(name + middle)} {rule}" for name, rule in inputs.items())
        options.append(f"{_literal(head[written:])} {_either(calls)} {_literal(tail)}")
    if expect != "action":
        body = {"json": "characters", "bracket": "bracketed"}.get(dialect, "prose")
        if narrowing and narrowing.answers:
            body = _either(map(_literal, narrowing.answers))
        options.append(f"{_literal(answer_head[written:])} {body} {_literal(answer_tail)}")
    thought = "thought " if expect == "step" and writer.thought_label else ""
    named = (f"rule{number} ::= {rule}" for number, rule in enumerate(rules))
    return "\n".join([f"root ::= {thought}{_either(options)}", *named]) + _SHARED_RULES


def starting_with(text: str, grammar: str) -> str:
    """For a back end on which the model has to write the start of its reply itself."""
    return grammar.replace("root ::=", f"root ::= {_literal(text)}", 1)


def _narrow_input(tool: Tool, dialect: str, narrowing: Narrowing) -> str | None:
    if choices := narrowing.inputs[tool.name]:
        text = _either(map(_literal, choices))
    elif input_kind(tool) == "arithmetic" and narrowing.numbers:
        term = f'"("? {_either(map(_literal, narrowing.numbers))} ")"?'
        text = f'{term} (" " [-+*/] " " {term}){{1,8}}'
    else:
        return None
    opening = {"json": '"', "tagged": f'{{{to_json(tool.text_parameter)}: "'}.get(dialect, "")
    closing = {"json": '"', "tagged": '"}'}.get(dialect, "")
    # Without the line break, the model would take a longer phrase sooner than end its reply.
    end = '"\\n"?' if dialect in ("classic", "tool", "chinese") else ""
    return f"{_literal(opening)} {text} {_literal(closing)} {end}"


def _input(tool: Tool, dialect: str, rules: list[str]) -> str:
    as_object = _object(tool.parameters, rules)
    properties = tool.parameters.get("properties", {})
    if dialect == "tagged" or not tool.text_parameter:
        return as_object
    schema = properties.get(tool.text_parameter)
    if dialect == "json":
        bare = "string"
    elif isinstance(schema, dict) and schema.get("enum") and all(isinstance(item, str) for item in schema["enum"]):
        bare = _either(map(_literal, schema["enum"]))
    else:
        bare = "bracketed" if dialect == "bracket" else "bare"
    return _either([bare, as_object])


def _value(schema: Any, rules: list[str]) -> str:
    """Holds a value to its type and keys. Ranges, patterns and references are left to the check of the arguments."""
    if not isinstance(schema, dict):
        return "value"
    if choices := [schema["const"]] if "const" in schema else schema.get("enum"):
        return _either(_literal(to_json(choice)) for choice in choices)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _either(_value(option, rules) for option in options)
    kind = schema.get("type")
    if isinstance(kind, list):
        return _either(name if name in _TYPES else "value" for name in kind)
    if kind == "array" and "items" in schema:
        item = _rule(_value(schema["items"], rules), rules)
        return f'"[" ({item} (", " {item})*)? "]"'
    if schema.get("properties"):
        return _object(schema, rules)
    return kind if kind in _TYPES else "value"


def _object(schema: dict[str, Any], rules: list[str]) -> str:
    """Keys come in the schema's order, the required ones first."""
    properties, required = schema.get("properties", {}), schema.get("required", ())
    if not properties:
        return "object" if schema.get("additionalProperties") else '"{}"'
    pairs = {
        key: _rule(f"{_literal(to_json(key) + ': ')} {_value(item, rules)}", rules) for key, item in properties.items()
    }
    needed = ' ", " '.join(pair for key, pair in pairs.items() if key in required)
    optional = ""
    for pair in reversed([pair for key, pair in pairs.items() if key not in required]):
        optional = _rule(f'{pair} (", " {optional})? | {optional}' if optional else pair, rules)
    rest = optional and (f'(", " {optional})?' if needed else f"{optional}?")
    return f'"{{" {needed} {rest} "}}"'


def _rule(body: str, rules: list[str]) -> str:
    rules.append(body)
    return f"rule{len(rules) - 1}"


def _either(options: Iterable[str]) -> str:
    return f"({' | '.join(options)})"


def _literal(text: str) -> str:
    # GBNF has JSON's escapes, but for these two.
    return (
        '"' + "".join({"\b": r"\x08", "\f": r"\x0c"}.get(char) or to_json(char)[1:-1] for char in text) + '"'
        if text
        else ""
    )
