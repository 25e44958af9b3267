"""What a tool's name, description and schema say of its kind."""

from typing import Literal

import regex

from ..tools import Tool

_CALCULATOR = regex.compile(r"(?i)calc|calculator|calculate|compute|math|arithmetic|计算器?")
_READING = regex.compile(
    r"(?i)(?:(?:get|find|search|look|lookup|read|count|tell|show|list|give|return|calculate|convert|fetch"
    r"|retrieve|compute|describe|identify|determine|estimate)s?|(?:name|check|say|state|provide)s?"
    r"(?= (?:how|what|when|where|whether|(?:\w+ )?which|who|if|the \w+ (?:who|that|of))\b)"
    r"|the|how|what|when|where|which|who|current)(?:(?![a-z])|(?-i:(?=[A-Z])))|查|获取|搜索|计算"
)
_FACTS = """address age amount area author balance capacity city color colour cost count country date details
distance duration fare fee floor height hours info information length level location name number owner phone population
price rate rating room salary score size speed status stock temperature time total value weather weight year"""
_NAMES_A_FACT = regex.compile(  # as "Ticket price to a town" does, and "Amount of money to send" does not
    r"(?i)(?![^.]*\bto (?!an? |the ))"
    r"(?:(?:\L<facts>|average|daily|opening|ticket|travel|unit) )?\L<facts>s? "
    r"(?:of|for|in|at|to|per|about|between) ",
    facts=_FACTS.split(),
)
_NOUN = regex.compile(r"(?i)(?<=[_ ])(?<![_ ](?:and|or|then)[_ ])(?:book|charge|pay|post)s?(?![a-z])")  # as in get_book
_WRITING = regex.compile(
    r"(?i)(?<![a-z])(?:add|book|buy|cancel|charge|create|delete|move|pay|post|remove|replace|save|send|set|update|write)"
    r"s?(?![a-z])|删除|发送|修改|创建"
)


def input_kind(tool: Tool) -> Literal["arithmetic", "text", "object"]:
    schemas = list(tool.parameters["properties"].values())
    if len(schemas) > 1:
        return "object"
    takes_text = any(isinstance(schema, dict) and schema.get("type", "string") == "string" for schema in schemas)
    return "arithmetic" if takes_text and _CALCULATOR.fullmatch(tool.name) else "text"


def is_builtin(tool: Tool) -> bool:
    return str(getattr(tool.function, "__module__", "")).startswith("react_engine.")


def only_reads(tool: Tool) -> bool:
    """Whether a call that the model did not choose first can do no harm. In doubt, no."""
    if tool.side_effects or tool.needs_approval:
        return False
    if tool.cache_ttl or input_kind(tool) == "arithmetic":
        return True
    name = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", tool.name)
    says_so = _READING.match(name) or _READING.match(tool.description) or _NAMES_A_FACT.match(tool.description)
    also_does = regex.findall(r"(?i)\b(?:and|or|then) (\w+)", tool.description)
    return bool(says_so) and not _WRITING.search(" ".join([_NOUN.sub("", name), *also_does]))
