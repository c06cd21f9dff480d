"""Finding the configurations in a reply, whatever prose, code fence or reasoning surrounds them."""

import json
import re
from collections.abc import Collection, Iterator

from evocontext.api.base import Json

# The answer comes last, and the bound keeps a reply full of open brackets quick to refuse.
_MAX_CHARACTERS = 64_000
_MAX_DEPTH = 4
_OPENING = re.compile(r'\{\s*"|\[\s*\{\s*"')
_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>")
_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>")


def configurations_in(reply: str, names: Collection[str]) -> list[Json]:
    """The objects that have one of `names` as a key. They are not yet checked against the space."""
    answer = _REASONING_START.split(_REASONING_END.split(reply)[-1])[0][-_MAX_CHARACTERS:]
    found = [(value, list(_objects(value, names, _MAX_DEPTH))) for value in _json_values(answer)]
    # Prose may quote a single example, so a list is the answer; of several, the last.
    lists = [objects for value, objects in found if objects and objects[0] is not value]
    if any(len(objects) > 1 for objects in lists):
        return next(objects for objects in reversed(lists) if len(objects) > 1)
    return [candidate for objects in lists or [objects for _, objects in found] for candidate in objects]


def _json_values(text: str) -> Iterator[object]:
    decoder, position = json.JSONDecoder(), 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except ValueError:
            # A reply that was cut short may still hold whole objects.
            position = opening.start() + 1
        except RecursionError:
            return
        else:
            yield value


def _objects(value: object, names: Collection[str], depth: int) -> Iterator[Json]:
    if isinstance(value, dict) and any(name in value and not isinstance(value[name], dict | list) for name in names):
        yield value
    elif depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner, names, depth - 1)
