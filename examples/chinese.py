"""An agent whose whole prompt is Chinese."""

from _model import model, show

from react_engine import Agent
from react_engine.tools.builtin import calculator

DISTANCES = {"天津": 120, "上海": 1318, "西安": 1216}


def rail_distance(city: str) -> str:
    """查询从北京到一个城市的铁路里程。"""
    return f"北京到{city}有 {DISTANCES[city]} 公里。"


agent = Agent(model, [rail_distance, calculator], template="chinese")
for question in ["128 乘以 37 是多少？", "北京到上海有多少公里？"]:
    show(question, agent.run(question))
