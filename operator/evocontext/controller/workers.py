"""One task per study, so that a study is reconciled once at a time and a slow one delays no other."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from math import inf

from evocontext.api import names
from evocontext.api.base import Json
from evocontext.cluster.kubernetes import STUDIES, ApiError, Kubernetes
from evocontext.controller.cache import WATCHED, Cache, StudyKey
from evocontext.controller.children import Stale
from evocontext.controller.metrics import StudyMetrics
from evocontext.controller.reconciler import Reconciler
from evocontext.llm.providers import Providers

logger = logging.getLogger(__name__)

_RELIST_SECONDS = 300
_SHORTEST_WAIT_SECONDS = 0.1
_LONGEST_BACKOFF_SECONDS = 10


class Workers:
    def __init__(self, api: Kubernetes, providers: Providers, metrics: StudyMetrics) -> None:
        self.cache = Cache(self._enqueue)
        self._new_reconciler = partial(Reconciler, api, self.cache, providers, metrics)
        self._api = api
        self._listed = False
        self._workers: dict[StudyKey, tuple[asyncio.Event, asyncio.Task[None]]] = {}

    async def relist_for_ever(self) -> None:
        """A watch can miss events, and reports no deletions after it reconnects."""
        while True:
            try:
                await self._relist()
            except ApiError as error:
                logger.warning("Could not list: %s", error)
                await asyncio.sleep(2)
                continue
            # Until now, a trial missing from the cache would have looked deleted.
            self._listed = True
            for key in self.cache.studies():
                self._enqueue(key)
            await asyncio.sleep(_RELIST_SECONDS)

    async def _relist(self) -> None:
        self.cache.age()
        for resource in WATCHED:
            selectors, listed, version = {} if resource == STUDIES else {"labelSelector": names.STUDY_LABEL}, set(), 0
            async for page in self._api.pages(resource, None, **selectors):
                version = int(page["metadata"]["resourceVersion"])
                for body in page["items"]:
                    listed.add(body["metadata"]["uid"])
                    self.cache.put(resource, body)
            self.cache.keep_only(resource, listed, version)

    def _enqueue(self, key: StudyKey) -> None:
        if key in self._workers:
            self._workers[key][0].set()
        elif self._listed and self._study(key):
            wake = asyncio.Event()
            self._workers[key] = wake, asyncio.create_task(self._work(key, wake))

    def _study(self, key: StudyKey) -> Json | None:
        bodies = [cached.body for cached in self.cache.objects(STUDIES, key).values()]
        return next((body for body in bodies if not body["metadata"].get("deletionTimestamp")), None)

    async def _work(self, key: StudyKey, wake: asyncio.Event) -> None:
        while body := self._study(key):
            reconciler = self._new_reconciler(key, wake.set)
            try:
                await self._reconcile_while_it_exists(key, body["metadata"]["uid"], reconciler, wake)
            finally:
                reconciler.close()
        del self._workers[key]

    async def _reconcile_while_it_exists(
        self, key: StudyKey, uid: str, reconciler: Reconciler, wake: asyncio.Event
    ) -> None:
        failures = 0
        while (body := self._study(key)) and body["metadata"]["uid"] == uid:
            wake.clear()
            try:
                delay, failures = await reconciler.reconcile(body), 0
            except Exception as error:
                if not isinstance(error, Stale):
                    logger.warning("%s/%s: %s", *key, error, exc_info=not isinstance(error, ApiError))
                delay, failures = min(0.1 * 2**failures, _LONGEST_BACKOFF_SECONDS), min(failures + 1, 10)
            with suppress(TimeoutError):
                await asyncio.wait_for(wake.wait(), None if delay == inf else max(delay, _SHORTEST_WAIT_SECONDS))
            # Lets the watches in, even when a pass needed no request and woke itself.
            await asyncio.sleep(0)
