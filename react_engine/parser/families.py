"""How each family of models writes a call, marks its reasoning and ends its turn. Chat templates are the source."""

import re
from typing import NamedTuple

from .source import Cue

# Pairs of opening and closing text.
REASONING_MARKS = (
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<ifm|think>", "</ifm|think>"),
    ("<think:opensource>", "</think:opensource>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|content_thinking|>", "<|end_message|>"),
    ("to=self<|message|>", "<|eom|>"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),  # These words open it only in a prompt.
)
# These end any message, so without their opening they say nothing about reasoning.
_MESSAGE_ENDS = ("<|end|>", "<|end_message|>", "<|eom|>")


class Family(NamedTuple):
    """Patterns for the parts of a call. Any part may be missing. All repeats are bounded, as `Source` requires.

    A call is `opens`, then a JSON object, a list of calls, or a name with its arguments. The name is the group in
    `head`, or stands bare before `after_name`. The arguments are a JSON object, Python's in parentheses, or each a
    `parameter` with its key in a group, a value and `value_end`. A second group says that the value is JSON.
    """

    opens: str = ""
    head: str = ""
    after_name: str = ""
    parameter: str = ""
    value_end: str = ""
    closes: str = ""


NAME = r"[^\W\d][\w.-]{0,99}"
ARGUMENTS = r"\(\s{0,16}(?:\w{1,60} ?=(?!=)|\w{1,60}: ?[\"'\d\[{]|[)\"'{])"  # How Python's begin.
_KEY = r"""["']?([^<>"'\n]{1,100})["']?"""
_SPACE = r"(?:|seed:|ifm\||minimax:|atem:|｜｜?DSML｜｜? ?|\|\|?DSML\|\|? ?)"  # A tag's namespace.
_SUFFIX = r"(?::[a-z]{1,12})?>"
_WRAPPER = rf"{_SPACE}(?:tool[_-]?calls?|tool_use|function_?calls?|TOOL_?CALL){_SUFFIX}"
_HEADER = r"(?:[ \na-z]|<\|(?:channel|constrain)\|>){0,40}?"
_HEADER_END = rf"(?:{_HEADER}<\|message\|>| ?json(?=\{{))"


def _deepseek(words: str) -> str:
    return f"<[|｜]tool[▁_]{words}[|｜]>"


