"""From a manifest's path to a study that has been run as far as it goes."""

import asyncio
import os
import uuid
from pathlib import Path
from typing import NamedTuple, Protocol

from evocontext.api.errors import SpecError
from evocontext.api.manifest import MAX_MANIFEST_BYTES, Envelope, find_study
from evocontext.api.names import digest
from evocontext.api.parsing import parse
from evocontext.api.status import StudyStatus
from evocontext.api.study import StudySpec
from evocontext.api.trial import Trial, TrialView
from evocontext.llm.connect import connect
from evocontext.llm.providers import provider_from_environment
from evocontext.local.machine import devices_for, trainer_of
from evocontext.local.reaper import end_trainers, reaping
from evocontext.local.runner import Runner, Workplace
from evocontext.local.store import StateFolder
from evocontext.study.definition import Study
from evocontext.study.validation import read_spec


class Observer(Protocol):
    def begun(self, study: Study, trials: list[Trial], state: Path) -> None: ...

    def finished(self, trial: Trial, status: StudyStatus) -> None: ...


class Outcome(NamedTuple):
    status: StudyStatus
    trials: list[TrialView]
    interrupted_by: int | None


def run_manifest(manifest: Path, state_path: Path | None, observer: Observer) -> Outcome:
    """Raises SpecError for a bad manifest, and StateError or OSError for a state folder that cannot be used."""
    name, spec = _read_manifest(manifest)
    folder = manifest.absolute().parent
    trainer = trainer_of(spec, folder)
    devices = devices_for(spec, trainer)
    model = connect(provider_from_environment(spec, os.environ))
    state = StateFolder(state_path or folder / ".evocontext" / name)
    with state.locked():
        record, trials = state.load(name, spec)
        study = Study(spec, record.identity, model, gpus=trainer.gpus if devices else 0)
        # A run that was killed a moment ago may still have trainers, which must not run beside their reruns.
        end_trainers(state_token := digest(str(state.path))[:16])
        place = Workplace(state, folder, devices, token=f"{state_token}-{uuid.uuid4().hex}")
        runner = Runner(study, record, trials, place, observer.finished)
        observer.begun(study, trials, state.path)
        with reaping(place.token):
            asyncio.run(runner.run())
    return Outcome(runner.status, [study.view(trial) for trial in runner.trials.values()], runner.interrupted_by)


def _read_manifest(manifest: Path) -> tuple[str, StudySpec]:
    with manifest.open("rb") as stream:
        document = find_study(stream.read(MAX_MANIFEST_BYTES + 1))
    mistakes = []
    try:
        name = parse(Envelope, document, at=()).metadata.name
    except SpecError as error:
        mistakes += error.mistakes
    try:
        spec = read_spec(document["spec"]) if document.get("spec") is not None else None
    except SpecError as error:
        mistakes += error.mistakes
    if mistakes or spec is None:
        raise SpecError(mistakes)
    return name, spec
