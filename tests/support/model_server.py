"""A scripted OpenAI-compatible server."""

import json
import random
from typing import NamedTuple

from tests.support.server import Server

TRICKLE = object()


class Raw(NamedTuple):
    status: int
    content: object = ""
    headers: tuple = ()


def configurations(*items):
    return json.dumps({"configurations": list(items)})


def improvise(messages, schema):
    """Valid proposals that depend on the conversation and on nothing else."""
    rng, wanted = random.Random(json.dumps(messages)), schema["properties"].get("configurations")
    if wanted is None:
        return json.dumps({"kernel": " + ".join(rng.sample(["SE", "LIN * M3", "RQ", "PER"], 2)), "reason": "A hunch."})

    def value(field):
        if "enum" in field:
            return rng.choice(field["enum"])
        draw = rng.randint if field["type"] == "integer" else rng.uniform
        return draw(field["minimum"], field["maximum"])

    fields = wanted["items"]["properties"]
    return configurations(*({name: value(fields[name]) for name in fields} for _ in range(wanted["minItems"])))


class ModelServer(Server):
    """Answers from `script` while that lasts, and then with `otherwise`. An entry may be a function of the request."""

    def __init__(self, host="127.0.0.1"):
        super().__init__(host)
        self.url = f"{self.address}/v1"
        self.script, self.requests, self.headers = [], [], []
        self.otherwise = lambda body: improvise(body["messages"], body["response_format"]["json_schema"]["schema"])

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def handle(self, request, body):
        self.requests.append(body)
        self.headers.append(request.headers)
        reply = self.script.pop(0) if self.script else self.otherwise
        reply = reply(body) if callable(reply) else reply
        if reply is TRICKLE:
            request.answer(200, "")
            while not self.closing.wait(0.05):
                request.wfile.write(b" ")
        elif isinstance(reply, Raw):
            request.answer(*reply)
        else:
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            request.answer(200, {"choices": [{"message": {"role": "assistant", "content": reply}}], "usage": usage})