FAMILIES = {
    "Hermes": Family(opens=f"<{_WRAPPER}", closes=f"</{_WRAPPER}"),
    "Qwen3-Coder": Family(
        head=r"""<function=["']?([^<>"'\n{(,=]{1,100})(?:["']?>|[,=]? ?(?=[{(]))""",
        parameter=f"<parameter={_KEY}>",
        value_end=f"</{_SPACE}param(?:eter)?>",
        closes=f"</{_SPACE}(?:function|invoke)>",
    ),
    "DSML": Family(
        head=f"<{_SPACE}(?:invoke|function) name={_KEY} ?>",
        parameter=f'<{_SPACE}param(?:eter)? name={_KEY}(?: string="(?:true|(false))")? ?>',
    ),
    "GLM": Family(
        after_name=f"<tool_sep{_SUFFIX}",
        parameter=rf"<{_SPACE}arg_key{_SUFFIX}\s{{0,8}}([^<>\n]{{1,100}})\s{{0,8}}"
        rf"(?:</{_SPACE}arg_key{_SUFFIX}\s{{0,16}})?<{_SPACE}arg_value{_SUFFIX}",
        value_end=f"</{_SPACE}arg_value{_SUFFIX}",
    ),
    "Mistral": Family(opens=r"\[TOOL_CALLS\]", after_name=r"\[CALL_ID\][\w-]{0,64}|\[ARGS\]"),
    "Llama": Family(opens=r"<\|python_(?:tag|start)\|>", closes=r"<\|python_end\|>"),
    "LFM2": Family(opens=r"<\|tool_call_start\|>"),
    "DeepSeek": Family(
        opens=f"{_deepseek('calls?[▁_]begin')}|function{_deepseek('sep')}",
        after_name=_deepseek("sep"),
        closes=_deepseek("calls?[▁_]end"),
    ),
    "gpt-oss": Family(
        head=rf"<\|channel\|>{_HEADER} to=({NAME}){_HEADER_END}|to=({NAME}){_HEADER_END}",
        closes=r"<\|(?:call|end|eom)\|>|<\|start\|>assistant|assistantcommentary(?= to=)",
    ),
    # What small models make of Hermes's markup. Common words are tags only where a call follows.
    "Loose": Family(
        opens=r'\[(?:TOOL_CALL|TOOL_REQUEST|tool_call)\]|<(?:tools?|function|json)>(?=\s{0,8}\{\s{0,16}"name": ?")',
        head=rf"<tool(?:_call)? name={_KEY}>|<function>({NAME})</function>(?=\s{{0,8}}\{{)"
        rf"|<(?:tool_)?name>({NAME})</(?:tool_)?name>\s{{0,16}}<(?:arguments|parameters)>(?=\s{{0,16}}\{{)",
        after_name=r": ?(?=\{)",
        closes=r"\[(?:/TOOL_CALL|END_TOOL_REQUEST|/tool_call)\]",
    ),
    "Muse": Family(opens=rf"to={NAME}<\|message\|>(?=<atem:)"),
    "Gemma": Family(
        opens=rf"<\|tool_call>|<start_function_call>|call:(?={NAME}[{{(])|```tool_(?:code|call)|print\((?={NAME}\()",
        closes=r"<tool_call\|>|<end_function_call>",
    ),
    "Phi-4": Family(opens=r"functools(?= ?\[)", closes=r"<\|/tool_calls?\|>"),
    "Functionary": Family(opens=rf">>>(?={NAME}\n\{{)"),
    "Granite": Family(opens=r"<\|tool_calls?\|>"),
    "GigaChat": Family(opens=r"<\|function_call\|>|<\|message_sep\|>\s{0,4}function call<\|role_sep\|>"),
    "Command R": Family(opens=r"<\|START_ACTION\|>", closes=r"<\|END_ACTION\|>"),
    "Apertus": Family(opens=r"<\|tools_prefix\|>", closes=r"<\|tools_suffix\|>"),
    "Kimi K2": Family(
        opens=r"<\|tool_calls_section_begin\|>",
        after_name=r":\d{1,4}<\|tool_call_argument_begin\|>|<\|tool_call_argument_begin\|>",
        closes=r"<\|tool_calls_section_end\|>",
    ),
    "Kimi K3": Family(
        opens=r"<\|open\|>tools<\|sep\|>",
        head=r'<\|open\|>call tool="([^"\n]{1,100})"[^<\n]{0,40}<\|sep\|>',
        parameter=r'<\|open\|>argument key="([^"\n]{1,100})" type="(?:string|([a-z]{1,12}))"<\|sep\|>',
        value_end=r"<\|close\|>argument<\|sep\|>",
        closes=r"<\|close\|>(?:call|tools)<\|sep\|>",
    ),
    "Solar": Family(
        opens=r"<\|tool_call:begin\|>[\w-]{0,64}<\|tool_call:name\|>",
        after_name=r"<\|tool_call:args\|>",
        closes=r"<\|tool_call:end\|>",
    ),
    "Inkling": Family(
        opens=rf"(?:<\|message_model\|>{NAME})?<\|content_invoke_tool_json\|>", closes=r"<\|end_message\|>"
    ),
}
# Strings between these have no escapes.
RAW_QUOTES = ('<|"|>', "<escape>")

# How markup can start: after the first character of a tag, after a fence, or without a tag.
TAG = (
    r"(?<=<)(?=/?(?:s|[|｜a-zA-Z][^<>\n]{2,120})>|function=)|(?<=`)(?=``tool_c)"
    r"|(?<=\[)(?=/?(?:[A-Z][A-Z_ ]{2,24}|tool_call)\]|e~\[)"
)
END_TOKEN = r"<(?:[|/｜]|[\w:|]{3,20}>)|\[e~\["
BARE = ("to=", "call:", "functools", "analysis", "assistantfinal", "assistantcommentary", "assistantanalysis")


