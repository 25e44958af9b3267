"""Questions answered from a folder of documents (here, an invented club's), with search and lookup."""

from pathlib import Path

from _model import model, show

from react_engine import Agent
from react_engine.tools.builtin import documents

handbook = documents(Path(__file__).with_name("handbook"))
agent = Agent(model, handbook)
for question in ["In which room is the laser cutter?", "How much does membership cost?"]:
    show(question, agent.run(question))
