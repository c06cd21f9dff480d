"""The demo's relay from pods to the user's model endpoint."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPResponse
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

RELAY = Path(__file__).parents[2] / "testbed" / "model_relay.py"


class Endpoint(HTTPServer):
    """Answers with the status that the request's body names."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.seen: list[tuple[str, str, str]] = []


class Handler(BaseHTTPRequestHandler):
    server: Endpoint

    def do_POST(self) -> None:
        self.server.seen.append((self.path, self.headers["Host"], self.headers["Authorization"]))
        self.send_response(int(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(b"the reply")


@dataclass
class Relay:
    path: Path
    endpoint: Endpoint = field(default_factory=Endpoint)

    def post(self, status: int, path: str = "/v1/chat/completions") -> HTTPResponse:
        connection = HTTPConnection("relay")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(self.path))
        connection.request("POST", path, str(status), {"Authorization": "Bearer key"})
        return connection.getresponse()


@pytest.fixture
def relay() -> Iterator[Relay]:
    # pytest's tmp_path can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        relay = Relay(Path(folder) / "socket")
        threading.Thread(target=relay.endpoint.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{relay.endpoint.server_port}/team/v2/"
        env = {**os.environ, "RELAY_TO": url, "no_proxy": "*"}
        with subprocess.Popen([sys.executable, RELAY, relay.path], env=env) as process:
            while not listens(relay.path):
                assert process.poll() is None
                time.sleep(0.02)
            yield relay
            process.kill()
        relay.endpoint.shutdown()
        relay.endpoint.server_close()


def listens(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@pytest.mark.parametrize("status", [200, 401, 429])
def test_the_endpoint_sees_its_own_name_and_its_answer_comes_back(relay: Relay, status: int) -> None:
    reply = relay.post(status)
    assert (reply.status, reply.headers["Retry-After"], reply.read()) == (status, "7", b"the reply")
    host = f"127.0.0.1:{relay.endpoint.server_port}"
    assert relay.endpoint.seen == [("/team/v2/chat/completions", host, "Bearer key")]


def test_a_redirect_is_neither_followed_nor_passed_on(relay: Relay) -> None:
    reply = relay.post(302)
    assert (reply.status, reply.headers["Location"]) == (302, None)


def test_nothing_but_chat_completions_is_passed_on(relay: Relay) -> None:
    assert relay.post(200, path="/v1/files").status == 404
    assert relay.endpoint.seen == []


def test_an_endpoint_that_is_down_is_named_as_the_cause(relay: Relay) -> None:
    relay.endpoint.shutdown()
    relay.endpoint.server_close()
    reply = relay.post(200)
    assert reply.status == 502
    assert b"cannot reach OPENAI_BASE_URL" in reply.read()
