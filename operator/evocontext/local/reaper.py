"""Ends the processes that a run started, however the run itself ends.

Every trainer carries the run's token in its environment. A helper process waits for a pipe from the run to
close, which even SIGKILL does, and then ends whatever carries the token.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

TOKEN_VARIABLE = "EVOCONTEXT_RUN"
GRACE_SECONDS = 10


def signal_group(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def end_trainers(token_prefix: str) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + GRACE_SECONDS
        groups = _groups(token_prefix)
        for group in groups:
            signal_group(group, number)
        while groups and time.monotonic() < deadline:
            time.sleep(0.05)
            groups = _groups(token_prefix)
        if not groups:
            return


def _groups(token_prefix: str) -> set[int]:
    groups = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(TOKEN_VARIABLE, "").startswith(token_prefix):
                groups.add(os.getpgid(process.pid))
    return groups


@contextmanager
def reaping(token: str) -> Iterator[None]:
    # -P keeps the working folder, with the user's modules, off the path.
    with subprocess.Popen([sys.executable, "-P", "-m", __name__, token], stdin=subprocess.PIPE, start_new_session=True):
        yield


if __name__ == "__main__":
    sys.stdin.read()
    end_trainers(sys.argv[1])
