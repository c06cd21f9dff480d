"""Reading a study's sources in its namespace, once, and keeping the copy on the study."""

import asyncio
from functools import partial

from evocontext.api import names
from evocontext.api.base import Json
from evocontext.api.errors import SpecError
from evocontext.api.study import StudySpec
from evocontext.api.trial import Trial
from evocontext.cluster.kubernetes import CONFIG_MAPS, STUDIES, TRIALS, ApiError, Kubernetes
from evocontext.controller.cache import Cache, Cached
from evocontext.controller.children import Stale
from evocontext.study.gathering import Surroundings, requests_of
from evocontext.study.snapshot import Snapshot, take_snapshot
from evocontext.study.sources import EarlierStudy, Source
from evocontext.study.status import Stall

_HERE = "in this namespace"


async def sources_of(api: Kubernetes, cache: Cache, body: Json, spec: StudySpec, begun: bool) -> list[Source] | Stall:
    """Raises Stale after storing a new copy: the search only ever uses one that a restart would find."""
    namespace, annotations = body["metadata"]["namespace"], body["metadata"]["annotations"]
    mark, config_map = annotations[names.MARK], None
    studies: list[EarlierStudy] = []
    requests = list(requests_of(spec, mark, Surroundings(lambda: studies, lambda: config_map, _HERE, _HERE)))
    kept = await asyncio.to_thread(Snapshot.unpack, annotations.get(names.HISTORY, ""))
    if kept.is_current(spec, mark, requests):
        return kept.sources
    if spec.warm_start.config_map:
        config_map = await api.get(CONFIG_MAPS, namespace, spec.warm_start.config_map)
    studies += _studies_in(cache, namespace)
    snapshot, mistakes = await asyncio.to_thread(take_snapshot, spec, mark, requests, kept)
    # Once there are trials they must be looked after, so the study goes on and its status names what is lacking.
    if mistakes and not begun:
        return Stall("WarmStartUnavailable", f"{SpecError(mistakes)}\nThe study starts once that is mended.")
    try:
        cache.put(STUDIES, await api.patch(STUDIES, body, {names.annotation_pointer(names.HISTORY): snapshot.pack()}))
    except ApiError as error:
        if error.status != 422:
            raise
        fix = "shorten the study's other annotations, as `kubectl apply --server-side` does"
        raise SpecError.at(("spec", "warmStart"), f"its copy cannot be stored ({error}); {fix}") from None
    raise Stale


def _studies_in(cache: Cache, namespace: str) -> list[EarlierStudy]:
    found = []
    for key in (key for key in cache.studies() if key.namespace == namespace):
        # Copied here, since the cache goes on changing while a worker reads them.
        trials = list(cache.objects(TRIALS, key).values())
        for cached in cache.objects(STUDIES, key).values():
            body, metadata = cached.body, cached.body["metadata"]
            if not metadata.get("deletionTimestamp"):
                mark = metadata.get("annotations", {}).get(names.MARK, metadata["uid"])
                ended = body.get("status", {}).get("phase") in ("Succeeded", "Failed")
                labels, own = metadata.get("labels", {}), partial(_marked, trials, mark)
                study = EarlierStudy(metadata["name"], mark, labels, body["spec"], ended, own)
                found.append(((metadata["creationTimestamp"], study.name), study))
    return [study for _, study in sorted(found, key=lambda pair: pair[0], reverse=True)]


def _marked(trials: list[Cached], mark: str) -> list[Trial]:
    own = (cached.trial for cached in trials if cached.body["metadata"]["labels"].get(names.MARK) == mark)
    return sorted(filter(None, own), key=lambda trial: trial.number)
