"""Pass chat completions from a Unix socket to the one endpoint that RELAY_TO names.

Usage: RELAY_TO=BASE_URL model_relay.py SOCKET

It works at the level of HTTP, not TCP, so that the endpoint sees its own host name and this machine's
resolver, proxy and certificates apply. It holds no key: the caller's header is passed on.
"""

import json
import os
import socketserver
import sys
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler

REQUEST_HEADERS = ("Accept", "Authorization", "Content-Type", "User-Agent")
REPLY_HEADERS = ("Content-Type", "Retry-After")
TIMEOUT_SECONDS = 600


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key to another address."""

    def redirect_request(self, *args: object, **kwargs: object) -> None:
        return None


class Relay(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/chat/completions":
            self.refuse(404, "The demo's relay passes on only /v1/chat/completions.")
            return
        try:
            self.answer(*self.ask_endpoint(body))
        except OSError as error:
            self.refuse(502, f"The demo's relay cannot reach OPENAI_BASE_URL: {error}")

    def ask_endpoint(self, body: bytes) -> tuple[int, dict[str, str], bytes]:
        request = urllib.request.Request(
            os.environ["RELAY_TO"].rstrip("/") + "/chat/completions",
            data=body,
            headers={name: self.headers[name] for name in REQUEST_HEADERS if name in self.headers},
        )
        try:
            reply = urllib.request.build_opener(NoRedirects).open(request, timeout=TIMEOUT_SECONDS)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            headers = {name: reply.headers[name] for name in REPLY_HEADERS if name in reply.headers}
            return reply.status, headers, reply.read()

    def refuse(self, status: int, message: str) -> None:
        body = json.dumps({"error": {"message": message}}).encode()
        self.answer(status, {"Content-Type": "application/json"}, body)

    def answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def address_string(self) -> str:
        # The caller of a Unix socket has no address to log.
        return "pod"


if __name__ == "__main__":
    if not os.environ["RELAY_TO"].startswith(("http://", "https://")):
        sys.exit("OPENAI_BASE_URL must start with http:// or https://.")
    socketserver.ThreadingUnixStreamServer(sys.argv[1], Relay).serve_forever()
