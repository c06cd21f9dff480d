"""Finding the study in a YAML file, so that it means here what it means to kubectl."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode

from evocontext.api.base import Json, Written
from evocontext.api.errors import SpecError
from evocontext.api.names import STUDY_KIND
from evocontext.api.scalars import BareWord, ObjectName

MAX_MANIFEST_BYTES = 2**20
_MAX_NODES = 200_000
_MAX_DEPTH = 50
_KUBECTL_BOOLEANS = re.compile("y|Y|yes|Yes|YES|n|N|no|No|NO|on|On|ON|off|Off|OFF")


class _Metadata(Written, extra="ignore"):
    name: ObjectName
    labels: dict[str, str] = Field(default={})


class Envelope(Written):
    """A study's manifest, with its spec left to be checked."""

    api_version: Literal["evocontext.dev/v1alpha1"]
    kind: str
    metadata: _Metadata
    spec: Any
    status: Any = None


class _Constructor(SafeConstructor):
    def text(self, node: ScalarNode) -> str:
        if not node.style and _KUBECTL_BOOLEANS.fullmatch(node.value):
            return BareWord(node.value)
        return str(node.value)

    def whole_number(self, node: ScalarNode) -> Any:
        # As kubectl does, and as a volume's `defaultMode: 0400` expects.
        if re.fullmatch("[-+]?0[0-7]+", node.value):
            return int(node.value, 8)
        return self.construct_yaml_int(node)


for _tag in ("str", "timestamp", "value"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.text)
_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.whole_number)


def read_objects(content: bytes) -> list[Json]:
    """The Kubernetes objects in a file. Raises SpecError."""
    if len(content) > MAX_MANIFEST_BYTES:
        raise SpecError.at((), f"the file is larger than the limit of {MAX_MANIFEST_BYTES // 2**20} MiB")
    documents = _load(content)
    _refuse_if_enormous(documents)
    return list(_objects(documents))


def find_study(objects: list[Json]) -> Json:
    """The one EvoContextStudy among them. Raises SpecError."""
    studies = [body for body in objects if body.get("kind") == STUDY_KIND]
    if len(studies) > 1:
        raise SpecError.at((), f"the file holds {len(studies)} studies; give each a file of its own")
    if not studies:
        found = ", ".join(str(body["kind"]) for body in objects if "kind" in body) or "none"
        raise SpecError.at(("kind",), f"no document has kind: {STUDY_KIND} (found {found}); add or correct it")
    return studies[0]


def _load(content: bytes) -> list[object]:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor, yaml.max_depth = _Constructor, _MAX_DEPTH
    try:
        return list(yaml.load_all(content))
    except MarkedYAMLError as error:
        mark = error.problem_mark
        raise SpecError.at((), f"line {mark.line + 1}, column {mark.column + 1}: {_advice(error)}") from None
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        raise SpecError.at((), f"the file cannot be read as YAML ({cause}); save it as UTF-8 text") from None


def _advice(error: MarkedYAMLError) -> str:
    if isinstance(error, DuplicateKeyError):
        return f"{error.problem.partition(' with value')[0]}; keep one"
    if isinstance(error, MaxDepthExceededError):
        return f"this is nested deeper than the limit of {_MAX_DEPTH} levels; check the brackets"
    if "'\\t'" in error.problem:
        return "YAML does not allow a tab here; use spaces"
    return f"{error.problem}; check the indentation, and put quotes around text that holds {{ }} [ ] : or #"


def _refuse_if_enormous(documents: list[object]) -> None:
    # Aliases can make a small file unfold without end.
    unvisited: list[object] = [documents]
    for _ in range(_MAX_NODES):
        if not unvisited:
            return
        node = unvisited.pop()
        if isinstance(node, dict | list):
            unvisited.extend(node.values() if isinstance(node, dict) else node)
        if len(unvisited) > _MAX_NODES:
            break
    raise SpecError.at((), f"the file unfolds to more than the limit of {_MAX_NODES} values; use fewer aliases")


def _objects(documents: list[object]) -> Iterator[Json]:
    for document in documents:
        if isinstance(document, dict):
            is_list = str(document.get("kind")).endswith("List") and isinstance(document.get("items"), list)
            yield from _objects(document["items"]) if is_list else [document]
