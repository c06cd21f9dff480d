"""Kubernetes Events on a study."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from evocontext.api import names
from evocontext.api.base import Json
from evocontext.api.status import StudyStatus
from evocontext.cluster.kubernetes import EVENTS, ApiError, Kubernetes

logger = logging.getLogger(__name__)

# The states of a condition that are news, and how good.
_NEWS: dict[tuple[str, str], Literal["Normal", "Warning"]] = {
    ("Complete", "True"): "Normal",
    ("Failed", "True"): "Warning",
    ("Stalled", "True"): "Warning",
    ("LLMAvailable", "False"): "Warning",
}


class Event(NamedTuple):
    type: Literal["Normal", "Warning"]
    reason: str
    message: str


def changes(old: StudyStatus, new: StudyStatus) -> Iterator[Event]:
    if new.trials.created and not old.trials.created:
        yield Event("Normal", "Started", f"Searching with {new.algorithm} and seed {new.seed}.")
    if (new.phase == "Suspended") != (old.phase == "Suspended") and not new.ended:
        yield Event("Normal", "Suspended" if new.phase == "Suspended" else "Resumed", f"The study is {new.phase}.")
    if (history := new.warm_start) and history != old.warm_start:
        counts = f"{history.used} earlier results are used, and {history.skipped} skipped."
        yield Event(
            "Warning" if history.message else "Normal", "WarmStart", f"{counts} {history.message or ''}".strip()
        )
    if new.best and new.best_value != old.best_value:
        yield Event("Normal", "NewBest", f"{new.best.name} ({new.best.origin}) scored {new.best_value:.6g}.")
    for condition in new.conditions:
        before, kind = old.condition(condition.type), _NEWS.get((condition.type, condition.status))
        if kind and (before is None or (before.status, before.reason) != (condition.status, condition.reason)):
            yield Event(kind, condition.reason, condition.message)


async def post(api: Kubernetes, study: Json, event: Event) -> None:
    """An Event is a courtesy: failing to post one stops nothing."""
    metadata, now = study["metadata"], datetime.now(UTC).isoformat(timespec="seconds")
    logger.info("%s/%s: %s: %s", metadata["namespace"], metadata["name"], event.reason, ascii(event.message)[1:-1])
    subject = {field: metadata[field] for field in ("namespace", "name", "uid")}
    body = {
        "metadata": {"generateName": f"{names.shorten(metadata['name'], 50)}-"},
        "involvedObject": subject | {"apiVersion": names.API_VERSION, "kind": names.STUDY_KIND},
        "source": {"component": "evocontext"},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
    try:
        await api.create(EVENTS, metadata["namespace"], body | event._asdict())
    except ApiError as error:
        logger.warning("Could not post an Event: %s", error)
