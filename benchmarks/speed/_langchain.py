"""LangChain's ReAct agent on a function from prompt to text, as shipped."""

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_classic.agents.mrkl import prompt as shipped
from langchain_core.language_models import LLM
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import Tool


def langchain_agent(complete, functions, max_steps):
    """`complete(prompt, stop)` gives text."""

    class Completer(LLM):
        _llm_type = "function"

        def _call(self, prompt, stop=None, run_manager=None, **_):
            return complete(prompt, stop)

    parts = [shipped.PREFIX, "{tools}", shipped.FORMAT_INSTRUCTIONS, shipped.SUFFIX]
    prompt = PromptTemplate.from_template("\n\n".join(parts))
    tools = [Tool(function.__name__, _with_errors_as_text(function), function.__doc__) for function in functions]
    agent = create_react_agent(Completer(), tools, prompt)
    return AgentExecutor(agent=agent, tools=tools, max_iterations=max_steps, handle_parsing_errors=True)


def _with_errors_as_text(function):
    def call(text):
        try:
            return function(text)
        except Exception as error:
            return f"Error: {error}"

    return call
