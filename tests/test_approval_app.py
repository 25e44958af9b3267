import runpy
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from scripted import Script, act, answer


@pytest.mark.parametrize(("approved", "replicas"), [(True, 6), (False, 3)])
def test_the_app_pauses_and_resumes_once(approved, replicas):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "approval_app.py"))
    model = Script(act("scale", '{"service": "checkout", "replicas": 6}'), answer("Understood."))
    client = TestClient(example["create_app"](model))
    asked = client.post("/ask", json={"question": "Scale checkout to 6."}).json()
    assert (asked["status"], asked["tool"], example["REPLICAS"]["checkout"]) == ("approval", "scale", 3)
    first, second = (client.post(f"/decide/{asked['ticket']}", json={"approved": approved}) for _ in range(2))
    assert (first.json()["answer"], second.status_code) == ("Understood.", 404)
    assert example["REPLICAS"]["checkout"] == replicas
