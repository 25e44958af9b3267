"""The part of a prompt that stays the same from run to run: instructions, examples and the list of tools."""

from collections.abc import Sequence
from functools import cached_property

from ..parser import FormatError
from ..tools import Tool
from .examples import usable_examples
from .grammar import Expect, Narrowing, step_grammar
from .prompt import Prompt, Turn, estimate_tokens
from .records import Exchange, Step
from .selection import most_relevant
from .template import Template
from .writer import Writer

EXAMPLE_OBSERVATION_LIMIT = 1000


class Prompter:
    """A template bound to an agent's tools and instructions."""

    def __init__(
        self,
        template: Template,
        tools: Sequence[Tool],
        instructions: str = "",
        examples: Sequence[Exchange] | None = None,
    ) -> None:
        self.template, self.writer = template, Writer(template)
        self.tools = {tool.name: tool for tool in tools}
        self.instructions = instructions
        if examples is None:
            examples = usable_examples(template.examples, tools, template.builtin_descriptions)
        self.examples = tuple(examples)
        self._grammars: dict[Expect, str] = {}

    @cached_property
    def system(self) -> str:
        if self.template.stands_alone:
            return "" if self.instructions in self.own_opening("") else self.instructions
        views = self.writer.tool_views(list(self.tools.values()))
        return self.template.block("instructions", tools=views, instructions=self.instructions, **self.writer.formats)

    @cached_property
    def example_turns(self) -> tuple[Turn, ...]:
        """Examples with other tools are only quoted, in one turn. Those with the agent's own are played out."""
        quoted: list[Turn] = []
        played: list[Turn] = []
        listed = None
        for example in self.examples:
            tool_list = self.writer.tool_list(example.tools) if example.tools else self.tool_list
            turns = self.exchange(example, EXAMPLE_OBSERVATION_LIMIT, "" if tool_list == listed else tool_list)
            (quoted if example.tools else played).extend(turns)
            listed = tool_list
        return (*([Turn("user", Prompt("", tuple(quoted)).text().rstrip("\n"))] if quoted else []), *played)

    @cached_property
    def tool_list(self) -> str:
        return self.writer.tool_list(list(self.tools.values())) if self.tools and not self.template.stands_alone else ""

    @property
    def heading(self) -> str:
        """The list of tools, unless the last example has shown it."""
        return self.tool_list if not self.examples or self.examples[-1].tools else ""

    @cached_property
    def size(self) -> int:
        """In tokens, without the heading, which goes with the first question."""
        return estimate_tokens(self.system) + sum(turn.size for turn in self.example_turns)

    def own_opening(self, question: str) -> str:
        """The text of a template that stands alone, less a closing `Thought:`, which the engine writes."""
        text = self.template.opening(
            question=self.writer.defuse(question),
            tools=self.writer.tool_views(list(self.tools.values())),
            tool_names=list(self.tools),
            instructions=self.instructions,
            **self.writer.formats,
        )
        return text.removesuffix(self.writer.thought_label).rstrip()

    def exchange(self, exchange: Exchange, limit: int, heading: str = "") -> list[Turn]:
        turns = [Turn("user", f"{heading}\n\n{self.writer.question(exchange.question)}".lstrip("\n"))]
        own_tools = {tool.name: tool for tool in exchange.tools}
        for step in exchange.steps:
            turns += self.step(step, limit, own_tools.get(step.tool))
        if exchange.answer is not None:
            turns.append(Turn("assistant", self.writer.answer(exchange.answer, exchange.thought)))
        return turns

    def step(self, step: Step, limit: int, tool: Tool | None = None) -> list[Turn]:
        action = self.writer.action(step, tool or self.tools.get(step.tool))
        return [Turn("assistant", action), Turn("tool", self.writer.observation(step, limit))]

    def correction(self, error: FormatError) -> str:
        name = error.name and self.writer.defuse(error.name[:80])
        fault = {"code": error.code, "name": name, "suggestion": error.suggestion}
        return self.template.block("correction", error=fault, tool_names=list(self.tools), **self.writer.formats)

    def grammar(self, expect: Expect, narrowing: Narrowing | None = None) -> str:
        if narrowing:
            return step_grammar(self.writer, list(self.tools.values()), expect, narrowing)
        if expect not in self._grammars:
            self._grammars[expect] = step_grammar(self.writer, list(self.tools.values()), expect)
        return self._grammars[expect]

    @cached_property
    def for_small_talk(self) -> "Prompter":
        """A small model takes a greeting to a tool unless it has just seen one answered, and then it takes nothing."""
        return self.with_examples((*self.examples, *self.template.small_talk)) if self.examples else self

    def with_examples(self, examples: Sequence[Exchange]) -> "Prompter":
        return Prompter(self.template, list(self.tools.values()), self.instructions, examples)

    def narrowed(self, question: str, allowance: int) -> "Prompter":
        """The same with as many tools, and then examples, as fit in `allowance` tokens: those nearest the question."""
        if self.size + estimate_tokens(self.heading) <= allowance:
            return self
        room = allowance - estimate_tokens(self.system)
        listed = [(tool, self.writer.tool_list([tool])) for tool in self.tools.values()]
        tools = list(self.tools.values())
        if estimate_tokens(self.tool_list) > room:
            tools = most_relevant(question, listed, room * 2 // 3, at_least=1)
        room -= estimate_tokens(self.writer.tool_list(tools))
        names = {tool.name for tool in tools}
        written = [
            (example, self._example_text(example))
            for example in self.examples
            if example.tools or all(step.tool in names for step in example.steps)
        ]
        return Prompter(self.template, tools, self.instructions, most_relevant(question, written, room))

    def _example_text(self, example: Exchange) -> str:
        heading = self.writer.tool_list(example.tools) if example.tools else ""
        return "\n".join(turn.text for turn in self.exchange(example, EXAMPLE_OBSERVATION_LIMIT, heading))
