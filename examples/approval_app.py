"""A web service whose agent pauses for approval.

pip install fastapi uvicorn; uvicorn --factory --app-dir examples approval_app:create_app
"""

import secrets
from typing import Any

from fastapi import Body, FastAPI, HTTPException

from react_engine import Agent, tool
from react_engine.agent import Result
from react_engine.models import DEFAULT_MODEL

REPLICAS = {"checkout": 3, "search": 8}


@tool(side_effects=False)
async def count_replicas(service: str) -> int:
    """Get how many replicas a service runs."""
    return REPLICAS[service]


@tool(needs_approval=True)
async def scale(service: str, replicas: int) -> dict[str, int]:
    """Set how many replicas a service runs."""
    before, REPLICAS[service] = REPLICAS[service], replicas
    return {"before": before, "now": replicas}


def create_app(model: Any = DEFAULT_MODEL) -> FastAPI:
    app, agent = FastAPI(), Agent(model, [count_replicas, scale], approve="pause")
    # A state is JSON, so a database could hold it. It stays on the server, since whoever edits it picks the call.
    paused: dict[str, dict[str, Any]] = {}

    def reply(result: Result) -> dict[str, Any]:
        if not (result.state and result.pending):
            return {"status": result.status, "answer": result.answer}
        paused[ticket := secrets.token_urlsafe()] = result.state
        return {"status": result.status, "ticket": ticket, "tool": result.pending.tool, "input": result.pending.input}

    @app.post("/ask")
    async def ask(question: str = Body(embed=True, pattern=r"\S")) -> dict[str, Any]:
        return reply(await agent.arun(question))

    @app.post("/decide/{ticket}")
    async def decide(ticket: str, approved: bool = Body(embed=True)) -> dict[str, Any]:
        state = paused.pop(ticket, None)  # taken out first, so that a second click can't run the call again
        if state is None:
            raise HTTPException(404, "No call is waiting under this ticket.")
        return reply(await agent.aresume(state, approved=approved))

    return app
