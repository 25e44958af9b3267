"""A scripted model that gives token probabilities, in a tool format of its own."""

import json
import math
import re

from react_engine.models import Abilities, Chunk, Model, Token

FRAME = ('<tool_call>\n{"name": "', '", "arguments": ', "}\n</tool_call>")


class Hesitant(Model):
    """Gives its replies in order, and the last from then on. Each token has the probability `odds`, but «text:0.3»."""

    name = "hesitant"

    def __init__(self, *replies, odds=0.6, **abilities):
        self.replies, self.requests, self.odds = list(replies), [], odds
        own = {"grammar": True, "probabilities": True, "own_tools": True, "call_frame": FRAME}
        self._abilities = Abilities(**own | abilities)

    def abilities(self):
        return self._abilities

    def shown(self, number):
        return [spec["name"] for spec in self.requests[number].prompt.tools]

    def stream(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        for marked, odds, plain in re.findall(r"«(.*?):([\d.]+)»|(\s?\w+|[^«])", reply):
            token = Token(marked or plain, math.log(float(odds or self.odds)))
            yield Chunk(token.text, tokens=(token,) if request.alternatives is not None else ())
        yield Chunk(finish="stop")


def call(name, /, **arguments):
    return f"{FRAME[0]}{name}{FRAME[1]}{json.dumps(arguments, ensure_ascii=False)}{FRAME[2]}"
