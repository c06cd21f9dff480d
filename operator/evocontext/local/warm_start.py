"""Reading a study's sources from files and state folders, once, and keeping the copy in its own."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from evocontext.api.base import Json
from evocontext.api.errors import SpecError
from evocontext.api.study import StudySpec
from evocontext.api.trial import Trial
from evocontext.local.store import StateError, StateFolder, StudyRecord
from evocontext.study.gathering import Found, Request, Surroundings, requests_of
from evocontext.study.history_files import MAX_FILE_BYTES, from_file
from evocontext.study.snapshot import Snapshot, take_snapshot
from evocontext.study.sources import EarlierStudy, Unreadable, from_study

_OPTION = "--history"


def snapshot_for(
    spec: StudySpec,
    record: StudyRecord,
    state: StateFolder,
    usual_home: Path,
    documents: Sequence[Json],
    paths: Sequence[Path],
) -> Snapshot | None:
    """A new copy of the sources, or None if the one in `state` stands. Raises SpecError."""
    kept = state.snapshot()
    # A run that goes on need not repeat the option.
    paths = [path.resolve() for path in paths] or [
        Path(key.removeprefix(f"{_OPTION} ")) for key in kept.found if key.startswith(_OPTION)
    ]
    homes = list(dict.fromkeys([state.path.parent, usual_home.resolve()]))
    around = Surroundings(
        cache(lambda: [_earlier(state, record), *_studies_in(homes, but=state)]),
        lambda: next((body for body in documents if _is_config_map(body, spec.warm_start.config_map)), None),
        where_studies_are=f"in {' or '.join(map(str, homes))}",
        where_config_maps_are="in this file",
    )
    requests = list(requests_of(spec, record.mark, around))
    requests += [Request((_OPTION,), str(path), partial(_read, path, spec, state)) for path in paths]
    if kept.is_current(spec, record.mark, requests):
        return None
    snapshot, mistakes = take_snapshot(spec, record.mark, requests, kept)
    # Paths stand in for what the manifest names, which may exist only in a cluster.
    if mistakes := [mistake for mistake in mistakes if mistake.path == (_OPTION,) or not paths]:
        raise SpecError(mistakes)
    return snapshot


def _is_config_map(body: Json, name: str | None) -> bool:
    metadata = body.get("metadata")
    return body.get("kind") == "ConfigMap" and isinstance(metadata, dict) and metadata.get("name") == name


def _earlier(state: StateFolder, record: StudyRecord) -> EarlierStudy:
    def trials() -> Sequence[Trial]:
        try:
            return state.trials()
        except (StateError, OSError) as error:
            raise Unreadable(str(error)) from None

    return EarlierStudy(record.name, record.mark, record.labels, record.spec, record.status.ended, trials)


def _studies_in(homes: Sequence[Path], but: StateFolder) -> list[EarlierStudy]:
    found = []
    for state in (StateFolder(path) for home in homes for path in sorted(home.glob("*/"))):
        # Other folders, and damaged ones, hold no study that could be asked for.
        with suppress(StateError, OSError):
            if state.path != but.path and (record := state.record()):
                found.append((state, record))
    return [_earlier(*pair) for pair in sorted(found, key=lambda pair: pair[1].saved_at, reverse=True)]


def _read(path: Path, spec: StudySpec, own: StateFolder) -> Found:
    try:
        if not path.is_dir():
            with path.open("rb") as stream:
                return {str(path): from_file(path.name, stream.read(MAX_FILE_BYTES + 1), spec)}
        if path == own.path:
            raise Unreadable(f"{path} is this study's own state folder, whose results it has already; leave it out")
        if (record := (state := StateFolder(path)).record()) is None:
            raise Unreadable(f"{path} is no state folder; name one such as .evocontext/NAME, or a file")
        return {record.mark: from_study(_earlier(state, record), spec)}
    except OSError as error:
        raise Unreadable(f"{path} cannot be read ({error.strerror}); check the path") from None
    except StateError as error:
        raise Unreadable(str(error)) from None
