"""LangChain's ReAct agent on a function from prompt to text: as shipped, and with what an expert would mend."""

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_classic.agents.mrkl import prompt as shipped
from langchain_core.language_models import LLM
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import Tool

# The first six tasks of shop_world.py, with their steps written out.
SHOP_EXAMPLES = """\
Question: How much does the kettle cost?
Thought: I need the price of the kettle.
Action: get_price
Action Input: kettle
Observation: One kettle costs 37 dollars.
Thought: I now know the final answer.
Final Answer: 37

Question: How warm is it in Oslo right now?
Thought: I need the temperature in Oslo.
Action: get_temperature
Action Input: Oslo
Observation: It is 7 degrees in Oslo.
Thought: I now know the final answer.
Final Answer: 7

Question: In which city does Mira work?
Thought: I need Mira's office.
Action: find_office
Action Input: Mira
Observation: Mira works in Oslo.
Thought: I now know the final answer.
Final Answer: Oslo

Question: What is 317 times 46?
Thought: I need to multiply.
Action: calculator
Action Input: 317 * 46
Observation: 14582
Thought: I now know the final answer.
Final Answer: 14582

Question: How much do 13 kettles cost in total?
Thought: First I need the price of one kettle.
Action: get_price
Action Input: kettle
Observation: One kettle costs 37 dollars.
Thought: Now I multiply 13 by 37.
Action: calculator
Action Input: 13 * 37
Observation: 481
Thought: I now know the final answer.
Final Answer: 481

Question: What is the temperature in the city where Mira works?
Thought: First I need Mira's office.
Action: find_office
Action Input: Mira
Observation: Mira works in Oslo.
Thought: Now I need the temperature in Oslo.
Action: get_temperature
Action Input: Oslo
Observation: It is 7 degrees in Oslo.
Thought: I now know the final answer.
Final Answer: 7

"""


def langchain_agent(complete, functions, max_steps, examples=""):
    """`complete(prompt, stop)` gives text. With `examples`, the last space and the stop words are mended too."""

    class Completer(LLM):
        _llm_type = "function"

        def _call(self, prompt, stop=None, run_manager=None, **_):
            return complete(prompt.rstrip(" "), [*stop, "\nQuestion"]) if examples else complete(prompt, stop)

    ending = shipped.SUFFIX.replace("Question:", f"{examples}Question:")
    prompt = PromptTemplate.from_template("\n\n".join([shipped.PREFIX, "{tools}", shipped.FORMAT_INSTRUCTIONS, ending]))
    tools = [Tool(function.__name__, _with_errors_as_text(function), function.__doc__) for function in functions]
    agent = create_react_agent(Completer(), tools, prompt)
    executor = AgentExecutor(agent=agent, tools=tools, max_iterations=max_steps, handle_parsing_errors=True)

    def answer(question):
        output = executor.invoke({"input": question})["output"]
        return None if output.startswith("Agent stopped") else output

    return answer


def _with_errors_as_text(function):
    def call(text):
        try:
            return function(text)
        except Exception as error:
            return f"Error: {error}"

    return call
