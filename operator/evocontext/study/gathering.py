"""Finding what `warmStart` names, among the studies and ConfigMaps that a cluster or a folder offers."""

import base64
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from evocontext.api.base import Json
from evocontext.api.errors import Path, closest
from evocontext.api.study import MAX_SOURCES, StudySpec
from evocontext.study.history_files import from_file
from evocontext.study.sources import EarlierStudy, Source, Unreadable, from_study

# For each study or file, an identity by which it is known however it was asked for.
Found = dict[str, Source]


class Request(NamedTuple):
    """One thing that a study asks to be warm-started from."""

    field: Path
    subject: str
    read: Callable[[], Found]
    """Raises Unreadable."""

    @property
    def key(self) -> str:
        return " ".join([*(part for part in self.field if isinstance(part, str)), self.subject])


class Surroundings(NamedTuple):
    studies: Callable[[], Sequence[EarlierStudy]]
    """Newest first."""
    config_map: Callable[[], Json | None]
    where_studies_are: str
    where_config_maps_are: str


def requests_of(spec: StudySpec, mark: str, around: Surroundings) -> Iterator[Request]:
    wanted, field = spec.warm_start, ("spec", "warmStart")
    for index, name in enumerate(wanted.studies):
        yield Request((*field, "studies", index), name, partial(_named, name, spec, mark, around))
    if wanted.selector:
        labels = ",".join(f"{label}={value}" for label, value in sorted(wanted.selector.items()))
        yield Request((*field, "selector"), labels, partial(_selected, labels, spec, mark, around))
    if name := wanted.config_map or "":
        yield Request((*field, "configMap"), name, partial(_entries, name, spec, around))


def _named(name: str, spec: StudySpec, mark: str, around: Surroundings) -> Found:
    studies = around.studies()
    if not (named := [study for study in studies if study.name == name]):
        near = closest(name, (study.name for study in studies if study.mark != mark))
        fix = f"did you mean {near}?" if near else "run it first, or remove the name"
        raise Unreadable(f"there is no study {name} {around.where_studies_are}; {fix}")
    others = {study.mark: from_study(study, spec) for study in named if study.mark != mark}
    return others or {mark: Source(name=name, note="it was skipped: it is this study")}


def _selected(labels: str, spec: StudySpec, mark: str, around: Surroundings) -> Found:
    wanted = spec.warm_start.selector.items()
    matches = [study for study in around.studies() if study.mark != mark and wanted <= study.labels.items()]
    found = {}
    for study in sorted(matches[:MAX_SOURCES], key=lambda study: study.name):
        try:
            found[study.mark] = from_study(study, spec)
        except Unreadable as error:
            # Nobody asked for this one by name, so it holds nothing up.
            found[study.mark] = Source(name=study.name, note=str(error))
    if not matches:
        found[labels] = Source(name=labels, note=f"no other study {around.where_studies_are} has these labels")
    elif len(matches) > MAX_SOURCES:
        found[labels] = Source(name=labels, note=f"only the newest {MAX_SOURCES} of {len(matches)} studies are used")
    return found


def _entries(name: str, spec: StudySpec, around: Surroundings) -> Found:
    if (body := around.config_map()) is None:
        raise Unreadable(f"there is no ConfigMap {name} {around.where_config_maps_are}; add it, or remove the field")
    try:
        files = {key: text.encode() for key, text in (body.get("data") or {}).items()}
        files |= {key: base64.b64decode(text) for key, text in (body.get("binaryData") or {}).items()}
    except (AttributeError, TypeError, ValueError):
        raise Unreadable(f"the data of the ConfigMap {name} must map file names to text, as in runs.csv: |") from None
    if not 0 < len(files) <= MAX_SOURCES:
        raise Unreadable(f"the ConfigMap {name} has {len(files)} entries; give it from 1 to {MAX_SOURCES}")
    return {f"{name}/{key}": from_file(f"{name}/{key}", files[key], spec) for key in sorted(files, key=str)}
