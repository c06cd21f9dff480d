"""`evocontext run`."""

import json
import sys
from pathlib import Path

from evocontext.api.errors import SpecError
from evocontext.cli.progress import Progress
from evocontext.local.session import run_manifest
from evocontext.local.store import StateError

_EXIT_CODES = {"Succeeded": 0, "Failed": 1, "Suspended": 3}
_BAD_INPUT = 2


def run_study(manifest: Path, state: Path | None, history: list[Path], as_json: bool) -> int:
    progress = Progress()
    try:
        outcome = run_manifest(manifest, state, history, progress)
    except SpecError as error:
        print(*(f"{manifest}: {mistake}" for mistake in error.mistakes), sep="\n", file=sys.stderr)
        return _BAD_INPUT
    except StateError as error:
        print(f"evocontext: {error}", file=sys.stderr)
        return _BAD_INPUT
    except OSError as error:
        print(f"evocontext: {error}; free some space, or pass a --state folder that can be written", file=sys.stderr)
        return _BAD_INPUT
    progress.ended(outcome.status, interrupted=outcome.interrupted_by is not None)
    if as_json:
        print(
            json.dumps({"status": outcome.status.to_json(), "trials": [t.to_json() for t in outcome.trials]}, indent=2)
        )
    else:
        progress.show_exemplars(outcome.status)
    return _EXIT_CODES.get(outcome.status.phase, 128 + (outcome.interrupted_by or 0))
