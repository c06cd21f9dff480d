"""Reading a pod's log over several connections, each line once. Pure."""

import re

_TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[-+]\d\d:\d\d)(?= )")
_PREFIX = re.compile(rb"(?m)^\S+ ")
_MAX_LINE_BYTES = 2**20
_KEPT_BYTES = 2**17


class LogCursor:
    """Takes what the kubelet sends with `timestamps=true`, and gives the lines not yet seen, without timestamps."""

    def __init__(self) -> None:
        self._last = b""
        self._partial = bytearray()
        # Some runtimes give many lines one timestamp.
        self._seen_at_last = self._to_skip = 0
        self._replaying = False
        self.complaint: str | None = None
        """What the kubelet sent in place of a log. It answers 200 even when the log is gone."""

    def reconnect(self) -> dict[str, str]:
        """The query for a new connection. `sinceTime` counts whole seconds, so some lines will come again."""
        self._partial.clear()
        self._replaying, self._to_skip, self.complaint = bool(self._last), self._seen_at_last, None
        return {"timestamps": "true"} | ({"sinceTime": self._last.decode()} if self._last else {})

    def feed(self, chunk: bytes) -> bytes:
        whole, newline, rest = chunk.rpartition(b"\n")
        lines = bytes(self._partial) + whole + newline if newline else b""
        if newline:
            self._partial.clear()
        self._partial += rest
        if len(self._partial) > _MAX_LINE_BYTES:
            # A progress bar redrawn for hours is one line, and its end matters most. Both cuts are made
            # where a word ends, so that no half of a number is left.
            head, tail = self._partial[:_KEPT_BYTES], self._partial[-_KEPT_BYTES:]
            self._partial = head[: max(head.rfind(b" "), 0)] + b" \r" + tail[max(tail.find(b" "), 0) :]
        return self._unseen(lines)

    def finish(self) -> bytes:
        """The last line, if it has no line break. Only for a log that was read to its end."""
        return self.feed(b"\n") if self._partial else b""

    def _unseen(self, lines: bytes) -> bytes:
        start = 0
        while self._replaying and start < len(lines):
            stamp = _TIMESTAMP.match(lines, start)
            if stamp and (stamp[0] < self._last or (stamp[0] == self._last and self._to_skip)):
                self._to_skip -= stamp[0] == self._last
                start = lines.index(b"\n", start) + 1
            else:
                self._replaying = False
        if start == len(lines):
            return b""
        last_line = lines.rfind(b"\n", 0, -1) + 1
        if stamp := _TIMESTAMP.match(lines, last_line):
            earlier = self._seen_at_last if stamp[0] == self._last else 0
            self._last, self._seen_at_last = stamp[0], earlier + (b"\n" + lines[start:]).count(b"\n" + stamp[0])
            return _PREFIX.sub(b"", lines[start:])
        self.complaint = lines[last_line : last_line + 300].decode(errors="replace").strip()
        return self._unseen(lines[start:last_line])
