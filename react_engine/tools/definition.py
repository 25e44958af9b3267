"""What a tool is, and how a model's input becomes its arguments."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, overload

from .checking import ArgumentError, Problem, fit
from .conversion import is_null, json_type
from .frameworks import framework_fields
from .functions import Caller, Function, documentation_of, makes_coroutine, name_of, schema_from_signature
from .references import ANNOTATIONS, Schema
from .results import result_text
from .schemas import vetted

Input = str | dict[str, Any] | list[Any] | None

_NAME = re.compile(r"\w[\w./-]*(?: [\w./-]+)*")
_LONGEST_NAME = 128
_PLAIN_TYPES = {"string": str, "integer": int, "number": int, "boolean": bool}
_OPENING_KEYWORDS = ("additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf", "if")


@dataclass(frozen=True)
class ToolExample:
    """One use of a tool, which a prompt shows as a worked step."""

    question: str
    input: Input
    output: str
    answer: str | None = None
    thought: str = ""


@dataclass(frozen=True)
class Tool:
    """A function that a model may call, or, where `function` is None, only its definition."""

    name: str
    description: str
    parameters: Schema = field(hash=False)
    function: Function | None = field(default=None, hash=False, repr=False)  # A partial's repr may show a key.
    timeout: float | None = 30.0
    examples: tuple[ToolExample, ...] = field(default=(), hash=False)
    cache_ttl: float | None = None
    needs_approval: bool = False
    side_effects: bool = None  # type: ignore[assignment]  # Unless given, True for a tool with no cache_ttl.

    def __post_init__(self) -> None:
        object.__setattr__(self, "_declared_effects", self.side_effects)
        changes = self.cache_ttl is None if self.side_effects is None else bool(self.side_effects)
        object.__setattr__(self, "side_effects", changes)
        if not isinstance(self.name, str) or len(self.name) > _LONGEST_NAME or not _NAME.fullmatch(self.name):
            raise ValueError(
                f"{self.name!r:.140} can't be a tool's name: use up to {_LONGEST_NAME} letters, digits, '_', '.' and "
                "'-', as in tool(function, name='my_tool')"
            )
        if not isinstance(self.description, str):
            raise ValueError(f"tool {self.name!r}: the description must be text")
        if self.function is not None and not callable(self.function):
            raise ValueError(f"tool {self.name!r}: its function is a {type(self.function).__name__}, not a callable")
        for option, seconds in (("timeout", self.timeout), ("cache_ttl", self.cache_ttl)):
            if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
                raise ValueError(f"tool {self.name!r}: {option} must be a positive number of seconds, or None")
        try:
            given = vetted(self.parameters)  # It keeps its order: a small model's reply can turn on that.
            missing = {key: value for key, value in {"type": "object", "properties": {}}.items() if key not in given}
            object.__setattr__(self, "parameters", missing | given)
            if self.parameters["type"] != "object":
                raise ValueError('it must have "type": "object"')
        except ValueError as error:
            raise ValueError(f"tool {self.name!r} has a bad schema: {error}") from None
        object.__setattr__(self, "examples", tuple(self._checked_example(example) for example in self.examples))
        if self.function is not None:
            _ = self._caller  # Read the hints now, while the names in them are in reach.

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    @property
    def required(self) -> tuple[str, ...]:
        """The names of the parameters that a call must give."""
        return tuple(self.parameters.get("required", ()))

    @cached_property
    def text_parameter(self) -> str | None:
        """The parameter that a bare string binds to: the only one, or else the only required one."""
        for names in (self.parameters["properties"], self.required):
            if len(names) == 1:
                return str(next(iter(names)))
        return None

    @cached_property
    def is_async(self) -> bool:
        """Whether `apply`, called on an event loop, only makes a coroutine."""
        return self.function is not None and makes_coroutine(self.function)

    def bind(self, input: Input) -> dict[str, Any]:
        """The model's input as JSON arguments that are valid against the schema. Raises ArgumentError."""
        names = tuple(self.parameters["properties"])
        if isinstance(input, dict):
            arguments = input
        elif input is None or (isinstance(input, str) and not input.strip()):
            arguments = {}
        elif self.text_parameter is not None:
            arguments = {self.text_parameter: input}
        elif names or self._schema.get("additionalProperties") is not False:
            raise ArgumentError((Problem("needs_object", "", names, input),))
        elif self.side_effects and _says_something(input):
            # "Only the first" must not be dropped on its way to a tool that acts on all.
            raise ArgumentError((Problem("unexpected", "", names, input),))
        else:
            arguments = {}
        if self._is_plainly_valid(arguments):
            return dict(arguments)
        bound: dict[str, Any] = fit(arguments, self._schema)
        return bound

    def with_defaults(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Bound arguments in a form that is the same for equal calls: with defaults, sorted names, and 1 for 1.0."""
        if self.function is not None:
            # A default that the schema doesn't show, such as a dict of headers, stays out of sight here too.
            shown = _defaults(self.parameters)
            arguments = {
                name: value
                for name, value in arguments.items()
                if shown.get(name) is not None or not self._caller.is_default(name, value)
            }
        filled: dict[str, Any] = _normal(arguments, self.parameters)
        return filled

    def apply(self, arguments: dict[str, Any]) -> Any:
        """Call the function with what `bind` returned, turned into the Python values that its hints name."""
        return self._caller(arguments)

    @property
    def _function(self) -> Function:
        if self.function is None:
            raise TypeError(f"tool {self.name!r} is only a definition, with no function to call")
        return self.function

    @cached_property
    def _caller(self) -> Caller:
        return Caller(self._function, self.parameters)

    @cached_property
    def _schema(self) -> Schema:
        """JSON Schema lets unknown names pass unless told otherwise, but for a tool they are a model's mistake."""
        if any(keyword in self.parameters for keyword in _OPENING_KEYWORDS):
            return self.parameters
        properties = self.parameters["properties"]
        properties = properties | {name: True for name in self.required if name not in properties}
        return {**self.parameters, "properties": properties, "additionalProperties": False}

    @cached_property
    def _plain_types(self) -> dict[str, type] | None:
        """The Python type of each parameter that has no other rule, or None if the object as a whole has rules."""
        if self._schema.keys() - ANNOTATIONS - {"type", "properties", "required", "additionalProperties"}:
            return None
        return {
            name: _PLAIN_TYPES[part["type"]]
            for name, part in self.parameters["properties"].items()
            if isinstance(part, dict) and part.keys() - ANNOTATIONS == {"type"} and str(part["type"]) in _PLAIN_TYPES
        }

    def _is_plainly_valid(self, arguments: dict[str, Any]) -> bool:
        """Most calls are a few strings and integers, for which jsonschema would take a tenth of the step's time."""
        types = self._plain_types
        if types is None or any(type(value) is not types.get(name) for name, value in arguments.items()):
            return False
        return all(name in arguments for name in self.required)

    def _checked_example(self, given: Any) -> ToolExample:
        try:
            example = given if isinstance(given, ToolExample) else ToolExample(**given)
            self.bind(example.input)
        except TypeError:
            raise ValueError(
                f"tool {self.name!r}: examples is a list of dicts with question, input and output, "
                "and perhaps answer and thought"
            ) from None
        except ArgumentError as error:
            raise ValueError(f"tool {self.name!r}: an example's input doesn't fit: {error}") from None
        answer = None if example.answer is None else str(example.answer)
        return replace(example, output=result_text(example.output), answer=answer)


def _says_something(input: Input) -> bool:
    """Whether the input is more than a null or empty brackets."""
    return not is_null(input) and any(map(str.isalnum, str(input)))


def _defaults(schema: Schema) -> dict[str, Any]:
    return {name: part.get("default") for name, part in schema.get("properties", {}).items() if isinstance(part, dict)}


def _normal(value: Any, schema: Any) -> Any:
    if not isinstance(value, dict | list):
        return int(value) if json_type(value) == "integer" else value
    schema = schema if isinstance(schema, dict) else {}
    if len(branches := [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]) == 1:
        return _normal(value, branches[0])
    if isinstance(value, list):
        return [_normal(item, schema.get("items")) for item in value]
    parts = schema.get("properties", {})
    return {name: _normal(item, parts.get(name)) for name, item in sorted((_defaults(schema) | value).items())}


@overload
def tool(function: Function, /, **options: Any) -> Tool: ...
@overload
def tool(**options: Any) -> Callable[[Function], Tool]: ...
def tool(function: Function | None = None, /, **options: Any) -> Tool | Callable[[Function], Tool]:
    """Make a Tool of a function, as `@tool`, `@tool(timeout=5)` or `tool(function, name="other")`.

    The options are Tool's fields. The name, description and parameters come from the function unless given.
    """
    if function is None:
        return partial(tool, **options)
    if isinstance(function, Tool):
        return replace(function, **{"side_effects": vars(function)["_declared_effects"], **options})
    if fields := framework_fields(function):
        return Tool(**fields | options)
    if not callable(function):
        raise ValueError(f"tool() takes a function, not {function!r:.60}; options go by name, as in @tool(name='x')")
    options = {"name": name_of(function), "description": documentation_of(function)[0], **options}
    if "parameters" not in options:
        try:
            options["parameters"] = schema_from_signature(function)
        except ValueError as error:
            raise ValueError(f"tool {options['name']!r}: {error}") from None
    return Tool(function=function, **options)
