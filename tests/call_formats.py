"""Writes calls as each family of models does."""

import json


def dumps(value):
    return json.dumps(value, ensure_ascii=False)


def each(template, members, separator=""):
    return separator.join(template.format(key=key, value=value, json=dumps(value)) for key, value in members.items())


def blob(name, members, key="arguments"):
    return dumps({"name": name, key: members})


def python(name, members):
    return f"{name}({each('{key}={json}', members, ', ')})"


def qwen(name, members):
    return f"<function={name}>\n" + each("<parameter={key}>\n{value}\n</parameter>\n", members) + "</function>"


def glm(name, members):
    return name + each("\n<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>", members)


def dsml(name, members):
    parameters = each('<｜DSML｜parameter name="{key}" string="true">{value}</｜DSML｜parameter>\n', members)
    return f'<｜DSML｜invoke name="{name}">\n{parameters}</｜DSML｜invoke>'


def gemma(name, members):
    return f"call:{name}{{" + each('{key}:<|"|>{value}<|"|>', members, ",") + "}"


def listed(call):
    return lambda calls: f"[{', '.join(call(*each) for each in calls)}]"


def joining(separator, call):
    return lambda calls: separator.join(call(*each) for each in calls)


BEGIN, END = "<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"
# The opening wrapper, the calls and the closing wrapper.
FAMILIES = {
    "hermes": ("<tool_call>\n", joining("\n</tool_call>\n<tool_call>\n", blob), "\n</tool_call>"),
    "qwen": ("<tool_call>\n", joining("\n</tool_call>\n<tool_call>\n", qwen), "\n</tool_call>"),
    "glm": ("<tool_call>", joining("\n</tool_call>\n<tool_call>", glm), "\n</tool_call>"),
    "mistral": ("[TOOL_CALLS]", joining("[TOOL_CALLS]", lambda n, m: f"{n}[ARGS]{dumps(m)}"), "</s>"),
    "mistral id": ("[TOOL_CALLS]", joining("[TOOL_CALLS]", lambda n, m: f"{n}[CALL_ID]9aZ[ARGS]{dumps(m)}"), "</s>"),
    "llama json": ("<|python_tag|>", joining("; ", lambda n, m: blob(n, m, "parameters")), "<|eom_id|>"),
    "llama function": ("", joining("</function>", lambda n, m: f"<function={n}>{dumps(m)}"), "</function>"),
    "lfm2": ("<|tool_call_start|>", listed(python), "<|tool_call_end|>"),
    "olmo": ("<function_calls>", joining("\n", python), "</function_calls>"),
    "deepseek": (
        f"<｜tool▁calls▁begin｜>{BEGIN}",
        joining(END + BEGIN, lambda n, m: f"{n}<｜tool▁sep｜>{dumps(m)}"),
        END,
    ),
    "deepseek r1": (
        BEGIN,
        joining(END + BEGIN, lambda n, m: f"function<｜tool▁sep｜>{n}\n```json\n{dumps(m)}\n```"),
        END,
    ),
    "dsml": ("<｜DSML｜function_calls>\n", joining("\n", dsml), "\n</｜DSML｜function_calls>"),
    "harmony": (
        "<|start|>assistant",
        joining(
            "<|call|><|start|>assistant",
            lambda n, m: f"<|channel|>commentary to=functions.{n} <|constrain|>json<|message|>{dumps(m)}",
        ),
        "<|call|>",
    ),
    "harmony role": (
        "<|start|>assistant ",
        joining(
            "<|end|><|start|>assistant ",
            lambda n, m: f"to=functions.{n}<|channel|>commentary json<|message|>{dumps(m)}",
        ),
        "<|call|>",
    ),
    "gemma": ("<|tool_call>", joining("<tool_call|><|tool_call>", gemma), "<tool_call|>"),
    "tool_code": ("```tool_code\n", joining("\n", python), "\n```"),
    "tool_code print": ("```tool_code\n", joining("\n", lambda n, m: f"print(default_api.{python(n, m)})"), "\n```"),
    "phi": ("functools", listed(blob), "<|end|>"),
    "granite": ("<|tool_call|>", listed(blob), "<|end_of_text|>"),
}
