"""An agent whose whole prompt is Chinese, with a worked example on its tool."""

from _model import model, show

from react_engine import Agent, tool

DISTANCES = {"天津": 120, "上海": 1318, "西安": 1216}


@tool(examples=[{"question": "去天津有多远？", "input": "天津", "output": "120 公里"}])
def rail_distance(city: str) -> str:
    """查询到一个城市的铁路里程。"""
    return f"{DISTANCES[city]} 公里"


agent = Agent(model, [rail_distance], template="chinese")
for question in ["去上海有多远？", "到西安有多少公里？"]:
    show(question, agent.run(question))