def _any(part: str) -> str:
    return "|".join(filter(None, (getattr(family, part) for family in FAMILIES.values())))


def _literal(mark: str) -> str:
    return f"<(?i:{mark[1:]})" if mark.strip("</>").isalpha() else re.escape(mark)


_LONE_CLOSINGS = "|".join(_literal(closing) for _, closing in REASONING_MARKS if closing not in _MESSAGE_ENDS)
# The words without tokens are harmony's, as a server that hides special tokens passes it on.
_KINDS = {
    "think": "|".join(_literal(opening) for opening, _ in REASONING_MARKS if "]" in opening or ">" in opening)
    + r"|(?:assistant|(?<=\A\n))analysis(?=[A-Z])",
    "unthink": _LONE_CLOSINGS,
    "answer": rf"<\|channel\|>final{_HEADER_END}?|to=user<\|message\|>|assistantfinal",
    "aside": r"<\|channel\|>commentary ?<\|message\|>",
    **{part: _any(part) for part in Family._fields},
    # Someone else speaks, or another document begins.
    "turn": r"<(?:\|im_start\|>|\|start_header_id\|>|start_of_turn>|\|turn>|\|start\|>|\|start_of_role\|>)"
    r"(?:user|system|tool|ipython|functions)|<[|｜](?:[Uu]ser|(?:USER|SYSTEM)_TOKEN|observation|endoftext|tool▁outputs?▁begin)[|｜]>"
    r"|<\|?tool_response>|\[(?:INST|TOOL_RESULTS)\]",
    "broken": rf"<\|channel\|>|<{_SPACE}arg_(?:key|value){_SUFFIX}|<(?:function|parameter)=|to=functions\.",
    "noise": r"<\|(?:begin|end)_of_box\|>",  # Tokens that end nothing.
    "special": r"<(?:\|im_start\|>|\|begin\|>)assistant|<(?:start_of_turn|\|turn)>model"
    r"|<\|start_(?:header_id|of_role)\|>assistant<\|end_(?:header_id|of_role)\|>|<\|(?:open|close)\|>\w{1,12}<\|sep\|>"
    r"|<[|｜][\w▁:|]{1,40}[|｜]>|</?s>|<(?:(?:end|start)_of_(?:turn|sentence|utterance)|(?:seed:)?eos|eot|turn\||/assistant)>"
    r"|<(?:pad|sep)>(?! ?\w)|<SPECIAL_\d{1,3}>|\[/INST\]|\[e~\[|\[END FINAL RESPONSE\]",
}
# The name of a match's last group is its kind.
MARKUP = "|".join(f"(?:{pattern})(?P<{kind}>)" for kind, pattern in _KINDS.items())
_IN_A_VALUE = ("value_end", "parameter", "closes", "head", "opens", "broken")
VALUE_MARK = Cue("(?=<)(?:" + "|".join(f"(?:{_KINDS[kind]})(?P<{kind}>)" for kind in _IN_A_VALUE) + ")")

_NEXT_MESSAGE = r"<\|end\|>|(?=<\|(?:start|channel)\|>|assistant(?:final|commentary|analysis))"
NEXT_CHANNEL = Cue(r"\s{0,4}<\|start\|>assistant ?(?:<\|channel\|>|to=)")
ANY_REASONING_END = Cue(f"{_LONE_CLOSINGS}|{'|'.join(map(re.escape, _MESSAGE_ENDS))}")
REASONING_ENDS = {
    **{opening.lower(): Cue(_literal(closing)) for opening, closing in REASONING_MARKS},
    **dict.fromkeys(("<|channel|>analysis<|message|>", "analysis", "assistantanalysis"), Cue(_NEXT_MESSAGE)),
}
