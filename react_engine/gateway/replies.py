"""The reply to a request, before it is given the shape of one API or the other."""

import json
import secrets
from dataclasses import dataclass, field
from typing import Any, Literal

from ..agent import Usage

Json = dict[str, Any]


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str  # JSON
    id: str = field(default_factory=lambda: new_id("call_"))


@dataclass(frozen=True)
class Completion:
    """The end of a reply. `text` is what has not been streamed before it."""

    finish: Literal["stop", "length", "tool_calls"]
    usage: Usage
    text: str = ""
    calls: tuple[Call, ...] = ()


def server_event(data: Json, name: str = "") -> bytes:
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {json.dumps(data)}\n\n".encode()
