"""From a study's object to the engine's view of it, checked as far as the API server can."""

import asyncio

import numpy as np

from evocontext.api.base import Json
from evocontext.api.errors import SpecError
from evocontext.api.trial import Trial, TrialSpec
from evocontext.cluster.kubernetes import JOBS, ApiError, Kubernetes
from evocontext.cluster.manifests import job_manifest
from evocontext.llm.connect import connect
from evocontext.llm.providers import Providers
from evocontext.study.definition import Identity, Study
from evocontext.study.validation import read_spec


async def load_study(api: Kubernetes, providers: Providers, body: Json, identity: Identity) -> Study | SpecError:
    def build() -> Study:
        spec = read_spec(body["spec"])
        return Study(spec, identity, connect(providers.for_study(spec)))

    try:
        study = await asyncio.to_thread(build)
    except SpecError as error:
        return error
    params = study.space.sample(np.random.default_rng(0))
    example = Trial(spec=TrialSpec(study=study.name, number=0, params=params, origin="random"))
    try:
        await api.create(JOBS, body["metadata"]["namespace"], job_manifest(study, example, None), dry_run=True)
    except ApiError as error:
        if error.status in (400, 422):
            return SpecError.at(
                ("spec", "trial"), f"Kubernetes refuses the Job made from it; correct what it names: {error}"
            )
        # A quota or a name in use says nothing against the spec.
        if error.status not in (403, 409):
            raise
    return study
