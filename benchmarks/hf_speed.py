"""Time the shop tasks on `hf:`, beside calling transformers' `generate` on the whole prompt at each step.

usage: python benchmarks/hf_speed.py [--model REPO_OR_FOLDER] [--tasks N]

Both sides get the same agent, weights, prompts and stop words. The baseline keeps no cache between calls and has no
grammar. They take turns, task by task, so that the machine's load falls on both. Loading is not timed.
"""

import argparse
import sys
import time
from collections import Counter

import torch
from shop_world import TASKS, TOOLS, correct
from transformers import AutoModelForCausalLM, AutoTokenizer

from react_engine import Agent, load_model
from react_engine.models import DEFAULT_MODEL, Abilities, Chunk, Model


class WholePrompt(Model):
    name = "generate"

    def __init__(self, source):
        on_gpu = torch.cuda.is_available() or torch.backends.mps.is_available()
        self.tokenizer = AutoTokenizer.from_pretrained(source)
        self.network = AutoModelForCausalLM.from_pretrained(source, dtype="auto" if on_gpu else torch.float32)
        if on_gpu:
            self.network.to("cuda" if torch.cuda.is_available() else "mps")

    def abilities(self):
        return Abilities(self.network.config.max_position_embeddings)

    def stream(self, request):
        prompt, sampling, tokenizer = request.prompt, request.sampling, self.tokenizer
        text = prompt.text()
        if tokenizer.chat_template:
            text = tokenizer.apply_chat_template(prompt.messages(), tokenize=False, add_generation_prompt=True)
            text += prompt.reply_start
        inputs = tokenizer(text, add_special_tokens=not tokenizer.chat_template, return_tensors="pt")
        options = {"do_sample": False}
        if sampling.temperature:
            torch.manual_seed(sampling.seed or 0)
            options = {"do_sample": True, "temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": 0}
        read = inputs.input_ids.shape[1]

        def decode(tokens):
            return tokenizer.decode(tokens[0, read:], skip_special_tokens=True)

        def at_stop_word(tokens, scores):  # `stop_strings` would scan the vocabulary first, and slow the baseline
            return torch.tensor([any(word in decode(tokens) for word in request.stop)], device=tokens.device)

        tokens = self.network.generate(
            **inputs.to(self.network.device),
            max_new_tokens=request.max_tokens,
            stopping_criteria=[at_stop_word],
            **options,
        )
        reply, written = decode(tokens), tokens.shape[1] - read
        for word in request.stop:
            reply = reply.partition(word)[0]
        yield Chunk(reply, "", read, written, "length" if written >= request.max_tokens else "stop")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL.partition(":")[2], help="a repository or a folder")
    parser.add_argument("--tasks", type=int, default=len(TASKS), metavar="N", help="run only the first N")
    args = parser.parse_args()
    if args.tasks < 1:
        parser.error("--tasks must be at least 1")
    source, tasks = args.model.removeprefix("hf:"), TASKS[: args.tasks]
    models = {"hf:": load_model(f"hf:{source}"), "generate": WholePrompt(source)}
    models["hf:"].abilities()
    agents = {name: Agent(model, tools=TOOLS, max_steps=6) for name, model in models.items()}
    totals = {name: Counter() for name in agents}
    for task in tasks:
        for name, agent in agents.items():
            started = time.perf_counter()
            result = agent.run(task["question"])
            seconds = time.perf_counter() - started
            right = int(result.success and correct(result.answer, task["answer"]))
            totals[name].update(seconds=seconds, right=right, calls=result.usage.calls)
            totals[name].update(tokens=result.usage.completion_tokens)
            print(f"{task['id']} {name:8} {seconds:6.1f} s  {result.status}", file=sys.stderr)

    print(f"{source}, {len(tasks)} tasks, {torch.get_num_threads()} threads\n")
    print("| back end | seconds | right | calls | tokens written |\n|---|---|---|---|---|")
    for name, total in totals.items():
        print(f"| `{name}` | {total['seconds']:.1f} | {total['right']} | {total['calls']} | {total['tokens']} |")
    print(f"\nhf: is {totals['generate']['seconds'] / totals['hf:']['seconds']:.2f} times as fast.")


if __name__ == "__main__":
    main()
