"""react-engine beside LangChain on one llama.cpp server, and with each lever turned off in turn.

Temperature 0, 6 steps, 128 tokens a call. Agents with examples from the first six tasks are scored on the others.
"""

import argparse

import other_worlds
import requests
import shop_world
from scoring import HEADING, ours, print_row

from react_engine import Agent, load_model

MAX_STEPS, MAX_TOKENS = 6, 128
LEVERS = {
    "default": {},
    "no-examples": {"template": "zero-shot"},
    "no-redraw": {"redraws": 0},
    "no-grammar": {"grammar": False},
    "no-correction": {"grammar": False, "redraws": 0, "max_corrections": 0, "repair": False},
    "no-chat-template": {"chat_format": "plain"},
    "chat-api": {"spec": "openai-chat:any"},
}
PEERS = ("langchain", "langchain-mended")


def langchain(url, tools, mended):
    from langchain_peer import SHOP_EXAMPLES, langchain_agent

    session = requests.Session()

    def attempt(question):
        tokens = []

        def complete(prompt, stop):
            body = {"prompt": prompt, "stop": stop, "temperature": 0, "n_predict": MAX_TOKENS}
            reply = session.post(f"{url}/completion", json=body, timeout=900).json()
            tokens.append(reply["tokens_predicted"])
            return reply["content"]

        return langchain_agent(complete, tools, MAX_STEPS, SHOP_EXAMPLES if mended else "")(question), sum(tokens)

    return attempt


def react_engine(url, tools, spec="llamacpp:", chat_format="auto", **settings):
    model = load_model(spec, base_url=url, chat_format=chat_format)
    return ours(Agent(model, tools, max_steps=MAX_STEPS, max_tokens=MAX_TOKENS, **settings))


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("url", help="the llama.cpp server")
    options.add_argument("--world", choices=["shop", "zoo", "depot", "school", "cinema", "alps"], default="shop")
    options.add_argument("--tuned", metavar="TEMPLATE", help="what `tune` wrote from the world's first six tasks")
    options.add_argument("--only", nargs="+", choices=[*LEVERS, *PEERS, "tuned"])
    options.add_argument("--workers", type=int, default=1)
    args = options.parse_args()
    world = shop_world if args.world == "shop" else getattr(other_worlds, args.world)()
    print(HEADING)
    for name in args.only or [*LEVERS, *["tuned"] * bool(args.tuned), *PEERS * (world is shop_world)]:
        if name in PEERS:
            attempt = langchain(args.url, world.TOOLS, mended=name == "langchain-mended")
        else:
            attempt = react_engine(args.url, world.TOOLS, **LEVERS.get(name, {"template": args.tuned}))
        tasks = world.TASKS[6:] if name in ("tuned", "langchain-mended") else world.TASKS
        print_row(name, attempt, tasks, shop_world.correct, args.workers)


if __name__ == "__main__":
    main()
