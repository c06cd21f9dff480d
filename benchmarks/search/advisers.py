"""Simulated language models, served on loopback so that prompts and replies pass through the real client."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from typing import NamedTuple

import numpy as np

from benchmarks.search.scenarios import Heat
from benchmarks.search.space import Array, Json, Params, Space
from benchmarks.search.task import rng_of

# In units of regret. With it, `llm` alone has about half the regret of Optuna's GP on the suite.
EXPERT_NOISE = 0.75


class Example(NamedTuple):
    params: Params
    score: float | None


Adviser = Callable[[list[Example], int], list[Params]]


def expert(heat: Heat) -> Adviser:
    """Knows every row's score through noise."""
    regrets = heat.task.regret(heat.task.known[1])
    beliefs = regrets + rng_of("expert", heat.study_seed).normal(0, EXPERT_NOISE, len(regrets))
    return _in_order(heat, np.argsort(beliefs))


def adversary(heat: Heat) -> Adviser:
    """Proposes new rows from the worst quarter."""
    losses = heat.task.known[1]
    return _in_order(heat, rng_of("adversary", heat.study_seed).permutation(np.argsort(-losses)[: len(losses) // 4]))


def parrot(heat: Heat) -> Adviser:
    """Copies the top example."""

    def advise(examples: list[Example], count: int) -> list[Params]:
        scored = [example for example in examples if example.score is not None]
        ranked = sorted(scored, key=lambda example: heat.task.family.sign * example.score) or examples
        return [ranked[0].params if ranked else {}] * count

    return advise


ADVISERS: dict[str, Callable[[Heat], Adviser]] = {"expert": expert, "parrot": parrot, "adversary": adversary}


def _in_order(heat: Heat, order: Array) -> Adviser:
    rows = heat.task.known[0]
    unused = (heat.task.family.space.params(rows[index]) for index in order)

    def advise(examples: list[Example], count: int) -> list[Params]:
        shown = [example.params for example in examples]
        return list(islice((params for params in unused if params not in shown), count))

    return advise


def examples_in(prompt: str, space: Space) -> list[Example]:
    """The configurations that a prompt shows, as sentences or as JSON."""
    examples = []
    for line in prompt.splitlines():
        with suppress(ValueError, KeyError):
            if line.startswith("{"):
                shown = json.loads(line)
                examples.append(Example(shown["configuration"], shown.get("performance")))
                continue
            texts = dict(re.findall(r"(\S+) is (.+?)(?:, |\. |\.?$)", line))
            if params := {p["name"]: _value(p, texts[p["name"]]) for p in space.parameters if p["name"] in texts}:
                examples.append(Example(params, float(texts["Performance"]) if "Performance" in texts else None))
    return examples


def _value(parameter: Json, text: str) -> object:
    return text if text in parameter.get("values", ()) else json.loads(text)


def answer(adviser: Adviser, space: Space, request: Json) -> Json:
    wanted = request["response_format"]["json_schema"]["schema"]["properties"].get("configurations")
    if wanted is None:
        # They know nothing of kernels, so CAKE counts an invalid reply.
        return {}
    lowest = {name: kind.get("enum", [kind.get("minimum")])[0] for name, kind in wanted["items"]["properties"].items()}
    prompt = "\n".join(message["content"] for message in request["messages"] if message["role"] == "user")
    return {"configurations": [lowest | params for params in adviser(examples_in(prompt, space), wanted["minItems"])]}


@contextmanager
def serve(adviser: Adviser, space: Space) -> Iterator[str]:
    """Yields the base URL of an OpenAI-compatible server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant", "content": json.dumps(answer(adviser, space, request))}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_: object) -> None:
            """Silent, for the sake of the progress bar."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
