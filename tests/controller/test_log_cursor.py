from hypothesis import given
from hypothesis import strategies as st

from evocontext.cluster.log_cursor import LogCursor

LINES = [(f"2030-01-01T00:00:0{n // 4}.{n // 2:09}Z".encode(), f"step={n} loss=0.{n}".encode()) for n in range(20)]


def served(query):
    """As the kubelet does: from the start of the second that `sinceTime` falls in."""
    since = query.get("sinceTime", "")[:19].encode()
    return b"".join(stamp + b" " + text + b"\n" for stamp, text in LINES if stamp >= since)


@given(st.lists(st.integers(0, 400), max_size=6), st.integers(1, 200))
def test_each_line_is_read_once_wherever_connections_break(breaks, size):
    cursor, read = LogCursor(), b""
    for length in [*breaks, None]:
        stream = served(cursor.reconnect())[:length]
        read += b"".join(cursor.feed(stream[start : start + size]) for start in range(0, len(stream), size))
    assert read + cursor.finish() == b"".join(text + b"\n" for _, text in LINES)


def test_an_endless_line_keeps_its_end_in_bounded_memory():
    cursor = LogCursor()
    cursor.feed(LINES[0][0] + b" ")
    for _ in range(1000):
        cursor.feed(b"50% loss=0.5\r" * 1000)
    cursor.feed(b"100% loss=0.25")
    line = cursor.finish()
    assert line.endswith(b"\r100% loss=0.25\n") and len(line) < 2**21


def test_a_complaint_in_place_of_a_log_is_no_log():
    cursor = LogCursor()
    assert cursor.feed(b"unable to retrieve container logs for containerd://1") + cursor.finish() == b""
    assert cursor.complaint.startswith("unable to retrieve")
