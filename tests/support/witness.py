"""The trainers' own record of what ran, which owes nothing to the code under test."""

import threading
from collections import Counter, defaultdict

from tests.support.server import Server

# It reports its start and its end. In between it waits until the test lets it go, and runs what the test says.
TRAINER = """
import json, os, signal, socket, sys
host, port = os.environ["WITNESS"].removeprefix("http://").split(":")
params = json.loads(os.environ["EVOCONTEXT_PARAMS"])
def tell(event):
    body = json.dumps({"event": event, "trial": int(os.environ["TRIAL"]), "params": params, "argv": sys.argv[1:],
                       "pid": os.getpid(), "env": dict(os.environ)})
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(f"POST / HTTP/1.0\\r\\nContent-Length: {len(body)}\\r\\n\\r\\n{body}".encode())
        return connection.makefile().read().partition("\\n\\n")[2]
def on_sigterm(*_):
    print("score=1000", flush=True)
    os._exit(0)
signal.signal(signal.SIGTERM, on_sigterm)
exec(tell("start"))
tell("end")
"""
SCORE = 'print("score=" + repr(-(params["x"] - 0.3) ** 2))'


class Witness(Server):
    def __init__(self, host="127.0.0.1"):
        super().__init__(host)
        self.events = []
        self.code = defaultdict(lambda: SCORE)
        self._held = set()
        self._changed = threading.Condition()

    def trainer(self, python="python", **fields):
        env = [{"name": "WITNESS", "value": self.address}, {"name": "TRIAL", "value": "${trial.number}"}]
        command = [python, "-S", "-c", TRAINER]
        return {"image": "evocontext/trainer-sklearn", "command": command, "args": ["${args}"], "env": env, **fields}

    def hold(self, *numbers):
        self._held.update(numbers)

    def release(self, *numbers):
        with self._changed:
            self._held = self._held - set(numbers) if numbers else set()
            self._changed.notify_all()

    def count(self, event):
        return Counter(seen["trial"] for seen in self.events if seen["event"] == event)

    def start_of(self, number):
        return [seen for seen in self.events if (seen["event"], seen["trial"]) == ("start", number)][-1]

    def wait_for(self, event, *numbers, times=1):
        with self._changed:
            happened = self._changed.wait_for(lambda: all(self.count(event)[n] >= times for n in numbers), 90)
        assert happened, f"no {event} of {numbers}; saw {self.count(event)}"

    def most_at_once(self):
        running, most = 0, 0
        for seen in self.events:
            running += 1 if seen["event"] == "start" else -1
            most = max(most, running)
        return most

    def handle(self, request, body):
        with self._changed:
            self.events.append(body)
            self._changed.notify_all()
            self._changed.wait_for(lambda: body["event"] == "end" or body["trial"] not in self._held)
        request.answer(200, self.code[body["trial"]])

    def __exit__(self, *error):
        self.release()
        super().__exit__(*error)
