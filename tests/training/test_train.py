import json
import re
import stat
import subprocess
import sys

import pytest
from click.testing import CliRunner
from scripted import Script, act, answer, of_type
from training_helpers import saved, tasks, towers

from react_engine import Agent, load_model, tool
from react_engine.cli import main
from react_engine.training import train

peft = pytest.importorskip("peft")
pytest.importorskip("llguidance")

QUICK = {"minutes": 5, "max_tokens": 4, "max_corrections": 0, "template": "zero-shot"}


@pytest.fixture
def base(tmp_path):
    from tiny_models import save_llama

    (tmp_path / "base").mkdir()
    return f"hf:{save_llama(tmp_path / 'base', max_position_embeddings=4096)}"


def test_the_folder_is_a_private_peft_adapter_that_runs_with_its_template_and_instructions(base, tmp_path):
    rung, said, out = [], [], tmp_path / "mine"
    training = train(tasks(), base, towers(rung), out=out, instructions="Be tall.", progress=said.append, **QUICK)
    assert (training.path, rung, [each.name for each in training.comparison.templates]) == (
        out,
        [],
        ["before", "after"],
    )
    assert training.comparison.report.is_file() and 24 <= training.examples < len(tasks())
    losses = [float(found[1]) for line in said if (found := re.search(r"loss ([\d.]+).* left", line))]
    assert losses[-1] < losses[0]
    assert {stat.S_IMODE(each.stat().st_mode) for each in (out, *out.iterdir())} == {0o600, 0o700}
    assert (peft.PeftConfig.from_pretrained(out).r, json.loads((out / "react_engine.json").read_text())["version"]) == (
        16,
        1,
    )

    events = list(Agent(f"hf:{out}", towers([]), max_tokens=2, max_corrections=0).stream("How high?"))
    prompt = events[0].request.prompt
    assert "Be tall." in prompt.instructions and len(prompt.turns) == 1 and of_type(events, "notice") == []
    changed = Agent(f"hf:{out}", towers([])[:1], max_tokens=2, max_corrections=0).stream("How high?")
    assert "lacks ring" in of_type(changed, "notice")[0].message


def test_an_interrupted_training_goes_on_and_runs_no_tool_for_its_examples_again(base, tmp_path):
    rung, said = [], []

    def interrupt(message):
        if "examples read" in message:
            raise KeyboardInterrupt

    given = {"out": tmp_path / "mine", "run_changes": True, **QUICK}
    with pytest.raises(KeyboardInterrupt):
        train(tasks(), base, towers(rung), progress=interrupt, **given)
    first = list(rung)
    assert first and not (tmp_path / "mine").exists()
    assert train(tasks(), base, towers(rung), progress=said.append, **given).path
    assert rung == first and next(line for line in said if "examples read" in line).startswith("8 ")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["base", "mine"]


def test_a_refusal_is_learnt_with_its_words_so_that_no_reason_is_made_up(base, tmp_path, monkeypatch):
    from transformers import AutoTokenizer

    samples, tokenizer = [], AutoTokenizer.from_pretrained(base.removeprefix("hf:"))
    monkeypatch.setattr("react_engine.training.lora.fit", lambda _, given, *rest: samples.extend(given) or sys.exit())
    with pytest.raises(SystemExit):
        train(tasks(), base, towers([]), out=tmp_path / "mine", **QUICK)
    learnt = [tokenizer.decode([sample.tokens[at] for at in sample.learnt]) for sample in samples]
    assert any("Unable: The tools can't do this." in text for text in learnt)


def test_a_model_that_did_worse_is_not_written(base, tmp_path, monkeypatch):
    def load(spec):
        return Script("Final Answer: Tall.") if str(spec).endswith(".training") else load_model(spec)

    monkeypatch.setattr("react_engine.training.training.load_model", load)
    training = train(tasks(), base, towers([]), out=tmp_path / "mine", **QUICK)
    assert (training.path, training.comparison.report.is_file()) == (None, True)
    assert not (tmp_path / "mine").exists() and not list(tmp_path.glob("*/adapter*"))


def test_bad_tasks_are_named_by_line_and_a_teacher_solves_those_with_only_an_answer(base, tmp_path):
    bad = [{"question": f"Is there a {name}?", "calls": [{"tool": "get_height", "input": name}]} for name in "abcdef"]
    bare = [{"question": question, "answer": "31"} for question in ("Donjon?", "And the old one?", "Oldest tower")]
    file, said = saved(tmp_path / "tasks.jsonl", [*bad, *bare, *tasks()]), []

    def teacher(prompt):
        return answer("31") if "Observation:" in prompt.rpartition("Question:")[2] else act("get_height", "keep")

    train(file, base, towers([]), out=tmp_path / "mine", teacher=teacher, progress=said.append, **QUICK)
    assert any(re.search(r"tasks.jsonl, line [1-6]: get_height failed", line) for line in said)
    assert any(re.fullmatch(r"Try 1: ([1-3]) of \1 tasks have a worked example", line) for line in said)


def test_an_unmarked_tool_whose_result_is_needed_says_what_to_do(base, tmp_path):
    unmarked = [tool(each, side_effects=True) for each in towers([])]
    with pytest.raises(ValueError, match=r"needs the result of get_height.*side_effects=False, or pass --yes"):
        train(tasks(), base, unmarked, out=tmp_path / "mine", **QUICK)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["few.jsonl"], "There are 3 tasks, and training needs 20"),
        (["unknown.jsonl"], "unknown.jsonl, line 2: the task wants a call to 'fly'"),
        (["tasks.jsonl", "--model", "ollama:llama3"], "needs a model's safetensors"),
        (["tasks.jsonl", "--minutes", "0"], "minutes must be above 0"),
        (["tasks.jsonl", "--out", "."], "something other than a trained model"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tools.py").write_text("from training_helpers import towers\nTOOLS = towers([])")
    saved(tmp_path / "tasks.jsonl", tasks())
    saved(tmp_path / "few.jsonl", tasks()[:3])
    saved(tmp_path / "unknown.jsonl", [tasks()[0], {"question": "Fly.", "calls": ["fly"]}])
    ran = CliRunner().invoke(main, ["train", "--tools", "tools.py", "--out", "mine", *arguments])
    assert (ran.exit_code, cause in ran.stderr, list(tmp_path.glob("mine*"))) == (2, True, [])


@pytest.mark.real_model
def test_a_real_model_learns_in_a_minute_and_runs_without_pytorch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = "gguf:HuggingFaceTB/SmolLM2-135M-Instruct"
    assert train(tasks(), model, towers([]), out="mine", minutes=1).path
    program = f"""
import sys
sys.path[:0], sys.modules["torch"] = {sys.path!r}, None
from training_helpers import towers
from react_engine import Agent
print([step.observation for step in Agent("gguf:mine", towers([])).run("What is the height of the spire?").steps])
"""
    assert '"metres": 123' in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert CliRunner().invoke(main, ["export", "mine"]).exit_code == 0
    assert (tmp_path / "mine.gguf").read_bytes()[:4] == b"GGUF" and (tmp_path / "mine.Modelfile").is_file()
