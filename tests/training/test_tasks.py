import json
import re

import pytest
from click.testing import CliRunner
from scripted import Script, act, answer
from training_helpers import TOWERS, saved, tasks, towers

from react_engine import Agent, tool
from react_engine.cli import main
from react_engine.compare import load_tasks
from react_engine.training import write_tasks


class Teacher:
    """Follows each order, but gets one request in three wrong."""

    def __init__(self):
        self.prompts = []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        order, number = prompt.rpartition("Question:")[2], len(self.prompts)
        bell, metres = (re.findall(rf'"{key}": (\d+)', order) or ["0"] for key in ("bell_id", "metres"))
        if "an action to be taken" in order:
            return answer(json.dumps({"wants": "information" if "Ask about" in order else "action"}))
        if "Which tool does" in order:
            return answer(json.dumps({"wants": "get_height" if "Ask about" in order else "none"}))
        if "one call of get_height" in order:
            return answer(json.dumps({"tower": [*TOWERS, "moon"][number % 7]}))
        if "one call of ring" in order:
            return answer(json.dumps({"bell_id": int(bell[0])}))
        tower, word = (
            (re.findall(r'"tower": "(\w+)"', order) or ["roof"])[0],
            f"{'now' * (number % 50)} {'ah' * (number // 50)}",
        )
        written = [
            (f"Ask about the {tower} {word}", metres[0]),
            (f"The {tower}, {word}?", metres[0]),
            ("Made up", "77"),
        ]
        keys = ["request", "answer"] if "the answer" in order else ["request"]
        return answer(json.dumps({"tasks": [dict(zip(keys, each, strict=False)) for each in written]}))


def test_the_tasks_are_of_each_kind_and_true_and_no_changing_tool_runs(tmp_path):
    rung, out = [], tmp_path / "tasks.jsonl"
    written = write_tasks(Teacher(), towers(rung), out=out, count=40)
    found = load_tasks(out)
    assert (rung, written.tasks, written.usable) == ([], len(found), len(found)) and 40 <= len(found) < written.proposed
    assert {task.group.split()[0] for task in found} >= {"question", "command", "mention", "refusal"}
    assert [call.tool for call in max(found, key=lambda task: len(task.calls)).calls] == ["get_height", "ring"]
    for task in found:
        if task.answer:
            tower = task.calls[-1].input["tower"]
            assert task.answer == str(TOWERS[tower]) and tower in task.question
        assert task.question != "Made up" or not task.calls
        assert not (task.group.startswith(("command", "refusal")) and task.question.startswith("Ask about"))


def test_seeds_and_good_runs_are_kept_and_shown_and_a_second_call_adds_to_the_file(tmp_path):
    out, trace, teacher = tmp_path / "tasks.jsonl", tmp_path / "trace.jsonl", Teacher()
    for question, said in [("Spire?", "123 m"), ("A bad run?", "77 m")]:
        Agent(Script(act("get_height", "spire"), answer(said)), towers([]), trace=trace).run(question)
    given = {"out": out, "seeds": saved(tmp_path / "seeds.jsonl", tasks()[:1]), "traces": [trace]}
    write_tasks(teacher, towers([]), count=4, **given)
    first = [task.question for task in load_tasks(out)]
    assert first[:2] == ["How high is the keep?", "Spire?"] and "A bad run?" not in first
    assert any("How high is the keep?" in prompt for prompt in teacher.prompts)
    write_tasks(teacher, towers([]), count=12, **given)
    later = [task.question for task in load_tasks(out)]
    assert later[: len(first)] == first and len(set(later)) == len(later) >= 12


def test_no_change_takes_from_a_result_an_id_that_a_reading_tool_refuses(tmp_path):
    @tool(side_effects=False)
    def get_bell(bell_id: int) -> str:
        """Get a bell's note."""
        return {223: "C sharp"}[bell_id]

    write_tasks(Teacher(), [*towers([]), get_bell], out=tmp_path / "tasks.jsonl", count=120)
    chains = [task.calls for task in load_tasks(tmp_path / "tasks.jsonl") if len(task.calls) > 1]
    assert {calls[-1].input["bell_id"] for calls in chains if calls[-1].tool == "ring"} == {223}


def test_a_teacher_that_writes_nothing_usable_is_given_up_on(tmp_path):
    assert write_tasks(Script("Hm."), towers([]), out=tmp_path / "tasks.jsonl").tasks == 0


@pytest.mark.parametrize(("out", "cause"), [("tasks.csv", "ends in .jsonl"), ("tasks.jsonl", "side_effects=False")])
def test_bad_input_is_refused(tmp_path, monkeypatch, out, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tools.py").write_text("def ring(bell: int): ...\nTOOLS = [ring]")
    ran = CliRunner().invoke(main, ["tasks", "--tools", "tools.py", "--teacher", "llamacpp:", "--out", out])
    assert (ran.exit_code, cause in ran.stderr) == (2, True)
