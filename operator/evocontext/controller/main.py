"""The operator's entry point. kopf only watches: its handlers update the cache, which wakes the study."""

import asyncio
import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

import kopf
import prometheus_client

from evocontext.api import names
from evocontext.api.errors import SpecError
from evocontext.api.parsing import parse
from evocontext.cluster.kubernetes import STUDIES, Kubernetes
from evocontext.controller.cache import WATCHED, Cache
from evocontext.controller.metrics import StudyMetrics
from evocontext.controller.workers import Workers
from evocontext.llm.providers import Providers

_METRICS_PORT = 8080


def main() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("evocontext").setLevel(logging.INFO)
    file = os.environ.get("EVOCONTEXT_PROVIDERS")
    try:
        providers = parse(Providers, json.loads(Path(file).read_bytes()) if file else {}, at=("llm",))
    except SpecError as error:
        sys.exit(f"The chart's values cannot be used:\n{error}")
    asyncio.run(_serve(providers))


async def _serve(providers: Providers) -> None:
    api, metrics = await Kubernetes.connect(), StudyMetrics()
    workers = Workers(api, providers, metrics)
    prometheus_client.REGISTRY.register(metrics)
    prometheus_client.start_http_server(_METRICS_PORT)
    try:
        # If listing breaks, the whole operator ends and is restarted, rather than run on half blind.
        async with asyncio.TaskGroup() as group:
            listing = group.create_task(workers.relist_for_ever())
            await kopf.operator(
                registry=_registry(workers.cache), settings=_settings(), clusterwide=True, standalone=True
            )
            listing.cancel()
    finally:
        await api.close()


def _registry(cache: Cache) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()
    kopf.on.login(registry=registry)(kopf.login_via_client)

    async def on_event(*, event: kopf.RawEvent, param: Any = None, **_: Any) -> None:
        (cache.remove if event["type"] == "DELETED" else cache.put)(param, dict(event["object"]))

    for resource in WATCHED:
        kopf.on.event(*resource, id=resource.plural, param=resource, registry=registry)(on_event)
    return registry


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    settings.watching.chunk_size = 500
    # Without these, a dead connection would hang for good.
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.connect_timeout = 10
    settings.watching.reconnect_backoff = 1
    for resource in WATCHED:
        if resource != STUDIES:
            # Filtered by the server, so that other people's pods are never sent to us.
            settings.watching.label_selectors[resource.group, resource.version, resource.plural] = names.STUDY_LABEL
    return settings
